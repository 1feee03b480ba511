package resolvers

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/graph/model"
)

func (r viewerResolver) Posts(ctx context.Context, viewer *member.Viewer, first int, after *string) (*model.PostConnection, error) {
	return paged(ctx, r.Resolver, creator.PostList, first, after, func(ctx context.Context, page core.PageRequest) (*model.PostConnection, error) {
		return r.Studio.Posts(ctx, viewer.ID, page)
	})
}

func (r viewerResolver) Audios(ctx context.Context, viewer *member.Viewer, first int, after *string) (*model.AudioConnection, error) {
	return paged(ctx, r.Resolver, creator.AudioList, first, after, func(ctx context.Context, page core.PageRequest) (*model.AudioConnection, error) {
		return r.Studio.Audios(ctx, viewer.ID, page)
	})
}

func (r viewerResolver) LiveRooms(ctx context.Context, viewer *member.Viewer, first int, after *string) (*model.LiveRoomConnection, error) {
	return paged(ctx, r.Resolver, creator.LiveList, first, after, func(ctx context.Context, page core.PageRequest) (*model.LiveRoomConnection, error) {
		return r.Studio.Lives(ctx, viewer.ID, page)
	})
}

func (r mutationResolver) PostCreate(ctx context.Context, input creator.PostDraft) (*model.PostCreatePayload, error) {
	post, err := r.Publisher.CreatePost(ctx, mutationCaller(ctx).ID, input)
	return &model.PostCreatePayload{Post: post.ForCreator(), UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) PostUpdate(ctx context.Context, id string, input model.PostUpdateInput) (*model.PostUpdatePayload, error) {
	post, err := r.Studio.UpdatePost(ctx, mutationCaller(ctx).ID, core.ParseID(id), creator.PostPatch{
		Text: patch(input.Text), ImagePath: patch(input.ImagePath), Price: patch(input.Price), IsAdult: patch(input.IsAdult),
	})
	return &model.PostUpdatePayload{Post: post.ForCreator(), UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) PostDelete(ctx context.Context, id string) (*model.PostDeletePayload, error) {
	post, err := takeDown(ctx, id, func(ctx context.Context, creatorID, id int64) (*creator.ShownPost, error) {
		post, err := r.Studio.DeletePost(ctx, creatorID, id)
		return post.ForCreator(), err
	}, r.Moderator.DeletePost)
	return &model.PostDeletePayload{Post: post, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) AudioUpload(ctx context.Context, input creator.AudioDraft) (*model.AudioUploadPayload, error) {
	audio, err := r.Publisher.UploadAudio(ctx, mutationCaller(ctx).ID, input)
	return &model.AudioUploadPayload{Audio: audio, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) AudioUpdate(ctx context.Context, id string, input model.AudioUpdateInput) (*model.AudioUpdatePayload, error) {
	audio, err := r.Publisher.UpdateAudio(ctx, mutationCaller(ctx).ID, core.ParseID(id), creator.AudioPatch{
		Title: patch(input.Title), Detail: patch(input.Detail), CoverImagePath: patch(input.CoverImagePath),
		ReleaseAt: patch(input.ReleaseAt), IsAdult: patch(input.IsAdult),
	})
	return &model.AudioUpdatePayload{Audio: audio, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) AudioDelete(ctx context.Context, id string) (*model.AudioDeletePayload, error) {
	audio, err := takeDown(ctx, id, r.Studio.DeleteAudio, r.Moderator.DeleteAudio)
	return &model.AudioDeletePayload{Audio: audio, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) LiveSchedule(ctx context.Context, input creator.LiveDraft) (*model.LiveSchedulePayload, error) {
	live, err := r.Studio.ScheduleLive(ctx, mutationCaller(ctx).ID, input)
	return &model.LiveSchedulePayload{Live: live, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) LiveUpdate(ctx context.Context, id string, input model.LiveUpdateInput) (*model.LiveUpdatePayload, error) {
	live, err := r.Studio.UpdateLive(ctx, mutationCaller(ctx).ID, core.ParseID(id), creator.LivePatch{
		Title: patch(input.Title), BeginAt: patch(input.BeginAt), IsAdult: patch(input.IsAdult),
		GenderRestriction: patch(input.GenderRestriction), CreatorsMayJoin: patch(input.CreatorsMayJoin),
	})
	return &model.LiveUpdatePayload{Live: live, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) LiveStart(ctx context.Context, id string) (*model.LiveStartPayload, error) {
	live, err := r.Studio.StartLive(ctx, mutationCaller(ctx).ID, core.ParseID(id))
	return &model.LiveStartPayload{Live: live, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) LiveEnd(ctx context.Context, id string) (*model.LiveEndPayload, error) {
	live, err := takeDown(ctx, id, r.Studio.EndLive, r.Moderator.EndLive)
	return &model.LiveEndPayload{Live: live, UserErrors: userErrors(err)}, topLevel(err)
}
