package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"sensed/internal/store/history"
)

const (
	// maxIntervals holds a day of minutes. An interval that is chosen gives at most suitedIntervals.
	maxIntervals, suitedIntervals = 1500, 200
	maxSeries                     = 100
	day                           = 24 * time.Hour
)

// withSeries is Summarize with the intervals, and a series for each of the busiest channels.
func withSeries(ctx context.Context, r *history.Reader, q OccupancyQuery) (*Report, error) {
	q = wholeMinutes(q)
	first, last, err := r.Extent(ctx, q.Since, q.Until)
	if err != nil {
		return nil, err
	}
	whole := q
	whole.Interval = 0
	if first.IsZero() {
		return Summarize(ctx, r, whole, nil)
	}
	firstMS, lastMS := cmp.Or(q.Since, first).UnixMilli(), last.UnixMilli()
	if !q.Until.IsZero() {
		lastMS = q.Until.UnixMilli() - 1
	}
	count := func(interval time.Duration) int {
		return int((floorMS(lastMS, interval)-floorMS(firstMS, interval))/interval.Milliseconds()) + 1
	}
	if q.Interval == 0 {
		for _, q.Interval = range []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, day, 7 * day, 30 * day, 365 * day} {
			if count(q.Interval) <= suitedIntervals {
				break
			}
		}
	}
	n := count(q.Interval)
	if n > maxIntervals {
		return nil, fmt.Errorf("%w: the period holds %d, and the limit is %d: give a longer interval or a shorter period", ErrTooManyIntervals, n, maxIntervals)
	}

	// The busiest channels are known only after a first pass.
	report, err := Summarize(ctx, r, whole, nil)
	if err != nil || report.ObservedChannels+len(report.Losses) == 0 {
		return report, err
	}
	report.IntervalS = q.Interval.Seconds()
	for _, c := range busiest(report.Channels, maxSeries) {
		report.Series = append(report.Series, ChannelSeries{Channel: c.Channel, FrequencyHz: c.FrequencyHz, Label: c.Label, Occupancy: make([]*float64, n)})
	}
	slices.SortFunc(report.Series, func(a, b ChannelSeries) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
	zeroMS, stepMS := floorMS(firstMS, q.Interval), q.Interval.Milliseconds()
	for i := range int64(n) {
		report.Intervals = append(report.Intervals, BandUsage{Start: time.UnixMilli(zeroMS + i*stepMS).UTC(), End: time.UnixMilli(zeroMS + (i+1)*stepMS).UTC()})
	}
	_, err = Summarize(ctx, r, q, func(in Interval) error {
		// A writer may have added a minute since the period was measured.
		i := int((floorMS(in.Start.UnixMilli(), q.Interval) - zeroMS) / stepMS)
		if i < 0 || i >= n {
			return nil
		}
		report.Intervals[i] = in.BandUsage
		for _, s := range report.Series {
			if at, observed := slices.BinarySearchFunc(in.Channels, ChannelUsage{FrequencyHz: s.FrequencyHz}, byFrequency); observed {
				s.Occupancy[i] = new(in.Channels[at].Occupancy)
			}
		}
		return nil
	})
	return report, err
}

// busiest returns up to n of the channels that were ever busy, the busiest first.
func busiest(channels []ChannelUsage, n int) []ChannelUsage {
	active := slices.DeleteFunc(slices.Clone(channels), func(c ChannelUsage) bool { return c.BusyS == 0 && c.Transmissions == 0 })
	slices.SortStableFunc(active, func(a, b ChannelUsage) int { return cmp.Compare(b.Occupancy, a.Occupancy) })
	return active[:min(n, len(active))]
}

// Service adds occupancy reports to a Store, for the API.
type Service struct {
	*history.Store
	// turn lets one slow query run at a time, which bounds the CPU that they take from detection and leaves connections for quick ones.
	turn chan struct{}
}

func NewService(store *history.Store) *Service { return &Service{store, make(chan struct{}, 1)} }

// TakeTurn waits until no other slow query runs. done must follow.
func (s Service) TakeTurn(ctx context.Context) (done func(), err error) {
	select {
	case s.turn <- struct{}{}:
		return func() { <-s.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// TakeTurnFor is TakeTurn for a query that reads every minute of a period. A day takes a few milliseconds, and so need not wait for a year.
func (s Service) TakeTurnFor(ctx context.Context, since, until time.Time) (done func(), err error) {
	if since.IsZero() || cmp.Or(until, time.Now()).Sub(since) > 2*day {
		return s.TakeTurn(ctx)
	}
	return func() {}, nil
}

// Occupancy reports on a period.
func (s Service) Occupancy(ctx context.Context, q OccupancyQuery) (occupancy Occupancy, err error) {
	done, err := s.TakeTurnFor(ctx, q.Since, q.Until)
	if err != nil {
		return occupancy, err
	}
	defer done()
	err = s.Read(func(r *history.Reader) error {
		report, err := withSeries(ctx, r, q)
		if err == nil {
			occupancy = report.Occupancy
		}
		return err
	})
	return occupancy, err
}
