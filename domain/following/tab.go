// Package following is the following tab: what its sections hold, in what order, and when they change.
package following

import (
	"context"
	"sync"

	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// Tab is one caller's tab at one moment. A section is read when it is first asked for, and once.
// It fails on its own, and is empty for a caller who has to log in.
type Tab interface {
	Viewer() *member.Viewer
	IsLoginRequired() bool
	// Read reads some of Sections, given in that order, in parallel. Their methods then answer from memory.
	Read(sections []*Section) []SectionResult
	FollowingCreators(ctx context.Context) ([]*member.Creator, error)
	OnAirLives(ctx context.Context) ([]*Live, error)
	RecentChats(ctx context.Context) ([]*chat.Room, error)
	MonthlySchedules(ctx context.Context) ([]*Schedule, error)
	RecentNews(ctx context.Context) ([]*news.News, error)
}

// SectionName is a value of the schema's enum TabSection.
type SectionName string

// Section is a part of the tab.
type Section struct {
	Name  SectionName
	Field string // its key in a response, and its label in metrics
	Limit int    // the most items that it holds
	read  func(context.Context, Tab) SectionResult
}

// Sections lists the entries below, in the tab's order. Streams, metrics, query cost and the legacy route go by it.
var Sections []*Section

// The sections.
var (
	SectionCreators  = addSection("FOLLOWING_CREATORS", "followingCreators", 20, Tab.FollowingCreators)
	SectionOnAir     = addSection("ON_AIR_LIVES", "onAirLives", 10, Tab.OnAirLives)
	SectionChats     = addSection("RECENT_CHATS", "recentChats", 10, Tab.RecentChats)
	SectionSchedules = addSection("MONTHLY_SCHEDULES", "monthlySchedules", 3, Tab.MonthlySchedules)
	SectionNews      = addSection("RECENT_NEWS", "recentNews", 30, Tab.RecentNews)
)

func addSection[T any](name SectionName, field string, limit int, read func(Tab, context.Context) ([]T, error)) *Section {
	section := &Section{Name: name, Field: field, Limit: limit}
	section.read = func(ctx context.Context, tab Tab) SectionResult {
		items, err := read(tab, ctx)
		return SectionResult{Section: section, Err: err, items: items}
	}
	Sections = append(Sections, section)
	return section
}

// SectionResult tells how reading a section went.
type SectionResult struct {
	*Section
	Err   error
	items any // a list of the section's own type
}

// ReadInParallel is Tab.Read for a tab whose sections may wait for the database.
//
// The lives on air need the followed creators first, so those two are read in turn on the caller's goroutine.
func ReadInParallel(ctx context.Context, tab Tab, sections []*Section) []SectionResult {
	isReadHere := func(s *Section) bool { return s == SectionCreators || s == SectionOnAir }
	results := make([]SectionResult, len(sections))
	var reads sync.WaitGroup
	for i, section := range sections {
		if !isReadHere(section) {
			reads.Go(func() {
				core.GrowStack()
				results[i] = section.read(ctx, tab)
			})
		}
	}
	for i, section := range sections {
		if isReadHere(section) {
			results[i] = section.read(ctx, tab)
		}
	}
	reads.Wait()
	return results
}
