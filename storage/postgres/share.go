package postgres

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// share is the part of the pool that one kind of statement may hold. Without it, a single locked table
// would soon hold every connection, and the sections that do not read it would fail too.
type share struct{ slots *semaphore.Weighted }

// shares has one for each statement that a single section waits for.
type shares struct{ chats, pointers, deepPointers, sources, lives, releases share }

func newShares(poolSize int32) shares {
	quarter := func() share { return share{semaphore.NewWeighted(int64(max(1, poolSize/4)))} }
	return shares{quarter(), quarter(), quarter(), quarter(), quarter(), quarter()}
}

// within runs a read once the share has room for it.
func within[T any](ctx context.Context, s share, read func() (T, error)) (result T, err error) {
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return result, err
	}
	defer s.slots.Release(1)
	return read()
}

// sharing puts a gatherer's statement within a share.
func sharing[Q, A any](s share, answer func(context.Context, []Q) ([]A, error)) func(context.Context, []Q) ([]A, error) {
	return func(ctx context.Context, questions []Q) ([]A, error) {
		return within(ctx, s, func() ([]A, error) { return answer(ctx, questions) })
	}
}
