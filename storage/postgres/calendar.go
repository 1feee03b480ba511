package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/calendar"
)

// Calendars implements calendar.Store.
type Calendars struct{ db *DB }

// Calendars returns the store of calendar secrets.
func (db *DB) Calendars() Calendars { return Calendars{db} }

const calendarRevoked = `exists (select from bff.calendar_revocation r where r.member_id = c.member_id and r.issue_no > c.issue_no)`

// Secret implements calendar.Store.
func (s Calendars) Secret(ctx context.Context, memberID int64, candidate string) (secret string, err error) {
	const read = `select secret from bff.calendar c where member_id = $1 and not ` + calendarRevoked
	if err = s.db.pool.QueryRow(ctx, read, memberID).Scan(&secret); !errors.Is(err, pgx.ErrNoRows) {
		return secret, failure("read the calendar secret", err)
	}
	// Of two first calls at once, the second keeps and returns what the first stored.
	err = s.db.pool.QueryRow(ctx, `
		insert into bff.calendar as c (member_id, secret) values ($1, $2)
		on conflict (member_id) do update
		set secret = case when `+calendarRevoked+` then $2 else c.secret end,
		    issue_no = case when `+calendarRevoked+` then excluded.issue_no else c.issue_no end
		returning secret`, memberID, candidate).Scan(&secret)
	return secret, failure("issue a calendar secret", err)
}

// Revoke implements calendar.Store.
func (s Calendars) Revoke(ctx context.Context, memberID int64) error {
	_, err := s.db.pool.Exec(ctx, `delete from bff.calendar where member_id = $1`, memberID)
	return failure("revoke the calendar secret", err)
}

// Owner implements calendar.Store.
func (s Calendars) Owner(ctx context.Context, secret string) (memberID int64, err error) {
	err = s.db.pool.QueryRow(ctx, `select member_id from bff.calendar c where secret = $1 and not `+calendarRevoked, secret).Scan(&memberID)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, calendar.ErrUnknown
	}
	return memberID, failure("find the calendar", err)
}
