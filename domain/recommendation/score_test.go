package recommendation_test

import (
	"math/big"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/homefeed-bff/homefeed/domain/recommendation"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func instant(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestScoreIsTheFormulaInExactArithmetic(t *testing.T) {
	times := func(n int64, factor string) *big.Rat {
		r, _ := new(big.Rat).SetString(factor)
		return r.Mul(r, big.NewRat(n, 1))
	}
	counts := []int64{0, 1, 2, 7, 99, 3_000_000_007}
	for days, boost := range map[int]string{0: "1.15", 10: "1.15", 11: "1.10", 20: "1.10", 21: "1.05", 30: "1.05", 31: "1.00"} {
		if got := recommendation.NewBoost(days).String(); got != boost {
			t.Errorf("the boost at %d days is %s, want %s", days, got, boost)
		}
		for i := range len(counts) * len(counts) * len(counts) {
			a := recommendation.Activity{AIChats: counts[i%6], ActiveUsers: counts[i/6%6], FollowIncrease: counts[i/36]}
			want := times(a.AIChats, "0.45")
			want.Add(want, times(a.ActiveUsers, "0.35")).Add(want, times(a.FollowIncrease, "0.20")).Mul(want, times(1, boost))
			if got := a.Score(recommendation.NewBoost(days)).String(); got != want.FloatString(4) {
				t.Errorf("%+v at %d days scores %s, want %s", a, days, got, want.FloatString(4))
			}
		}
	}
}

func TestRankOrdersByScoreThenLaterCreationThenGreaterID(t *testing.T) {
	old := instant(t, "2020-01-01T00:00:00Z")
	one := recommendation.Activity{AIChats: 1}
	entries := recommendation.Rank(recommendation.DayOf(instant(t, "2026-06-25T06:00:00Z"), time.UTC), []recommendation.Candidate{
		{ID: 3, CreatedAt: old, Activity: one},
		{ID: 4, CreatedAt: old, Activity: one},
		{ID: 2, CreatedAt: old.Add(time.Microsecond), Activity: one},
		{ID: 1, CreatedAt: old.Add(-time.Hour), Activity: recommendation.Activity{AIChats: 2}},
	})
	var got []int64
	for _, entry := range entries {
		got = append(got, entry.ID)
	}
	if want := []int64{1, 2, 4, 3}; !slices.Equal(got, want) {
		t.Errorf("order %v, want %v", got, want)
	}
}
