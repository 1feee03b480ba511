-- name: Members :many
select m.id, bff.short_text(m.nickname) as nickname, coalesce(bff.short_text(m.profile_image), m.profile_image) as profile_image,
       m.role, m.member_kind, m.gender, coalesce(bff.short_text(m.country_code), m.country_code) as country_code,
       m.is_auth, m.is_adult_content_visible, m.is_active, m.created_at
from member m where m.id = any (@ids::bigint[]) and not exists (select from bff.erased_member e where e.id = m.id);

-- name: InsertOrLockMember :execrows
-- An existing row is locked although the condition leaves it as it is, and does not count as a row written.
insert into member (id, nickname, created_at) values ($1, '', $2) on conflict (id) do update set nickname = '' where false;

-- name: MemberRow :one
select * from member where id = $1;

-- name: UpdateMember :exec
update member set nickname = $2, profile_image = $3, role = $4, gender = $5, country_code = $6, is_auth = $7, is_active = $8 where id = $1;

-- name: SetAdultContentVisible :exec
update member set is_adult_content_visible = @visible where id = @id;

-- name: SampleMembers :many
with followers as materialized (
    select m.id from member m
    where m.is_active and not exists (select from bff.erased_member e where e.id = m.id) and m.member_kind <> 'AI_CHARACTER'
      and exists (select from creator_following f where f.member_id = m.id and f.is_active)
    order by random() limit (sqlc.arg(size)::bigint + 1) / 2
)
select m.id from member m left join followers using (id)
where m.is_active and not exists (select from bff.erased_member e where e.id = m.id) and m.member_kind <> 'AI_CHARACTER'
order by followers.id is null, random() limit sqlc.arg(size)::bigint;
