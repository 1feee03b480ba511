package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/graph/model"
)

type mutationCallerKey struct{}

// requireCaller implements @caller, which every mutation carries. It checks the caller, and starts the
// mutation with a deadline and with empty loaders, so that its payload reads what it wrote.
func (r *Resolver) requireCaller(ctx context.Context, _ any, next graphql.Resolver, kind model.CallerKind) (any, error) {
	viewer, err := authorize(ctx, kind)
	if err != nil {
		return nil, err
	}
	loaders.Reset(ctx)
	mutation, cancel := context.WithTimeout(context.WithValue(ctx, mutationCallerKey{}, viewer), r.MutationTimeout)
	context.AfterFunc(ctx, cancel) // not on return: the payload's fields run on this context
	return next(mutation)
}

// whoMay ends the sentence that tells a refused caller whose token a mutation needs.
var whoMay = map[model.CallerKind]string{
	model.CallerKindMember:           "a member's token, not a service token",
	model.CallerKindCreator:          "the token of a member whose role is CREATOR",
	model.CallerKindService:          "a service token, not a member's token",
	model.CallerKindCreatorOrService: "the token of the item's creator, or a service token",
}

// authorize returns the calling member, or nil for a service.
func authorize(ctx context.Context, kind model.CallerKind) (viewer *member.Viewer, err error) {
	isAllowed := kind == model.CallerKindService || kind == model.CallerKindCreatorOrService
	if core.CallerFrom(ctx).Kind != core.Service {
		if viewer, err = loaders.From(ctx).Member(); err != nil {
			return nil, err
		}
		isAllowed = kind == model.CallerKindMember || kind != model.CallerKindService && viewer.IsCreator()
	}
	if !isAllowed {
		return nil, core.NewError(core.Forbidden, graphql.GetFieldContext(ctx).Field.Name+" needs "+whoMay[kind])
	}
	return viewer, nil
}

// mutationCaller returns the member who runs the mutation, as they were before it.
func mutationCaller(ctx context.Context) *member.Viewer {
	viewer, _ := ctx.Value(mutationCallerKey{}).(*member.Viewer)
	return viewer
}

// refuseInMirror implements @writesSource. gqlgen runs a field's last directive first, so the schema
// writes @caller after it: a caller who has to log in is told that, also by a mirror.
func (r *Resolver) refuseInMirror(ctx context.Context, _ any, next graphql.Resolver) (any, error) {
	switch isMirror, err := r.IsMirror(ctx); {
	case err != nil:
		return nil, err
	case isMirror:
		return nil, core.NewError(core.Forbidden, "this server is a mirror: make the change in the backend that owns the data")
	}
	return next(ctx)
}
