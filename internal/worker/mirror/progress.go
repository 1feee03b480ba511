package mirror

import (
	"context"
	"math"
	"time"

	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
)

// The kinds of cause for a copy that do not come from the log.
const (
	firstCopy      mysql.CauseKind = "first"
	mappingChanged mysql.CauseKind = "mapping"
	positionLost   mysql.CauseKind = "position_lost"
	runOnce        mysql.CauseKind = "once"
	tableStopped   mysql.CauseKind = "stopped"
	repairAsked    mysql.CauseKind = "repair"
	scheduled      mysql.CauseKind = "schedule"
)

var firstCopyCause = mysql.Cause{Kind: firstCopy, Why: "this is its first copy"}

// missesChanges reports whether a cause means that rows have changed unseen. The time until its copy ends then counts as lag.
func missesChanges(kind mysql.CauseKind) bool {
	switch kind {
	case firstCopy, mappingChanged, tableStopped, repairAsked, scheduled, mysql.TableAltered:
		return false
	default:
		return true
	}
}

// progress is how far a table's copy has come. The keys form a circle: a copy that gets a new cause goes on from where it is,
// past the end, and from the start up to that place. So frequent causes neither restart it nor keep it from any key.
type progress struct {
	mirrordb.Table
	resumeAt    time.Time // no range is read before then
	lockedUntil time.Time // nor any key, because somebody has locked the table in MySQL
	passBegan   time.Time // when the copy last read the start of the table; zero if that was in another session
	began       time.Time
	total       mirrordb.Result
}

func (p *progress) isCopying() bool { return p.CopyCause != "" }

// restart makes the copy cover every key from now on.
func (p *progress) restart() {
	if !p.isCopying() {
		p.CopyFrom, p.began, p.total = math.MinInt64, time.Now(), mirrordb.Result{}
	}
	p.CopyUntil = p.CopyFrom - 1 // below the smallest key is the largest
}

// lastKey returns the furthest that the next range may go.
func (p *progress) lastKey() int64 {
	if p.CopyUntil < p.CopyFrom {
		return math.MaxInt64
	}
	return p.CopyUntil
}

// advance notes that a range has been read, from a snapshot that was current at a time. It reports whether a pass has ended,
// which means that every key has been read since the cause that began it.
func (p *progress) advance(to int64, asOf time.Time) (hasEndedPass bool) {
	if p.CopyFrom == math.MinInt64 {
		p.passBegan = asOf
	}
	p.CopyFrom, p.Problem = to+1, "" // above the largest key is the smallest
	switch began := p.passBegan; {
	case to == p.CopyUntil:
		p.CopyCause, p.CopiedAt, p.StaleSince = "", &asOf, nil
	case to == math.MaxInt64 && !began.IsZero():
		if p.CopiedAt = &began; p.StaleSince != nil && p.StaleSince.Before(began) {
			p.StaleSince = &began
		}
	default:
		return false
	}
	return true
}

// requestCopy has every row of a table read again, in ranges between the rounds' other work.
func (s *session) requestCopy(ctx context.Context, name string, cause mysql.Cause) {
	p := s.progress[name]
	if joinsCopy := p.isCopying() && (p.CopyFrom == math.MinInt64 || p.CopyCause == string(cause.Kind)); !joinsCopy && !cause.IsRepeated {
		s.Log.InfoContext(ctx, "copying a table", "table", name, "because", cause.Why)
		s.uncounted[mirrordb.Counter{Kind: mirrordb.Copies, Table: name, Label: string(cause.Kind)}]++
	}
	p.restart()
	p.CopyCause = string(cause.Kind)
	if since := s.asOf; missesChanges(cause.Kind) && p.StaleSince == nil && p.CopiedAt != nil {
		p.StaleSince = &since
	}
}

// stopTable notes that a table cannot be read. Its changed rows are hidden meanwhile, so it is copied once it can be.
func (s *session) stopTable(ctx context.Context, name, problem string) {
	p := s.progress[name]
	if p.Problem != problem {
		s.Log.ErrorContext(ctx, "a table has stopped, and its rows are hidden as they change: `homefeed status` says what to correct", "table", name, "problem", problem)
	}
	s.requestCopy(ctx, name, mysql.Cause{Kind: tableStopped, Why: "the table cannot be read, and will be copied once the cause is corrected", IsRepeated: p.Problem != ""})
	p.Problem = problem
}
