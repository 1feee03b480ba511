package graphqlserver

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/core"
	trusted "github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/graph/plan"
)

const maxNameBytes = 100

// prepared is an operation that has passed every check, with its variables.
type prepared struct {
	*operation
	document  *document
	variables map[string]any
	client    trusted.Version // as the request claims
	cost      float64
	expensive bool // its answer may be large
}

func (p prepared) kind() ast.Operation { return p.definition.Operation }

// plans returns the plans for one answer.
func (p prepared) plans() *plan.Plans { return p.document.plans.forVariables(p.variables) }

// name is for logs and traces. A client chooses it, so it is cut short; GraphQL's names are ASCII.
func (p prepared) name() string {
	return p.definition.Name[:min(len(p.definition.Name), maxNameBytes)]
}

// prepare applies everything that can refuse an operation before it runs, on any transport.
func (s *Server) prepare(ctx context.Context, req request) (prepared, *refusal) {
	values, refused := decodeVariables(req.Variables)
	if refused != nil {
		return prepared{}, refused
	}
	policy := s.policyFor(ctx)
	from, refused := s.find(ctx, req, policy)
	if refused != nil {
		return prepared{}, refused
	}
	doc, cached, refused := s.documents.load(from)
	s.Observer.DocumentLoaded(cached)
	if refused != nil {
		return prepared{}, refused
	}
	op, refused := doc.operation(req.OperationName)
	if refused != nil {
		return prepared{}, refused
	}

	ready, cost := prepared{operation: op, document: doc, client: req.client}, op.fixedCost
	if len(op.definition.VariableDefinitions) > 0 {
		if ready.variables, refused = coerceVariables(s.documents.schema, op, values); refused != nil {
			return prepared{}, refused
		}
		cost = costOf(op.fields, ready.variables)
	}
	if refused := checkCost(cost); refused != nil {
		return prepared{}, refused
	}
	ready.cost, ready.expensive = cost, cost > expensiveCost || op.readsMessages
	if s.settings.Documents != OnlyPublished && from.text != "" {
		s.persisted.remember(req)
	}
	s.noteUse(ctx, req, from, ready, policy)
	return ready, nil
}

func checkCost(cost float64) *refusal {
	if cost > maxCost {
		return overLimit("the query's cost of %.0f is over the limit of %d: ask for fewer fields or smaller pages", cost, maxCost)
	}
	return nil
}

// execute answers a query or a mutation in one piece.
func (s *Server) execute(ctx context.Context, op prepared) (response *graphql.Response) {
	if plans := op.plans(); op.introspects {
		response = s.introspect(ctx, op, plans)
	} else {
		response = s.run(s.Scope(ctx), op, op.definition, plans.Middleware)
	}
	response.Extensions = op.extensions()
	return response
}

// extensions returns what an answer carries beside its data and errors.
func (p prepared) extensions() map[string]any { return map[string]any{costKey: int(p.cost)} }

const costKey = "cost"

// run has gqlgen execute a definition, which is the operation's own or a part of it, to its first response.
func (s *Server) run(
	ctx context.Context, op prepared, definition *ast.OperationDefinition, resolve graphql.FieldMiddleware,
) (response *graphql.Response) {
	ctx, turns := s.withTurns(ctx, op)
	defer turns.release()
	defer func() {
		if cause := recover(); cause != nil {
			response = failure(ctx, panicError(cause))
		}
	}()
	next, inner := s.executor.DispatchOperation(ctx, op.context(definition, resolve))
	if response = next(inner); response == nil {
		return failure(ctx, ctx.Err()) // gqlgen gives no response once the context has ended
	}
	if err := turns.writeError(); err != nil {
		return failure(ctx, err)
	}
	return response
}

func (p prepared) context(definition *ast.OperationDefinition, resolve graphql.FieldMiddleware) *graphql.OperationContext {
	return &graphql.OperationContext{
		Doc:                    p.document.syntax,
		Operation:              definition,
		OperationName:          definition.Name,
		Variables:              p.variables,
		RecoverFunc:            recovered,
		ResolverMiddleware:     resolve,
		RootResolverMiddleware: p.resolveRootField,
	}
}

// resolveRootField has the field written in its turn, to pooled memory.
func (o *operation) resolveRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	var value graphql.Marshaler
	if len(o.fields.children) == 1 {
		value = next(ctx)
	} else if err := core.OnWorker(ctx, func(ctx context.Context) error { // gqlgen starts a goroutine for each of several fields
		value = next(ctx)
		return nil
	}); err != nil {
		graphql.AddError(ctx, err)
		return graphql.Null
	}
	if value == graphql.Null || value == graphql.RequiredNull {
		return value // gqlgen knows these by identity
	}
	return inTurn(ctx, withPooledRoom(value.MarshalGQL))
}
