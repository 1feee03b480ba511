package resolvers

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/graph/model"
)

func (r queryResolver) Account(ctx context.Context, id string) (*member.Account, error) {
	if _, err := authorize(ctx, model.CallerKindService); err != nil {
		return nil, err
	}
	return longRead(ctx, r.Resolver, "account", func(ctx context.Context) (*member.Account, error) {
		account, err := r.Members.Account(ctx, core.ParseID(id))
		return shownAccount(account), err
	})
}

func (r mutationResolver) PostAccessUpdate(ctx context.Context, postID, memberID string, isGranted bool) (*model.PostAccessUpdatePayload, error) {
	err := r.Paywall.SetAccess(ctx, creator.Purchase{MemberID: core.ParseID(memberID), PostID: core.ParseID(postID)}, isGranted)
	return &model.PostAccessUpdatePayload{UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) PostRestore(ctx context.Context, id string) (*model.PostRestorePayload, error) {
	post, err := r.Moderator.RestorePost(ctx, core.ParseID(id))
	return &model.PostRestorePayload{Post: post, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) AudioRestore(ctx context.Context, id string) (*model.AudioRestorePayload, error) {
	audio, err := r.Moderator.RestoreAudio(ctx, core.ParseID(id))
	return &model.AudioRestorePayload{Audio: audio, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) MemberErase(ctx context.Context, id string) (*model.MemberErasePayload, error) {
	err := r.Eraser.Erase(ctx, core.ParseID(id))
	return &model.MemberErasePayload{UserErrors: userErrors(err)}, topLevel(err)
}

// takeDown removes the calling creator's own item, or anyone's if the caller is a service.
func takeDown[T any](
	ctx context.Context, id string,
	own func(ctx context.Context, creatorID, id int64) (*T, error), anyones func(ctx context.Context, id int64) (*T, error),
) (*T, error) {
	if core.CallerFrom(ctx).Kind == core.Service {
		return anyones(ctx, core.ParseID(id))
	}
	return own(ctx, mutationCaller(ctx).ID, core.ParseID(id))
}
