package postgres

import (
	"testing"

	"github.com/homefeed-bff/homefeed/storage/postgres/internal/connpool"
)

func TestTheKindsOfWorkHaveDistinctNamesAndTheDefaultPoolHoldsEveryReservation(t *testing.T) {
	names, reservations := map[string]bool{"other": true}, 0
	for _, kind := range workKinds {
		if names[kind.Name] {
			t.Errorf("two kinds are named %s", kind.Name)
		}
		if names[kind.Name] = true; kind.Priority >= connpool.Reserved {
			reservations++
		}
	}
	if reservations > defaultPoolSize/2 {
		t.Errorf("%d kinds have a reservation, and the default pool reserves %d connections", reservations, defaultPoolSize/2)
	}
}
