package operations_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// Before version 18, PostgreSQL turns a plan off by giving it a huge cost. A statement that has no other plan is then compiled
// each time that it runs, which takes about 50 ms. In a trigger, another system's writer would wait that long for each row.
func TestAFunctionThatTurnsOffAKindOfPlanAlsoTurnsOffCompiling(t *testing.T) {
	t.Parallel()
	var total int
	var compiled []string
	proctest.Must(t, pgtest.Open(t).Pool().QueryRow(t.Context(), `
		select count(*), array_agg(proname::text) filter (where 'jit=off' <> all (proconfig))
		from pg_proc where pronamespace = 'bff'::regnamespace and proconfig::text like '%enable\_%=off%'`).Scan(&total, &compiled))
	if total == 0 || compiled != nil {
		t.Errorf("of %d such functions, these lack `set jit = off`: %v", total, compiled)
	}
}
