package member

import (
	"cmp"
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
)

// Store keeps members and their relations. Each call is atomic.
type Store interface {
	LevelStore
	ControlStore

	// Viewer reads a member with their relations, nil unless they are active, and the changes to creators, from one snapshot.
	Viewer(ctx context.Context, id int64, since cache.Position) (*Viewer, cache.Changes, error)
	// Accounts returns the members that exist among the ids.
	Accounts(ctx context.Context, ids []int64) ([]*Account, error)
	// Upsert lets change edit a member's row, which starts from the defaults if it is new.
	Upsert(ctx context.Context, id int64, now time.Time, change func(account *Account, isNew bool) error) (*Account, error)
	SetAdultContentVisible(ctx context.Context, id int64, visible bool) error

	// Follow and Mute report false, and store nothing, when the member already has limit others.
	Follow(ctx context.Context, id, creatorID int64, now time.Time, limit int) (bool, error)
	Mute(ctx context.Context, id, creatorID int64, mute Mute, limit int) (bool, error)
	// Unfollow, Unmute and Unblock report whether there is or was such a relation.
	Unfollow(ctx context.Context, id, creatorID int64) (bool, error)
	Unmute(ctx context.Context, id, creatorID int64) (bool, error)
	Unblock(ctx context.Context, id, otherID int64) (bool, error)
	Block(ctx context.Context, id, otherID int64) error
	// BlockedBy returns the members whom one has blocked, by id descending from below an id.
	BlockedBy(ctx context.Context, id, below int64, limit int) ([]*Account, error)
}

// Service reads members and changes their accounts and relations.
type Service struct {
	Store   Store
	Tracker *cache.Tracker
	Clock   core.Clock
	CDN     core.CDN
	// Available returns why nothing may be read for members or anonymous callers now, or nil. It runs no statement.
	Available func() error
}

// Viewer reads the caller with their relations. It returns nil for anyone but an active member, and runs no query without
// a member's token. Any failure is an outage: a member whose blocks are unknown can be shown nothing.
func (s *Service) Viewer(ctx context.Context, caller core.Caller, now *core.Moment) (viewer *Viewer, err error) {
	if caller.Kind == core.Service {
		return viewer, nil
	}
	if err := s.Available(); err != nil || caller.Kind != core.Member {
		return nil, err
	}
	err = s.Tracker.CatchUp(func(since cache.Position) (changes cache.Changes, err error) {
		viewer, changes, err = s.Store.Viewer(ctx, caller.MemberID, since)
		return changes, err
	})
	if err != nil {
		return nil, core.Outage(err)
	}
	if viewer != nil {
		viewer.Now, viewer.Language = now, core.LanguageFrom(ctx)
	}
	return viewer, nil
}

// Account returns a member's row, active or not, or nil.
func (s *Service) Account(ctx context.Context, id int64) (account *Account, err error) {
	accounts, err := s.Store.Accounts(ctx, []int64{id})
	if len(accounts) > 0 {
		account = accounts[0]
	}
	return account, err
}

// Profiles returns the profiles of the members that exist among the ids, active or not.
func (s *Service) Profiles(ctx context.Context, ids []int64) (map[int64]*Profile, error) {
	return s.profiles(ctx, ids, func(*Account) bool { return true })
}

// CreatorProfiles returns the profiles of the active creators among the ids.
func (s *Service) CreatorProfiles(ctx context.Context, ids []int64) (map[int64]*Profile, error) {
	return s.profiles(ctx, ids, (*Account).IsCreator)
}

func (s *Service) profiles(ctx context.Context, ids []int64, wanted func(*Account) bool) (map[int64]*Profile, error) {
	accounts, err := s.Store.Accounts(ctx, ids)
	if err != nil {
		return nil, err
	}
	profiles := make(map[int64]*Profile, len(accounts))
	for _, account := range accounts {
		if wanted(account) {
			profiles[account.ID] = account.Profile(s.CDN)
		}
	}
	return profiles, nil
}

// SetAdultContentVisible stores the member's own preference.
func (s *Service) SetAdultContentVisible(ctx context.Context, id int64, visible bool) error {
	return s.Store.SetAdultContentVisible(ctx, id, visible)
}

const (
	maxNickname    = 100
	maxCountryCode = 100
)

// AccountPatch is a back office's change to a member.
type AccountPatch struct {
	Nickname           core.Patch[string]
	ProfileImagePath   core.Patch[string]
	Role               core.Patch[Role]
	Gender             core.Patch[Gender]
	CountryCode        core.Patch[string]
	IsIdentityVerified core.Patch[bool]
	IsActive           core.Patch[bool]
}

// Upsert creates or updates a member.
func (s *Service) Upsert(ctx context.Context, id int64, patch AccountPatch) (*Account, error) {
	if id <= 0 {
		return nil, core.FieldError(core.Invalid, "id", "id must be a whole number from 1 to 9223372036854775807")
	}
	return s.Store.Upsert(ctx, id, s.Clock.Now(), func(account *Account, isNew bool) error {
		if isNew && patch.Nickname.Value == nil {
			return core.FieldError(core.Invalid, "nickname", "there is no such member: check the id, or give a nickname to create one")
		}
		if err := cmp.Or(
			patch.Nickname.Check(func(nickname string) error { return checkNickname(nickname, account.Nickname) }),
			core.CheckImagePath("profileImagePath", patch.ProfileImagePath.Value),
			patch.CountryCode.Check(func(code string) error { return core.CheckText("countryCode", code, maxCountryCode) }),
		); err != nil {
			return err
		}
		patch.ProfileImagePath.ApplyOptional(&account.ProfileImagePath)
		patch.CountryCode.ApplyOptional(&account.CountryCode)
		return cmp.Or(
			patch.Nickname.Apply("nickname", &account.Nickname),
			patch.Role.Apply("role", &account.Role),
			patch.Gender.Apply("gender", &account.Gender),
			patch.IsIdentityVerified.Apply("isIdentityVerified", &account.IsIdentityVerified),
			patch.IsActive.Apply("isActive", &account.IsActive),
		)
	})
}

// checkNickname accepts the stored nickname as it is. A back office that sends it with every upsert could
// otherwise not even deactivate a member whose nickname was stored under other limits. A new member's is empty.
func checkNickname(nickname, stored string) error {
	if nickname == stored && stored != "" {
		return nil
	}
	return core.CheckRequiredText("nickname", nickname, maxNickname)
}
