package report

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"sensed/detect/event"
	"sensed/internal/store/history"
	"sensed/internal/wire"
	"sensed/radio/band"
)

const (
	// kindCalls is how many of a channel's latest calls decide its kind. Minutes hold no kind, and reading every call would be slow.
	kindCalls = 50
	// leastBusyS is asked of a channel on which no call began in the period. Less may be left of a start that was withdrawn.
	leastBusyS = 1
)

// Discovery is a channel that was heard in some period.
type Discovery struct {
	Channel     string     `json:"channel"`
	FrequencyHz float64    `json:"frequency_hz"`
	Label       string     `json:"label,omitempty"`
	Kind        event.Kind `json:"kind" enum:"voice,acars,vdl2,elt,carrier,fm,digital,unknown" doc:"The commonest that is known among its latest calls"`
	Calls       int        `json:"calls" doc:"Those that began in the period"`
	BusyS       float64    `json:"busy_s" doc:"Observed time in which it was busy"`
	Occupancy   float64    `json:"occupancy"`
	CN0DBHz     *float64   `json:"cn0_dbhz" doc:"The median over its busy time, to 1 dB"`
	FirstHeard  time.Time  `json:"first_heard"`
	LastHeard   time.Time  `json:"last_heard"`
	Listed      bool       `json:"listed" doc:"It is on the latest channel list, which also gives the next three"`
	wire.Marks
	Simulated bool `json:"simulated"`
}

// Entry returns the channel as a list would hold it.
func (d Discovery) Entry() band.Channel {
	return band.Channel{Name: d.Channel, FrequencyHz: d.FrequencyHz, Label: d.Label, Listed: d.Listed, WidthHz: d.WidthHz, Priority: d.Priority, Continuous: d.Continuous}
}

// DiscoveryQuery picks channels. Its zero fields pick all.
type DiscoveryQuery struct {
	Since, Until time.Time
	FrequencyHz  float64
	// MinCN0DBHz leaves weaker calls out of the totals, and MinCalls and Kind then leave out channels.
	MinCN0DBHz float64
	MinCalls   int
	Kind       string
}

// Discover ranks the channels that were heard in the whole minutes of a period, by busy time and then by calls. Its totals are
// those of Summarize, so they hold no artefact and nothing that was withdrawn.
func Discover(ctx context.Context, r *history.Reader, q DiscoveryQuery) ([]Discovery, error) {
	period := wholeMinutes(OccupancyQuery{Since: q.Since, Until: q.Until, FrequencyHz: q.FrequencyHz, MinCN0DBHz: q.MinCN0DBHz, channelsOnly: true})
	whole, err := Summarize(ctx, r, period, nil)
	if err != nil {
		return nil, err
	}
	heard := slices.DeleteFunc(whole.Channels, func(c ChannelUsage) bool {
		return c.Transmissions < q.MinCalls || c.Transmissions == 0 && c.BusyS < leastBusyS
	})
	frequenciesHz := []float64{}
	for _, c := range heard {
		frequenciesHz = append(frequenciesHz, c.FrequencyHz)
	}
	samples, err := r.SampleCalls(ctx, frequenciesHz, period.Since, period.Until, kindCalls)
	if err != nil {
		return nil, err
	}
	list, err := latestList(ctx, r)
	if err != nil {
		return nil, err
	}
	found := []Discovery{}
	for _, c := range heard {
		key := history.KeyOf(c.FrequencyHz)
		calls, h := samples[key], whole.hearings[key]
		marks, listed := list[key]
		d := Discovery{
			Channel: c.Channel, FrequencyHz: c.FrequencyHz, Label: c.Label, Kind: commonestKind(calls), Calls: c.Transmissions, BusyS: c.BusyS, Occupancy: c.Occupancy,
			CN0DBHz: h.medianDBHz(), Listed: listed, Marks: marks,
			// An old hub's history may hold simulated calls beside real ones.
			Simulated: r.Simulated() || slices.ContainsFunc(calls, func(c history.CallSample) bool { return c.Simulated }),
		}
		if d.FirstHeard, d.LastHeard = heardBetween(h, calls); q.Kind == "" || strings.EqualFold(q.Kind, string(d.Kind)) {
			found = append(found, d)
		}
	}
	slices.SortStableFunc(found, func(a, b Discovery) int { return cmp.Or(cmp.Compare(b.BusyS, a.BusyS), cmp.Compare(b.Calls, a.Calls)) })
	return found, nil
}

// latestList returns an entry for each channel of the latest list.
func latestList(ctx context.Context, r *history.Reader) (map[history.Key]wire.Marks, error) {
	var settings wire.Settings
	err := r.LatestList(ctx, &settings)
	list := map[history.Key]wire.Marks{}
	for _, name := range settings.Channels {
		if frequencyHz, err := band.ParseAnyChannel(name); err == nil {
			list[history.KeyOf(frequencyHz)] = settings.Marks[name]
		}
	}
	return list, err
}

// commonestKind is unknown only if no call's kind is known, since a channel's weak calls have none.
func commonestKind(calls []history.CallSample) event.Kind {
	counts := map[event.Kind]int{}
	for _, c := range calls {
		counts[c.Kind]++
	}
	commonest, most := event.KindUnknown, 0
	for _, kind := range event.Kinds() {
		if kind != event.KindUnknown && counts[kind] > most {
			commonest, most = kind, counts[kind]
		}
	}
	return commonest
}

// heardBetween returns when a channel was first and last heard. The minutes say roughly, and the calls exactly while they are kept.
func heardBetween(h *hearing, calls []history.CallSample) (first, last time.Time) {
	h.closeMinute()
	var starts, ends []time.Time
	for _, c := range calls {
		if c.Start.UnixMilli() < h.first.minuteMS+time.Minute.Milliseconds() && c.End.UnixMilli() >= h.first.minuteMS {
			starts = append(starts, time.UnixMilli(max(c.Start.UnixMilli(), h.first.minuteMS)))
		}
		// Busy time is credited a moment late, which may be in the next minute.
		if c.End.Add(time.Second).UnixMilli() >= h.last.minuteMS && c.Start.UnixMilli() < h.last.minuteMS+time.Minute.Milliseconds() {
			ends = append(ends, time.UnixMilli(min(c.End.UnixMilli(), h.last.minuteMS+time.Minute.Milliseconds())))
		}
	}
	// A minute in which nothing was observed has its bounds crossed.
	first, last = time.UnixMilli(min(h.first.fromMS, h.first.toMS)), time.UnixMilli(max(h.last.fromMS, h.last.toMS))
	if len(starts) > 0 {
		first = slices.MinFunc(starts, time.Time.Compare)
	}
	if len(ends) > 0 {
		last = slices.MaxFunc(ends, time.Time.Compare)
	}
	return first.UTC(), last.UTC()
}

// Discoveries is Discover, with what is not yet written.
func (s Service) Discoveries(ctx context.Context, q DiscoveryQuery) (found []Discovery, err error) {
	done, err := s.TakeTurnFor(ctx, q.Since, q.Until)
	if err != nil {
		return nil, err
	}
	defer done()
	err = s.Read(func(r *history.Reader) (err error) {
		found, err = Discover(ctx, r, q)
		return err
	})
	return found, err
}
