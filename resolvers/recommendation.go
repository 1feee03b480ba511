package resolvers

import (
	"context"

	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/graph/model"
)

func (queryResolver) HomeRecommendations(ctx context.Context) (*model.HomeRecommendations, error) {
	return loaders.From(ctx).Recommendations(), nil
}
