package stream

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// registry holds an instance's open streams.
type registry struct {
	mu       sync.Mutex
	byMember map[int64][]*Stream
}

func (r *registry) add(stream *Stream, limit int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.byMember[stream.memberID]) >= limit {
		return core.NewError(core.LimitExceeded, fmt.Sprintf("this member is at the limit of %d open streams: close one first", limit))
	}
	r.byMember[stream.memberID] = append(r.byMember[stream.memberID], stream)
	return nil
}

func (r *registry) remove(stream *Stream) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id := stream.memberID
	if r.byMember[id] = slices.DeleteFunc(r.byMember[id], func(s *Stream) bool { return s == stream }); len(r.byMember[id]) == 0 {
		delete(r.byMember, id)
	}
}

func (r *registry) isEmpty() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.byMember) == 0
}

func (r *registry) members() []int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.byMember))
}

func (r *registry) each(visit func(*Stream)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, streams := range r.byMember {
		for _, stream := range streams {
			visit(stream)
		}
	}
}

func (r *registry) touch(memberIDs []int64, touched parts) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range memberIDs {
		for _, stream := range r.byMember[id] {
			stream.touch(touched)
		}
	}
}
