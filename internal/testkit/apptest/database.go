package apptest

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// Exec runs SQL as another system would. Without arguments it may hold several statements.
func (s *Server) Exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.SQL.Exec(context.Background(), sql, args...)
	proctest.Must(s.t, err)
}

// Count runs a query whose answer is one number.
func (s *Server) Count(sql string, args ...any) int64 {
	s.t.Helper()
	rows, _ := s.SQL.Query(context.Background(), sql, args...) // its error comes out of the rows
	n, err := pgx.CollectExactlyOneRow(rows, pgx.RowTo[int64])
	proctest.Must(s.t, err)
	return n
}

// Hold runs SQL in another system's transaction, which keeps its locks until it is rolled back by release.
func (s *Server) Hold(sql string, args ...any) (release func()) {
	s.t.Helper()
	return pgtest.Hold(s.t, s.SQL, sql, args...)
}

// RunJob runs a scheduled job, to its end.
func (s *Server) RunJob(kind string) {
	s.t.Helper()
	id := s.Count(`insert into bff.river_job (kind, args, max_attempts) values ($1, '{}', 1) returning id`, kind)
	s.Exec(`select pg_notify('bff.river_insert', '{"queue": "default"}')`) // as River does, so that no worker waits for its next poll
	proctest.Await(s.t, kind, func() bool {
		return s.Count(`select count(*) from bff.river_job where id = $1 and state = 'completed'`, id) == 1
	})
}
