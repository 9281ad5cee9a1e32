package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"sensed/internal/cli/config"
	"sensed/internal/cli/rows"
	"sensed/internal/station/state"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
	"sensed/radio/band"
)

type reportCmd struct {
	DataDir   string  `type:"path" placeholder:"DIR" help:"Where the history is (default: ~/.local/state/sensed)."`
	Since     string  `placeholder:"TIME" help:"Start of the period: 2026-03-01 or 2026-03-01T14:00 in UTC, RFC 3339, or an age such as 24h or 7d."`
	Until     string  `placeholder:"TIME" help:"End of the period, written the same way."`
	Interval  string  `placeholder:"LENGTH" help:"Give rows for each interval, such as 15m, 1h or 1d."`
	Channel   string  `placeholder:"NAME" help:"Report on this channel alone."`
	MinCN0    float64 `name:"min-cn0" placeholder:"DBHZ" help:"Count signals under this level as idle."`
	Active    bool    `help:"Leave out the rows of channels that were never busy."`
	Band      bool    `help:"Give resource and band occupancy, in place of a row for each channel."`
	Simulated bool    `help:"Read the history of simulated signals, where there is a real one too."`
	Format    string  `enum:"table,csv,jsonl,html" default:"table" help:"Output format: table, csv, jsonl, or html for a page with charts."`
}

func (c *reportCmd) Run(ctx context.Context) error {
	q, err := c.query(time.Now())
	if err != nil {
		return err
	}
	dir := state.Dir(c.DataDir)
	r, err := history.OpenReader(dir, c.Simulated)
	if errors.Is(err, history.ErrEmpty) && !c.Simulated {
		if simulated, simulatedErr := history.OpenReader(dir, true); !errors.Is(simulatedErr, history.ErrEmpty) {
			r, err = simulated, simulatedErr
		}
	}
	if err != nil {
		return err
	}
	defer r.Close()
	return r.Read(func(r *history.Reader) error {
		if err := c.write(ctx, r, q); err != nil {
			return err
		}
		damage, err := r.Damage(ctx)
		if damage != nil {
			fmt.Fprintln(os.Stderr, "sensed:", damage)
		}
		return err
	})
}

func (c *reportCmd) write(ctx context.Context, r *history.Reader, q report.OccupancyQuery) error {
	if c.Format != "html" {
		return c.print(ctx, r, q)
	}
	// A failure must not leave half a page.
	var page bytes.Buffer
	if err := report.WriteHTML(ctx, &page, r, q); err != nil {
		return err
	}
	_, err := page.WriteTo(os.Stdout)
	return err
}

func (c *reportCmd) query(now time.Time) (q report.OccupancyQuery, err error) {
	if q.Since, err = parseTime(c.Since, now); err != nil {
		return q, config.Bad("since", err)
	}
	if q.Until, err = parseTime(c.Until, now); err != nil {
		return q, config.Bad("until", err)
	}
	if !q.Until.IsZero() && !q.Since.Before(q.Until) {
		return q, config.Bad("until", errors.New("it is not after --since: give a later time"))
	}
	if c.Interval != "" {
		if q.Interval, err = report.ParseInterval(c.Interval); err != nil {
			return q, config.Bad("interval", err)
		}
	}
	if c.Channel != "" {
		if q.FrequencyHz, err = band.ParseAnyChannel(c.Channel); err != nil {
			return q, config.Bad("channel", err)
		}
	}
	if q.MinCN0DBHz = c.MinCN0; math.IsNaN(c.MinCN0) || math.IsInf(c.MinCN0, 0) {
		return q, config.Bad("min-cn0", errors.New("it is not a number: give a level such as 45"))
	}
	return q, nil
}

// parseTime returns the zero time for no text.
func parseTime(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	if age, err := report.ParseAge(text); err == nil {
		return now.Add(-age.Abs()), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time: write 2026-03-01, 2026-03-01T14:00, or an age such as 24h or 7d", text)
}

var (
	periodColumns = []rows.Column{{Name: "start"}, {Name: "end"}}
	usageColumns  = []rows.Column{
		{Name: "channel"}, {Name: "frequency_hz", Detail: true}, {Name: "busy_s", Decimals: 3}, {Name: "observed_s", Decimals: 3, Detail: true}, {Name: "occupancy", Decimals: 6},
		{Name: "transmissions"}, {Name: "occupancy_low", Decimals: 6, Detail: true}, {Name: "occupancy_high", Decimals: 6, Detail: true}, {Name: "coverage", Decimals: 4}, {Name: "label"},
	}
	bandColumns = []rows.Column{
		{Name: "resource_occupancy", Decimals: 6}, {Name: "band_occupancy", Decimals: 6}, {Name: "coverage", Decimals: 4},
		{Name: "observed_channels"}, {Name: "active_channels"}, {Name: "transmissions"},
	}
	wholePeriodColumns = []rows.Column{
		{Name: "mean_call_s", Decimals: 3}, {Name: "median_call_s", Decimals: 3, Detail: true}, {Name: "p95_call_s", Decimals: 3, Detail: true}, {Name: "max_call_s", Decimals: 3, Detail: true},
		{Name: "busy_hour"}, {Name: "busy_hour_occupancy", Decimals: 6, Detail: true},
	}
)

func (c *reportCmd) print(ctx context.Context, r *history.Reader, q report.OccupancyQuery) error {
	var columns []rows.Column
	dated := c.Band || q.Interval > 0
	if dated {
		columns = append(columns, periodColumns...)
	}
	if c.Band {
		columns = append(columns, bandColumns...)
	} else {
		columns = append(columns, usageColumns...)
	}
	if q.Interval == 0 {
		columns = append(columns, wholePeriodColumns...)
	}
	columns = append(columns, rows.Column{Name: "simulated"})
	// The levels come last, so that a script that counts columns finds the rest in their places.
	var peaks []any
	if !dated {
		columns = append(columns, rows.Column{Name: "peak_dbm", Decimals: 1}, rows.Column{Name: "peak_dbuv_m", Decimals: 1, Detail: true})
	}
	out := rows.Flags{Format: c.Format}.NewWriter(os.Stdout, columns...)
	write := func(period report.BandUsage, calls *report.CallLengths, hour *report.BusyHour, values ...any) error {
		if dated {
			values = append([]any{period.Start, period.End}, values...)
		}
		if q.Interval == 0 {
			values = append(values, wholePeriodValues(calls, hour)...)
		}
		return out.Write(append(append(values, r.Simulated()), peaks...)...)
	}
	list := func(all report.BandUsage, channels []report.ChannelUsage, calls *report.CallLengths, hour *report.BusyHour) error {
		if c.Band {
			return write(all, calls, hour, all.ResourceOccupancy, all.BandOccupancy, all.Coverage, all.ObservedChannels, all.ActiveChannels, all.Transmissions)
		}
		for _, u := range channels {
			if c.Active && u.BusyS == 0 && u.Transmissions == 0 {
				continue
			}
			if !dated {
				peaks = []any{u.PeakDBm, u.PeakDBuVM}
			}
			if err := write(all, u.CallLengths, u.BusyHour, u.Channel, u.FrequencyHz, u.BusyS, u.ObservedS, u.Occupancy,
				u.Transmissions, u.OccupancyLow, u.OccupancyHigh, u.Coverage, u.Label); err != nil {
				return err
			}
		}
		return nil
	}
	whole, err := report.Summarize(ctx, r, q, func(in report.Interval) error { return list(in.BandUsage, in.Channels, nil, nil) })
	if err != nil {
		return err
	}
	if whole.ObservedChannels == 0 {
		fmt.Fprintln(os.Stderr, "sensed: the history holds no observation that fits")
	} else if q.Interval == 0 {
		if err := list(whole.BandUsage, whole.Channels, whole.CallLengths, whole.BusyHour); err != nil {
			return err
		}
	}
	return out.Close()
}

func wholePeriodValues(calls *report.CallLengths, hour *report.BusyHour) []any {
	values := make([]any, len(wholePeriodColumns))
	if calls != nil {
		copy(values, []any{calls.MeanS, calls.MedianS, calls.P95S, calls.MaxS})
	}
	if hour != nil {
		copy(values[4:], []any{hour.Start, hour.Occupancy})
	}
	return values
}
