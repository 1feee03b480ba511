package following

import (
	"context"
	"hash/maphash"

	"github.com/segmentio/encoding/json"

	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// digests has a hash of each section of an event, and 0 for one that was null.
type digests [sectionCount]uint64

var digestSeed = maphash.MakeSeed()

// digest hashes the exported fields, which are the ones that a client can see.
func digest(items any) uint64 {
	var hash maphash.Hash
	hash.SetSeed(digestSeed)
	_ = json.NewEncoder(&hash).Encode(items) // plain values, and a hash takes every write
	return hash.Sum64()
}

// change returns the event that is due, or nil. A failure alone needs none: the client keeps what it has.
func (s *Stream) change() (change *Change, offered digests) {
	var names []SectionName
	for i, section := range Sections {
		if offered[i] = s.sections[i].hash; s.sent == nil || offered[i] != 0 && offered[i] != s.sent[i] {
			names = append(names, section.Name)
		}
	}
	if names == nil {
		return nil, offered
	}
	tab := &eventTab{viewer: s.viewer.Load(), sections: make(map[*Section]SectionResult, sectionCount)}
	for i, section := range Sections {
		tab.sections[section] = s.sections[i].result
	}
	return &Change{Sections: names, Tab: tab}, offered
}

// eventTab is a Tab that answers from what a stream held.
type eventTab struct {
	viewer   *member.Viewer
	sections map[*Section]SectionResult
}

func itemsOf[T any](t *eventTab, section *Section) ([]T, error) {
	result := t.sections[section]
	items, _ := result.items.([]T)
	return items, result.Err
}

func (t *eventTab) Viewer() *member.Viewer { return t.viewer }

func (*eventTab) IsLoginRequired() bool { return false }

func (t *eventTab) Read(sections []*Section) []SectionResult {
	return core.Map(sections, func(section *Section) SectionResult { return t.sections[section] })
}

func (t *eventTab) FollowingCreators(context.Context) ([]*member.Creator, error) {
	return itemsOf[*member.Creator](t, SectionCreators)
}

func (t *eventTab) OnAirLives(context.Context) ([]*Live, error) {
	return itemsOf[*Live](t, SectionOnAir)
}

func (t *eventTab) RecentChats(context.Context) ([]*chat.Room, error) {
	return itemsOf[*chat.Room](t, SectionChats)
}

func (t *eventTab) MonthlySchedules(context.Context) ([]*Schedule, error) {
	return itemsOf[*Schedule](t, SectionSchedules)
}

func (t *eventTab) RecentNews(context.Context) ([]*news.News, error) {
	return itemsOf[*news.News](t, SectionNews)
}
