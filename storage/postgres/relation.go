package postgres

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Follow implements member.Store.
func (s Members) Follow(ctx context.Context, id, creatorID int64, now time.Time, limit int) (bool, error) {
	return s.addWithinLimit(ctx, "follow", id, func(tx transaction) (bool, error) {
		return tx.Follow(ctx, sqlc.FollowParams{MemberID: id, CreatorID: creatorID, Now: now, AtMost: limit})
	})
}

// Mute implements member.Store.
func (s Members) Mute(ctx context.Context, id, creatorID int64, mute member.Mute, limit int) (bool, error) {
	return s.addWithinLimit(ctx, "mute", id, func(tx transaction) (bool, error) {
		return tx.Mute(ctx, sqlc.MuteParams{MemberID: id, CreatorID: creatorID, Now: mute.At, Until: mute.Until, AtMost: limit})
	})
}

// addWithinLimit runs a statement that counts and then adds, under a lock, so that two calls cannot both take the last place.
func (s Members) addWithinLimit(ctx context.Context, doing string, id int64, add func(transaction) (fits bool, err error)) (bool, error) {
	return transact(ctx, s.db.on(memberWrites), doing, func(tx transaction) (bool, error) {
		if err := tx.LockID(ctx, sqlc.LockIDParams{Name: "homefeed relations", ID: id}); err != nil {
			return false, err
		}
		return add(tx)
	})
}

// Unfollow implements member.Store. The inbox needs no change: its rows name the follow that has just ended.
func (s Members) Unfollow(ctx context.Context, id, creatorID int64) (bool, error) {
	rows, err := s.db.on(memberWrites).Unfollow(ctx, sqlc.UnfollowParams{MemberID: id, CreatorID: creatorID})
	return rows > 0, failure("unfollow", err)
}

// Unmute implements member.Store.
func (s Members) Unmute(ctx context.Context, id, creatorID int64) (bool, error) {
	rows, err := s.db.on(memberWrites).Unmute(ctx, sqlc.UnmuteParams{MemberID: id, CreatorID: creatorID})
	return rows > 0, failure("unmute", err)
}

// Unblock implements member.Store.
func (s Members) Unblock(ctx context.Context, id, otherID int64) (bool, error) {
	rows, err := s.db.on(memberWrites).Unblock(ctx, sqlc.UnblockParams{MemberID: id, BlockedMemberID: otherID})
	return rows > 0, failure("unblock", err)
}

// Block implements member.Store.
func (s Members) Block(ctx context.Context, id, otherID int64) error {
	return failure("block", s.db.on(memberWrites).Block(ctx, sqlc.BlockParams{MemberID: id, BlockedMemberID: otherID}))
}

// BlockedBy implements member.Store.
func (s Members) BlockedBy(ctx context.Context, id, below int64, limit int) ([]*member.Account, error) {
	rows, err := s.db.on(lookups).BlockedMembers(ctx, sqlc.BlockedMembersParams{MemberID: id, Below: below, Limit: limit})
	return core.Map(rows, func(r sqlc.BlockedMembersRow) *member.Account { return toAccount(sqlc.Member(r)) }), failure("read blocked members", err)
}
