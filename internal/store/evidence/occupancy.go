package evidence

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"sensed/internal/listing"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
)

const (
	day = 24 * time.Hour
	// mostSteps bounds the rows of occupancy and of health, which wait in memory. It holds eight days of minutes, in about 1.5 MB.
	mostSteps = 8 * 1440
)

// stepFor returns the first of some steps that parts a period into at most so many, or else the last.
func stepFor(since, until time.Time, most int, steps ...time.Duration) (step time.Duration) {
	for _, step = range steps {
		if secondsFrom(since, until) <= float64(most)*step.Seconds() {
			break
		}
	}
	return step
}

// secondsFrom holds for any two times, where a Duration ends at 292 years.
func secondsFrom(since, until time.Time) float64 {
	return float64(until.UnixMilli()-since.UnixMilli()) / 1e3
}

// use is how the channel's time was spent.
type use struct{ BusyS, ObservedS, LostS float64 }

func useIn(channels []report.ChannelUsage, all report.BandUsage) use {
	u := use{LostS: all.JammedS}
	for _, c := range channels {
		u.BusyS, u.ObservedS = c.BusyS, c.ObservedS
	}
	return u
}

func (b *Bundle) readOccupancy(ctx context.Context, r *history.Reader, since, until time.Time) error {
	b.step = stepFor(b.first, b.end, mostSteps, time.Minute, 5*time.Minute, 15*time.Minute, time.Hour, day, 30*day)
	b.Timeline = newTimeline(b.first, b.end, b.step)
	var text bytes.Buffer
	out := listing.Occupancy{ByInterval: true, Simulated: b.Simulated}.NewWriter(&text, "csv")
	q := report.OccupancyQuery{Since: since, Until: until, FrequencyHz: b.FrequencyHz, Interval: b.step}
	whole, err := report.Summarize(ctx, r, q, func(in report.Interval) error {
		b.Timeline.addUse(in.Start, useIn(in.Channels, in.BandUsage))
		return out.WriteInterval(in)
	})
	if err != nil {
		return err
	}
	if whole.ObservedChannels+len(whole.Losses) == 0 {
		return fmt.Errorf("%w on %s from %s to %s UTC, though the station was listening: give a channel that it was tuned to",
			ErrNotObserved, b.Channel.Name, b.first.Format(flagLayout), b.end.Format(flagLayout))
	}
	err = out.Close()
	b.occupancyCSV, b.Report, b.Start, b.End, b.StepS = text.Bytes(), whole, whole.Start, whole.End, b.step.Seconds()
	b.Use = useIn(whole.Channels, whole.BandUsage)
	return err
}

func (b *Bundle) addOccupancy(_ context.Context, a *archive) error {
	if err := a.copy("occupancy.csv", bytes.NewReader(b.occupancyCSV)); err != nil {
		return err
	}
	b.occupancyCSV = nil
	return a.add("occupancy-total.csv", func(w io.Writer) error {
		out := listing.Occupancy{Simulated: b.Simulated}.NewWriter(w, "csv")
		if err := out.WriteWhole(b.Report); err != nil {
			return err
		}
		return out.Close()
	})
}
