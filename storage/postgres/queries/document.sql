-- name: AddDocuments :exec
insert into bff.document (id, hash, body)
select unnest(@ids::text[]), unnest(@hashes::text[]), unnest(@bodies::text[]) on conflict do nothing;

-- name: DocumentsWithOtherText :many
select d.id from bff.document d
join (select unnest(@ids::text[]) as id, unnest(@hashes::text[]) as hash) given on given.id = d.id
where given.hash <> d.hash order by d.id;

-- name: AddClientDocuments :execrows
insert into bff.client_document (client, version, document_id, published_at)
select @client::text, @version::text, unnest(@ids::text[]), @published_at::timestamptz on conflict do nothing;

-- name: RetireClientVersion :one
with retired as (delete from bff.client_document c where c.client = @client and c.version = @version returning c.document_id),
     forgotten as (delete from bff.document_use u where u.client = @client and u.version = @version)
select count(*) as documents,
       count(*) filter (where not exists (
           select from bff.client_document other
           where other.document_id = retired.document_id and (other.client <> @client or other.version <> @version))) as withdrawn
from retired;

-- name: PublishedDocuments :many
select d.id, d.hash, (case when d.hash in (select unnest(@known_hashes::text[])) then '' else d.body end)::text as body,
       array_agg(c.client order by c.client, c.version)::text[] as clients, array_agg(c.version order by c.client, c.version)::text[] as versions
from bff.document d join bff.client_document c on c.document_id = d.id
where bff.refuse_restored(@change_log_id)
group by d.id order by d.id;

-- name: ClientVersions :many
select client, version, count(*) as documents, min(published_at)::timestamptz as published_at
from bff.client_document group by client, version order by client, min(published_at), version;

-- name: DocumentUses :many
select client, version, document_id, operation, used_at from bff.document_use;

-- name: RecordDocumentUses :exec
insert into bff.document_use as u (client, version, document_id, operation, used_at)
select given.client, given.version, given.document_id, given.operation, given.used_at
from (select unnest(@clients::text[]) as client, unnest(@versions::text[]) as version, unnest(@ids::text[]) as document_id,
             unnest(@operations::text[]) as operation, unnest(@times::timestamptz[]) as used_at) given
where exists (select from bff.client_document c where c.client = given.client and c.version = given.version)
on conflict (client, version, document_id, operation) do update set used_at = excluded.used_at where u.used_at < excluded.used_at;

-- name: HasDocumentTables :one
select (to_regclass('bff.client_document') is not null)::boolean;
