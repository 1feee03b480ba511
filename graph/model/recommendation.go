package model

import (
	"github.com/homefeed-bff/homefeed/domain/recommendation"
	"github.com/homefeed-bff/homefeed/graph/loaders"
)

// The types of recommendation.graphqls.
type (
	HomeRecommendations = loaders.Recommendations
	AICharacter         = recommendation.Character
)
