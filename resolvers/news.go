package resolvers

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/graph/model"
)

func (r viewerResolver) News(
	ctx context.Context, _ *member.Viewer, first int, after *string, types []news.Type, creatorID *string,
) (*model.NewsConnection, error) {
	return paged(ctx, r.Resolver, news.List, first, after, func(ctx context.Context, page core.PageRequest) (*model.NewsConnection, error) {
		visible, err := loaders.From(ctx).VisibleCreators()
		if err != nil {
			return nil, err
		}
		if creatorID != nil {
			visible = visible.Only(core.ParseID(*creatorID))
		}
		return r.Inbox.Page(ctx, visible, types, page)
	})
}

func (viewerResolver) UnreadNewsCount(ctx context.Context, _ *member.Viewer) (int, error) {
	return loaders.From(ctx).UnreadNewsCount()
}

func (r queryResolver) NewsExplain(ctx context.Context, memberID, newsID string) (*news.Verdict, error) {
	if _, err := authorize(ctx, model.CallerKindService); err != nil {
		return nil, err
	}
	return longRead(ctx, r.Resolver, func(ctx context.Context) (*news.Verdict, error) {
		verdict, err := r.Explainer.Explain(ctx, core.ParseID(memberID), newsID, r.Clock.Moment())
		return &verdict, err
	})
}

func (r mutationResolver) NewsMarkSeen(ctx context.Context, newsID string) (*model.NewsMarkSeenPayload, error) {
	visible, err := r.Catalog.VisibleCreators(ctx, mutationCaller(ctx))
	if err != nil {
		return nil, err
	}
	viewer, err := viewerAfter(ctx, r.Inbox.MarkSeen(ctx, visible, newsID))
	return &model.NewsMarkSeenPayload{Viewer: viewer, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) PostAnnounce(ctx context.Context, sourceID string) (*model.PostAnnouncePayload, error) {
	id := core.ParseID(sourceID)
	err := r.Publisher.AnnouncePost(ctx, id)
	return &model.PostAnnouncePayload{NewsID: announced(news.CommunityPost, id, err), UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) AudioAnnounce(ctx context.Context, sourceID string) (*model.AudioAnnouncePayload, error) {
	id := core.ParseID(sourceID)
	err := r.Publisher.AnnounceAudio(ctx, id)
	return &model.AudioAnnouncePayload{NewsID: announced(news.AudioContent, id, err), UserErrors: userErrors(err)}, topLevel(err)
}

func announced(kind news.Type, id int64, err error) *string {
	if err != nil {
		return nil
	}
	return new(kind.Key(id))
}

func (r mutationResolver) CreatorRankingPublish(ctx context.Context, input news.Ranking) (*model.CreatorRankingPublishPayload, error) {
	skipped, err := r.Publisher.PublishRanking(ctx, input)
	return &model.CreatorRankingPublishPayload{SkippedCreatorIds: skipped, UserErrors: userErrors(err)}, topLevel(err)
}
