package transmitter

import (
	"slices"

	"sensed/detect/event"
)

const (
	// A voice other than the ground has left once it has missed leftCalls.
	leftCalls = 10
	// A reply comes within replyS. A turn after a longer wait counts for half.
	replyS = 5
	// The ground needs leastCalls, with leastPartners. An aircraft in a busy sequence has at most the ground and the one before it.
	leastCalls, leastPartners = 3, 3
	// The ground makes about half of a channel's calls. It must have made leastShare.
	leastShare = 0.3
	// A voice with no partners is the ground once it has made loneCalls over loneS, which is longer than most aircraft wait in one place.
	loneCalls, loneS = 8, 600
	// One carrier that falls by collapseDB from one run of calls to the next is a fixed transmitter's.
	collapseDB = 20
	// A ground transmitter within range would have made leastCalls of a channel's first judgedCalls.
	judgedCalls = 8
)

// roster groups one channel's calls into voices, and decides which of them is the ground.
type roster struct {
	// voices are in the order last heard.
	voices []*voice
	ground *voice
	// calls counts the channel's, and groundAt is what that was when the ground was last heard.
	calls, groundAt int
}

// hearing is a roster's verdict on a call.
type hearing struct {
	sender event.Sender
	// found is set when the call has made its voice the ground, and says what that did to earn it.
	found *claim
	// former is the ground's last call before it collapsed, if it has been recognised only by that.
	former *sample
	// kin says that a newly found ground has the carrier or the level of the one before.
	kin bool
}

// hear takes a call.
func (r *roster) hear(s sample) (h hearing) {
	var previous *voice
	prompt := false
	if len(r.voices) > 0 {
		previous = r.voices[len(r.voices)-1]
		prompt = s.startS-previous.last.endS < replyS
	}
	v := r.identify(s, prompt)
	if v.run == 0 {
		v.before, v.sinceS = r.calls, s.startS
	}
	r.calls++
	v.calls, v.heardAt, v.run = v.calls+1, r.calls, v.run+1
	if previous != nil && previous != v && previous != r.ground {
		weight := 0.5
		if prompt {
			weight = 1
		}
		v.meet(previous, weight)
		previous.meet(v, weight)
	}
	if v != r.ground && !r.promote(v, &h) {
		h.sender = r.label(v, prompt && previous == r.ground)
		return h
	}
	for _, other := range r.voices {
		other.claim = claim{}
	}
	r.groundAt, h.sender = r.calls, event.Ground
	return h
}

// identify returns the likeliest voice of a call, which may be a new one, and moves it to the end.
func (r *roster) identify(s sample, prompt bool) *voice {
	// A third of calls are a newcomer's. Most aircraft lie within some 400 Hz and 30 dB.
	const newcomer = 1.0 / 3 / (400 * 30)
	r.voices = slices.DeleteFunc(r.voices, func(v *voice) bool {
		left := v != r.ground && r.calls-v.heardAt > leftCalls
		if left {
			// Its partners may still name it, but it must not keep theirs in memory.
			v.claim = claim{}
		}
		return left
	})
	best, most := -1, newcomer
	for i, v := range r.voices {
		if chance := r.chanceOfTurn(v, prompt) * v.density(&s); chance > most {
			best, most = i, chance
		}
	}
	v := newVoice(s)
	if best >= 0 {
		v = r.voices[best]
		v.follow(s)
		r.voices = slices.Delete(r.voices, best, best+1)
	}
	r.voices = append(r.voices, v)
	return v
}

// chanceOfTurn is roughly the chance that a voice makes the next call, given how long it has let others speak.
func (r *roster) chanceOfTurn(v *voice, prompt bool) float64 {
	switch missed := float64(r.calls - v.heardAt); {
	case missed == 0 && prompt:
		return 0.1
	case v == r.ground:
		return max(0.7/max(1, missed-1), 0.03)
	case missed <= 2:
		return 0.3
	}
	return 0.01
}

func sameCarrier(v, later *voice) bool {
	errorHz, gateHz := v.carrierError(&later.last)
	return errorHz < gateHz
}

// promote makes a voice the ground if it has earned that. A standby, or a transmitter at fault, succeeds a ground that has fallen silent.
func (r *roster) promote(v *voice, h *hearing) bool {
	if v.run < leastCalls || float64(v.run) < leastShare*float64(r.calls-v.before) {
		return false
	}
	rivalled := func(by func(*voice) bool) bool {
		return slices.ContainsFunc(r.voices, func(other *voice) bool { return other != v && by(other) })
	}
	earned := v.company() >= leastPartners && !rivalled(func(o *voice) bool { return o.company() > v.company()-1 })
	if v.before-r.groundAt >= judgedCalls {
		// Among many aircraft and no ground, three calls are alike by chance now and then.
		earned = earned && v.run >= 2*leastCalls
	}
	if g := r.ground; g != nil {
		h.kin = sameCarrier(g, v) || v.run > leastCalls && g.levelErrorDB(&v.last) < firstSpreadDB
	} else if h.former = r.collapsed(v); h.former == nil {
		earned = earned || v.run >= loneCalls && v.last.endS-v.sinceS >= loneS && !rivalled(func(o *voice) bool { return 2*o.run >= v.run })
	}
	if !earned && !h.kin && h.former == nil {
		return false
	}
	h.found, r.ground = new(v.claim), v
	return true
}

// collapsed returns the last call of a far stronger voice with the same carrier, which stopped when this one began.
func (r *roster) collapsed(v *voice) *sample {
	for _, o := range r.voices {
		if o.calls >= leastCalls && o.last.endS < v.sinceS && dropDB(o.last.Signature, v.last.Signature) >= collapseDB && sameCarrier(o, v) {
			return &o.last
		}
	}
	return nil
}

// label names the sender of a call that is not known to be the ground's.
func (r *roster) label(v *voice, answersGround bool) event.Sender {
	switch g := r.ground; {
	case g == nil:
		if r.calls < judgedCalls || v.calls > leastCalls || v.calls == leastCalls && v.before < judgedCalls {
			return ""
		}
	case answersGround || v.calls > v.run:
		// It takes turns with the ground.
	case v.run >= leastCalls, v.run > 1 && (sameCarrier(g, v) || v.company() >= leastPartners-1):
		// It may be about to succeed the ground.
		return ""
	case sameCarrier(g, v) && g.levelErrorDB(&v.last) < weakDB/2:
		return ""
	}
	return event.Aircraft
}

// restore adds the ground of an earlier run, unless one has been found.
func (r *roster) restore(latest event.Signature, nowS float64) {
	// How long ago that was is not known, and a radio that has just been switched on is still warming.
	const agoS = 3600
	if r.ground == nil {
		r.ground = newVoice(sample{Signature: latest, startS: nowS - agoS, endS: nowS - agoS})
		r.ground.heardAt, r.groundAt, r.voices = r.calls, r.calls, slices.Insert(r.voices, 0, r.ground)
	}
}
