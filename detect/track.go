package detect

import (
	"cmp"
	"slices"

	"sensed/dsp"
)

type role int

const (
	// call is a transmission.
	call role = iota
	// steady is a signal that has always been there, and has not been heard to carry anything.
	steady
	// onTrial is a carrier exactly on the centre, which may be a jump of the DC offset.
	onTrial
	// interference is too wide for an airband transmission.
	interference
	// ghost is a product of calls that mixed in the receiver.
	ghost
)

// track follows one signal from slice to slice. Powers are ratios to the floor.
type track struct {
	role       role
	line, wide bool
	// bins are those that it is measured in, and claim those that it owns.
	bins, claim span
	center      float64
	// profile is a line's smoothed excess in the bins around middle.
	profile [5]float64
	middle  int
	// level is the recent mean excess in bins, and peak the highest.
	level, peak float64

	onset, lastSeen int
	// gone and back are CUSUM tests for its end and for its return.
	gone, back float64
	// odds turns them into log-likelihood ratios.
	odds     float64
	previous float64
	// seen sums the slices up to lastSeen, and pending those since.
	seen, pending sums
	// start and end are in slices.
	start, end float64

	call    Transmission
	channel int
	// doubts are the channels that it makes unknown.
	doubts span
	// disturbed says that the noise has stepped during its life.
	disturbed bool
	// calibrated says that the calibrator has been offered it.
	calibrated bool
	closed     bool
	// waver is the relative variance of a steady carrier's power, over wavers slices.
	waver, wavers float64
	// parents are the calls that make a ghost.
	parents [3]*track
	// network is the 25 kHz centre of an offset-carrier network, as a bin, or 0.
	network float64
	// broadcastBin is the carrier of interference that has shown its pilots, or 0.
	broadcastBin float64
	hearing
	audio audio
}

// sums add up a track's slices.
type sums struct{ slices, level, power, fullScale, moment, treble float64 }

func (a *sums) add(b sums) {
	*a = sums{a.slices + b.slices, a.level + b.level, a.power + b.power, a.fullScale + b.fullScale, a.moment + b.moment, a.treble + b.treble}
}

func (t *track) meanPower() float64  { return t.seen.power / t.seen.slices }
func (t *track) meanLevel() float64  { return t.seen.level / t.seen.slices }
func (t *track) meanCenter() float64 { return t.seen.moment / t.seen.slices }

// channelBin is where a track's channel is looked up: its network's centre, or else its own.
func (t *track) channelBin() float64 { return cmp.Or(t.network, t.center) }

// open starts a track, and runs it from the finding's onset to now.
func (s *Sensor) open(f *finding, role role) *track {
	t := &track{
		role: role, line: f.line, wide: f.wide(), bins: f.bins, center: f.center, middle: f.bins.lo,
		call:  Transmission{Evidence: Evidence(f.features), Confidence: confidence(f.log10Rate)},
		level: f.density, onset: f.slices.lo, doubts: span{0, -1},
	}
	if t.line {
		for i := range t.profile {
			t.profile[i] = s.excess(t.middle + i - 2)
		}
	}
	// A strong signal starts part of the way through a slice, which the onset search may leave out.
	strong := f.density > 10*s.background.noiseSpread(f.bins)
	if before := t.onset - 1; strong && before >= f.since && s.excessAt(t, before, t.bins) > max(f.density/50, f.flank) {
		t.onset--
	}
	part := 0.0
	if strong {
		for slice := t.onset; slice <= min(t.onset+2, s.history.now); slice++ {
			t.peak = max(t.peak, s.excessAt(t, slice, t.bins))
		}
		part = 1 - min(1, max(0, s.excessAt(t, t.onset, t.bins))/max(t.peak, f.density))
	}
	t.start, t.call.StartS = float64(t.onset)+part, s.timeS(t.onset, part)
	t.lastSeen, t.end = t.onset-1, t.start
	for slice := t.onset; slice <= s.history.now; slice++ {
		s.weigh(t, slice)
	}
	if t.lastSeen < t.onset {
		s.confirm(t, s.history.now, 1)
	}
	s.reclaim(t)
	s.tracks = append(s.tracks, t)
	return t
}

// excessAt returns a track's mean excess in some bins of one slice.
func (s *Sensor) excessAt(t *track, slice int, bins span) float64 {
	base := 1.0
	if t.role != steady {
		base = average(s.background.base, bins)
	}
	return s.history.sum(slice, bins)/float64(bins.len()) - base
}

// follow advances a track by the latest slice.
func (s *Sensor) follow(t *track) {
	now := s.history.now
	if t.closed {
		return
	}
	if t.role == steady && s.taken(t.bins) {
		// It cannot be seen under another signal.
		t.lastSeen, t.gone, t.back, t.pending, t.disturbed = now, 0, 0, sums{}, true
		return
	}
	if lastSeen, orphaned := t.orphaned(); orphaned {
		// Whatever is still there is not its parents' doing.
		t.lastSeen = min(t.lastSeen, lastSeen)
		s.close(t)
		return
	}
	s.weigh(t, now)
	if t.role == steady && t.line && t.level > weakLevel {
		s.weighWaver(t)
	}
	if t.role == call {
		s.account(t)
	}
	if s.hasGone(t) {
		s.close(t)
	}
}

// followLine keeps a track on its carrier as that drifts.
func (s *Sensor) followLine(t *track, slice int) {
	const strongGain, weakGain, moveRatio, pairRatio = 0.25, 1.0 / 48, 1.25, 0.6
	gain := min(strongGain, max(weakGain, t.level/16))
	for i := range t.profile {
		k := t.middle + i - 2
		t.profile[i] += gain * (s.excessAt(t, slice, span{k, k}) - t.profile[i])
	}
	p := &t.profile
	if p[3] > moveRatio*p[2] && p[3] > p[1] && t.middle < s.watched.hi {
		t.middle, *p = t.middle+1, [5]float64{p[1], p[2], p[3], p[4], 0}
	} else if p[1] > moveRatio*p[2] && t.middle > s.watched.lo {
		t.middle, *p = t.middle-1, [5]float64{0, p[0], p[1], p[2], p[3]}
	}
	t.center = float64(t.middle) + dsp.HannPeak(p[1], p[2], p[3])
	t.bins = span{t.middle, t.middle}
	if p[3] > pairRatio*p[2] && p[3] > p[1] {
		t.bins.hi++
	} else if p[1] > pairRatio*p[2] {
		t.bins.lo--
	}
	if t.claim.len() > 1 && t.claim != s.claimOf(t) {
		s.reclaim(t)
	}
}

func (s *Sensor) close(t *track) {
	if t.closed {
		return
	}
	if t.role == steady {
		s.steadyEnded(t)
	}
	if t.role == call {
		s.endCall(t)
	}
	s.sightTrack(t)
	t.closed = true
	s.count(t, -1)
	s.doubt(t, span{0, -1})
	s.stopListener(t)
	// The slice after the last may hold its key click.
	s.background.explain(t.claim, t.lastSeen+2)
	if t.line && t.role == call && s.cn0DBHz(t.meanPower()) > strongParentDBHz {
		s.background.explain(around(t.middle, s.binsIn(sibilantHz)), t.lastSeen+2)
	}
}

// sweep forgets closed tracks, once their key clicks can no longer be examined.
func (s *Sensor) sweep() {
	s.tracks = slices.DeleteFunc(s.tracks, func(t *track) bool {
		return t.closed && (s.history.now-t.lastSeen > 2*confirmSlices || t.role != call)
	})
}
