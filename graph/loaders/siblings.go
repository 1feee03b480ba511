package loaders

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/recommendation"
)

// gqlgen resolves a field once for each item of a list. The first of those calls takes the ids of all the items from
// the list above it, so its dataloader has every key at once, and no timing decides what is batched.
//
// Every step down from a list's item (target, creator, posts) stays with that item's creator. So the outermost
// list names all the creators that a field below it can be asked about, however deeply it is nested.

// batchKey names the batch of one field, with its arguments, below one list.
type batchKey struct{ list, field string }

// sharedBatch is a Batch[V], where the key's field decides V.
type sharedBatch struct {
	ids   []int64
	batch any
}

// Fetch reads the values of many ids at once.
type Fetch[V any] = func(context.Context, []int64) (map[int64]V, error)

// ForCreator loads a value for a creator, in one batch with all the creators of the list that the context's field
// is in. Calls with the same name share the batch, so the name includes whatever arguments fetch depends on.
func ForCreator[V any](ctx context.Context, name string, creatorID int64, fetch Fetch[V]) (V, error) {
	return withSiblings(ctx, name, creatorID, creatorsIn, fetch)
}

// withSiblings loads a value in one batch with those of the ids that idsIn finds in the outermost list above the field.
func withSiblings[V any](ctx context.Context, name string, id int64, idsIn func(list any) []int64, fetch Fetch[V]) (V, error) {
	var list *graphql.FieldContext
	for field := graphql.GetFieldContext(ctx); field != nil; field = field.Parent {
		if field.Index != nil {
			list = field.Parent
		}
	}
	key, siblings := batchKey{field: name}, func() []int64 { return []int64{id} }
	if list != nil {
		key.list, siblings = list.Path().String(), func() []int64 { return idsIn(list.Result) }
	}
	return batchOf(From(ctx), key, id, siblings, fetch).Load(id)
}

// withAliases loads the value of a root field's id in one batch with those of its aliases.
func withAliases[V any](ctx context.Context, name string, id int64, fetch Fetch[V]) (V, error) {
	aliases := func() (ids []int64) {
		op, own := graphql.GetOperationContext(ctx), graphql.GetFieldContext(ctx).Field
		for _, field := range graphql.CollectFields(op, op.Operation.SelectionSet, []string{"Query"}) {
			if field.Name == own.Name {
				text, _ := graphql.UnmarshalID(field.ArgumentMap(op.Variables)["id"]) // that alias reports its own error
				ids = append(ids, core.ParseID(text))
			}
		}
		return ids
	}
	return batchOf(From(ctx), batchKey{field: "Query." + name}, id, aliases, fetch).Load(id)
}

// batchOf returns a batch that holds the id. A key has several only outside a list, or if @defer reads a list again.
func batchOf[V any](l *Loaders, key batchKey, id int64, siblings func() []int64, fetch Fetch[V]) *Batch[V] {
	l.batchesMu.Lock()
	defer l.batchesMu.Unlock()
	for _, shared := range l.batches[key] {
		if batch, ok := shared.batch.(*Batch[V]); ok && slices.Contains(shared.ids, id) {
			return batch
		}
	}
	ids := append(siblings(), id)
	batch := NewBatch(l, ids, fetch)
	if l.batches == nil {
		l.batches = map[batchKey][]sharedBatch{}
	}
	l.batches[key] = append(l.batches[key], sharedBatch{ids, batch})
	return batch
}

// creatorsIn returns the creators of a list of any type that leads to one.
func creatorsIn(list any) []int64 {
	return slices.Concat(
		idsOf(list, func(c *member.Creator) (int64, bool) { return c.ID, true }),
		idsOf(list, func(l *following.Live) (int64, bool) { return l.Creator.ID, true }),
		idsOf(list, func(s *following.Schedule) (int64, bool) { return s.Creator.ID, true }),
		idsOf(list, func(n *news.News) (int64, bool) { return n.Creator.ID, true }),
		idsOf(list, func(p *creator.ShownPost) (int64, bool) { return p.CreatorID, true }),
		idsOf(list, func(a *creator.Audio) (int64, bool) { return a.CreatorID, true }),
		idsOf(list, func(l *creator.LiveRoom) (int64, bool) { return l.CreatorID, true }),
		idsOf(list, func(c *recommendation.Character) (int64, bool) {
			if c.Creator == nil {
				return 0, false
			}
			return c.Creator.ID, true
		}),
	)
}

// idsOf takes ids from a list of T, or of edges to T. Any other list gives none.
func idsOf[T any](list any, idOf func(T) (id int64, has bool)) (ids []int64) {
	items, _ := list.([]T)
	if edges, ok := list.([]core.Edge[T]); ok {
		items = core.Map(edges, func(edge core.Edge[T]) T { return edge.Node })
	}
	for _, item := range items {
		if id, has := idOf(item); has {
			ids = append(ids, id)
		}
	}
	return ids
}
