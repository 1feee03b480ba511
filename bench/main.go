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
	"syscall"
	_ "time/tzdata"

	"github.com/alecthomas/kong"
)

type options struct {
	Scenarios []string `arg:"" optional:"" enum:"throughput,busy,latency,large,follows,delivery,notifications,rebuild,streams,extremes,regression,mirror-copy,mirror-growth,mirror-lag,profile,seed,report" help:"What to run: ${enum}. The last seven run only when named."`

	Rounds   int    `default:"5" help:"Timed rounds of each measurement."`
	Seconds  int    `default:"5" help:"Length of one timed load. A warm-up is twice as long, and a profile four times."`
	Shrink   int    `default:"1" help:"Divide the worlds and the streams by this, from 1 to 100, for a quick trial."`
	Data     string `type:"path" placeholder:"DIR" help:"Keep the seeded worlds here. They are reused until the day, their size or a migration changes."`
	AsIs     bool   `help:"Reuse the kept worlds even if the day or a migration has changed."`
	Out      string `type:"path" default:"bench/results" help:"Where results go. The report covers all that are there, so scenarios can be run one by one."`
	Server   string `type:"existingfile" placeholder:"FILE" help:"Measure this homefeed binary instead of building one."`
	Baseline string `type:"existingfile" placeholder:"FILE" help:"An earlier homefeed binary, which the regression scenario compares with."`
	Node     string `default:"node" help:"The Node.js that runs the peer."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	if o.Rounds < 1 || o.Seconds < 1 || o.Shrink < 1 || o.Shrink > 100 {
		return errors.New("--rounds and --seconds must be 1 or more, and --shrink from 1 to 100")
	}
	return nil
}

// scenario takes measurements into a result. What it starts is stopped when it returns.
type scenario func(context.Context, *harness, *result) error

var scenarios = map[string]scenario{
	"throughput": measureThroughput,
	"busy":       measureBusy,
	"latency":    measureLatency,
	"large":      measureLargeWorld,
	"follows":    measureManyFollows,
	"delivery":   measureDelivery,
	"rebuild":    measureRebuild,
	"streams":    measureStreams,
	"extremes":   measureExtremes,
	"regression": measureRegression,
	"profile":    saveProfiles,
	"seed":       seedWorlds,
	"report":     func(context.Context, *harness, *result) error { return nil },

	"notifications": measureNotifications,

	"mirror-copy": measureMirrorCopy, "mirror-growth": measureMirrorGrowth, "mirror-lag": measureMirrorLag,
}

func main() {
	var o options
	kong.Parse(&o, kong.Name("bench"), kong.Description("Measure homefeed against PostGraphile and its speed targets."))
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
	if len(o.Scenarios) == 0 {
		o.Scenarios = []string{"throughput", "busy", "latency", "streams", "large", "follows", "delivery", "notifications", "rebuild", "extremes"}
	}
	h, err := newHarness(ctx, o)
	if err != nil {
		return err
	}
	defer h.close()
	if slices.ContainsFunc(o.Scenarios, usesPeer) {
		if err := h.installPeer(ctx); err != nil { // now, rather than after minutes of seeding
			return err
		}
	}
	for _, name := range o.Scenarios {
		log.Println("==", name)
		measured := &result{Scenario: name, Conditions: h.conditions(ctx)}
		err := scenarios[name](ctx, h, measured)
		measured.Conditions.Software = slices.Sorted(maps.Values(h.software))
		h.stopAll()
		if err == nil && len(measured.Targets) > 0 {
			err = measured.save(o.Out)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return writeReport(o.Out, os.Stdout)
}

func usesPeer(scenario string) bool {
	return scenario == "throughput" || scenario == "busy" || scenario == "latency" || scenario == "follows"
}
