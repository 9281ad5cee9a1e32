package clip

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"sensed/detect/event"
	"sensed/radio/band"
)

const (
	// interferenceS is enough to tell an emitter by ear or by its spectrum.
	interferenceS = 10
	// An event that raises no alert gets a clip only if it is more than a line, and at most one in unalertedEvery does, after the
	// first unalertedBurst. A pager would otherwise push every other clip out.
	unalertedEvery, unalertedBurst = 15 * time.Minute, 8
)

// interferenceClips remembers which events have a clip. A Tracker sends its events one at a time.
type interferenceClips struct {
	// cut holds the UIDs of those that go on.
	cut    []string
	ration *rate.Limiter
}

func (r *Recorder) followInterference(events event.OngoingInterference) {
	state := &r.interference
	if state.ration == nil {
		state.ration = rate.NewLimiter(rate.Every(unalertedEvery), unalertedBurst)
	}
	state.cut = slices.DeleteFunc(state.cut, func(uid string) bool {
		return !slices.ContainsFunc(events, func(e event.InterferenceEvent) bool { return e.UID == uid })
	})
	for _, e := range events {
		if len(e.Covered) == 0 || slices.Contains(state.cut, e.UID) {
			continue
		}
		// An event that touches a channel only later is cut from then on.
		const earlyS = 2
		fromS := max(0, e.DurationS-earlyS)
		on, chosen := e.Touches, slices.IndexFunc(r.cfg.Channels, func(c band.Channel) bool { return e.Covered.Has(c.FrequencyHz) })
		switch {
		case on.Name != "" && r.cfg.alerted(on):
		case chosen >= 0:
			on = r.cfg.Channels[chosen]
		case (r.cfg.Alerts || r.cfg.All) && e.WidthHz > 0 && e.Class != event.Comb && state.ration.AllowN(time.Unix(int64(e.StartS+e.DurationS), 0), 1):
			on = e.Covered[len(e.Covered)/2]
		default:
			continue
		}
		state.cut = append(state.cut, e.UID)
		// The cutter takes it as a call of known length, with an ID that no call has.
		t := event.Transmission{ID: 1<<63 | e.ID, UID: e.UID, Channel: on, StartS: e.StartS + fromS, DurationS: interferenceS, CN0DBHz: e.CN0DBHz, Kind: event.Kind(e.Class)}
		if !e.Start.IsZero() {
			t.Start = e.Start.Add(event.Duration(fromS))
		}
		r.enqueueCall(event.Call{Transmission: t}, event.AlertInterference)
		r.enqueueCall(event.Call{Transmission: t, Ended: true}, event.AlertInterference)
	}
}
