// Package calendar gives each member a private feed of their schedule, opened by a secret instead of a token.
package calendar

import (
	"context"
	"crypto/rand"
	"regexp"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
)

const (
	days      = 60
	maxEvents = 5000
)

// ErrUnknown is the error for a secret that never existed, was reset, or whose member was deactivated or deleted.
var ErrUnknown = core.NewError(core.NotFound, "there is no such calendar: get its current address from the app")

var secretPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`) // what rand.Text makes

// Store keeps calendar secrets. Deactivating or deleting a member revokes theirs.
type Store interface {
	// Secret returns the member's secret, after storing candidate if they have none that is valid.
	Secret(ctx context.Context, memberID int64, candidate string) (string, error)
	Revoke(ctx context.Context, memberID int64) error
	// Owner fails with ErrUnknown unless the secret is valid.
	Owner(ctx context.Context, secret string) (int64, error)
}

// Service issues secrets and reads calendars.
type Service struct {
	Store   Store
	Members *member.Service
	Catalog *creator.Catalog
	Zone    func() *time.Location
}

// Secret returns the member's secret. It stays the same until it is revoked.
func (s *Service) Secret(ctx context.Context, memberID int64) (string, error) {
	return s.Store.Secret(ctx, memberID, rand.Text())
}

// Reset revokes the member's secret. They get a new one when they next ask.
func (s *Service) Reset(ctx context.Context, memberID int64) error {
	return s.Store.Revoke(ctx, memberID)
}

// Schedule returns what the secret's owner has scheduled from 00:00 today until 60 days from now,
// and the lives that are still on air, under the tab's rules.
func (s *Service) Schedule(ctx context.Context, secret string, now *core.Moment) ([]*following.Schedule, error) {
	if !secretPattern.MatchString(secret) {
		return nil, ErrUnknown
	}
	owner, err := s.Store.Owner(ctx, secret)
	if err != nil {
		return nil, err
	}
	viewer, err := s.Members.Viewer(ctx, core.Caller{Kind: core.Member, MemberID: owner}, now)
	if err != nil {
		return nil, err
	}
	if viewer == nil {
		return nil, ErrUnknown
	}
	visible, err := s.Catalog.VisibleCreators(ctx, viewer)
	if err != nil {
		return nil, err
	}
	lives, err := s.Catalog.Lives(ctx, visible)
	if err != nil {
		return nil, err
	}
	releases, err := s.Catalog.Releases(ctx, visible)
	if err != nil {
		return nil, err
	}
	local := now.Time.In(s.Zone())
	window := following.Window{From: following.RestOfMonth(now, s.Zone()).From, To: local.AddDate(0, 0, days), StillOnAir: true}
	return following.Schedules(lives.Listed(), releases, window, maxEvents, viewer.Language), nil
}
