package following

import (
	"context"
	"sync"

	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// Section names a part of the tab.
type Section string

// The sections.
const (
	SectionCreators  Section = "FOLLOWING_CREATORS"
	SectionOnAir     Section = "ON_AIR_LIVES"
	SectionChats     Section = "RECENT_CHATS"
	SectionSchedules Section = "MONTHLY_SCHEDULES"
	SectionNews      Section = "RECENT_NEWS"
)

// Sections lists them in the tab's order.
var Sections = [...]Section{SectionCreators, SectionOnAir, SectionChats, SectionSchedules, SectionNews}

var sectionFields = map[Section]string{
	SectionCreators: "followingCreators", SectionOnAir: "onAirLives", SectionChats: "recentChats",
	SectionSchedules: "monthlySchedules", SectionNews: "recentNews",
}

// Field returns the section's key in a response.
func (s Section) Field() string { return sectionFields[s] }

// Tab is one caller's tab at one moment. A section is read when it is first asked for, and once.
// It fails on its own, and is empty for a caller who has to log in.
type Tab interface {
	Viewer() *member.Viewer
	IsLoginRequired() bool
	FollowingCreators(ctx context.Context) ([]*member.Creator, error)
	OnAirLives(ctx context.Context) ([]*Live, error)
	RecentChats(ctx context.Context) ([]*chat.Room, error)
	MonthlySchedules(ctx context.Context) ([]*Schedule, error)
	RecentNews(ctx context.Context) ([]*news.News, error)
}

// Contents is a whole tab. A section that failed is empty.
type Contents struct {
	Creators  []*member.Creator
	OnAir     []*Live
	Chats     []*chat.Room
	Schedules []*Schedule
	News      []*news.News
	Errors    [len(Sections)]error // in the order of Sections
}

// ReadAll reads the five sections in parallel.
func ReadAll(ctx context.Context, tab Tab) *Contents {
	var (
		c        Contents
		sections sync.WaitGroup
	)
	sections.Go(func() { c.Chats, c.Errors[2] = tab.RecentChats(ctx) })
	sections.Go(func() { c.News, c.Errors[4] = tab.RecentNews(ctx) })
	sections.Go(func() { c.OnAir, c.Errors[1] = tab.OnAirLives(ctx) })
	sections.Go(func() { c.Schedules, c.Errors[3] = tab.MonthlySchedules(ctx) })
	c.Creators, c.Errors[0] = tab.FollowingCreators(ctx)
	sections.Wait()
	return &c
}
