package interference

import (
	"slices"

	"sensed/detect/event"
)

const (
	// In simulation, what a call makes by overdriving the receiver lies productDB or more below it.
	productDB = 15
	// A carrier that outlasts longestCallS is a broadcast or a stuck microphone, and coincides with everything.
	longestCallS = 30
	// An artefact is a product of strong calls while it grows productOdds times as often in them as between them.
	productOdds = 4
	// Data bursts from dataDBHz are recognised. Fainter ones, and the skirts of others, are listed as foreign modulation.
	// A channel counts as one for data until dataForS after its last burst.
	dataDBHz, dataForS = 50, 3600
)

// callLog remembers calls, to recognise the artefacts that they leave and that detection could not explain.
type callLog struct {
	nowS, excessDB float64
	// strong holds the recent ones that overdrove the receiver.
	strong []strongCall
	// dataS holds the time of each channel's last ACARS or VDL2 burst.
	dataS  map[float64]float64
	doubts map[uint64]doubt
}

type strongCall struct {
	id                  uint64
	fromS, toS, cn0DBHz float64
}

// doubt is how an artefact has grown during strong calls and between them. It had reached toS when it was last seen, at seenS.
type doubt struct {
	during, between growth
	toS, seenS      float64
}

type growth struct{ count, watchedS float64 }

func (g growth) rate() float64 { return g.count / max(g.watchedS, stepS) }

// overdrives reports whether a call's peaks, which lie 6 dB above its carrier, come within 6 dB of full scale.
func overdrives(call *event.Transmission, excessDB float64) bool {
	return call.PowerDBFS+excessDB > -12
}

func (l *callLog) follow(u *event.Update) {
	if l.nowS = u.ElapsedS; u.Pulse != nil {
		l.excessDB = u.Pulse.ExcessDB
	}
	l.strong = slices.DeleteFunc(l.strong, func(c strongCall) bool { return c.toS < l.nowS-longestCallS })
	for i := range u.Calls {
		l.note(&u.Calls[i].Transmission, u.Calls[i].Ended, u.AbsenceS)
	}
	for i := 0; u.Pulse != nil && i < len(u.Pulse.OnAir); i++ {
		l.note(&u.Pulse.OnAir[i], false, u.AbsenceS)
	}
}

func (l *callLog) note(t *event.Transmission, ended bool, absenceS float64) {
	if ended && !t.Withdrawn && (t.Kind == event.KindACARS || t.Kind == event.KindVDL2) {
		l.dataS[t.FrequencyHz] = l.nowS
	}
	if l.strong = slices.DeleteFunc(l.strong, func(c strongCall) bool { return c.id == t.ID }); !overdrives(t, l.excessDB) || t.Withdrawn {
		return
	}
	// A faint product's end is measured loosely, and a call on air is not heard of again until the next pulse.
	toS := t.StartS + t.DurationS + stepS
	if !ended {
		toS = l.nowS + absenceS + 2*stepS
	}
	l.strong = append(l.strong, strongCall{t.ID, t.StartS, min(toS, t.StartS+longestCallS), t.CN0DBHz})
}

// mayHaveMade reports whether an artefact, as it stands, is likelier to come from calls than from another emitter.
func (l *callLog) mayHaveMade(a *event.Artefact) bool {
	if lastS, found := l.dataS[a.Channel.FrequencyHz]; found && l.nowS-lastS < dataForS && a.CN0DBHz < dataDBHz && a.Reason == event.ForeignModulation {
		return true
	}
	if a.Reason == event.Interference {
		// Products are no wider than a few calls, and a missed jammer costs more than a stray event.
		return false
	}
	d, found := l.doubts[a.ID]
	side := func(atS float64) *growth {
		if slices.ContainsFunc(l.strong, func(c strongCall) bool { return c.fromS <= atS && atS <= c.toS && c.cn0DBHz >= a.CN0DBHz+productDB }) {
			return &d.during
		}
		return &d.between
	}
	if found {
		side(l.nowS).watchedS += l.nowS - d.seenS
	}
	if toS := a.StartS + a.DurationS; toS > d.toS {
		d.toS = toS
		side(toS).count++
	}
	d.seenS = l.nowS
	l.doubts[a.ID] = d
	if d.between.count == 0 {
		// Where strong calls never pause, they cannot be blamed for long.
		return d.between.watchedS > 2*leastOnS || a.DurationS < longestCallS
	}
	return d.during.rate() >= productOdds*d.between.rate()
}
