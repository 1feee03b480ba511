package postgres

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

const (
	mirrorLockRetry = 250 * time.Millisecond
	mirrorKeepAlive = 2 * time.Second
)

// The idle limits and the keep-alives make PostgreSQL drop a mirror that is frozen or whose host is gone.
// Plans are made for each statement, because one may be for a single key and the next for thousands.
// homefeed.mirror tells the trigger that dates a live's start who is writing.
const mirrorSessionSQL = `
set homefeed.mirror = on;
set statement_timeout = 0; set lock_timeout = 0; set jit = off; set work_mem = '64MB'; set plan_cache_mode = force_custom_plan;
set idle_session_timeout = '15s'; set idle_in_transaction_session_timeout = '15s';
set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3`

// MirrorState is what the mirror stores with the rows.
type MirrorState struct {
	LogFile      string // empty before the first copy
	LogOffset    int64
	LogFileID    string
	Fingerprints []string
}

// Mirror is the right to write as the mirror. It is a lock of the very connection that writes,
// so a mirror that has lost the one has lost the other. It is not safe for concurrent use.
type Mirror struct {
	// State is as it was when the lock was won.
	State MirrorState

	follows bool
	inUse   sync.Mutex // held while conn runs a statement, or a transaction
	conn    *pgx.Conn
	staged  map[string]int64 // the rows that each staging table has held since it was truncated
	stop    context.CancelFunc
}

// ClaimMirror waits until no other mirror runs, and calls waiting once if one does. A mirror that does not follow the log has no lag.
func (db *DB) ClaimMirror(ctx context.Context, follows bool, waiting func()) (*Mirror, error) {
	conn, err := pgx.ConnectConfig(ctx, db.Pool().Config().ConnConfig)
	if err != nil {
		return nil, failure("connect to PostgreSQL", err)
	}
	alive, stop := context.WithCancel(ctx)
	m := &Mirror{follows: follows, conn: conn, staged: map[string]int64{}, stop: stop}
	if err := m.claim(ctx, sync.OnceFunc(waiting)); err != nil {
		m.Close()
		return nil, failure("take the mirror's lock", err)
	}
	go m.keepAlive(alive)
	return m, nil
}

func (m *Mirror) claim(ctx context.Context, waiting func()) error {
	if _, err := m.conn.Exec(ctx, mirrorSessionSQL); err != nil {
		return err
	}
	queries := sqlc.New(m.conn)
	for {
		if won, err := queries.TryLockMirror(ctx); err != nil {
			return err
		} else if won {
			state, err := queries.ClaimMirror(ctx, m.follows)
			m.State = MirrorState(state)
			return err
		}
		waiting()
		time.Sleep(mirrorLockRetry)
	}
}

// keepAlive keeps the session from looking idle while the mirror waits for MySQL.
func (m *Mirror) keepAlive(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(mirrorKeepAlive) {
		m.inUse.Lock()
		_ = m.conn.Ping(ctx) // the next write meets the same failure
		m.inUse.Unlock()
	}
}

// Close gives up the lock.
func (m *Mirror) Close() {
	m.stop()
	m.inUse.Lock()
	defer m.inUse.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = m.conn.Close(ctx) // the socket is closed in any case
}

// Write commits the rows that write gives, together with the state. The tables then hold all that MySQL had
// committed at currentAt. After an error, close the mirror.
func (m *Mirror) Write(ctx context.Context, state MirrorState, currentAt time.Time, write func(MirrorWriter) error) error {
	m.inUse.Lock()
	defer m.inUse.Unlock()
	return pgx.BeginTxFunc(ctx, m.conn, readCommitted, func(tx pgx.Tx) error {
		if err := write(MirrorWriter{tx, m.staged}); err != nil {
			return err
		}
		return failure("store the mirror's position", sqlc.New(tx).SaveMirror(ctx, sqlc.SaveMirrorParams{
			LogFile: state.LogFile, LogOffset: state.LogOffset, LogFileID: state.LogFileID, Fingerprints: state.Fingerprints,
			Follows: m.follows, AgeSeconds: time.Since(currentAt).Seconds(),
		}))
	})
}

// ForgetFaults drops what was recorded for tables that are not mirrored any more.
func (m *Mirror) ForgetFaults(ctx context.Context, mirrored []string) error {
	m.inUse.Lock()
	defer m.inUse.Unlock()
	return failure("forget the mirror's faults", sqlc.New(m.conn).ForgetMirrorFaults(ctx, mirrored))
}

// MirrorStatus returns how far the mirror is behind, whether or not it runs, and how many keys it could not write.
// All are zero where no mirror has run.
func (db *DB) MirrorStatus(ctx context.Context) (lag time.Duration, skipped, duplicates int64, err error) {
	status, err := db.on(monitoring).MirrorStatus(ctx)
	return time.Duration(status.LagSeconds * float64(time.Second)), status.Skipped, status.Duplicates, failure("read the mirror's status", err)
}
