package report

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"sensed/detect/event"
	"sensed/internal/cli/chart"
	"sensed/internal/interference"
	"sensed/internal/store/history"
)

//go:embed report.html
var pageTemplate string

const mostAlerts, mostEmitters, mostFaults, mostSettings = 200, 50, 5000, 10

type page struct {
	*Report
	Active   []ChannelUsage
	Charts   []figure
	Heat     []heatRow
	Alerts   []event.Alert
	Emitters []interference.Emitter
	// Faults counts the artefacts that are no interference, by reason.
	Faults   map[event.Reason]int
	Settings []string
}

type figure struct {
	Alt string
	// Source is a data URL, in which an SVG can run nothing.
	Source template.URL
}

type heatRow struct {
	Channel, Label string
	Cells          []heatCell
}

// heatCell is a row of observed intervals with one shade.
type heatCell struct{ X, Width, Shade int }

// WriteHTML writes a report as one page that needs no other file.
func WriteHTML(ctx context.Context, w io.Writer, r *history.Reader, q OccupancyQuery) error {
	report, err := withSeries(ctx, r, q)
	if err != nil {
		return err
	}
	p := page{Report: report, Active: busiest(report.Channels, len(report.Channels))}
	q = wholeMinutes(q)
	if err := p.addRecords(ctx, r, event.Filter{Since: q.Since, Until: q.Until}, q.FrequencyHz); err != nil {
		return err
	}
	if p.Settings, err = r.Settings(ctx, q.Since, q.Until, mostSettings); err != nil {
		return err
	}
	for _, c := range report.charts() {
		var svg bytes.Buffer
		if err := c.Write(&svg, chart.SVG); err != nil {
			return err
		}
		p.Charts = append(p.Charts, figure{c.Title, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))})
	}
	for _, s := range report.Series {
		p.Heat = append(p.Heat, heatRow{s.Channel, s.Label, heatCells(s.Occupancy)})
	}
	t, err := template.New("report").Funcs(template.FuncMap{
		"percent": func(v float64) string { return fmt.Sprintf("%.2f%%", 100*v) },
		"seconds": func(v float64) string { return fmt.Sprintf("%.1f", v) },
		"utc":     func(t time.Time) string { return t.UTC().Format(time.DateTime) },
		"minutes": func(s float64) float64 { return s / 60 },
		"words":   func(kind any) string { return strings.ReplaceAll(fmt.Sprint(kind), "_", " ") },
		"mhz":     func(hz float64) string { return fmt.Sprintf("%.4f", hz/1e6) },
		"khz":     func(hz float64) string { return fmt.Sprintf("%.1f", hz/1e3) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// addRecords adds the alerts of a period, and its interference and faults, which may be those of one channel.
func (p *page) addRecords(ctx context.Context, r *history.Reader, f event.Filter, frequencyHz float64) error {
	f.Limit = mostAlerts
	alerts, alertsErr := r.Alerts(ctx, f)
	p.Alerts, _ = event.Page(f, alerts)

	f.Limit, f.FrequencyHz = interference.MostGrouped, frequencyHz
	events, eventsErr := r.Interference(ctx, f)
	events, _ = event.Page(f, events)
	p.Emitters = interference.Emitters(events)
	p.Emitters = p.Emitters[:min(len(p.Emitters), mostEmitters)]

	f.Limit, p.Faults = mostFaults, map[event.Reason]int{}
	artefacts, err := r.Artefacts(ctx, f)
	artefacts, _ = event.Page(f, artefacts)
	for _, a := range artefacts {
		if !a.IsInterference() {
			p.Faults[a.Reason]++
		}
	}
	return cmp.Or(alertsErr, eventsErr, err)
}

func heatCells(series []*float64) (cells []heatCell) {
	for x, occupancy := range series {
		if occupancy == nil {
			continue
		}
		shade := 0
		for _, above := range []float64{0, 0.02, 0.05, 0.15, 0.3, 0.6} {
			if *occupancy > above {
				shade++
			}
		}
		if n := len(cells); n > 0 && cells[n-1].Shade == shade && cells[n-1].X+cells[n-1].Width == x {
			cells[n-1].Width++
		} else {
			cells = append(cells, heatCell{x, 1, shade})
		}
	}
	return cells
}

func (r *Report) charts() []chart.Chart {
	if r.ObservedChannels == 0 {
		return nil
	}
	unit, unitName := time.Minute, "Minutes"
	if period := r.End.Sub(r.Start); period > 3*day {
		unit, unitName = day, "Days"
	} else if period > 3*time.Hour {
		unit, unitName = time.Hour, "Hours"
	}
	along := func(t time.Time) float64 { return float64(t.Sub(r.Start)) / float64(unit) }
	timeAxis := chart.Axis{Label: unitName + " from " + r.Start.Format(time.DateTime) + " UTC", Max: along(r.End)}
	// Steps fall to nothing over time that was not observed, where a line would bridge it.
	steps := func(name string, value func(BandUsage) float64) chart.Series {
		s := chart.Series{Name: name, Plain: true}
		for _, in := range r.Intervals {
			s.Points = append(s.Points, chart.Point{X: along(in.Start), Y: 100 * value(in)}, chart.Point{X: along(in.End), Y: 100 * value(in)})
		}
		return s
	}
	most := 0.0
	for _, in := range r.Intervals {
		most = max(most, in.BandOccupancy, in.ResourceOccupancy)
	}
	spectrum := chart.Series{Name: "Channel", Plain: true}
	for _, c := range r.Channels {
		x := c.FrequencyHz / 1e6
		if spectrum.Points = append(spectrum.Points, chart.Point{X: x}); c.Occupancy > 0 {
			spectrum.Points = append(spectrum.Points, chart.Point{X: x, Y: 100 * c.Occupancy}, chart.Point{X: x})
		}
	}
	charts := []chart.Chart{
		{Title: "Occupancy by frequency", X: chart.Axis{Label: "MHz"}, Y: chart.Axis{Label: "Occupancy, %"}, Series: []chart.Series{spectrum}},
		{Title: "Occupancy over time", X: timeAxis, Y: chart.Axis{Label: "Occupancy, %", Max: 110 * most}, Series: []chart.Series{
			steps("Band", func(in BandUsage) float64 { return in.BandOccupancy }),
			steps("Resource", func(in BandUsage) float64 { return in.ResourceOccupancy }),
		}},
		{Title: "Coverage over time", X: timeAxis, Y: chart.Axis{Label: "Time observed, %", Max: 100}, Series: []chart.Series{
			steps("Coverage", func(in BandUsage) float64 { return in.Coverage }),
		}},
	}
	if r.lengths.count == 0 {
		return charts
	}
	shorter, seen := chart.Series{Name: "Whole calls", Plain: true}, 0.0
	for i, n := range r.lengths.classes {
		x := classS(r.lengths.first + i)
		shorter.Points = append(shorter.Points, chart.Point{X: x, Y: seen})
		seen = min(100, seen+100*float64(n)/float64(r.lengths.count))
		shorter.Points = append(shorter.Points, chart.Point{X: x, Y: seen})
	}
	return append(charts, chart.Chart{
		Title: "Call lengths", X: chart.Axis{Label: "Seconds", Log: true}, Y: chart.Axis{Label: "Calls that are no longer, %", Max: 100}, Series: []chart.Series{shorter},
	})
}
