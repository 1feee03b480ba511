-- name: PostOwner :one
select member_id from creator_community where id = $1;

-- name: AudioOwner :one
select member_id from content where id = $1;

-- name: LiveOwner :one
select member_id from live_room where id = $1;
