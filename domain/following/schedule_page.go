package following

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

// ScheduleList names the paged schedule.
const ScheduleList core.List = "schedule"

const (
	defaultWindowDays = 60
	maxWindowDays     = 366
)

// NewWindow checks a client's window, and fills in the ends that it left out.
func NewWindow(from, to *time.Time, now time.Time) (Window, error) {
	window := Window{From: now}
	if from != nil {
		window.From = from.UTC()
	}
	if window.To = window.From.AddDate(0, 0, defaultWindowDays); to != nil {
		window.To = *to
	}
	switch {
	case window.To.Before(window.From):
		return Window{}, core.FieldError(core.BadUserInput, "to", "to must not be before from: give a later to, or an earlier from (its default is now)")
	case window.To.After(window.From.AddDate(0, 0, maxWindowDays)):
		return Window{}, core.FieldError(core.LimitExceeded, "to", fmt.Sprintf("the time between from and to is over the limit of %d days: ask for a shorter time", maxWindowDays))
	}
	return window, nil
}

// SchedulePage pages the viewer's schedule within a window.
func SchedulePage(ctx context.Context, lookup *creator.Lookup, visible *creator.VisibleCreators, window Window, request core.PageRequest) (*core.Page[*Schedule], error) {
	limit := request.First + 1
	lives, err := lookup.LivesIn(ctx, visible, window.rest(request.After, LiveActivity), limit)
	if err != nil {
		return nil, err
	}
	releases, err := lookup.ReleasesIn(ctx, visible, window.rest(request.After, AudioActivity), limit)
	if err != nil {
		return nil, err
	}
	return core.NewPage(request, Schedules(slices.Values(lives), slices.Values(releases), window, limit, visible.Viewer.Language), (*Schedule).position), nil
}

// rest returns the part of the window in which items of one type come after a position.
func (w Window) rest(after *core.Position, of ActivityType) creator.Range {
	rest := creator.Range{From: w.From, To: w.To, AboveID: math.MinInt64}
	if after == nil || after.At.Before(w.From) {
		return rest
	}
	rest.From = after.At
	switch order := after.Keys[0]; {
	case order == of.order():
		rest.AboveID = after.Keys[1]
	case order > of.order():
		rest.AboveID = math.MaxInt64
	}
	return rest
}
