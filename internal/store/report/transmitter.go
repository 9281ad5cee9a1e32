package report

import (
	"context"
	"maps"
	"slices"
	"time"

	"sensed/detect/event"
	"sensed/internal/store/history"
)

// mostPoints is about as many as a chart has pixels.
const mostPoints = 1000

// TransmitterPoint holds a channel's figures over one step of time.
type TransmitterPoint struct {
	Start time.Time
	event.Measurement
}

// TransmitterSeries returns a channel's figures in a period, by the minute or in the shortest round step that gives at
// most mostPoints. Steps in which nothing was measured are left out.
func TransmitterSeries(ctx context.Context, r *history.Reader, f event.Filter) (step time.Duration, points []TransmitterPoint, err error) {
	first, last, err := r.Extent(ctx, f.Since.Truncate(time.Minute), f.Until)
	if err != nil {
		return 0, nil, err
	}
	for _, minutes := range []time.Duration{1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 7 * 1440, 30 * 1440, 365 * 1440} {
		if step = minutes * time.Minute; (floorMS(last.UnixMilli(), step)-floorMS(first.UnixMilli(), step))/step.Milliseconds() < mostPoints {
			break
		}
	}
	err = TransmitterSteps(ctx, r, f, step, func(p TransmitterPoint) { points = append(points, p) })
	return step, points, err
}

// TransmitterSteps calls emit with each channel's figures in each step of a period, in order of time and then of frequency.
func TransmitterSteps(ctx context.Context, r *history.Reader, f event.Filter, step time.Duration, emit func(TransmitterPoint)) error {
	var startMS int64
	sums := map[float64]*event.MeasurementSum{}
	flush := func() {
		for _, hz := range slices.Sorted(maps.Keys(sums)) {
			emit(TransmitterPoint{time.UnixMilli(startMS).UTC(), sums[hz].Total(hz)})
		}
		clear(sums)
	}
	err := r.Health(ctx, f.Since, f.Until, func(start time.Time, m *event.Measurement) {
		if f.FrequencyHz != 0 && m.FrequencyHz != f.FrequencyHz {
			return
		}
		if ms := floorMS(start.UnixMilli(), step); ms != startMS {
			flush()
			startMS = ms
		}
		if sums[m.FrequencyHz] == nil {
			sums[m.FrequencyHz] = &event.MeasurementSum{}
		}
		sums[m.FrequencyHz].Add(m)
	})
	if err == nil {
		flush()
	}
	return err
}

// Transmitter is TransmitterSeries for the API.
func (s Service) Transmitter(ctx context.Context, f event.Filter) (step time.Duration, points []TransmitterPoint, err error) {
	done, err := s.TakeTurnFor(ctx, f.Since, f.Until)
	if err != nil {
		return 0, nil, err
	}
	defer done()
	err = s.Read(func(r *history.Reader) (err error) {
		step, points, err = TransmitterSeries(ctx, r, f)
		return err
	})
	return step, points, err
}
