package loaders

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
)

// lazy is one part of the caller's response, read once however many fields and aliases ask for it. Whichever asks first
// reads it, with no goroutine of its own: the dataloaders that batch the tab's statements across members are the store's.
type lazy[V any] struct {
	once  sync.Once
	value V
	err   error
}

func (s *lazy[V]) load(ctx context.Context, fetch func(context.Context) (V, error)) (V, error) {
	s.once.Do(func() {
		defer func() {
			if cause := recover(); cause != nil { // a section may be read on a goroutine that no handler is above
				s.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		s.value, s.err = fetch(ctx)
	})
	return s.value, s.err
}
