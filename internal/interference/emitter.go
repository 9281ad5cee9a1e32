package interference

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sensed/detect/event"
)

const (
	// MostGrouped events fit in about 10 MB.
	MostGrouped = 20_000
	// keptEvents of an emitter are named.
	keptEvents = 50
)

// Emitter is a group of events that look alike. The API serves it as this JSON.
type Emitter struct {
	Class       event.Reason  `json:"class" doc:"That of its longest event"`
	FrequencyHz float64       `json:"frequency_hz,omitempty" doc:"The mean of its events'; absent for impulses and sweeps"`
	WidthHz     float64       `json:"width_hz"`
	CN0DBHz     float64       `json:"cn0_dbhz,omitempty" doc:"That of its strongest event"`
	Covered     event.Covered `json:"covered_channels" doc:"The channels that any of its events lay in"`
	Count       int           `json:"count" doc:"Its events"`
	First       time.Time     `json:"first,omitzero" required:"false"`
	Last        time.Time     `json:"last,omitzero" required:"false" doc:"When it was last heard"`
	OnS         float64       `json:"on_s"`
	LostS       float64       `json:"lost_s"`
	Ongoing     bool          `json:"ongoing"`
	Simulated   bool          `json:"simulated"`
	ByHour      [24]int       `json:"by_hour" doc:"How many of its events were on in each hour of the day, in UTC"`
	ByWeekday   [7]int        `json:"by_weekday" doc:"The same for each day of the week, from Monday"`
	Recurs      string        `json:"recurs,omitempty" doc:"The same in words, such as: 18:00-21:00 UTC, every day. Absent with under three events"`
	Events      []Occurrence  `json:"events" nullable:"false" doc:"Its latest 50 events, newest first"`

	longestS float64
}

// Occurrence names one of an emitter's events.
type Occurrence struct {
	UID       string    `json:"uid"`
	Start     time.Time `json:"start,omitzero" required:"false"`
	DurationS float64   `json:"duration_s"`
}

// Emitters groups events, which come newest first. Those that cost the most listening time come first, and then those that were on longest.
func Emitters(events []event.InterferenceEvent) []Emitter {
	emitters := []Emitter{}
	for _, e := range events {
		best, leastApart := len(emitters), 1.0
		for i := range emitters {
			if apart := emitters[i].apart(&e); apart < leastApart {
				best, leastApart = i, apart
			}
		}
		if best == len(emitters) {
			emitters = append(emitters, Emitter{Class: e.Class, Simulated: e.Simulated})
		}
		emitters[best].add(&e)
	}
	for i := range emitters {
		m := &emitters[i]
		m.FrequencyHz, m.WidthHz, m.OnS, m.LostS = math.Round(m.FrequencyHz), math.Round(m.WidthHz), event.Round(m.OnS, 1e3), event.Round(m.LostS, 1e3)
		m.Recurs = m.recurs()
	}
	slices.SortStableFunc(emitters, func(a, b Emitter) int { return cmp.Or(cmp.Compare(b.LostS, a.LostS), cmp.Compare(b.OnS, a.OnS)) })
	return emitters
}

// apart is under 1 if an event may be the emitter's. The width that is measured of a wide signal grows with its level, and with its
// programme, so widths may differ by a factor of 2.5, and middles by a third of the greater. A pager's is measured from either of its tones.
func (m *Emitter) apart(e *event.InterferenceEvent) float64 {
	s, widerHz, narrowerHz := shapeOf(e.Class, e.WidthHz), max(m.WidthHz, e.WidthHz), min(m.WidthHz, e.WidthHz)
	withinHz := wanderHz + widerHz/3
	if s == narrow {
		withinHz = wanderHz + narrowerHz
	}
	if s != shapeOf(m.Class, m.WidthHz) || s == wide && widerHz > 2.5*narrowerHz {
		return 1
	}
	return math.Abs(e.FrequencyHz-m.FrequencyHz) / withinHz
}

func (m *Emitter) add(e *event.InterferenceEvent) {
	m.Count++
	m.FrequencyHz, m.WidthHz = m.FrequencyHz+(e.FrequencyHz-m.FrequencyHz)/float64(m.Count), m.WidthHz+(e.WidthHz-m.WidthHz)/float64(m.Count)
	m.CN0DBHz, m.Covered, m.OnS, m.LostS, m.Ongoing = max(m.CN0DBHz, e.CN0DBHz), m.Covered.With(e.Covered), m.OnS+e.OnS, m.LostS+e.LostS, m.Ongoing || e.Ongoing
	if e.OnS > m.longestS {
		m.Class, m.longestS = e.Class, e.OnS
	}
	if len(m.Events) < keptEvents {
		m.Events = append(m.Events, Occurrence{e.UID, e.Start, e.DurationS})
	}
	if e.Start.IsZero() {
		return
	}
	start, end := e.Start.UTC(), e.Extent().End.UTC()
	if m.First.IsZero() || start.Before(m.First) {
		m.First = start
	}
	if end.After(m.Last) {
		m.Last = end
	}
	const day = 24 * time.Hour
	for i, at := 0, start.Truncate(time.Hour); i < len(m.ByHour) && at.Before(end); i, at = i+1, at.Add(time.Hour) {
		m.ByHour[at.Hour()]++
	}
	for i, at := 0, start.Truncate(day); i < len(m.ByWeekday) && at.Before(end); i, at = i+1, at.Add(day) {
		m.ByWeekday[(at.Weekday()+6)%7]++
	}
}

// recurs names the hours and the days on which it came at least half as often as on its commonest.
func (m *Emitter) recurs() string {
	if m.Count < 3 || m.First.IsZero() {
		return ""
	}
	hours := usual(m.ByHour[:], "at any hour", func(first, last int) string { return fmt.Sprintf("%02d:00-%02d:00", first, last+1) })
	if strings.Contains(hours, ":") {
		hours += " UTC"
	}
	return hours + ", " + usual(m.ByWeekday[:], "every day", func(first, last int) string {
		name := func(day int) string { return time.Weekday((day + 1) % 7).String()[:3] }
		return strings.TrimSuffix(name(first)+"-"+name(last), "-"+name(first))
	})
}

// usual names the runs of counts that reach half of the greatest.
func usual(counts []int, all string, name func(first, last int) string) string {
	var runs []string
	often := func(i int) bool { return i < len(counts) && 2*counts[i] >= slices.Max(counts) }
	for first, last := 0, 0; last < len(counts); last++ {
		switch {
		case !often(last):
			first = last + 1
		case last-first+1 == len(counts):
			return all
		case !often(last + 1):
			runs = append(runs, name(first, last))
		}
	}
	return strings.Join(runs, " and ")
}
