package resolvers

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/graph/model"
)

func (queryResolver) Viewer(ctx context.Context) (*member.Viewer, error) {
	return loaders.From(ctx).Viewer()
}

func (viewerResolver) Following(ctx context.Context, _ *member.Viewer, first int, after *string) (*model.CreatorConnection, error) {
	request, err := following.List.Request(first, after)
	if err != nil {
		return nil, err
	}
	visible, err := loaders.From(ctx).VisibleCreators()
	if err != nil {
		return nil, err
	}
	return following.CreatorPage(visible, request), nil
}

func (r viewerResolver) BlockedMembers(ctx context.Context, viewer *member.Viewer, first int, after *string) (*model.MemberConnection, error) {
	return paged(ctx, r.Resolver, member.BlockedList, first, after, func(ctx context.Context, page core.PageRequest) (*model.MemberConnection, error) {
		return r.Members.Blocked(ctx, viewer, page)
	})
}

func (r viewerResolver) MutedCreators(ctx context.Context, viewer *member.Viewer, first int, after *string) (*model.CreatorConnection, error) {
	return paged(ctx, r.Resolver, member.MutedList, first, after, func(ctx context.Context, page core.PageRequest) (*model.CreatorConnection, error) {
		return r.Members.Muted(ctx, viewer, page)
	})
}

func (r mutationResolver) CreatorFollow(ctx context.Context, creatorID string) (*model.CreatorFollowPayload, error) {
	id := core.ParseID(creatorID)
	creator, err := creatorAfter(ctx, id, r.Members.Follow(ctx, mutationCaller(ctx), id))
	return &model.CreatorFollowPayload{Creator: creator, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) CreatorUnfollow(ctx context.Context, creatorID string) (*model.CreatorUnfollowPayload, error) {
	id := core.ParseID(creatorID)
	creator, err := creatorAfter(ctx, id, r.Members.Unfollow(ctx, mutationCaller(ctx), id))
	return &model.CreatorUnfollowPayload{Creator: creator, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) CreatorMute(ctx context.Context, creatorID string, until *time.Time) (*model.CreatorMutePayload, error) {
	id := core.ParseID(creatorID)
	creator, err := creatorAfter(ctx, id, r.Members.Mute(ctx, mutationCaller(ctx), id, until))
	return &model.CreatorMutePayload{Creator: creator, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) CreatorUnmute(ctx context.Context, creatorID string) (*model.CreatorUnmutePayload, error) {
	id := core.ParseID(creatorID)
	creator, err := creatorAfter(ctx, id, r.Members.Unmute(ctx, mutationCaller(ctx), id))
	return &model.CreatorUnmutePayload{Creator: creator, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) MemberBlock(ctx context.Context, memberID string) (*model.MemberBlockPayload, error) {
	viewer, err := viewerAfter(ctx, r.Members.Block(ctx, mutationCaller(ctx), core.ParseID(memberID)))
	return &model.MemberBlockPayload{Viewer: viewer, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) MemberUnblock(ctx context.Context, memberID string) (*model.MemberUnblockPayload, error) {
	viewer, err := viewerAfter(ctx, r.Members.Unblock(ctx, mutationCaller(ctx), core.ParseID(memberID)))
	return &model.MemberUnblockPayload{Viewer: viewer, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) ContentPreferenceUpdate(ctx context.Context, adultContentVisible bool) (*model.ContentPreferenceUpdatePayload, error) {
	viewer, err := viewerAfter(ctx, r.Members.SetAdultContentVisible(ctx, mutationCaller(ctx).ID, adultContentVisible))
	return &model.ContentPreferenceUpdatePayload{Viewer: viewer, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) MemberUpsert(ctx context.Context, id string, input model.MemberInput) (*model.MemberUpsertPayload, error) {
	account, err := r.Members.Upsert(ctx, core.ParseID(id), member.AccountPatch{
		Nickname: patch(input.Nickname), ProfileImagePath: patch(input.ProfileImagePath),
		Role: patch(input.Role), Gender: patch(input.Gender), CountryCode: patch(input.CountryCode),
		IsIdentityVerified: patch(input.IsIdentityVerified), IsActive: patch(input.IsActive),
	})
	return &model.MemberUpsertPayload{Member: shownAccount(account), UserErrors: userErrors(err)}, topLevel(err)
}
