package experiment

import (
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/internal/lab/eval"
	"sensed/radio/band"
)

// timeSpan is an interval of a scene's time.
type timeSpan struct{ fromS, toS float64 }

// channelTime follows a channel's totals, and works out which of its time they cover.
type channelTime struct {
	busyS, observedS float64
	// unobserved holds, in order, the time up to nowS for which no observed time has come.
	unobserved []timeSpan
	nowS       float64
}

// add takes what the sensor has tallied since the last call. Observed time is taken to cover the
// latest time that is not yet covered, since that of a provisional call comes only with its verdict.
func (c *channelTime) add(tally event.Tally, nowS float64) {
	c.busyS, c.observedS = c.busyS+tally.BusyS, c.observedS+tally.ObservedS
	if n := len(c.unobserved); n > 0 && c.unobserved[n-1].toS == c.nowS {
		c.unobserved[n-1].toS = nowS
	} else {
		c.unobserved = append(c.unobserved, timeSpan{c.nowS, nowS})
	}
	c.nowS = nowS
	for leftS := tally.ObservedS; len(c.unobserved) > 0; {
		last := &c.unobserved[len(c.unobserved)-1]
		if leftS < last.toS-last.fromS {
			last.toS -= leftS
			break
		}
		leftS -= last.toS - last.fromS
		c.unobserved = c.unobserved[:len(c.unobserved)-1]
	}
}

// observedWithinS returns how much of an interval was observed.
func (c *channelTime) observedWithinS(fromS, toS float64) float64 {
	observedS := toS - fromS
	for _, gap := range c.unobserved {
		observedS -= max(0, min(toS, gap.toS)-max(fromS, gap.fromS))
	}
	return max(0, observedS)
}

// trueBusyS returns the observed time in which any of the channel's calls, which are in order of start, was on air.
func (c *channelTime) trueBusyS(calls []eval.Event) (busyS float64) {
	countedToS := 0.0
	for _, call := range calls {
		if call.EndS() > countedToS {
			busyS += c.observedWithinS(max(call.StartS, countedToS), call.EndS())
			countedToS = call.EndS()
		}
	}
	return busyS
}

// timekeeper follows every channel of a plan for one recorder.
type timekeeper struct {
	plan     *band.Plan
	ledger   []event.Tally
	channels []channelTime
}

func newTimekeeper(plan *band.Plan) *timekeeper {
	return &timekeeper{plan, make([]event.Tally, len(plan.Channels)), make([]channelTime, len(plan.Channels))}
}

func (k *timekeeper) collect(l *recorder) {
	clear(k.ledger)
	l.sensor.Collect(k.ledger)
	for i, tally := range k.ledger {
		k.channels[i].add(tally, l.nowS)
	}
}

// observedShare returns the part of an event's time in which its channel was observed.
func (k *timekeeper) observedShare(e eval.Event) float64 {
	return k.channels[k.plan.Nearest(e.FrequencyHz)].observedWithinS(e.StartS, e.EndS()) / e.DurationS
}

// channelBusyTime is one channel's reported and true busy time at one site, both within its observed time.
type channelBusyTime struct {
	frequencyHz                 float64
	observedS, busyS, trueBusyS float64
}

func (o channelBusyTime) errorS() float64 { return math.Abs(o.busyS - o.trueBusyS) }

// occupancies lists the channels that were observed at all, given the calls in order of start.
func (k *timekeeper) occupancies(calls []eval.Event) (all []channelBusyTime) {
	for i := range k.channels {
		if c := &k.channels[i]; c.observedS > 0 {
			own := slices.DeleteFunc(slices.Clone(calls), func(e eval.Event) bool { return k.plan.Nearest(e.FrequencyHz) != i })
			all = append(all, channelBusyTime{k.plan.Channels[i].FrequencyHz, c.observedS, c.busyS, c.trueBusyS(own)})
		}
	}
	return all
}
