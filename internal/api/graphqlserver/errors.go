package graphqlserver

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
)

// present turns any error into what a client may see. The cause stays in Err, which is never encoded.
func present(ctx context.Context, err error) *gqlerror.Error {
	shown := &gqlerror.Error{Err: err}
	located, isLocated := errors.AsType[*gqlerror.Error](err)
	if isLocated {
		shown.Path, shown.Locations = located.Path, located.Locations
	}
	public := core.Public(err)

	// gqlgen marks an argument that it could not coerce only by adding the argument to the field's path.
	if field := graphql.GetFieldContext(ctx).Path(); isLocated && len(field) > 0 && len(located.Path) > len(field) {
		if _, isArgument := located.Path[len(field)].(ast.PathName); isArgument { // an index is the position of an entity
			shown.Path = field
			public = argumentError(located.Path[len(field):], located.Message)
		}
	}

	code := public.Code
	if code.IsUserError() {
		code = core.BadUserInput
	}
	shown.Message = public.Message
	shown = coded(shown, code)
	if public.Field != "" {
		shown.Extensions["field"] = public.Field
	}
	if code == core.Internal {
		shown.Extensions["requestId"] = requestid.From(ctx)
	}
	return shown
}

func argumentError(argument ast.Path, message string) *core.Error {
	return core.FieldError(core.BadUserInput, argument.String(), fmt.Sprintf("%s: %s", argument, message))
}

// recovered turns a panic into an error that presents as INTERNAL and logs its stack.
func recovered(_ context.Context, cause any) error { return panicError(cause) }

func panicError(cause any) error {
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}

// failure is the answer of an operation that failed outside any field.
func failure(ctx context.Context, err error) *graphql.Response {
	return &graphql.Response{Errors: gqlerror.List{present(ctx, err)}}
}

// report counts an answer's errors once per code, and logs the first of each kind that is the server's fault.
func (s *Server) report(ctx context.Context, errs gqlerror.List) {
	if len(errs) == 0 {
		return
	}
	clientLeft := errors.Is(context.Cause(ctx), context.Canceled)
	seen := map[core.Code]bool{}
	for _, err := range errs {
		code := codeOf(err)
		if seen[code] || (code == core.Unavailable && clientLeft) {
			continue
		}
		seen[code] = true
		s.Observer.Failed(code)
		tracing.Failed(ctx, code)
		switch {
		case err.Err == nil:
		case code == core.Internal:
			s.Log.ErrorContext(ctx, "GraphQL operation failed", "path", err.Path.String(), "error", err.Err, "errors", len(errs))
		case code == core.Unavailable:
			s.outageLog.Do(func() {
				s.Log.WarnContext(ctx, "GraphQL operation met an outage", "path", err.Path.String(), "error", err.Err)
			})
		}
	}
}
