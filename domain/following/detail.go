package following

import (
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
)

// Detail is what a client can select below a section, and what can change while the items' exported fields stay the same.
// A stream sends an event for a detail only if its subscription selects it.
type Detail struct {
	Fields []string // as "Type.field"; selecting any of them selects the detail
	// Values returns, for a section's items, numbers that differ whenever the detail does. It fails if another section that it needs has failed.
	Values func(t *Tab, items any) ([]int64, error)
	// Rows is set if the detail is a publicData. It names the rows whose values a stream must hold for a section's items.
	Rows func(items any) []publicdata.Row
}

// Details lists them all.
var Details = append([]*Detail{
	{Fields: []string{"Creator.isOnAir"}, Values: func(t *Tab, items any) ([]int64, error) {
		return creatorsWhere(items, func(c *member.Creator) bool { return t.IsOnAir(c.ID) }), t.result(SectionOnAir.Section).Err
	}},
	{Fields: []string{"Creator.isFavorite"}, Values: func(_ *Tab, items any) ([]int64, error) {
		return creatorsWhere(items, func(c *member.Creator) bool { return c.IsFavorite }), nil
	}},
	{Values: targetValues, Fields: []string{
		"Post.price", "Post.isAdult", "Audio.releaseAt", "Audio.isAdult", "Audio.createdAt", "Photo.releaseAt", "Photo.isAdult",
	}},
}, publicDataDetails...)

func creatorsWhere(items any, holds func(*member.Creator) bool) (ids []int64) {
	for _, creator := range creatorsIn(items) {
		if holds(creator) {
			ids = append(ids, creator.ID)
		}
	}
	return ids
}

// creatorsIn returns the creator of each of a section's items.
func creatorsIn(items any) []*member.Creator {
	switch items := items.(type) {
	case []*member.Creator:
		return items
	case *core.Page[*news.News]:
		return creatorsIn(items.Nodes)
	case *core.Page[*news.Group]:
		return creatorsIn(items.Nodes)
	}
	return core.Map(creatorFields(items), func(field **member.Creator) *member.Creator { return *field })
}

// newsIn returns the news among a section's items.
func newsIn(items any) (found []*news.News) {
	switch items := items.(type) {
	case []*news.News:
		return items
	case *core.Page[*news.News]:
		return items.Nodes
	case *core.Page[*news.Group]:
		for _, group := range items.Nodes {
			found = append(found, group.Newest...)
		}
	}
	return found
}

// targetValues covers those of a target's short fields that its news does not repeat.
func targetValues(_ *Tab, items any) (values []int64, _ error) {
	for _, item := range newsIn(items) {
		isAdult := false
		if post := item.Post(); post != nil {
			values, isAdult = append(values, int64(post.Price)), post.IsAdult
		} else if audio := item.Audio(); audio != nil {
			values, isAdult = append(values, audio.CreatedAt.UnixMicro()), audio.IsAdult
			if audio.ReleaseAt != nil {
				values = append(values, audio.ReleaseAt.UnixMicro())
			}
		}
		if isAdult {
			values = append(values, -1)
		}
	}
	return values, nil
}
