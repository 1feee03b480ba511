// Command bench measures homefeed against PostGraphile, and against its own speed targets.
//
// It builds the server, runs PostgreSQL, seeds the worlds, and stops all of it at the end. It reads
// /proc, so it needs Linux. The peer needs Node.js 22 or later.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	_ "time/tzdata"

	"github.com/alecthomas/kong"
)

type options struct {
	Scenarios []string `arg:"" optional:"" enum:"${scenarios}" help:"What to run: ${enum}. Those from regression on run only when named."`

	Rounds   int    `default:"5" help:"Timed rounds of each measurement. A comparison of tabs has four times as many, each a tenth as long."`
	Seconds  int    `default:"5" help:"Length of one timed load. A warm-up is at least as long, and a profile twice."`
	Shrink   int    `default:"1" help:"Divide the worlds and the streams by this, from 1 to 100, for a quick trial."`
	Data     string `type:"path" placeholder:"DIR" help:"Keep the seeded worlds here. They are reused until the day or their plan changes, and are migrated."`
	AsIs     bool   `help:"Reuse the kept worlds even if the day or their plan has changed."`
	Out      string `type:"path" default:"bench/results" help:"Where results go. The report covers all that are there, so scenarios can be run one by one."`
	Server   string `type:"existingfile" placeholder:"FILE" help:"Measure this homefeed binary instead of building one."`
	Baseline string `type:"existingfile" placeholder:"FILE" help:"An earlier homefeed binary, which the regression scenario compares with."`
	Node     string `default:"node" help:"The Node.js that runs the peer."`
	Valkey   string `type:"existingfile" placeholder:"FILE" help:"The valkey-server or redis-server of the inboxes scenarios. The default is the one on PATH."`

	Requests []string `default:"home,tab" enum:"home,aliased,tab,legacy" help:"What the profile scenario asks for: ${enum}."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	if o.Rounds < 1 || o.Seconds < 1 || o.Shrink < 1 || o.Shrink > 100 {
		return errors.New("--rounds and --seconds must be 1 or more, and --shrink from 1 to 100")
	}
	return nil
}

func main() {
	var o options
	names := kong.Vars{"scenarios": strings.Join(scenarioNames(), ",")}
	kong.Parse(&o, names, kong.Name("bench"), kong.Description("Measure homefeed against PostGraphile and its speed targets."))
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, o options) error {
	list := chosen(o.Scenarios)
	h, err := newHarness(ctx, o)
	if err != nil {
		return err
	}
	defer h.close()
	if slices.ContainsFunc(list, func(s scenario) bool { return s.usesPeer }) {
		if err := h.installPeer(ctx); err != nil { // now, rather than after minutes of seeding
			return err
		}
	}
	for i, s := range list {
		log.Println("==", s.name)
		measured := &result{Scenario: s.name, Conditions: h.conditions(ctx)}
		err := s.run(ctx, h, measured)
		measured.Conditions.Software = slices.Sorted(maps.Values(h.software))
		if s.group == "" || i+1 == len(list) || list[i+1].group != s.group {
			h.stopAll()
		}
		if err == nil && len(measured.Targets) > 0 {
			err = measured.save(o.Out)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return writeReport(o.Out, os.Stdout)
}
