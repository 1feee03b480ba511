// Package recommendation ranks AI characters once a day on the previous day's activity,
// stores the best as a snapshot, and tells who may see which of them.
package recommendation

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// SnapshotSize is how many characters a snapshot holds at most.
const SnapshotSize = 20

// Hundredths is an exact factor of the formula: 115 is 1.15.
type Hundredths int64

func (h Hundredths) String() string { return fmt.Sprintf("%d.%02d", h/100, h%100) }

// The weight of each input.
const (
	AIChatWeight         Hundredths = 45
	ActiveUserWeight     Hundredths = 35
	FollowIncreaseWeight Hundredths = 20
)

// The boost of a character, by its age in calendar days.
const (
	BoostUpTo10Days Hundredths = 115
	BoostUpTo20Days Hundredths = 110
	BoostUpTo30Days Hundredths = 105
	NoBoost         Hundredths = 100
)

// Score counts ten-thousandths, so that scores which are equal on paper are equal here.
type Score int64

func (s Score) String() string { return fmt.Sprintf("%d.%04d", s/10000, s%10000) }

// Activity is what happened around a character within one day's window.
type Activity struct {
	AIChats        int64 // messages that the character wrote
	ActiveUsers    int64 // distinct members who wrote to it
	FollowIncrease int64 // first follows of its creator member
}

// Score applies the formula.
func (a Activity) Score(boost Hundredths) Score {
	weighted := a.AIChats*int64(AIChatWeight) +
		a.ActiveUsers*int64(ActiveUserWeight) +
		a.FollowIncrease*int64(FollowIncreaseWeight)
	return Score(weighted * int64(boost))
}

// NewBoost returns the boost of a character that is so many calendar days old.
func NewBoost(days int) Hundredths {
	switch {
	case days <= 10:
		return BoostUpTo10Days
	case days <= 20:
		return BoostUpTo20Days
	case days <= 30:
		return BoostUpTo30Days
	}
	return NoBoost
}

// Candidate is a character that may be recommended and had some activity.
type Candidate struct {
	ID        int64
	Name      string
	CreatedAt time.Time
	Activity
}

// Entry is a candidate with the figures that explain its place.
type Entry struct {
	Candidate
	AgeDays    int
	Boost      Hundredths
	Score      Score
	TotalChats int64 // all that users ever wrote to it; it has no bearing on the score
}

// Rank scores every candidate and returns the best SnapshotSize of them:
// by score, then the later created, then the greater id.
func Rank(day Day, candidates []Candidate) []Entry {
	entries := make([]Entry, len(candidates))
	for i, candidate := range candidates {
		age := day.DaysSince(candidate.CreatedAt)
		boost := NewBoost(age)
		entries[i] = Entry{Candidate: candidate, AgeDays: age, Boost: boost, Score: candidate.Score(boost)}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.ID, a.ID))
	})
	return entries[:min(len(entries), SnapshotSize)]
}
