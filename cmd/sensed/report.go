package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"sensed/internal/cli/config"
	"sensed/internal/cli/rows"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
)

type reportCmd struct {
	Period   periodFlags `embed:""`
	Interval string      `placeholder:"LENGTH" help:"Give rows for each interval, such as 15m, 1h or 1d."`
	MinCN0   float64     `name:"min-cn0" placeholder:"DBHZ" help:"Count signals under this level as idle."`
	Active   bool        `help:"Leave out the rows of channels that were never busy."`
	Band     bool        `help:"Give resource and band occupancy, in place of a row for each channel."`
	Format   string      `enum:"table,csv,jsonl,html" default:"table" help:"Output format: table, csv, jsonl, or html for a page with charts."`
}

func (c *reportCmd) Run(ctx context.Context) error {
	q, err := c.query(time.Now())
	if err != nil {
		return err
	}
	return c.Period.readHistory(ctx, func(r *history.Reader) error { return c.write(ctx, r, q) })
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
	f, err := c.Period.filter(now)
	if q.Since, q.Until, q.FrequencyHz = f.Since, f.Until, f.FrequencyHz; err != nil {
		return q, err
	}
	if c.Interval != "" {
		if q.Interval, err = report.ParseInterval(c.Interval); err != nil {
			return q, config.Bad("interval", err)
		}
	}
	q.MinCN0DBHz = c.MinCN0
	return q, checkMinCN0(c.MinCN0)
}

func checkMinCN0(dbHz float64) error {
	if math.IsNaN(dbHz) || math.IsInf(dbHz, 0) {
		return config.Bad("min-cn0", errors.New("it is not a number: give a level such as 45"))
	}
	return nil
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
	// The levels and the time lost come last, so that a script that counts columns finds the rest in their places.
	var last []any
	if !dated {
		columns = append(columns, rows.Column{Name: "peak_dbm", Decimals: 1}, rows.Column{Name: "peak_dbuv_m", Decimals: 1, Detail: true})
	}
	columns = append(columns, rows.Column{Name: "interference_s", Decimals: 3})
	out := rows.Flags{Format: c.Format}.NewWriter(os.Stdout, columns...)
	write := func(period report.BandUsage, calls *report.CallLengths, hour *report.BusyHour, values ...any) error {
		if dated {
			values = append([]any{period.Start, period.End}, values...)
		}
		if q.Interval == 0 {
			values = append(values, wholePeriodValues(calls, hour)...)
		}
		return out.Write(append(append(values, r.Simulated()), last...)...)
	}
	setLast := func(peakDBm, peakDBuVM *float64, jammedS float64) {
		if last = []any{peakDBm, peakDBuVM, jammedS}; dated {
			last = last[2:]
		}
	}
	list := func(in report.Interval, calls *report.CallLengths, hour *report.BusyHour) error {
		all := in.BandUsage
		if c.Band {
			setLast(nil, nil, all.JammedS)
			return write(all, calls, hour, all.ResourceOccupancy, all.BandOccupancy, all.Coverage, all.ObservedChannels, all.ActiveChannels, all.Transmissions)
		}
		for _, u := range in.Channels {
			if c.Active && u.BusyS == 0 && u.Transmissions == 0 {
				continue
			}
			setLast(u.PeakDBm, u.PeakDBuVM, u.JammedS)
			if err := write(all, u.CallLengths, u.BusyHour, u.Channel, u.FrequencyHz, u.BusyS, u.ObservedS, u.Occupancy,
				u.Transmissions, u.OccupancyLow, u.OccupancyHigh, u.Coverage, u.Label); err != nil {
				return err
			}
		}
		for _, l := range in.Losses {
			if c.Active || l.ObservedS > 0 {
				continue
			}
			// It was jammed throughout, so its occupancy is unknown.
			setLast(nil, nil, l.JammedS)
			if err := write(all, nil, nil, l.Channel, l.FrequencyHz, 0.0, 0.0, nil, 0, nil, nil, 0.0, l.Label); err != nil {
				return err
			}
		}
		return nil
	}
	whole, err := report.Summarize(ctx, r, q, func(in report.Interval) error { return list(in, nil, nil) })
	if err != nil {
		return err
	}
	if whole.ObservedChannels+len(whole.Losses) == 0 {
		fmt.Fprintln(os.Stderr, "sensed: the history holds no observation that fits")
	} else if q.Interval == 0 {
		if err := list(report.Interval{BandUsage: whole.BandUsage, Channels: whole.Channels, Losses: whole.Losses}, whole.CallLengths, whole.BusyHour); err != nil {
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
