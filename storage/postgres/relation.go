package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/member"
)

// Follow implements member.Store.
func (s Members) Follow(ctx context.Context, id, creatorID int64, now time.Time, limit int) (bool, error) {
	// followed_at must differ from the old one, or the trigger takes it for unset.
	return s.addWithinLimit(ctx, "follow", id, `
		with room as (
		    select count(*) < $4 or count(*) filter (where creator_id = $2) > 0 as fits
		    from creator_following where member_id = $1 and is_active
		), added as (
		    insert into creator_following as f (member_id, creator_id, created_at, followed_at)
		    select $1, $2, $3, $3 from room where fits
		    on conflict (member_id, creator_id) do update
		    set is_active = true, followed_at = case f.followed_at when $3 then $3 + interval '1 microsecond' else $3 end
		    where not f.is_active
		)
		select fits from room`, id, creatorID, now, limit)
}

// Mute implements member.Store.
func (s Members) Mute(ctx context.Context, id, creatorID int64, mute member.Mute, limit int) (bool, error) {
	return s.addWithinLimit(ctx, "mute", id, `
		with expired as (
		    delete from bff.mute where member_id = $1 and creator_id <> $2 and until <= $3
		), room as (
		    select count(*) < $5 as fits from bff.mute
		    where member_id = $1 and creator_id <> $2 and (until is null or until > $3)
		), added as (
		    insert into bff.mute as m (member_id, creator_id, muted_at, until)
		    select $1, $2, $3, $4 from room where fits
		    on conflict (member_id, creator_id) do update
		    set until = $4, muted_at = case when m.until <= $3 then $3 else m.muted_at end
		)
		select fits from room`, id, creatorID, mute.At, mute.Until, limit)
}

// addWithinLimit runs a statement that counts and then adds. One member's calls take turns,
// so that two of them cannot both take the last place.
func (s Members) addWithinLimit(ctx context.Context, doing string, id int64, sql string, args ...any) (fits bool, err error) {
	err = s.db.transact(ctx, doing, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `select pg_advisory_xact_lock(hashtext('homefeed relations'), hashint8($1))`, id); err != nil {
			return err
		}
		return tx.QueryRow(ctx, sql, args...).Scan(&fits)
	})
	return fits, err
}

// Unfollow implements member.Store. The inbox needs no change: its rows name the follow that has just ended.
func (s Members) Unfollow(ctx context.Context, id, creatorID int64) (bool, error) {
	return s.end(ctx, "unfollow", `update creator_following set is_active = false where member_id = $1 and creator_id = $2`, id, creatorID)
}

// Unmute implements member.Store.
func (s Members) Unmute(ctx context.Context, id, creatorID int64) (bool, error) {
	return s.end(ctx, "unmute", `delete from bff.mute where member_id = $1 and creator_id = $2`, id, creatorID)
}

// Unblock implements member.Store.
func (s Members) Unblock(ctx context.Context, id, otherID int64) (bool, error) {
	return s.end(ctx, "unblock", `update block_member set is_active = false where member_id = $1 and blocked_member_id = $2`, id, otherID)
}

func (s Members) end(ctx context.Context, doing, sql string, id, otherID int64) (bool, error) {
	tag, err := s.db.pool.Exec(ctx, sql, id, otherID)
	return tag.RowsAffected() > 0, failure(doing, err)
}

// Block implements member.Store.
func (s Members) Block(ctx context.Context, id, otherID int64) error {
	_, err := s.db.pool.Exec(ctx, `
		insert into block_member (member_id, blocked_member_id) values ($1, $2)
		on conflict (member_id, blocked_member_id) do update set is_active = true`, id, otherID)
	return failure("block", err)
}

// BlockedBy implements member.Store.
func (s Members) BlockedBy(ctx context.Context, id, below int64, limit int) ([]*member.Account, error) {
	accounts, err := collect(ctx, s.db.pool, scanAccount, `
		select `+accountColumns+` from member
		where id < $2 and id in (select blocked_member_id from block_member where member_id = $1 and is_active)
		order by id desc limit $3`, id, below, limit)
	return accounts, failure("read blocked members", err)
}
