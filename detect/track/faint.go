package track

import (
	"slices"

	"sensed/detect/measure"
)

// This file shares a channel between the coherent search's tracks and the others. From about 21 dB-Hz both searches
// find a carrier, and its two tracks then share one call. Otherwise a faint track always gives way.

// joinFaint adds a track of the spectrogram to a channel's faint call if that is the same carrier, and reports whether it
// did. Otherwise it ends the call's faint track where the new one began, unless the call has both tracks and goes on.
func (k *Tracker) joinFaint(t *Track, c *call) bool {
	// A call that is cut shorter than leastS may have been the other signal's first moments.
	const leastS = 0.5
	i := slices.IndexFunc(c.members, func(m *Track) bool { return m.Faint != nil })
	if i < 0 {
		return false
	}
	f := c.members[i]
	if len(c.members) == 1 && f.SameCarrier(t.Signal) {
		k.promote(t)
		t.State, t.call, c.lead, c.members = f.State, c, t, append(c.members, t)
		return true
	}
	if len(c.members) > 1 && t.StartAt < f.EndAt-k.edgeSlices() {
		return false
	}
	if k.meter.Cut(f.Signal, t.StartAt); len(c.members) == 1 && f.DurationS() >= leastS && f.verdict.Call > finalChance {
		k.confirm(f)
	}
	k.reject(f, "", true)
	return false
}

// vouch hands a call to its faint track, if that goes on, and reports whether it did. The spectrogram's track has ended as
// a call would, but may only have lost a carrier that stays on for too long to be one.
func (c *call) vouch() bool {
	for _, m := range c.members {
		if m.Faint != nil && !m.Gone {
			m.vouched, m.verdict.Call = true, max(m.verdict.Call, startChance)
			return true
		}
	}
	return false
}

// markProduct denies a last verdict to the spectrogram's track of a faint product. That track runs on through gaps and
// replies, and ends many seconds late, when the signal that made it has been forgotten.
func (k *Tracker) markProduct(f *Track) {
	for _, t := range k.Tracks {
		t.product = t.product || t.Faint == nil && f.SameCarrier(t.Signal)
	}
}

// edgeSlices is the error in the edge of a faint call.
func (k *Tracker) edgeSlices() float64 {
	const edgeS = 0.5
	return edgeS / k.gram.SliceS
}

// faintMayStart reports whether a faint track is clear of the calls on its channel, or follows one that is in its hangover.
func (k *Tracker) faintMayStart(t *Track, slot int) bool {
	ch := &k.channels[slot]
	if c := ch.call; c != nil && !c.precedes(t) {
		return false
	}
	// One that overlaps the previous call must outlast it well, or it is only that call's tail.
	return t.StartAt >= ch.busyUntilAt || t.StartAt > ch.busyUntilAt-k.edgeSlices() && t.EndAt > ch.busyUntilAt+2*k.edgeSlices()
}

// IsReply reports whether a faint track was first heard as the latest call on its channel ended.
func (k *Tracker) IsReply(t *Track) bool {
	endAt := k.channels[k.slotFor(t)].busyUntilAt
	return endAt > 0 && t.StartAt > endAt-k.edgeSlices() && t.StartAt < endAt+2*k.edgeSlices()
}

// trimTo ends the other track of a faint one's call with it. The spectrogram loses so weak a carrier late, or follows noise.
func (k *Tracker) trimTo(f *Track) {
	for _, m := range f.call.members {
		if m != f && m.CN0Hz() < measure.JudgedCN0Hz {
			k.meter.Cut(m.Signal, f.EndAt)
		}
	}
}

// repeatsFaint reports whether a track is only the spectrogram's late sight of the faint call that has just ended on its channel.
func (k *Tracker) repeatsFaint(t *Track, slot int) bool {
	ch := &k.channels[slot]
	// The spectrogram may have run that call together with a reply, which is too strong for its faint track to be made a call.
	isReply := func(f *Track) bool {
		return f.Faint != nil && f.StartAt > ch.busyUntilAt-k.edgeSlices() && f.CN0Hz() > measure.JudgedCN0Hz && f.SameCarrier(t.Signal)
	}
	return ch.lastWasFaint && t.StartAt < ch.busyUntilAt-k.edgeSlices() && t.CN0Hz() < measure.JudgedCN0Hz && !slices.ContainsFunc(k.Tracks, isReply)
}
