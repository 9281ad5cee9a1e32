package evidence

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"sensed/internal/interference"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
	"sensed/radio/band"
)

//go:embed summary.html
var summaryTemplate string

// summary is what the page shows. Each part is filled in as its file is written.
type summary struct {
	Request
	Channel   band.Channel
	Simulated bool
	// Start and End are those of the period. An end that was left open is that of the listening.
	Start, End time.Time
	StepS      float64
	Report     *report.Report
	Damage     *history.Damage
	Use        use
	Timeline   *timeline

	Calls                 calls
	Interference          jamming
	Artefacts             artefacts
	Alerts, StationAlerts alerts
	Health                health
	Station               station
	Spectra               spectra
	Clips                 clips
}

func (s *summary) PeriodS() float64 { return secondsFrom(s.Start, s.End) }

// ListenedS includes the time in which interference hid the channel.
func (s *summary) ListenedS() float64 { return s.Use.ObservedS + s.Use.LostS }

// UnknownS is 0 if it is under a second, which is what a receiver takes to start.
func (s *summary) UnknownS() float64 {
	if unknownS := s.PeriodS() - s.ListenedS(); unknownS >= 1 {
		return unknownS
	}
	return 0
}

// Usage is nil if interference hid the channel throughout.
func (s *summary) Usage() *report.ChannelUsage {
	if len(s.Report.Channels) == 0 {
		return nil
	}
	return &s.Report.Channels[0]
}

// Blind reports whether the history could not have held interference, so that none is no finding.
func (s *summary) Blind() bool {
	return (s.Station.Hub || s.Station.AllEarly) && s.Interference.Count == 0 && s.Use.LostS == 0
}

func (b *Bundle) addSummary(_ context.Context, a *archive) error {
	if b.Simulated {
		// The spectrogram's CSV has no column that could say so.
		if err := a.copy("SIMULATED.txt", strings.NewReader("Every signal in this bundle came from sensed's simulator. None of it was on the air.\n")); err != nil {
			return err
		}
	}
	page, err := template.New("summary").Funcs(template.FuncMap{
		"words": inWords, "spaced": spaced, "capital": capital, "count": count, "length": length, "percent": percent, "mhz": megahertz, "width": width,
		"audio": audioFile, "samples": samplesFile,
		"share":    func(part, whole float64) string { return percent(part / max(whole, 1e-3)) },
		"tenth":    func(v float64) string { return fmt.Sprintf("%.1f", v) },
		"date":     func(t time.Time) string { return t.UTC().Format("Monday 2 January 2006, 15:04:05") },
		"utc":      func(t time.Time) string { return t.UTC().Format("Mon 2006-01-02 15:04:05") },
		"hours":    func(m interference.Emitter) []bar { return histogram(m.ByHour[:]) },
		"weekdays": func(m interference.Emitter) []bar { return histogram(m.ByWeekday[:]) },
	}).Parse(summaryTemplate)
	if err != nil {
		return err
	}
	return a.add("summary.html", func(w io.Writer) error { return page.Execute(w, &b.summary) })
}

// String says in one line what a bundle that has been written holds.
func (b *Bundle) String() string {
	parts := []string{
		fmt.Sprintf("%s from %s to %s UTC", b.Channel.Name, b.filter.Since.Format(flagLayout), b.filter.Until.Format(flagLayout)),
		count(b.Calls.Count, "call"), count(b.Interference.Count, "interference event"), count(b.Alerts.Count+b.StationAlerts.Count, "alert"), count(len(b.Clips.All), "clip"),
	}
	if b.Blind() {
		parts[2] = "interference not recorded"
	}
	if b.Spectra.Mean == nil {
		parts = append(parts, "no spectrogram")
	}
	if b.Simulated {
		parts = append(parts, "simulated")
	}
	return strings.Join(parts, ", ")
}
