package operations_test

import (
	"context"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Member 2 follows creator 1, who is on air.
const rows = `
	insert into member (id, nickname, role) values (1, 'Zoë', 'CREATOR'), (2, 'Fan', 'USER');
	insert into creator_following (member_id, creator_id) values (2, 1);
	insert into live_room (id, member_id, channel_name, begin_date_time) values (1, 1, 'on', '2026-06-15Z')`

const (
	livesQuery = `{ followingTab { onAirLives { creator { nickname } } } }`
	oneLive    = `{"followingTab": {"onAirLives": [{"creator": {"nickname": "Zoë"}}]}}`
)

func migrate(t *testing.T, databaseURL string) error {
	t.Helper()
	db, err := postgres.Open(t.Context(), databaseURL, nil)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Migrate(t.Context())
}

// execute runs each statement on a connection that it closes again.
func execute(t *testing.T, databaseURL string, statements ...string) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context()) // clean-ups call this too
	conn, err := pgx.Connect(ctx, databaseURL)
	proctest.Must(t, err)
	defer func() { _ = conn.Close(ctx) }()
	for _, statement := range statements {
		_, err = conn.Exec(ctx, statement)
		proctest.Must(t, err)
	}
}

func parse(t *testing.T, databaseURL string) *url.URL {
	t.Helper()
	address, err := url.Parse(databaseURL)
	proctest.Must(t, err)
	return address
}
