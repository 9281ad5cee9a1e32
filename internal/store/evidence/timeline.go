package evidence

import (
	"math"
	"time"

	"sensed/detect/event"
	"sensed/internal/cli/chart"
)

// mostSlots are each a millimetre wide on paper. A week gets one for each hour.
const mostSlots = 170

// timeline parts the time in which the station listened into slots, which all the summary's strips share.
type timeline struct {
	Start, End time.Time
	SlotS      float64
	use        []use
	// events and alerts say in which slots one was on.
	events, alerts []bool
}

// extremes bounds some values.
type extremes struct {
	Low, High float64
	Known     bool
}

func (e *extremes) add(v float64) {
	if !e.Known {
		*e = extremes{v, v, true}
	}
	e.Low, e.High = min(e.Low, v), max(e.High, v)
}

// newTimeline makes slots of whole steps, which begin at multiples of a step in Unix time, as a report's intervals do.
func newTimeline(first, end time.Time, step time.Duration) *timeline {
	stepS := step.Seconds()
	t := &timeline{Start: time.Unix(int64(math.Floor(float64(first.Unix())/stepS)*stepS), 0).UTC()}
	t.SlotS = stepS * math.Ceil(secondsFrom(t.Start, end)/stepS/mostSlots)
	n := int(math.Ceil(secondsFrom(t.Start, end) / t.SlotS))
	t.End = time.Unix(t.Start.Unix()+int64(float64(n)*t.SlotS), 0).UTC()
	t.use, t.events, t.alerts = make([]use, n), make([]bool, n), make([]bool, n)
	return t
}

func (t *timeline) Slots() int { return len(t.use) }

// slot returns the nearest, for a time outside them all.
func (t *timeline) slot(at time.Time) int {
	return int(max(0, min(secondsFrom(t.Start, at)/t.SlotS, float64(t.Slots()-1))))
}

func (t *timeline) addUse(at time.Time, u use) {
	sum := &t.use[t.slot(at)]
	*sum = use{sum.BusyS + u.BusyS, sum.ObservedS + u.ObservedS, sum.LostS + u.LostS}
}

func (t *timeline) mark(slots []bool, e event.Extent) {
	// An alert that is active has no end yet.
	if e.Open && e.End.Equal(e.Start) {
		e.End = t.End
	}
	for i := t.slot(e.Start); i <= t.slot(e.End); i++ {
		slots[i] = true
	}
}

func (t *timeline) addValue(slots []extremes, at time.Time, v float64) []extremes {
	if slots == nil {
		slots = make([]extremes, t.Slots())
	}
	slots[t.slot(at)].add(v)
	return slots
}

// bar is drawn in the slot X, from Y down by Height, in percent of a strip. Class gives its colour.
type bar struct {
	X         int
	Y, Height float64
	Class     string
}

func newBar(x int, top, height float64, class string) bar {
	return bar{x, event.Round(100*(1-top), 10), event.Round(100*height, 10), class}
}

// Use stacks each slot's shares. What was not observed is left bare.
func (t *timeline) Use() (bars []bar) {
	for x, u := range t.use {
		// Recordings of the same time add up.
		wholeS, top := max(t.SlotS, u.ObservedS+u.LostS), 0.0
		for i, s := range []float64{u.BusyS, u.LostS, u.ObservedS - u.BusyS} {
			if top += s / wholeS; s > 0 {
				bars = append(bars, newBar(x, top, s/wholeS, []string{"busy", "lost", "idle"}[i]))
			}
		}
	}
	return bars
}

func (t *timeline) Events() []bar { return marks(t.events, "lost") }
func (t *timeline) Alerts() []bar { return marks(t.alerts, "alert") }

func marks(slots []bool, class string) (bars []bar) {
	for x, on := range slots {
		if on {
			bars = append(bars, newBar(x, 1, 1, class))
		}
	}
	return bars
}

// tick lies Percent along the strips.
type tick struct {
	Percent float64
	Label   string
}

func (t *timeline) Ticks() (ticks []tick) {
	const mostTicks = 8
	for at, label := range chart.TimeTicks(t.Start, t.End, mostTicks) {
		ticks = append(ticks, tick{event.Round(100*secondsFrom(t.Start, at)/secondsFrom(t.Start, t.End), 100), label})
	}
	return ticks
}

// strip draws a figure from its lowest to its highest in each slot.
type strip struct {
	Low, High float64
	Bars      []bar
}

// Strip is nil for a figure that is not drawn.
func (f *figure) Strip() *strip {
	if f.leastSpan == 0 {
		return nil
	}
	// A steady figure still needs a visible line.
	const thickness = 0.04
	spread := f.Spread()
	middle, half := (spread[0]+spread[2])/2, max(f.leastSpan, 1.2*(spread[2]-spread[0]))/2
	s := &strip{Low: math.Floor(middle - half), High: math.Ceil(middle + half)}
	for x, e := range f.slots {
		if span := s.High - s.Low; e.Known {
			s.Bars = append(s.Bars, newBar(x, (e.High-s.Low)/span+thickness/2, (e.High-e.Low)/span+thickness, "busy"))
		}
	}
	return s
}

// histogram draws counts side by side.
func histogram(counts []int) (bars []bar) {
	most := 1
	for _, n := range counts {
		most = max(most, n)
	}
	for x, n := range counts {
		if share := float64(n) / float64(most); n > 0 {
			bars = append(bars, newBar(x, share, share, "lost"))
		}
	}
	return bars
}
