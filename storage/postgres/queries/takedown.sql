-- name: RecordTakedown :exec
insert into bff.takedown (type, id) values ($1, $2) on conflict do nothing;

-- name: UndoTakedown :one
-- An item that was hidden before it could notify loses its event, and is no longer a draft, so that restoring it notifies nobody.
-- The named rankings lose theirs too. A release that is still ahead notifies at its time.
with event as (
    delete from bff.webhook_news e using bff.news_item i
    where i.source_key = any (@ranking_keys::text[] || (@type::text || ':' || @id::bigint)) and e.item_id = i.id and e.visible_at = 'infinity'
), draft as (
    delete from bff.draft d where d.source_key = @type::text || ':' || @id::bigint
       and not exists (select from bff.news_item i where i.source_key = d.source_key and i.visible_from > @now::timestamptz)
)
delete from bff.takedown t where t.type = @type::text and t.id = @id::bigint returning t.id;

-- name: ForgetTakedowns :exec
-- Of rows that their creator has deleted too, and of rows that SQL has made active again, where a later deletion must not be taken for the takedown.
delete from bff.takedown t where t.type = @type::text and t.id = any (@ids::bigint[]);
