package operations_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestAFetchedPrefixIsCutExactlyAsTheWholeTextWouldBe(t *testing.T) {
	t.Parallel()
	characters := []string{
		"a", "가", "\r\n", "👨‍👩‍👧‍👦", "👩🏽‍❤️‍💋‍👨🏻", "🇰🇷", "🇰", "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", "\u1112\u1161\u11AB", "e\u0301",
		"é" + strings.Repeat("\u0301", 31), "e" + strings.Repeat("\u0301", 32), "e" + strings.Repeat("\u0301", 2000), // 64 bytes, 65, and 4,001
	}
	for _, encoding := range []string{"UTF8", "SQL_ASCII"} {
		database := createDatabase(t, encoding)
		proctest.Must(t, migrate(t, database))
		config, err := pgx.ParseConfig(database)
		proctest.Must(t, err)
		config.RuntimeParams["client_encoding"] = "UTF8"
		conn, err := pgx.ConnectConfig(t.Context(), config)
		proctest.Must(t, err)
		t.Cleanup(func() { _ = conn.Close(t.Context()) })

		random := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			pick := func(most int) string {
				return strings.Repeat(characters[random.IntN(len(characters))], random.IntN(most))
			}
			text, limit := pick(3)+pick(40)+pick(40)+pick(700), 1+random.IntN(30)
			var prefix string
			proctest.Must(t, conn.QueryRow(t.Context(), `select bff.prefix($1, $2)`, text, core.PrefixBytes(limit)).Scan(&prefix))
			want, wantCut := core.Cut(text, limit)
			got, gotCut := core.Cut(prefix, limit)
			if got != want || gotCut != wantCut || len(prefix) > core.PrefixBytes(limit) || !utf8.ValidString(prefix) {
				t.Fatalf("%s, %d characters: %d bytes give %q, %t; want %q, %t", encoding, limit, len(prefix), got, gotCut, want, wantCut)
			}
		}
	}
}
