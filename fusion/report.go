package fusion

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/radio/band"
)

// ReportS is how often a station should report.
const ReportS = 0.25

// mostReportHints bounds a report. Later hints are left out.
const mostReportHints = 1024

// Report is what one station observed in one interval of its own clock. All times are in seconds.
type Report struct {
	Station    string
	FromS, ToS float64
	// Run tells the station's starts apart, and AgeS is how long the report waited there before it was sent.
	Run  uint64
	AgeS float64
	// Place is where the caller can read the report again. See Memory.
	Place uint64
	// Position is nil where unknown.
	Position *Position
	// Spans are the runs of channels that it observed, ascending.
	Spans []Span
	// Calls are those on air at ToS, and those that ended since FromS.
	Calls []Call
	Hints []event.Hint
	// Conditions are those of some of its channels, ascending.
	Conditions []Condition
}

// Span is a run of channels, by the centres of its first and last.
type Span struct {
	LowHz, HighHz float64
	Visit
}

// Call is a transmission, as measured so far. In a Report, only FrequencyHz is
// read of its Channel, and Index is ignored. ID and StartS together identify it.
type Call struct {
	event.Transmission
	Ended bool
	// Hopped says that it came from a hopping radio, so its duration runs only up to the visit that last saw it.
	Hopped bool
	// Resumed is as in event.Call.
	Resumed bool
}

// Reporter gathers what a station finds into Reports. Times given to it are
// those of the reports. It serves one goroutine at a time.
type Reporter struct {
	// Next is the report being gathered. The caller sets Station, Position and the first FromS.
	Next Report

	onAir    map[uint64]Call
	channels []band.Channel
	// observed and conditions are indexed as channels. The next report's conditions begin at turn.
	observed   []channelTime
	conditions []Condition
	turn       int
	// hopping holds, by radio, what it hops over, and hopped the same in one list.
	hopping map[string][]Span
	hopped  []Span
}

// channelTime is a channel's observed and busy time since the last report.
type channelTime struct {
	Visit
	watched bool
}

// Hop says which frequencies a radio hops over, from LowHz up to but without HighHz, and their RevisitS.
func (r *Reporter) Hop(radio string, spans []Span) {
	if r.hopping == nil {
		r.hopping = map[string][]Span{}
	}
	r.hopping[radio], r.hopped = spans, r.hopped[:0]
	for _, spans := range r.hopping {
		r.hopped = append(r.hopped, spans...)
	}
}

// revisitS is 0 for a frequency that no radio hops over.
func (r *Reporter) revisitS(frequencyHz float64) float64 {
	for _, s := range r.hopped {
		if frequencyHz >= s.LowHz && frequencyHz < s.HighHz {
			return s.RevisitS
		}
	}
	return 0
}

// Listen adds a ledger's observed time and conditions to the next report. The ledger is indexed as channels.
func (r *Reporter) Listen(channels []band.Channel, ledger []event.Tally) {
	if len(channels) != len(r.channels) || len(channels) > 0 && channels[0].FrequencyHz != r.channels[0].FrequencyHz {
		r.observed, r.conditions = make([]channelTime, len(channels)), make([]Condition, len(channels))
	}
	// A new list may have put one channel in the place of another.
	r.channels = channels
	for i := range ledger {
		t, l, hz := &ledger[i], &r.observed[i], channels[i].FrequencyHz
		hopped := r.revisitS(hz) > 0
		l.ObservedS += t.ObservedS
		l.BusyS += t.BusyS
		// A tally shows no observed time during a provisional call. The hub credits a parked radio with the whole interval
		// of each report that lists the channel, so the channel must still be listed.
		l.watched = l.watched || t.ObservedS > 0 || t.State == event.Busy && !hopped
		r.conditions[i].note(hz, t, hopped)
	}
}

// Call notes a start, later figures or an end.
func (r *Reporter) Call(c Call) {
	if c.Hopped = r.revisitS(c.Channel.FrequencyHz) > 0; c.Ended {
		delete(r.onAir, c.ID)
		r.Next.Calls = append(r.Next.Calls, c)
		return
	}
	if r.onAir == nil {
		r.onAir = map[uint64]Call{}
	}
	r.onAir[c.ID] = c
}

// Hint notes a hint, unless it is from a hopping radio, whose visits are too short to pool.
func (r *Reporter) Hint(h event.Hint) {
	if len(r.Next.Hints) < mostReportHints && r.revisitS(h.FrequencyHz) == 0 {
		r.Next.Hints = append(r.Next.Hints, h)
	}
}

// Take returns the report up to toS, and begins the next.
func (r *Reporter) Take(toS float64) Report {
	report := r.Next
	report.ToS, report.Conditions = toS, r.nextConditions()
	for _, c := range slices.SortedFunc(maps.Values(r.onAir), func(a, b Call) int { return cmp.Compare(a.ID, b.ID) }) {
		if !c.Hopped {
			c.DurationS = max(c.DurationS, toS-c.StartS)
		}
		report.Calls = append(report.Calls, c)
	}
	for i, observed := range r.observed {
		if !observed.watched {
			continue
		}
		hz, visit := r.channels[i].FrequencyHz, Visit{}
		if revisitS := r.revisitS(hz); revisitS > 0 {
			// Rounding keeps neighbours in one span.
			visit = Visit{revisitS, math.Round(observed.ObservedS*100) / 100, math.Round(observed.BusyS*100) / 100}
		}
		if last := len(report.Spans) - 1; i > 0 && r.observed[i-1].watched && report.Spans[last].Visit == visit {
			report.Spans[last].HighHz = hz
		} else {
			report.Spans = append(report.Spans, Span{hz, hz, visit})
		}
	}
	clear(r.observed)
	r.Next = Report{Station: report.Station, Position: report.Position, FromS: toS}
	return report
}
