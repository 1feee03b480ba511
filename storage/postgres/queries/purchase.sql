-- name: LockBuyer :one
select id from member where id = $1 and not is_erased for share;

-- name: GrantPurchase :exec
insert into post_purchase as p (member_id, post_id) values ($1, $2)
on conflict (member_id, post_id) do update set is_active = true where not p.is_active;

-- name: RefundPurchase :execrows
update post_purchase set is_active = false where member_id = $1 and post_id = $2;
