package resolvers

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/graph/model"
)

type (
	liveResolver     struct{}
	scheduleResolver struct{}
)

// Live implements graph.ResolverRoot.
func (*Resolver) Live() graph.LiveResolver { return liveResolver{} }

// Schedule implements graph.ResolverRoot.
func (*Resolver) Schedule() graph.ScheduleResolver { return scheduleResolver{} }

func (creatorResolver) PublicData(ctx context.Context, c *model.Creator) (*publicdata.JSON, error) {
	return loaders.PublicData(ctx, c, following.RowOfCreator)
}

func (liveResolver) PublicData(ctx context.Context, live *model.Live) (*publicdata.JSON, error) {
	return loaders.PublicData(ctx, live, following.RowOfLive)
}

func (scheduleResolver) PublicData(ctx context.Context, item *model.Schedule) (*publicdata.JSON, error) {
	return loaders.PublicData(ctx, item, following.RowOfSchedule)
}

func (newsResolver) PublicData(ctx context.Context, item *model.News) (*publicdata.JSON, error) {
	return loaders.PublicData(ctx, item, following.RowOfNews)
}

func (liveRoomResolver) PublicData(ctx context.Context, live *model.LiveRoom) (*publicdata.JSON, error) {
	return loaders.PublicData(ctx, live, func(l *model.LiveRoom) publicdata.Row { return publicdata.Row{Table: publicdata.Lives, ID: l.ID} })
}

func (postResolver) PublicData(ctx context.Context, post *model.Post) (*publicdata.JSON, error) {
	return loaders.PublicData(ctx, post, func(p *model.Post) publicdata.Row { return publicdata.Row{Table: publicdata.Posts, ID: p.ID} })
}

func (audioResolver) PublicData(ctx context.Context, audio *model.Audio) (*publicdata.JSON, error) {
	return loaders.PublicData(ctx, audio, func(a *model.Audio) publicdata.Row { return publicdata.Row{Table: publicdata.Audios, ID: a.ID} })
}

func (photoResolver) PublicData(ctx context.Context, photo *model.Photo) (*publicdata.JSON, error) {
	return loaders.PublicData(ctx, photo, func(p *model.Photo) publicdata.Row { return publicdata.Row{Table: publicdata.Photos, ID: p.ID} })
}
