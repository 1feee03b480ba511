package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/member"
)

// Members implements member.Store.
type Members struct{ db *DB }

// Members returns the store of members and their relations.
func (db *DB) Members() Members { return Members{db} }

// In the order of member.Account's fields.
const accountColumns = `id, nickname, profile_image, role, gender, country_code, is_auth, is_adult_content_visible, is_active`

var scanAccount = pgx.RowToAddrOfStructByPos[member.Account]

// Accounts implements member.Store.
func (s Members) Accounts(ctx context.Context, ids []int64) ([]*member.Account, error) {
	accounts, err := collect(ctx, s.db.pool, scanAccount, `select `+accountColumns+` from member where id = any ($1)`, ids)
	return accounts, failure("read members", err)
}

// Upsert implements member.Store.
func (s Members) Upsert(ctx context.Context, id int64, now time.Time, change func(*member.Account) error) (*member.Account, error) {
	return transactFor(ctx, s.db, "upsert a member", func(tx pgx.Tx) (*member.Account, error) {
		accounts, err := collect(ctx, tx, scanAccount, `
			insert into member (id, nickname, created_at) values ($1, '', $2)
			on conflict (id) do update set nickname = member.nickname
			returning `+accountColumns, id, now)
		if err != nil {
			return nil, err
		}
		a := accounts[0]
		if err := change(a); err != nil {
			return nil, err
		}
		_, err = tx.Exec(ctx, `
			update member set nickname = $2, profile_image = $3, role = $4, gender = $5, country_code = $6, is_auth = $7, is_active = $8
			where id = $1`,
			id, a.Nickname, a.ProfileImagePath, a.Role, a.Gender, a.CountryCode, a.IsIdentityVerified, a.IsActive)
		return a, err
	})
}

// SetAdultContentVisible implements member.Store.
func (s Members) SetAdultContentVisible(ctx context.Context, id int64, visible bool) error {
	_, err := s.db.pool.Exec(ctx, `update member set is_adult_content_visible = $2 where id = $1`, id, visible)
	return failure("store the content preference", err)
}
