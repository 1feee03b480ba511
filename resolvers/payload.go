package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/graph/model"
)

// userErrors returns the error as a payload's userErrors, if it is about the caller's input.
func userErrors(err error) []*model.UserError {
	if err == nil || topLevel(err) != nil {
		return nil
	}
	public := core.Public(err)
	userError := &model.UserError{Code: public.Code, Message: public.Message}
	if public.Field != "" {
		userError.Field = &public.Field
	}
	return []*model.UserError{userError}
}

// topLevel returns the error for the response's errors, or nil if it belongs in userErrors.
func topLevel(err error) error {
	if err != nil && core.Public(err).Code.IsUserError() {
		return nil
	}
	return err
}

// viewerAfter reads the viewer for the payload of a mutation that has returned err.
func viewerAfter(ctx context.Context, err error) (*member.Viewer, error) {
	if err != nil {
		return nil, err
	}
	loaders.Reset(ctx)
	return loaders.From(ctx).Viewer()
}

// creatorAfter reads a creator for the payload of a mutation that has returned err.
func creatorAfter(ctx context.Context, id int64, err error) (*member.Creator, error) {
	if err != nil {
		return nil, err
	}
	return lookUp(ctx, id, loaders.Lookups.ChangedCreator)
}

func patch[T any](field graphql.Omittable[*T]) core.Patch[T] {
	return core.Patch[T]{Set: field.IsSet(), Value: field.Value()}
}

// paged checks a connection's arguments and reads its page within the deadline.
func paged[T any](
	ctx context.Context, r *Resolver, list core.List, first int, after *string,
	read func(context.Context, core.PageRequest) (*core.Page[T], error),
) (*core.Page[T], error) {
	request, err := list.Request(first, after)
	if err != nil {
		return nil, err
	}
	return longRead(ctx, r, string(list), func(ctx context.Context) (*core.Page[T], error) { return read(ctx, request) })
}

// longRead runs a read that may search a whole inbox: within the deadline, and in turn with the response's other reads of that name.
func longRead[T any](ctx context.Context, r *Resolver, name string, read func(context.Context) (*T, error)) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Deadline)
	defer cancel()
	unlock, err := loaders.From(ctx).LockPaging(ctx, name)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return read(ctx)
}
