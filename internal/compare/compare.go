// Package compare holds homefeed's following tab against the legacy backend's, member by member.
package compare

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
)

const (
	// A tab gets a third try only if the second shows something that the first did not.
	maxTries = 3
	// When the first tabs all fail, the cause is in the settings, and asking for the rest would only take time.
	giveUpAfter = 10
	tokenLife   = 5 * time.Minute
)

// Comparer compares the two backends.
type Comparer struct {
	Legacy, Homefeed *Backend
	Signer           *auth.Signer
	Ignored          []Place
	Limiter          *rate.Limiter // no backend is asked more often than it allows
	Wait             time.Duration // before another try
	Progress         io.Writer
}

// trial is a member's tab, with what its latest try found.
type trial struct {
	member      int64
	differences []difference
}

// Run compares the members' tabs. It fails only if it cannot go on: a backend's failure is in the report.
func (c *Comparer) Run(ctx context.Context, members []int64) (*Report, error) {
	report := newReport(len(members), c.Ignored)
	open, err := c.firstTry(ctx, members, report)
	for try := 2; err == nil && len(open) > 0; try++ {
		fmt.Fprintf(c.Progress, "Asking again for %s in %s.\n", count(len(open), "tab"), c.Wait)
		if err := core.Sleep(ctx, c.Wait); err != nil {
			return nil, err
		}
		open, err = c.tryAgain(ctx, open, try == maxTries, report)
	}
	return report, err
}

// firstTry counts the tabs that agree, and returns the others.
func (c *Comparer) firstTry(ctx context.Context, members []int64, report *Report) (open []trial, err error) {
	progress, failed := rate.Sometimes{Interval: 5 * time.Second}, 0
	for i, member := range members {
		if failed == giveUpAfter && i == giveUpAfter {
			break
		}
		progress.Do(func() { fmt.Fprintf(c.Progress, "Comparing tab %d of %d.\n", i+1, len(members)) })
		found, isEmpty, err := c.compareTab(ctx, member)
		if err != nil {
			return nil, err
		}
		report.countIgnored(found)
		switch found = c.withoutIgnored(found); {
		case len(found) == 0:
			report.addAgreement(isEmpty)
			continue
		case found[0].place == wholeTab:
			failed++
		}
		open = append(open, trial{member, found})
	}
	return open, nil
}

// tryAgain reports the differences that two tries in a row have shown, and returns the tabs that need another try.
func (c *Comparer) tryAgain(ctx context.Context, trials []trial, isLast bool, report *Report) (open []trial, err error) {
	for _, earlier := range trials {
		found, _, err := c.compareTab(ctx, earlier.member)
		if err != nil {
			return nil, err
		}
		found = c.withoutIgnored(found)
		lasting := slices.DeleteFunc(slices.Clone(found), func(d difference) bool { return !slices.ContainsFunc(earlier.differences, d.isSame) })
		switch {
		case len(found) == 0:
			report.addPassing(earlier)
			continue
		case len(lasting) < len(found) && !isLast:
			open = append(open, trial{earlier.member, found})
			continue
		case len(lasting) == 0: // it never agreed, so it is not lag
			lasting = found
		}
		if err := c.explain(ctx, earlier.member, lasting); err != nil {
			return nil, err
		}
		report.addLasting(trial{earlier.member, lasting})
	}
	return open, nil
}

// compareTab asks both backends at the same moment, so that few writes fall between their answers.
func (c *Comparer) compareTab(ctx context.Context, member int64) (found []difference, isEmpty bool, err error) {
	token, err := c.nextToken(ctx, core.Caller{Kind: core.Member, MemberID: member})
	if err != nil {
		return nil, false, err
	}
	var (
		tabs     [2]*tab
		failures [2]*difference
		requests sync.WaitGroup
	)
	for i, backend := range []*Backend{c.Legacy, c.Homefeed} {
		requests.Go(func() { tabs[i], failures[i] = backend.tab(ctx, token) })
	}
	requests.Wait()
	for _, failure := range failures {
		if failure != nil {
			found = append(found, *failure)
		}
	}
	if found != nil {
		return found, false, ctx.Err()
	}
	return diffTabs(tabs[0], tabs[1]), tabs[0].isEmpty() && tabs[1].isEmpty(), nil
}

// nextToken waits for a request's turn, and signs for its caller.
func (c *Comparer) nextToken(ctx context.Context, caller core.Caller) (string, error) {
	if err := c.Limiter.Wait(ctx); err != nil {
		return "", err
	}
	return c.Signer.Sign(caller, tokenLife)
}

func (c *Comparer) withoutIgnored(found []difference) []difference {
	return slices.DeleteFunc(found, func(d difference) bool { return slices.ContainsFunc(c.Ignored, d.place.isWithin) })
}
