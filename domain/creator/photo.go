package creator

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/member"
)

// Photo is a photo album. It has the fields of audio, and the same rules for who sees it.
type Photo struct{ Audio }

// Photos finds albums by id.
func (l *Lookup) Photos(ctx context.Context, viewer *member.Viewer, ids []int64, maxTextBytes int64) (map[int64]*Photo, error) {
	stored, err := l.Store.Photos(ctx, ids, maxTextBytes)
	if err != nil {
		return nil, err
	}
	return visibleByID(ctx, l.Catalog, viewer, stored)
}
