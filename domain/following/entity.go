package following

import (
	"slices"

	"github.com/homefeed-bff/homefeed/domain/news"
)

// IsEntity marks a type that a gateway can ask for by id.
func (Live) IsEntity() {}

// FindLives finds lives by the rules of onAirLives, without its limit. The tab must be from NewTab.
func (t *Tab) FindLives(ids []int64) (map[int64]*Live, error) {
	if t.IsLoginRequired() {
		return nil, nil
	}
	lives, err := t.lives()
	if err != nil {
		return nil, err
	}
	found := map[int64]*Live{}
	for live := range lives.Listed() {
		if live.Item.IsOnAir() && slices.Contains(ids, live.Item.ID) {
			found[live.Item.ID] = new(newLive(live, t.viewer.Language))
		}
	}
	return found, nil
}

// FindNews finds items anywhere in the viewer's news, by their ids. The tab must be from NewTab.
func (t *Tab) FindNews(ids []string) (map[string]*news.News, error) {
	if t.IsLoginRequired() {
		return nil, nil
	}
	visible, err := t.VisibleCreators()
	if err != nil {
		return nil, err
	}
	return t.feed.Find(t.ctx, visible, ids)
}
