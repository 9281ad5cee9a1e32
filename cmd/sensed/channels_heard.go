package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"sensed/detect/event"
	"sensed/internal/cli/config"
	"sensed/internal/listing"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
)

// heardFlags pick the channels that were heard.
type heardFlags struct {
	Period   periodFlags `embed:""`
	Kind     string      `help:"Only the channels of this kind: voice, acars, vdl2, elt, carrier, fm, digital or unknown."`
	MinCalls int         `placeholder:"N" help:"Only the channels with this many calls or more."`
	MinCN0   float64     `name:"min-cn0" placeholder:"DBHZ" help:"Count no call under this level."`
}

func (f *heardFlags) query(now time.Time) (report.DiscoveryQuery, error) {
	period, periodErr := f.Period.filter(now)
	kind, kindErr := oneOf("kind", f.Kind, event.Kinds())
	q := report.DiscoveryQuery{Since: period.Since, Until: period.Until, FrequencyHz: period.FrequencyHz, MinCN0DBHz: f.MinCN0, MinCalls: f.MinCalls, Kind: kind.Kind}
	if f.MinCalls < 0 {
		return q, config.Bad("min-calls", errors.New("it is negative: give a count such as 3"))
	}
	return q, cmp.Or(periodErr, kindErr, checkMinCN0(f.MinCN0))
}

// discover ranks the channels in the history. whyNone says what the history does hold, if there are none.
func (f *heardFlags) discover(ctx context.Context) (heard []report.Discovery, whyNone string, err error) {
	q, err := f.query(time.Now())
	if err != nil {
		return nil, "", err
	}
	err = f.Period.readHistory(ctx, func(r *history.Reader) (err error) {
		if heard, err = report.Discover(ctx, r, q); len(heard) == 0 {
			whyNone = nothingFits(ctx, r)
		}
		return err
	})
	return heard, whyNone, err
}

func (c *channelsCmd) showHeard(ctx context.Context) error {
	heard, whyNone, err := c.Heard.discover(ctx)
	if err != nil {
		return err
	}
	if c.Export.Name == "" {
		if len(heard) == 0 {
			fmt.Fprintln(os.Stderr, "sensed:", whyNone)
		}
		return listing.Discoveries.Print(os.Stdout, c.Rows.Format, heard)
	}
	if slices.ContainsFunc(heard, func(d report.Discovery) bool { return d.Simulated }) {
		fmt.Fprintln(os.Stderr, "sensed: this export holds channels that were simulated, not heard")
	}
	return printFile(c.Export.Discoveries(heard))
}
