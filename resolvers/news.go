package resolvers

import (
	"context"
	"strconv"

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
		tab, err := loaders.From(ctx).MemberTab()
		if err != nil {
			return nil, err
		}
		visible, err := tab.VisibleCreators()
		if err != nil {
			return nil, err
		}
		if creatorID != nil {
			visible = visible.Only(core.ParseID(*creatorID))
		}
		return tab.Feed().Page(ctx, visible, types, page)
	})
}

func (viewerResolver) UnreadNewsCount(ctx context.Context, _ *member.Viewer) (int, error) {
	tab, err := loaders.From(ctx).MemberTab()
	if err != nil {
		return 0, err
	}
	return tab.Unread()
}

func (r queryResolver) NewsExplain(ctx context.Context, memberID, newsID string) (*news.Verdict, error) {
	if _, err := authorize(ctx, model.CallerKindService); err != nil {
		return nil, err
	}
	return longRead(ctx, r.Resolver, "newsExplain", func(ctx context.Context) (*news.Verdict, error) {
		verdict, err := r.Explainer.Explain(ctx, core.ParseID(memberID), newsID, r.Clock.Moment())
		return &verdict, err
	})
}

func (r mutationResolver) NewsMarkSeen(ctx context.Context, newsID string) (*model.NewsMarkSeenPayload, error) {
	viewer, err := viewerAfter(ctx, r.Feed.MarkSeen(ctx, mutationCaller(ctx), newsID))
	return &model.NewsMarkSeenPayload{Viewer: viewer, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) PostAnnounce(ctx context.Context, id string) (*model.PostAnnouncePayload, error) {
	newsID, err := r.announce(ctx, news.CommunityPost, id)
	return &model.PostAnnouncePayload{NewsID: newsID, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) AudioAnnounce(ctx context.Context, id string) (*model.AudioAnnouncePayload, error) {
	newsID, err := r.announce(ctx, news.AudioContent, id)
	return &model.AudioAnnouncePayload{NewsID: newsID, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) announce(ctx context.Context, kind news.Type, sourceID string) (newsID *string, _ error) {
	id := core.ParseID(sourceID)
	if err := r.Publisher.Announce(ctx, kind, id); err != nil {
		return nil, err
	}
	return new(kind.Key(id)), nil
}

func (r mutationResolver) CreatorRankingPublish(ctx context.Context, input model.CreatorRankingInput) (*model.CreatorRankingPublishPayload, error) {
	skipped, err := r.publishRanking(ctx, news.Ranking{
		Type: news.CreatorRanking, PeriodKey: input.PeriodKey, VisibleFrom: input.VisibleFrom,
		Entries: core.Map(input.Entries, func(e *model.CreatorRankInput) news.RankEntry {
			return news.RankEntry{TargetID: core.ParseID(e.CreatorID), Rank: e.Rank.Value()}
		}),
	})
	return &model.CreatorRankingPublishPayload{SkippedCreatorIds: skipped, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) ContentRankingPublish(ctx context.Context, input model.ContentRankingInput) (*model.ContentRankingPublishPayload, error) {
	skipped, err := r.publishRanking(ctx, news.Ranking{
		Type: news.ContentRanking, PeriodKey: input.PeriodKey, VisibleFrom: input.VisibleFrom,
		Entries: core.Map(input.Entries, func(e *model.ContentRankInput) news.RankEntry {
			return news.RankEntry{TargetID: core.ParseID(e.AudioID), Rank: e.Rank.Value()}
		}),
	})
	return &model.ContentRankingPublishPayload{SkippedAudioIds: skipped, UserErrors: userErrors(err)}, topLevel(err)
}

func (r mutationResolver) publishRanking(ctx context.Context, ranking news.Ranking) (skippedIDs []string, _ error) {
	skipped, err := r.Publisher.PublishRanking(ctx, ranking)
	return core.Map(skipped, func(id int64) string { return strconv.FormatInt(id, 10) }), err
}
