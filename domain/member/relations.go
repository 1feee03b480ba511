package member

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// MaxFollows is the most creators that one member can follow, and the most that they can mute.
const MaxFollows = 5000

// The lists that this package pages.
const (
	BlockedList core.List = "blockedMembers"
	MutedList   core.List = "mutedCreators"
)

var (
	errNoCreator = core.FieldError(core.NotFound, "creatorId", "there is no such creator: check creatorId")
	errNoMember  = core.FieldError(core.NotFound, "memberId", "there is no such member: check memberId")
)

// Follow makes the viewer follow a creator. Following twice changes nothing.
func (s *Service) Follow(ctx context.Context, viewer *Viewer, creatorID int64) error {
	if err := s.checkTarget(ctx, viewer, creatorID, "follow"); err != nil {
		return err
	}
	fits, err := s.Store.Follow(ctx, viewer.ID, creatorID, s.Clock.Now(), MaxFollows)
	return limitError("follow", fits, err)
}

// Unfollow ends a follow, and hides the news that was delivered under it. It also works across a block.
func (s *Service) Unfollow(ctx context.Context, viewer *Viewer, creatorID int64) error {
	return s.undo(ctx, s.Store.Unfollow, viewer, creatorID, errNoCreator)
}

// Mute takes a creator out of the viewer's On Air, schedule and news until a time, or until an unmute.
func (s *Service) Mute(ctx context.Context, viewer *Viewer, creatorID int64, until *time.Time) error {
	now := s.Clock.Now()
	if until != nil && !until.After(now) {
		return core.FieldError(core.Invalid, "until", "until must be in the future")
	}
	if err := s.checkTarget(ctx, viewer, creatorID, "mute"); err != nil {
		return err
	}
	fits, err := s.Store.Mute(ctx, viewer.ID, creatorID, Mute{At: now, Until: until}, MaxFollows)
	return limitError("mute", fits, err)
}

// Unmute brings a creator's items back.
func (s *Service) Unmute(ctx context.Context, viewer *Viewer, creatorID int64) error {
	return s.undo(ctx, s.Store.Unmute, viewer, creatorID, errNoCreator)
}

// Block hides two members from each other. It does not unfollow.
func (s *Service) Block(ctx context.Context, viewer *Viewer, memberID int64) error {
	if memberID == viewer.ID {
		return core.FieldError(core.Invalid, "memberId", "you cannot block yourself: give another member's id")
	}
	if _, err := s.account(ctx, memberID, errNoMember); err != nil {
		return err
	}
	return s.Store.Block(ctx, viewer.ID, memberID)
}

// Unblock removes the viewer's own block.
func (s *Service) Unblock(ctx context.Context, viewer *Viewer, memberID int64) error {
	return s.undo(ctx, s.Store.Unblock, viewer, memberID, errNoMember)
}

// Blocked pages the members whom the viewer has blocked, the highest id first.
func (s *Service) Blocked(ctx context.Context, viewer *Viewer, request core.PageRequest) (*core.Page[*Profile], error) {
	accounts, err := s.Store.BlockedBy(ctx, viewer.ID, request.Start().Keys[0], request.First+1)
	if err != nil {
		return nil, err
	}
	profiles := core.Map(accounts, func(a *Account) *Profile { return a.Profile(s.CDN) })
	return core.NewPage(request, profiles, func(p *Profile) core.Position {
		return core.Position{Keys: [3]int64{p.ID}}
	}), nil
}

// Muted pages the creators whom the viewer has muted now, the latest mute first.
func (s *Service) Muted(ctx context.Context, viewer *Viewer, request core.PageRequest) (*core.Page[*Creator], error) {
	var ids []int64
	for id := range viewer.Mutes {
		if _, muted := viewer.Muted(id); muted {
			ids = append(ids, id)
		}
	}
	return s.creatorPage(ctx, viewer, ids, request, func(id int64) time.Time { return viewer.Mutes[id].At })
}

// creatorPage pages those of the ids who are active creators and not blocked, the latest time first. It changes ids.
func (s *Service) creatorPage(ctx context.Context, viewer *Viewer, ids []int64, request core.PageRequest, timeOf func(id int64) time.Time) (*core.Page[*Creator], error) {
	position := func(id int64) core.Position { return core.Position{At: timeOf(id), Keys: [3]int64{id}} }
	ids = slices.DeleteFunc(ids, func(id int64) bool { return viewer.Blocks(id) || !request.Admits(position(id)) })
	slices.SortFunc(ids, func(a, b int64) int { return position(b).Compare(position(a)) })

	var creators []*Creator
	for batch := range slices.Chunk(ids, 2*core.MaxPageSize) {
		profiles, err := s.CreatorProfiles(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, id := range batch {
			if profile := profiles[id]; profile != nil {
				creators = append(creators, viewer.Creator(profile))
			}
		}
		if len(creators) > request.First {
			break
		}
	}
	return core.NewPage(request, creators, func(c *Creator) core.Position { return position(c.ID) }), nil
}

// checkTarget refuses to follow or mute oneself, anyone but an active creator, or across a block.
func (s *Service) checkTarget(ctx context.Context, viewer *Viewer, creatorID int64, verb string) error {
	if creatorID == viewer.ID {
		return core.FieldError(core.Invalid, "creatorId", "you cannot "+verb+" yourself")
	}
	account, err := s.account(ctx, creatorID, errNoCreator)
	switch {
	case err != nil:
		return err
	case !account.IsActive:
		return errNoCreator
	case !account.IsCreator():
		return core.FieldError(core.Invalid, "creatorId", "that member is not a creator: give a creator's id")
	case viewer.Blocks(creatorID):
		return core.FieldError(core.Blocked, "creatorId", "one of you has blocked the other: if the block is yours, remove it with memberUnblock first")
	}
	return nil
}

// checkFollowed is checkTarget for what also needs a follow.
func (s *Service) checkFollowed(ctx context.Context, viewer *Viewer, creatorID int64, verb string) error {
	if err := s.checkTarget(ctx, viewer, creatorID, verb); err != nil {
		return err
	}
	if !viewer.IsFollowing(creatorID) {
		return core.FieldError(core.Invalid, "creatorId", "you do not follow that creator: follow them first")
	}
	return nil
}

// undo ends a relation. Ending one that never was is fine, unless the other member does not exist either.
func (s *Service) undo(
	ctx context.Context, end func(ctx context.Context, id, otherID int64) (bool, error),
	viewer *Viewer, otherID int64, unknown error,
) error {
	existed, err := end(ctx, viewer.ID, otherID)
	if err == nil && !existed {
		_, err = s.account(ctx, otherID, unknown)
	}
	return err
}

func (s *Service) account(ctx context.Context, id int64, unknown error) (*Account, error) {
	accounts, err := s.Store.Accounts(ctx, []int64{id})
	if err != nil {
		return nil, err
	}
	if len(accounts) == 0 {
		return nil, unknown
	}
	return accounts[0], nil
}

func limitError(verb string, fits bool, err error) error {
	if err != nil || fits {
		return err
	}
	return core.FieldError(core.LimitReached, "creatorId", fmt.Sprintf("you can %s at most %d creators: remove one first", verb, MaxFollows))
}
