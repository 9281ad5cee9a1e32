package listing

import (
	"io"

	"sensed/internal/cli/rows"
	"sensed/internal/store/report"
)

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

// Occupancy chooses a report's rows.
type Occupancy struct {
	// Band gives one row for all the channels. Active leaves out those that were never busy.
	Band, Active bool
	// ByInterval says that the rows come from WriteInterval, and not from WriteWhole.
	ByInterval bool
	Simulated  bool
}

func (o Occupancy) dated() bool { return o.Band || o.ByInterval }

// OccupancyWriter prints a report.
type OccupancyWriter struct {
	Occupancy
	out *rows.Writer
	// instruments ends each row of the present interval.
	instruments []any
}

func (o Occupancy) NewWriter(w io.Writer, format string) OccupancyWriter {
	var columns []rows.Column
	if o.dated() {
		columns = append(columns, periodColumns...)
	}
	if o.Band {
		columns = append(columns, bandColumns...)
	} else {
		columns = append(columns, usageColumns...)
	}
	if !o.ByInterval {
		columns = append(columns, wholePeriodColumns...)
	}
	columns = append(columns, rows.Column{Name: "simulated"})
	if !o.dated() {
		columns = append(columns, rows.Column{Name: "peak_dbm", Decimals: 1}, rows.Column{Name: "peak_dbuv_m", Decimals: 1, Detail: true})
	}
	columns = append(columns, rows.Column{Name: "interference_s", Decimals: 3})
	for _, c := range instrumentColumns {
		c.Detail = true
		columns = append(columns, c)
	}
	return OccupancyWriter{Occupancy: o, out: rows.Flags{Format: format}.NewWriter(w, columns...)}
}

func (w OccupancyWriter) WriteInterval(in report.Interval) error { return w.list(in, nil, nil) }

func (w OccupancyWriter) WriteWhole(r *report.Report) error {
	return w.list(report.Interval{BandUsage: r.BandUsage, Channels: r.Channels, Losses: r.Losses, Provenance: r.Provenance}, r.CallLengths, r.BusyHour)
}

// Close ends the output.
func (w OccupancyWriter) Close() error { return w.out.Close() }

func (w OccupancyWriter) list(in report.Interval, calls *report.CallLengths, hour *report.BusyHour) error {
	all := in.BandUsage
	if w.instruments = joinedInstruments(in.Provenance); w.Band {
		return w.write(all, report.ChannelUsage{Usage: report.Usage{JammedS: all.JammedS}, CallLengths: calls, BusyHour: hour},
			all.ResourceOccupancy, all.BandOccupancy, all.Coverage, all.ObservedChannels, all.ActiveChannels, all.Transmissions)
	}
	for _, u := range in.Channels {
		if w.Active && u.BusyS == 0 && u.Transmissions == 0 {
			continue
		}
		if err := w.write(all, u, u.Channel, u.FrequencyHz, u.BusyS, u.ObservedS, u.Occupancy, u.Transmissions, u.OccupancyLow, u.OccupancyHigh, u.Coverage, u.Label); err != nil {
			return err
		}
	}
	for _, l := range in.Losses {
		if w.Active || l.ObservedS > 0 {
			continue
		}
		// It was jammed throughout, so its occupancy is unknown.
		if err := w.write(all, report.ChannelUsage{Usage: report.Usage{JammedS: l.JammedS}}, l.Channel, l.FrequencyHz, 0.0, 0.0, nil, 0, nil, nil, 0.0, l.Label); err != nil {
			return err
		}
	}
	return nil
}

// write puts a row's own values between those of its period and the last ones, which it takes from u.
func (w OccupancyWriter) write(period report.BandUsage, u report.ChannelUsage, values ...any) error {
	if w.dated() {
		values = append([]any{period.Start, period.End}, values...)
	}
	if !w.ByInterval {
		values = append(values, wholePeriodValues(u.CallLengths, u.BusyHour)...)
	}
	if values = append(values, w.Simulated); !w.dated() {
		values = append(values, u.PeakDBm, u.PeakDBuVM)
	}
	return w.out.Write(append(append(values, u.JammedS), w.instruments...)...)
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
