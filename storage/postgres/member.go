package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Members implements member.Store.
type Members struct{ db *DB }

// Members returns the store of members and their relations.
func (db *DB) Members() Members { return Members{db} }

func toAccount(r sqlc.Member) *member.Account {
	return &member.Account{
		ID: r.ID, Nickname: r.Nickname, ProfileImagePath: r.ProfileImage, Role: readEnum(r.Role), Gender: readEnum(r.Gender),
		CountryCode: r.CountryCode, IsIdentityVerified: r.IsAuth, AdultContentVisible: r.IsAdultContentVisible, IsActive: r.IsActive,
	}
}

// Accounts implements member.Store.
func (s Members) Accounts(ctx context.Context, ids []int64) ([]*member.Account, error) {
	rows, err := s.db.on(viewerReads).Members(ctx, ids)
	return core.Map(rows, func(r sqlc.MembersRow) *member.Account { return toAccount(sqlc.Member(r)) }), failure("read members", err)
}

// Sample picks active people at random. Half are picked among those who follow someone, since the others' tabs are nearly empty.
func (s Members) Sample(ctx context.Context, size int) ([]int64, error) {
	ids, err := s.db.on(lookups).SampleMembers(ctx, int64(size))
	return ids, failure("pick members", err)
}

// Upsert implements member.Store.
func (s Members) Upsert(ctx context.Context, id int64, now time.Time, change func(*member.Account, bool) error) (*member.Account, error) {
	return transact(ctx, s.db.on(backOffice), "upsert a member", func(tx transaction) (*member.Account, error) {
		inserted, err := tx.InsertOrLockMember(ctx, sqlc.InsertOrLockMemberParams{ID: id, CreatedAt: now})
		if err != nil {
			return nil, err
		}
		if isErased, err := tx.IsErased(ctx, id); err != nil || isErased {
			return nil, cmp.Or[error](err, member.ErrErased)
		}
		row, err := tx.MemberRow(ctx, id)
		if err != nil {
			return nil, err
		}
		a := toAccount(row)
		if err := change(a, inserted > 0); err != nil {
			return nil, err
		}
		return a, tx.UpdateMember(ctx, sqlc.UpdateMemberParams{
			ID: id, Nickname: a.Nickname, ProfileImage: a.ProfileImagePath, Role: writeEnum(row.Role, a.Role), Gender: writeEnum(row.Gender, a.Gender),
			CountryCode: a.CountryCode, IsAuth: a.IsIdentityVerified, IsActive: a.IsActive,
		})
	})
}

// SetAdultContentVisible implements member.Store.
func (s Members) SetAdultContentVisible(ctx context.Context, id int64, visible bool) error {
	return failure("store the content preference", s.db.on(memberWrites).SetAdultContentVisible(ctx, sqlc.SetAdultContentVisibleParams{ID: id, Visible: visible}))
}
