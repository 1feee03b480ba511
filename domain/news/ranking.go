package news

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	maxRankingEntries = 1000
	maxPeriodKeyBytes = 255
	rankingLifetime   = 7 * 24 * time.Hour
)

// Ranking is one period's ranking, or a part of it.
type Ranking struct {
	Type        Type
	PeriodKey   string
	VisibleFrom time.Time
	Entries     []RankEntry
}

// RankEntry is a target's place in a ranking.
type RankEntry struct {
	TargetID int64
	Rank     *int // nil withdraws the target's item
}

// SourceKey returns the key of one target's item.
func (r Ranking) SourceKey(targetID int64) string {
	return r.Type.Key(targetID) + ":" + r.PeriodKey
}

// rankingExpiry returns the first instant at which a ranking neither shows nor can be published.
func rankingExpiry(visibleFrom time.Time) time.Time { return visibleFrom.Add(rankingLifetime) }

// RankingsAfter returns the time after which the rankings that have not expired began to show.
func RankingsAfter(now time.Time) time.Time { return now.Add(-rankingLifetime) }

// RankingIsOver reports whether a ranking that shows from a time has expired.
func RankingIsOver(visibleFrom, now time.Time) bool { return !now.Before(rankingExpiry(visibleFrom)) }

// AwaitsRelease reports whether the item belongs to a current ranking, and its target is not released yet.
func (s *Source) AwaitsRelease(now time.Time) bool {
	return s.Kind.IsRanking() && s.ReleaseAt.After(now) && !RankingIsOver(s.VisibleFrom, now)
}

// PublishRanking publishes a ranking, or corrects one that is published. It returns the targets whose entry made no item.
func (p *Publisher) PublishRanking(ctx context.Context, ranking Ranking) (skipped []int64, err error) {
	entries, err := ranking.distinctEntries()
	if err != nil {
		return nil, err
	}
	var ranked []int64
	if step := p.step(AnnounceCreated); !RankingIsOver(ranking.VisibleFrom, step.Now) {
		ranking.Entries = slices.DeleteFunc(slices.Clone(entries), func(e RankEntry) bool { return e.Rank != nil && *e.Rank < 1 })
		var deliveries []Delivery
		ranked, deliveries, err = p.Store.PublishRanking(ctx, ranking, step)
		if err = p.deliverAtOnce(ctx, deliveries, err); err != nil {
			return nil, err
		}
	}
	for _, entry := range entries {
		if !slices.Contains(ranked, entry.TargetID) {
			skipped = append(skipped, entry.TargetID)
		}
	}
	return skipped, nil
}

// distinctEntries checks the ranking, and returns its entries without repeats.
func (r Ranking) distinctEntries() ([]RankEntry, error) {
	if len(r.Entries) > maxRankingEntries {
		return nil, core.FieldError(core.LimitReached, "entries",
			fmt.Sprintf("entries is over the limit of %d in one call: send the rest in another", maxRankingEntries))
	}
	if len(r.PeriodKey) > maxPeriodKeyBytes {
		return nil, core.FieldError(core.Invalid, "periodKey", fmt.Sprintf("periodKey is over the limit of %d bytes: shorten it", maxPeriodKeyBytes))
	}
	if err := core.CheckRequiredText("periodKey", r.PeriodKey, maxPeriodKeyBytes); err != nil {
		return nil, err
	}
	var entries []RankEntry
	ranks := make(map[int64]int, len(r.Entries))
	for i, entry := range r.Entries {
		rank := *cmp.Or(entry.Rank, new(0))
		earlier, repeated := ranks[entry.TargetID]
		switch {
		case entry.TargetID == core.NoID:
			return nil, core.FieldError(core.Invalid, "entries", fmt.Sprintf("the %sId of entries[%d] is not a whole number", r.Type.Kind().Target, i))
		case repeated && earlier != rank:
			return nil, core.FieldError(core.Invalid, "entries", fmt.Sprintf("%s %d has two different ranks: list it only once", r.Type.Kind().Target, entry.TargetID))
		case !repeated:
			ranks[entry.TargetID], entries = rank, append(entries, entry)
		}
	}
	return entries, nil
}
