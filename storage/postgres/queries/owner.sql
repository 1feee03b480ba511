-- name: PostOwner :one
select member_id from creator_community i where i.id = $1 and not exists (select from bff.erased_member e where e.id = i.member_id);

-- name: AudioOwner :one
select member_id from content i where i.id = $1 and not exists (select from bff.erased_member e where e.id = i.member_id);

-- name: PhotoOwner :one
select member_id from photo i where i.id = $1 and not exists (select from bff.erased_member e where e.id = i.member_id);

-- name: LiveOwner :one
select member_id from live_room i where i.id = $1 and not exists (select from bff.erased_member e where e.id = i.member_id);
