package chart

import (
	"iter"
	"time"
)

const day = 24 * time.Hour

// timeSteps are the round distances between the ticks of a time axis, short of a month.
var timeSteps = []time.Duration{
	100 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 7 * day, 14 * day,
}

// timeAxis runs from until at its low end to since, and counts seconds from since.
func timeAxis(since, until time.Time) Axis {
	const mostTicks = 12
	seconds := func(t time.Time) float64 { return float64(t.UnixMilli()-since.UnixMilli()) / 1e3 }
	a := Axis{Label: "Time (UTC)", Min: seconds(until), marks: []tick{}}
	for at, label := range TimeTicks(since, until, mostTicks) {
		a.marks = append(a.marks, tick{seconds(at), label})
	}
	return a
}

// TimeTicks gives up to about so many round times in a period, with their labels in UTC.
func TimeTicks(since, until time.Time, most int) iter.Seq2[time.Time, string] {
	return func(yield func(time.Time, string) bool) {
		at, next, layout := timeTicks(since.UTC(), float64(until.UnixMilli()-since.UnixMilli())/1e3/float64(most))
		for ; !at.After(until); at = next(at) {
			if !at.Before(since) && !yield(at, at.Format(layout)) {
				return
			}
		}
	}
}

// timeTicks returns a round time up to since, the way to the next that is at least leastS on, and how to write them.
func timeTicks(since time.Time, leastS float64) (first time.Time, next func(time.Time) time.Time, layout string) {
	for _, step := range timeSteps {
		if step.Seconds() < leastS {
			continue
		}
		switch {
		case step < time.Second:
			layout = "15:04:05.0"
		case step < time.Minute:
			layout = time.TimeOnly
		case step < time.Hour:
			layout = "15:04"
		case step < day:
			layout = "Mon 2 Jan 15:04"
		default:
			layout = "Mon 2 Jan"
		}
		return since.Truncate(step), func(t time.Time) time.Time { return t.Add(step) }, layout
	}
	months := 1 + int(leastS/(31*day).Seconds())
	return time.Date(since.Year(), since.Month(), 1, 0, 0, 0, 0, time.UTC), func(t time.Time) time.Time { return t.AddDate(0, months, 0) }, "Jan 2006"
}
