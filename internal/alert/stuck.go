package alert

import "sensed/detect/event"

const (
	// A sensor dates a start at most 30 s back. One that is found this late may have had its key-up long before.
	lookBackS = 29
	// A hopping radio joins the calls that it finds at successive visits. On a channel that is busy half of the time,
	// leastSightings in a row are separate calls once in 256 tries. A parked radio has as many in 4 s.
	leastSightings = 8
	// What was taken for a broadcast may have been a stuck microphone, so forgottenS of silence resets that assumption.
	forgottenS = 600
	// A channel is one of ordinary calls once it has had leastOrdinary, and more than ordinaryPerLong for each long one.
	// The long ones that this allows are earlier stuck microphones.
	leastOrdinary, ordinaryPerLong = 3, 2
)

// habit is what a channel's calls say of it.
type habit struct {
	ordinary, long int
	lastEndS       float64
	// broadcasts says that a long call was found on air here, so that its return from a fade is no stuck microphone.
	broadcasts bool
}

// learn counts a call that has ended. An ordinary one follows a silence longer than itself, unlike a piece of a fading broadcast.
func (h *habit) learn(t *event.Transmission, stuckS float64) {
	switch {
	case !t.Significant:
	case t.DurationS >= stuckS:
		h.long++
	case !t.Cut && t.StartS-h.lastEndS > t.DurationS:
		h.ordinary++
	}
	h.lastEndS = max(h.lastEndS, t.StartS+t.DurationS)
}

func (h *habit) isOrdinary() bool {
	return h.ordinary >= leastOrdinary && h.ordinary > ordinaryPerLong*h.long
}

// Recall takes the calls of earlier runs, each channel's oldest first, with StartS on this run's scale.
func (e *Engine) Recall(calls []event.Transmission) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i := range calls {
		e.channelAt(calls[i].FrequencyHz).learn(&calls[i], e.settings.StuckS)
	}
	// After the clock has been set back, the past can lie ahead.
	for _, c := range e.byHz {
		c.lastEndS = min(c.lastEndS, e.nowS)
	}
}

// judgeLength takes a long call for a stuck microphone, unless it may be a broadcast.
func (e *Engine) judgeLength(c *call) {
	switch on := c.on; {
	case c.DurationS < e.settings.StuckS || c.beacon || !c.judged || c.Partial && c.sightings < leastSightings:
	case !on.isOrdinary() && (c.foundOnAir || on.broadcasts && on.silentS < forgottenS):
		on.broadcasts, on.silentS = true, 0
	default:
		e.assertFor(c, event.AlertStuckMicrophone, on.subject, "A transmitter on %s has stayed keyed: its microphone may be stuck")
	}
}
