package detect

import (
	"math"

	"sensed/dsp"
)

// The treble holds most of ACARS's power, and little of speech's.
const trebleLowHz, trebleHighHz = 1450, 3100

// VDL2 is about 12 kHz wide, 9 dB below its top.
const vdl2LowHz, vdl2HighHz = 8.5e3, 19e3

// moments accumulates a mean and a deviation.
type moments struct{ count, sum, squares float64 }

func (m *moments) add(x float64)     { *m = moments{m.count + 1, m.sum + x, m.squares + x*x} }
func (m moments) mean() float64      { return m.sum / m.count }
func (m moments) deviation() float64 { return math.Sqrt(max(0, m.squares/m.count-m.mean()*m.mean())) }

// audio is what a call's snapshots have shown of its modulation.
type audio struct {
	modulation, pitchHz, sigmas moments
	// modulated says that the evidence for any modulation has been clear.
	modulated bool
	// rivalHz is the latest snapshot's second carrier, and blocked says that two in a row agreed.
	rivalHz float64
	blocked bool
}

func (s *Sensor) hearAudio(t *track, am dsp.AM, evidence float64) {
	const clearSigmas, summedSigmas, sameRivalHz = 4.5, 3.8, 30
	a := &t.audio
	a.modulation.add(am.Modulation)
	a.pitchHz.add(am.AudioHz)
	a.sigmas.add(evidence)
	a.modulated = a.modulated || evidence > clearSigmas || a.sigmas.sum > summedSigmas*math.Sqrt(a.sigmas.count)
	if carrier := float64(t.listenBin) + am.CarrierHz/s.binHz; am.RivalHz != 0 && (s.steadyNear(carrier) || s.steadyNear(carrier+am.RivalHz/s.binHz)) {
		am.RivalHz = 0
	}
	// Of two equal carriers either may be the stronger, so the side does not count.
	rivalHz := math.Abs(am.RivalHz)
	a.blocked = a.blocked || rivalHz > 0 && math.Abs(rivalHz-a.rivalHz) < sameRivalHz
	a.rivalHz = rivalHz
}

// treble returns a line's excess in the upper audio on both sides, in one slice.
func (s *Sensor) treble(t *track, slice int) float64 {
	if s.underHump(t.middle) {
		return 0
	}
	near, far := trebleLowHz/s.binHz, trebleHighHz/s.binHz
	lower := span{int(math.Ceil(t.center - far)), int(t.center - near)}
	upper := span{int(math.Ceil(t.center + near)), int(t.center + far)}
	return s.excessAt(t, slice, lower)*float64(lower.len()) + s.excessAt(t, slice, upper)*float64(upper.len())
}

func (s *Sensor) kind(t *track, cn0DBHz float64) Kind {
	const (
		longestVDL2S               = 2
		acarsTreble, longestACARSS = 0.075, 2
		// A beacon is deeply and evenly modulated, at a pitch that sweeps.
		eltModulation, eltWaver, eltSweepHz = 0.12, 0.25, 60
		// From here up, speech would have shown.
		audibleDBHz = 38
	)
	a := &t.audio
	switch widthHz := float64(t.bins.len()) * s.binHz; {
	case !t.line && widthHz > vdl2LowHz && widthHz < vdl2HighHz && t.call.DurationS < longestVDL2S && s.inAirband(t.center):
		return KindVDL2
	case !t.line:
		return KindUnknown
	case a.modulation.count >= 3 && a.modulated && a.modulation.mean() > eltModulation &&
		a.modulation.deviation() < eltWaver*a.modulation.mean() && a.pitchHz.deviation() > eltSweepHz && a.pitchHz.mean() < trebleLowHz:
		return KindELT
	case cn0DBHz >= audibleDBHz && t.seen.treble > acarsTreble*t.seen.power && t.call.DurationS < longestACARSS && s.inAirband(t.center):
		return KindACARS
	case a.modulated:
		return KindVoice
	case cn0DBHz >= audibleDBHz && a.modulation.count >= 2:
		return KindCarrier
	}
	return KindUnknown
}
