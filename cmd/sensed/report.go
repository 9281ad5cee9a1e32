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
	"sensed/internal/listing"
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

func (c *reportCmd) print(ctx context.Context, r *history.Reader, q report.OccupancyQuery) error {
	out := listing.Occupancy{Band: c.Band, Active: c.Active, ByInterval: q.Interval > 0, Simulated: r.Simulated()}.NewWriter(os.Stdout, c.Format)
	whole, err := report.Summarize(ctx, r, q, out.WriteInterval)
	if err != nil {
		return err
	}
	if whole.ObservedChannels+len(whole.Losses) == 0 {
		fmt.Fprintln(os.Stderr, "sensed: the history holds no observation that fits")
	} else if q.Interval == 0 {
		if err := out.WriteWhole(whole); err != nil {
			return err
		}
	}
	if err := out.Close(); err != nil || c.Format != "table" || len(whole.Provenance) == 0 {
		return err
	}
	return listing.PrintProvenance(os.Stdout, whole.Provenance)
}
