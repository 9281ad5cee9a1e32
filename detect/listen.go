package detect

import (
	"math"

	"sensed/dsp"
)

const (
	// snapshotSamples of narrowband IQ last about 0.1 s.
	snapshotSamples = 1024
	// restingErrorHz is how well a steady carrier's frequency is known.
	restingErrorHz = 45
	// mostListeners bounds the snapshots under way.
	mostListeners = 96
	// audibleLevel is the weakest carrier worth demodulating, about 30 dB-Hz.
	audibleLevel = 1
	// leastModulation is far below quiet speech, and above what fades and steps leave.
	leastModulation = 0.002
	// modulatedScore takes two clear snapshots or many faint ones; noise gives 0 ± 1.7.
	modulatedScore = 10
)

// listeners demodulate short snapshots of carriers. The cost is paid per signal.
type listeners struct {
	active []*track
	bins   []int
	// probes have two taps each, after the tracks'.
	probes      []*imageProbe
	corrections []correction
}

// hearing is what a track's snapshots have shown.
type hearing struct {
	listener  *dsp.Narrowband
	listenBin int
	listenAt  int
	snapshots int
	// restingBin is where the latest snapshot found the carrier.
	restingBin float64
	// stillSnapshots counts those in a row that found it in the same place.
	stillSnapshots int
	// score is a fading sum of the evidence for modulation.
	score                         float64
	firstModulated, lastModulated int
	// pauseS is set on a call that only its modulation tells from a steady carrier.
	pauseS float64
}

// assignListeners chooses the carriers to tap in the next slice.
func (s *Sensor) assignListeners() {
	l := &s.listeners
	l.active, l.bins = l.active[:0], l.bins[:0]
	for _, t := range s.tracks {
		if !t.line || t.closed || t.role == ghost {
			continue
		}
		if len(l.active) == mostListeners || t.role == steady && s.taken(t.bins) {
			s.stopListener(t)
			continue
		}
		if t.listener == nil && s.history.now >= t.listenAt && t.level >= audibleLevel {
			if len(s.kit.spare) == 0 {
				s.kit.spare = append(s.kit.spare, dsp.NewNarrowband(snapshotSamples))
			}
			t.listener = pop(&s.kit.spare)
			t.listenBin = t.middle
			t.listener.Reset(t.listenBin)
		}
		if t.listener != nil {
			l.active, l.bins = append(l.active, t), append(l.bins, t.listenBin)
		}
	}
	l.probes = l.probes[:0]
	for i := range s.probes {
		if p := &s.probes[i]; p.running() {
			l.probes, l.bins = append(l.probes, p), append(l.bins, p.bin, len(s.claims)-p.bin)
		}
	}
	s.tapImages()
	s.kit.slicer.SetTaps(l.bins)
}

func (s *Sensor) stopListener(t *track) {
	if t.listener != nil {
		s.kit.spare, t.listener = append(s.kit.spare, t.listener), nil
	}
}

func (s *Sensor) stopListeners() {
	for _, t := range s.tracks {
		s.stopListener(t)
	}
}

// listen feeds a slice's taps to their listeners.
func (s *Sensor) listen(slice *dsp.Slice) {
	for i, p := range s.listeners.probes {
		n := len(s.listeners.active) + 2*i
		p.add(slice.Tap(n), slice.Tap(n+1), slice.Frames)
	}
	for i, t := range s.listeners.active {
		if t.listener == nil || !t.listener.Add(s.withoutDC(slice.Tap(i), slice.Frames, t.listenBin), slice.Frames) {
			continue
		}
		// A snapshot across the end of a call would measure its edge.
		if t.lastSeen == s.history.now {
			s.hear(t, s.kit.meter.Measure(t.listener, s.binHz))
		}
		s.stopListener(t)
		t.listenAt = s.history.now + s.slicesIn(restS(t))
	}
}

// restS is the time between a track's snapshots: none at first, when there is most to learn.
func restS(t *track) float64 {
	const eagerCall, eagerSteady, callRestS, steadyRestS = 5, 30, 0.25, 2
	switch {
	case t.audio.rivalHz > 0 && !t.audio.blocked && t.role == call:
		return 0
	case t.role == call && t.snapshots >= eagerCall && (t.audio.modulated || t.snapshots >= eagerSteady):
		// An even pace could keep step with a beacon's sweep.
		return callRestS + 0.04*float64(t.snapshots%4)
	case t.role == steady && t.snapshots >= eagerSteady && t.score < modulatedScore/2:
		return steadyRestS
	case t.role == call && t.audio.modulated:
		return 0.02 * float64(t.snapshots%3)
	}
	return 0
}

func (s *Sensor) hear(t *track, am dsp.AM) {
	const memory, mostSigmas, snapshotSlices, stillHz = 0.8, 6, 7, 3
	now := s.history.now
	t.snapshots++
	evidence := min(am.Sigmas, mostSigmas)
	if am.Modulation < leastModulation {
		evidence = min(evidence, 0)
	}
	bin := float64(t.listenBin) + am.CarrierHz/s.binHz
	if t.stillSnapshots++; math.Abs(bin-t.restingBin)*s.binHz > stillHz {
		t.stillSnapshots = 0
	}
	// A call that has just come up on top of it must not move it.
	if t.snapshots == 1 || math.Abs(bin-t.restingBin)*s.binHz < restingErrorHz || math.Abs(bin-t.meanCenter())*s.binHz < restingErrorHz {
		t.restingBin = bin
	}
	s.hearAudio(t, am, evidence)
	if am.Sigmas > 2*mostSigmas && am.Modulation > 10*leastModulation {
		// No fade or step passes for speech this loud, so one snapshot will do.
		evidence = 2 * mostSigmas
	}
	if t.score < modulatedScore/4 {
		t.firstModulated = now - snapshotSlices
	}
	t.score = memory*t.score + max(evidence, -mostSigmas/2)
	if evidence > mostSigmas/2 || t.score > modulatedScore {
		t.lastModulated = now
	}
	switch {
	case t.role != call && t.score > modulatedScore:
		s.promote(t)
	case t.role == call && t.audio.modulated && !t.calibrated:
		s.calibrate(t, true)
	case t.role == call && t.pauseS > 0 && now-t.lastModulated > s.slicesIn(t.pauseS):
		// With its bins never seen empty, it is next found as steady again.
		s.close(t)
		s.unlearn(t)
	}
}
