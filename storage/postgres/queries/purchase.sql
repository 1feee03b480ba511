-- name: LockBuyer :one
select m.id from member m where m.id = $1 and not exists (select from bff.erased_member e where e.id = m.id) for share;

-- name: GrantPurchase :exec
insert into post_purchase as p (member_id, post_id) values ($1, $2)
on conflict (member_id, post_id) do update set is_active = true where not p.is_active;

-- name: RefundPurchase :execrows
update post_purchase set is_active = false where member_id = $1 and post_id = $2;
