package track

import (
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/detect/search"
	"sensed/dsp"
)

// This file keeps the artefact of a lasting signal, such as a spur, apart from that of a foreign signal which passes over it.
// Joined, they would last for ever, and take in every later burst.

const (
	// The narrow pieces that broadcast FM leaves as it comes up, pauses or fades lie within piecesS of its wide ones.
	piecesS = 10
	// A line that seems to come up within uncoveredS of the end of a call on its channel was hidden by that call.
	uncoveredS = 0.3
)

// predates reports whether it is too old to be a piece of a wide signal that came up at startS.
func (l *listing) predates(startS float64) bool {
	return l.Reason != event.Interference && l.StartS < startS-piecesS
}

// hasBody reports whether one of its tracks is the signal itself, and not a piece of it or something that lies beneath it.
func (l *listing) hasBody(t *Track) bool {
	foreign := l.Reason == event.ForeignModulation || l.Reason == event.Interference
	return !foreign || l.first == t || reasonRank(t.reason) >= reasonRank(l.Reason)
}

// widen gives its reason to a track that is wide, which it may have become since its verdict.
func (t *Track) widen() {
	l := t.listing
	if l != nil && t.over == nil && t.cause == nil && l.Reason != event.Ignored && l.WidthHz <= search.WideHz && l.predates(t.EndS) {
		t.reason, t.listing, t.over = event.Interference, nil, &overlay{beneath: l, beneathCN0Hz: dsp.FromDB(l.CN0DBHz), fromS: t.EndS, cn0Hz: t.RecentCN0Hz}
	} else if reasonRank(t.reason) > 0 {
		if t.reason = event.Interference; l != nil && l.first == t {
			l.Reason = t.reason
		}
	}
}

// overlay is a wide signal that has come up over a lasting narrow region. They share a track from then on, so only its level
// tells when the wide one is on.
type overlay struct {
	beneath      *listing
	beneathCN0Hz float64
	// fromS is when it last came up. cn0Hz is its highest level since then, and 0 while it is off.
	fromS, cn0Hz float64
	// callS is when a call last lay in its bins.
	callS float64
}

// follow reports whether it is on.
func (o *overlay) follow(t *Track, calls []*call) bool {
	// The track's level takes settleS to follow a step of 35 dB. A call in its bins raises it too.
	const settleS = 3
	if slices.ContainsFunc(calls, func(c *call) bool { return t.Bins.Overlaps(c.lead.Bins) }) {
		o.callS = t.EndS
	}
	switch rising := o.cn0Hz > 0 && t.EndS < o.fromS+settleS; {
	case !rising && t.RecentCN0Hz < 2*o.beneathCN0Hz:
		o.fromS, o.cn0Hz = t.EndS, 0
	case rising || t.EndS > o.callS+settleS:
		o.cn0Hz = max(o.cn0Hz, t.RecentCN0Hz)
	}
	return o.cn0Hz > 0
}

// listedAs returns the start and the level of the signal that a track stands for.
func (t *Track) listedAs() (startS, cn0Hz float64) {
	if t.over != nil {
		return t.over.fromS, t.over.cn0Hz
	}
	return t.StartS, t.CN0Hz()
}

// spurLog holds the latest steady lines that were lost without having been seen to come up.
type spurLog []spur

type spur struct{ frequencyHz, cn0DBHz float64 }

// is allows for a crystal that moves by 3 ppm in an evening, and for a line that is measured while still half hidden.
func (s spur) is(frequencyHz, cn0DBHz float64) bool {
	const sameHz, sameDB = 400, 10
	return math.Abs(s.frequencyHz-frequencyHz) < sameHz && cn0DBHz < s.cn0DBHz+sameDB
}

// note takes an artefact that has ended.
func (log *spurLog) note(a *event.Artefact) {
	const mostSpurs = 64
	if a.Reason == event.SteadyCarrier && !a.Keyed {
		kept := slices.DeleteFunc(*log, func(s spur) bool { return s.is(a.FrequencyHz, a.CN0DBHz) })
		*log = append(kept[max(0, len(kept)+1-mostSpurs):], spur{a.FrequencyHz, a.CN0DBHz})
	}
}

// has reports whether a line is a spur that a stronger signal had hidden, and so only seems to have come up.
func (log *spurLog) has(frequencyHz, cn0DBHz float64) bool {
	return slices.ContainsFunc(*log, func(s spur) bool { return s.is(frequencyHz, cn0DBHz) })
}
