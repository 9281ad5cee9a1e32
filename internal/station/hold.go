package station

import (
	"slices"

	"sensed/detect/event"
	"sensed/internal/station/scan"
	"sensed/radio/band"
)

// Under audibleDBHz a signal is as strong as the noise in its channel at most, and is not worth waiting for a verdict on.
const audibleDBHz = 39

// hold is what a hopper knows of its holders, and of the time that it has stayed for them.
type hold struct {
	// holders are the station's, which may be added to until it runs.
	holders *[]Holder
	// asking are those that may want a call in this visit, and attended those of them that somebody is waiting at.
	asking, attended []Holder
	awaitedHz        []float64
	// considered says that the visit's dwell is over and was reported. course is what the radio has done since.
	considered bool
	course     scan.Course
	calls      []event.Transmission

	count  uint64
	totalS float64
}

// poll asks the holders what they want of a radio that covers some frequencies, and reports whether any may hold.
func (h *hold) poll(covers func(frequencyHz float64) bool) bool {
	h.asking, h.attended, h.awaitedHz = h.asking[:0], h.attended[:0], h.awaitedHz[:0]
	for _, holder := range *h.holders {
		if !holder.MayHold() {
			continue
		}
		before := len(h.awaitedHz)
		h.asking, h.awaitedHz = append(h.asking, holder), holder.Awaited(h.awaitedHz)
		if slices.ContainsFunc(h.awaitedHz[before:], covers) {
			h.attended = append(h.attended, holder)
		}
	}
	return len(h.asking) > 0
}

// wants reports whether a holder wants a call. While somebody is waiting to hear a channel, the slack is kept for
// them and for the emergency channel, or else clips of a busy band would use it up.
func (h *hold) wants(call event.Transmission) bool {
	holders := h.asking
	if len(h.attended) > 0 && !band.NearGuard(call.FrequencyHz) {
		holders = h.attended
	}
	return slices.ContainsFunc(holders, func(holder Holder) bool { return holder.Holds(call) })
}

func (h *hold) demand(in *input) scan.Demand {
	h.calls = in.pipeline.sensor.OnAir(h.calls[:0])
	if slices.ContainsFunc(h.calls, func(t event.Transmission) bool { return h.wants(in.published(t)) }) {
		return scan.Wanted
	}
	h.calls = in.pipeline.sensor.Undecided(h.calls[:0])
	if slices.ContainsFunc(h.calls, func(t event.Transmission) bool { return t.CN0DBHz >= audibleDBHz && h.wants(t) }) {
		return scan.Undecided
	}
	return scan.NoDemand
}

// stays reports whether the radio stays on its hop, after a block of freshS that ends the dwell or lies beyond it.
func (h *hopper) stays(freshS float64) bool {
	if !h.scheduler.MayHold() {
		return false
	}
	in, held := h.current.owner, &h.hold
	if held.considered {
		held.totalS += freshS
	} else {
		// The dwell ends as if the radio left. It then counts towards occupancy just as it would without a hold, and
		// the sensor gives its verdict on what has only just keyed up.
		in.visiting, held.considered = false, true
		in.pipeline.sensor.Conclude()
		in.pipeline.flush()
	}
	course := h.scheduler.Stay(h.nowS, h.costS(), held.demand(in))
	switch {
	case course == scan.Leave:
		return false
	case held.course == scan.Leave:
		held.count++
	case course != held.course:
		in.visiting = course == scan.Sample
		in.pipeline.flush()
	}
	held.course, in.visiting, in.uncounted = course, true, course == scan.Hold
	return true
}
