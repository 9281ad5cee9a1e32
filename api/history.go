package api

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"

	"sensed/detect/event"
	"sensed/radio/band"
)

// Update is one change of a board, as history sees it.
type Update struct {
	// ElapsedS is the time since the first sample, whose date is Origin if the sender knows it.
	ElapsedS float64
	Origin   time.Time
	// AbsenceS is the longest that a hopping radio leaves a channel, or 0.
	AbsenceS float64
	// Channels never changes once it is sent. Ledger is indexed as it, and is borrowed, as Events is.
	Channels []band.Channel
	Ledger   []event.Tally
	Events   []Event
	// Mark, if set, says how far a hub has read. It never changes once it is sent, and is stored as JSON with the update.
	Mark any
	// Resumed holds the IDs of the calls whose starts were counted before a hub's restart.
	Resumed []uint64
}

// TransmissionFilter picks a page of transmissions. Its zero fields pick all.
type TransmissionFilter struct {
	FrequencyHz  float64
	Kind         string
	Since, Until time.Time
	MinCN0DBHz   float64
	Cursor       uint64
	Limit        int
}

// OccupancyQuery picks a report. Its zero fields pick all.
type OccupancyQuery struct {
	Since, Until time.Time
	// Interval is in whole minutes. If it is zero, one is chosen to suit the period.
	Interval    time.Duration
	FrequencyHz float64
	MinCN0DBHz  float64
}

// HistoryStatus says how history is doing.
type HistoryStatus struct {
	SizeBytes                                           int64
	DroppedTransmissions, DroppedMinutes, DroppedAlerts uint64
	FailedWrites                                        uint64
}

// ErrTooManyIntervals is wrapped by a History that refuses an OccupancyQuery for its size.
var ErrTooManyIntervals = errors.New("too many intervals")

// History remembers what a board is told, and answers for it.
type History interface {
	// Observe is called with the board's lock held. It must not block.
	Observe(Update)
	Transmissions(context.Context, TransmissionFilter) (page []Transmission, next uint64, err error)
	Occupancy(context.Context, OccupancyQuery) (Occupancy, error)
	Status() HistoryStatus
}

// remembering is a board's link to its history, which may be nil.
type remembering struct {
	History
	channels []band.Channel
}

// SetHistory makes h see every update and answer for the past. It comes before Serve.
func (b *Board) SetHistory(h History) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.history.History = h
}

func (b *Board) remember(ledger []event.Tally, events []Event) {
	h := &b.history
	if h.History == nil {
		return
	}
	if !slices.EqualFunc(h.channels, b.planned, func(known band.Channel, c *channel) bool { return known == c.Channel }) {
		h.channels = make([]band.Channel, len(b.planned))
		for i, c := range b.planned {
			h.channels[i] = c.Channel
		}
	}
	u := Update{ElapsedS: b.elapsedS, Channels: h.channels, Ledger: ledger, Events: events}
	for i := range b.radios {
		u.AbsenceS = max(u.AbsenceS, b.radios[i].RevisitS)
	}
	h.Observe(u)
}

// pastChannel returns the frequency that text names, in the present plan or not, or 0 for no text.
func pastChannel(text string) (float64, error) {
	if text == "" {
		return 0, nil
	}
	frequencyHz, err := ParseAnyChannel(text)
	if err != nil {
		return 0, huma.Error422UnprocessableEntity(fmt.Sprintf("channel %.40q is not a channel: give a name from /api/v1/channels", text))
	}
	return frequencyHz, nil
}

func (b *Board) pastTransmissions(ctx context.Context, channel string, f TransmissionFilter) (*reply[transmissionPage], error) {
	var err error
	if f.FrequencyHz, err = pastChannel(channel); err != nil {
		return nil, err
	}
	page, next, err := b.history.Transmissions(ctx, f)
	if err != nil {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return &reply[transmissionPage]{transmissionPage{b.simulated, orEmpty(page), next}}, nil
}

type occupancyQuery struct {
	Since      time.Time `query:"since" doc:"RFC 3339, rounded down to a minute"`
	Until      time.Time `query:"until" doc:"RFC 3339, rounded up to a minute"`
	Interval   string    `query:"interval" doc:"Whole minutes, such as 15m, 1h or 1d. By default it suits the period"`
	Channel    string    `query:"channel" doc:"A channel's name or frequency"`
	MinCN0DBHz float64   `query:"min_cn0_dbhz" doc:"Weaker signals count as idle, in dB-Hz"`
}

func (b *Board) reportOccupancy(ctx context.Context, in *occupancyQuery) (*reply[Occupancy], error) {
	if b.history.History == nil {
		return nil, huma.Error404NotFound("no history is kept: start sensed without --no-history, and with a --data-dir that it can write to")
	}
	q := OccupancyQuery{Since: in.Since, Until: in.Until, MinCN0DBHz: in.MinCN0DBHz}
	if math.IsNaN(q.MinCN0DBHz) || math.IsInf(q.MinCN0DBHz, 0) {
		return nil, huma.Error422UnprocessableEntity("min_cn0_dbhz is not a number: give a level such as 45")
	}
	if !q.Until.IsZero() && !q.Since.Before(q.Until) {
		return nil, huma.Error422UnprocessableEntity("until is not after since: swap them")
	}
	var err error
	if q.FrequencyHz, err = pastChannel(in.Channel); err != nil {
		return nil, err
	}
	if in.Interval != "" {
		if q.Interval, err = ParseInterval(in.Interval); err != nil {
			return nil, huma.Error422UnprocessableEntity(err.Error())
		}
	}
	report, err := b.history.Occupancy(ctx, q)
	if errors.Is(err, ErrTooManyIntervals) {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	} else if err != nil {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return &reply[Occupancy]{report}, nil
}

var (
	historySize    = describe("history_size_bytes", "Size of the history's database.")
	historyDropped = describe("history_dropped_total", "Records lost because they could not be written in time.", "record")
	historyFailed  = describe("history_failed_writes_total", "Writes to the history that failed, and are tried again.")
)

// historyCollector reads a history at each scrape.
type historyCollector struct{ history History }

func (c historyCollector) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(c, out) }

func (c historyCollector) Collect(out chan<- prometheus.Metric) {
	s := c.history.Status()
	out <- prometheus.MustNewConstMetric(historySize, prometheus.GaugeValue, float64(s.SizeBytes))
	out <- prometheus.MustNewConstMetric(historyFailed, prometheus.CounterValue, float64(s.FailedWrites))
	for record, n := range map[string]uint64{"transmission": s.DroppedTransmissions, "minute": s.DroppedMinutes, "alert": s.DroppedAlerts} {
		out <- prometheus.MustNewConstMetric(historyDropped, prometheus.CounterValue, float64(n), record)
	}
}
