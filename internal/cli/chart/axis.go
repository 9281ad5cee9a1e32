package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// Axis describes one direction of a chart.
type Axis struct {
	Label string
	Log   bool
	// Min and Max fix the range if Min is below Max. Otherwise it fits the data.
	Min, Max float64
	// marks, unless nil, replace the ticks.
	marks []tick
}

func (a Axis) shows(v float64) bool {
	return !math.IsNaN(v) && !math.IsInf(v, 0) && (v > 0 || !a.Log)
}

// fit returns the axis with the range that it is drawn over.
func (a Axis) fit(values []float64) Axis {
	values = slices.DeleteFunc(values, func(v float64) bool { return !a.shows(v) })
	if a.Min < a.Max && a.shows(a.Min) && a.shows(a.Max) {
		values = []float64{a.Min, a.Max}
	} else if len(values) == 0 {
		values = []float64{1, 10}
	}
	low, high := slices.Min(values), slices.Max(values)
	// A little room keeps the outermost markers whole.
	const room = 0.02
	if a.Log {
		factor := max(math.Pow(high/low, room), 1+room)
		a.Min, a.Max = low/factor, high*factor
	} else {
		spare := room * cmp.Or(high-low, math.Abs(high), 1)
		a.Min, a.Max = low-spare, high+spare
	}
	return a
}

// fraction returns how far along a fitted axis v lies.
func (a Axis) fraction(v float64) float64 {
	if a.Log {
		return math.Log(v/a.Min) / math.Log(a.Max/a.Min)
	}
	return (v - a.Min) / (a.Max - a.Min)
}

// tick is a grid line. A minor one has no label.
type tick struct {
	value float64
	label string
}

func (a Axis) ticks() []tick {
	if a.marks != nil {
		return a.marks
	}
	if a.Log && a.Max/a.Min >= 5 {
		return logTicks(a.Min, a.Max)
	}
	return linearTicks(a.Min, a.Max)
}

// linearTicks marks up to ten multiples of 1, 2 or 5 times a power of ten.
func linearTicks(low, high float64) (ticks []tick) {
	decade := math.Pow(10, math.Floor(math.Log10((high-low)/10)))
	step := decade
	for _, multiple := range []float64{2, 5, 10} {
		if (high-low)/step > 10 {
			step = multiple * decade
		}
	}
	for i := range 11 {
		if v := (math.Ceil(low/step) + float64(i)) * step; v <= high {
			ticks = append(ticks, tick{v, label(v)})
		}
	}
	return ticks
}

// logTicks labels the powers of ten, and more where the range holds few of them.
func logTicks(low, high float64) (ticks []tick) {
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
		for multiple := 1.0; multiple < 10; multiple++ {
			t := tick{value: multiple * math.Pow(10, power)}
			if multiple == 1 || high/low < 300 && (multiple == 2 || multiple == 5) {
				t.label = label(t.value)
			}
			if t.value >= low && t.value <= high {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

func label(v float64) string { return strconv.FormatFloat(v+0, 'g', 10, 64) }
