package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/calendar"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Calendars implements calendar.Store.
type Calendars struct{ db *DB }

// Calendars returns the store of calendar secrets.
func (db *DB) Calendars() Calendars { return Calendars{db} }

// Secret implements calendar.Store.
func (s Calendars) Secret(ctx context.Context, memberID int64, candidate string) (string, error) {
	stored, err := s.db.on(calendars).Calendar(ctx, sqlc.CalendarParams{MemberID: &memberID})
	if !stored.IsRevoked && !errors.Is(err, pgx.ErrNoRows) {
		return stored.Secret, failure("read the calendar secret", err)
	}
	secret, err := s.db.on(calendars).IssueCalendar(ctx, sqlc.IssueCalendarParams{MemberID: memberID, Secret: candidate, Revoked: stored.Secret})
	return secret, failure("issue a calendar secret", err)
}

// Revoke implements calendar.Store.
func (s Calendars) Revoke(ctx context.Context, memberID int64) error {
	return failure("revoke the calendar secret", s.db.on(calendars).DeleteCalendar(ctx, memberID))
}

// Owner implements calendar.Store.
func (s Calendars) Owner(ctx context.Context, secret string) (int64, error) {
	stored, err := s.db.on(calendars).Calendar(ctx, sqlc.CalendarParams{Secret: &secret})
	if stored.IsRevoked || errors.Is(err, pgx.ErrNoRows) {
		return 0, calendar.ErrUnknown
	}
	return stored.MemberID, failure("find the calendar", err)
}
