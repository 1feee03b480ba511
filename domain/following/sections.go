package following

import (
	"context"
	"iter"

	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// Sections lists the tab's sections, in the order in which they are added below.
var Sections []*Section

func add[T any](section Section, read ReadFunc[T]) SectionOf[T] {
	added := NewSection(section, read)
	Sections = append(Sections, added.Section)
	return added
}

// SectionCreators holds the followed creators.
var SectionCreators = add(Section{
	Name: "FOLLOWING_CREATORS", Field: "followingCreators", Limit: 20,
	TouchedBy: Cause.touchesCreator,
}, func(_ context.Context, t *Tab, limit int) ([]*member.Creator, error) {
	visible, err := t.VisibleCreators()
	if err != nil {
		return nil, err
	}
	return Creators(visible, limit), nil
})

// FollowingCreators resolves the field.
func (t *Tab) FollowingCreators() ([]*member.Creator, error) {
	return SectionCreators.Items(t)
}

// SectionOnAir holds their lives that are on air.
var SectionOnAir = add(Section{
	Name: "ON_AIR_LIVES", Field: "onAirLives", Limit: 10,
	TouchedBy: func(c Cause) bool { return c.Is(CreatorTopic, "live_room") },
}, func(_ context.Context, t *Tab, limit int) ([]*Live, error) {
	lives, err := t.lives()
	if err != nil {
		return nil, err
	}
	return OnAir(lives.Listed(), limit, t.viewer.Language), nil
})

// OnAirLives resolves the field.
func (t *Tab) OnAirLives() ([]*Live, error) { return SectionOnAir.Items(t) }

// SectionChats holds the member's latest chats.
var SectionChats = add(Section{
	Name: "RECENT_CHATS", Field: "recentChats", Limit: 10, IgnoresFollows: true,
	TouchedBy: func(c Cause) bool {
		return c.Is(RoomTopic) || c.Is(MessageTopic) || c.Is(MemberTopic, "chat_participant")
	},
}, func(ctx context.Context, t *Tab, limit int) ([]*chat.Room, error) {
	return t.reader.Chats.Recent(ctx, t.viewer.ID, limit)
})

// RecentChats resolves the field.
func (t *Tab) RecentChats() ([]*chat.Room, error) { return SectionChats.Items(t) }

// SectionSchedules holds the lives and releases of the rest of the month.
var SectionSchedules = add(Section{
	Name: "MONTHLY_SCHEDULES", Field: "monthlySchedules", Limit: 3,
	TouchedBy: func(c Cause) bool { return c.Is(CreatorTopic, "live_room", "content") },
}, func(ctx context.Context, t *Tab, limit int) ([]*Schedule, error) {
	lives, releases, err := t.scheduled(ctx)
	if err != nil {
		return nil, err
	}
	return Schedules(lives, releases, RestOfMonth(t.viewer.Now, t.reader.Zone()), limit, t.viewer.Language), nil
})

// MonthlySchedules resolves the field.
func (t *Tab) MonthlySchedules() ([]*Schedule, error) {
	return SectionSchedules.Items(t)
}

// SectionUpcoming holds the next lives and releases that have not begun.
var SectionUpcoming = add(Section{
	Name: SectionSchedules.Name, Field: "upcomingSchedules", Limit: 3, IsOptional: true,
	TouchedBy: SectionSchedules.TouchedBy,
}, func(ctx context.Context, t *Tab, limit int) ([]*Schedule, error) {
	lives, releases, err := t.scheduled(ctx)
	if err != nil {
		return nil, err
	}
	return upcoming(lives, releases, t.viewer, limit), nil
})

// UpcomingSchedules resolves the field.
func (t *Tab) UpcomingSchedules() ([]*Schedule, error) { return SectionUpcoming.Items(t) }

func (t *Tab) scheduled(ctx context.Context) (lives iter.Seq[creator.By[creator.LiveRoom]], releases iter.Seq[creator.By[creator.Release]], _ error) {
	visible, err := t.VisibleCreators()
	if err != nil {
		return nil, nil, err
	}
	if releases, err = t.reader.Catalog.Releases(ctx, visible); err != nil {
		return nil, nil, err
	}
	all, err := t.lives()
	return all.Listed(), releases, err
}

// SectionNews holds the top of the member's news. The table of a new type of news touches it without being named.
var SectionNews = add(Section{
	Name: "RECENT_NEWS", Field: "recentNews", Limit: 30,
	TouchedBy: func(c Cause) bool { return c.IsAnyBut(CreatorTopic, "live_room") },
	Expect: func(ctx context.Context, t *Tab) error {
		return t.feed.ExpectNext(ctx, t.viewer)
	},
}, readNews((*news.Feed).Recent))

// RecentNews resolves the field.
func (t *Tab) RecentNews() ([]*news.News, error) { return SectionNews.Items(t) }

// These fields have a section for each set of arguments: see news.go.
var (
	badgeField  = addNewsField("unreadNewsCount")
	pageField   = addNewsField("news")
	groupsField = addNewsField("newsGroups")
)

func readNews(recent func(*news.Feed, context.Context, *creator.VisibleCreators, int) ([]*news.News, error)) ReadFunc[news.News] {
	return func(ctx context.Context, t *Tab, limit int) ([]*news.News, error) {
		visible, err := t.VisibleCreators()
		if err != nil {
			return nil, err
		}
		return recent(t.feed, ctx, visible, limit)
	}
}

// LegacyNews is SectionNews as the legacy route shows it.
var LegacyNews = NewSection(*SectionNews.Section, readNews((*news.Feed).RecentForLegacy))

// LegacySections are those of the legacy route. Its keys are fixed, so a new section is not among them.
var LegacySections = []*Section{
	SectionCreators.Section, SectionOnAir.Section, SectionChats.Section, SectionSchedules.Section, LegacyNews.Section,
}
