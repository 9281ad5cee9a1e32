package explain

import (
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/detect/front"
	"sensed/detect/measure"
	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/radio/band"
)

// Scene is what a signal is explained against. Frequencies count from the centre.
type Scene struct {
	*measure.Meter
	Gram *spectrogram.Spectrogram
	// Airband reports whether a frequency is in the airband.
	Airband func(hz float64) bool
	// OffsetHz returns how far a frequency is above the nearest channel's centre.
	OffsetHz func(hz float64) float64
	// Watched reports whether the channel at a frequency is one that is listened to.
	Watched func(hz float64) bool
	// Ignored reports whether the user has ruled a frequency out.
	Ignored func(hz float64) bool
	// Guard reports whether a frequency counts as the emergency channel.
	Guard func(hz float64) bool
}

// A rule reports whether it accounts for a signal and, if another signal is the cause, which.
type rule func(*measure.Signal, *Scene) (cause *measure.Signal, applies bool)

var table = [...]struct {
	reason event.Reason
	rule   rule
}{
	{event.Ignored, ignored},
	{event.Overload, clipped},
	{event.Interference, tooWide},
	{event.Image, image},
	{event.Intermodulation, intermodulation},
	{event.Intermodulation, borrowedSweep},
	{event.Sideband, sideband},
	{event.Splatter, splatter},
	{event.Interference, collapsed},
	{event.Alias, alias},
	{event.DC, dc},
}

// Explanation is what accounts for a signal. Its zero value is nothing.
type Explanation struct {
	Reason event.Reason
	// Cause, if set, is the signal that makes it.
	Cause *measure.Signal
}

// Explain returns the first row of the table that accounts for a signal.
func Explain(s *measure.Signal, scene *Scene) Explanation {
	for _, row := range table {
		if cause, applies := row.rule(s, scene); applies {
			return Explanation{row.reason, cause}
		}
	}
	return Explanation{}
}

// Lapsed reports whether an explanation that has a cause no longer holds.
func Lapsed(s *measure.Signal, why Explanation) bool {
	// Once an image is cancelled, what remains in its bins may be a call beside it.
	return outlasts(s, why.Cause) || why.Reason == event.Image && s.Locked() && why.Cause.Locked() && math.Abs(s.Hz+why.Cause.Hz) > unlockedSlackHz/2
}

// outlasts reports whether a signal has gone on for too long after another to be made by it.
func outlasts(s, cause *measure.Signal) bool {
	// A faint signal's end is vague.
	const endSlices, faintEndSlices = 10, 60
	if faint(s) {
		return s.EndAt > cause.EndAt+faintEndSlices
	}
	return s.EndAt > cause.EndAt+endSlices
}

func ignored(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	return nil, scene.Ignored(s.Hz)
}

// clipped: a converter that clips scatters false signals over the span. Those
// that are predictable are left to intermodulation, and the rest lie 25 dB and more down.
func clipped(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	const lineShare, regionShare = 0.003, 0.2
	// A peak of the strong signal's speech holds a real carrier down for a moment, by up to peakRatio.
	const peakS, peakRatio = 0.15, 4
	share := lineShare
	if !s.Line {
		share = regionShare
	} else if s.DurationS() < peakS && !s.Missing {
		share /= peakRatio
	}
	// One that was heard before the clipping began is real.
	return scene.Strongest(), s.CN0Hz() < share*clippedHz(s, scene) && (float64(scene.Gram.Oldest()) > s.StartAt-2 || scene.Gram.Row(int64(s.StartAt)+1).ClippedHz > 0 || faint(s))
}

// clippedHz returns the strength of what has clipped the converter during the latest of a signal, or 0.
func clippedHz(s *measure.Signal, scene *Scene) (most float64) {
	const latestSlices = 16
	g := scene.Gram
	for t := max(int64(s.StartAt), int64(s.EndAt)-latestSlices, g.Oldest()); t <= min(int64(s.EndAt), g.Now); t++ {
		most = max(most, g.Row(t).ClippedHz)
	}
	return most
}

// image: unequal I and Q paths mirror every signal across the centre, to the hertz and at least 19 dB down.
func image(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	for _, parent := range scene.Near(-s.Hz, regionSlackHz) {
		// It is no wider than what it mirrors.
		fits := !parent.Line || s.Found.WidthHz < 2*search.SidebandHz+regionSlackHz/2
		if fits && parent.LevelHz > front.LeastImageRatio*s.CN0Hz() && math.Abs(parent.Hz+s.Hz) < slackHz(s, parent, 1) && follows(s, parent, scene) {
			return parent, true
		}
	}
	return nil, false
}

// borrowedSweep: a beacon puts its sweep on every product that it has a part in, and two beacons at once are very rare.
// Only another on the emergency channel can account for one there.
func borrowedSweep(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	// Speech glides one way for less than leastShare of the time.
	const leastRatio, leastShare = 100, 0.3
	if _, oneWay, _ := s.Modulation.Sweeps().Shares(); s.Modulation.Sweeps().Runs == 0 || oneWay < leastShare {
		return nil, false
	}
	for _, parent := range scene.Signals {
		if parent.LevelHz > leastRatio*s.CN0Hz() && parent.Modulation.Sweeps().Beacon() && !outlasts(s, parent) && (!scene.Guard(s.Hz) || scene.Guard(parent.Hz)) {
			return parent, true
		}
	}
	return nil, false
}

// sideband: whatever modulates a carrier, in the transmitter or in the receiver, makes lines in pairs, one on each side of it.
func sideband(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	const reachHz = 200e3
	for _, parent := range scene.Near(s.Hz, reachHz) {
		if ownSideband(s, parent, scene) || follows(s, parent, scene) && spuriousSideband(s, parent, scene) {
			return parent, true
		}
	}
	return nil, false
}

// ownSideband reports whether a line is a part of the AM of a carrier that is not being followed.
func ownSideband(s, parent *measure.Signal, scene *Scene) bool {
	// No sideband of AM has over a quarter of its carrier's power.
	const amRatio = 4
	// Wandering spurs pair up by chance, so what has keyed up on a channel is left to the verdict.
	return s.Line && parent.Line && !parent.Missing && parent.Dormant() && math.Abs(parent.Hz-s.Hz) < search.SidebandHz && parent.LevelHz > amRatio*s.CN0Hz() &&
		!(s.Found.Keyed && s.Locked() && math.Abs(scene.OffsetHz(s.Hz)) < usualOffsetHz) && math.Abs(math.Log(scene.TwinShare(s, parent))) < math.Ln2
}

// spuriousSideband reports whether a signal is one of a pair that lies beyond a stronger one's own channel.
// The looser the match, the further down it must be, since calls on the raster pair up by chance.
func spuriousSideband(s, parent *measure.Signal, scene *Scene) bool {
	// The pilot tone of stereo FM makes lines 15 dB down, a call in the next channel may be 20 dB down, and a tuner's sidebands are 50.
	const pilotRatio, neighbourRatio, tunerRatio, leastTwin = 10, 300, 1e5, 0.3
	ratio := parent.LevelHz / s.CN0Hz()
	exact := s.Found.Keyed && s.Locked() && parent.Locked() && scene.CameWith(s, parent) &&
		math.Abs(parent.Hz-s.Hz) > 2*band.NarrowHz && math.Abs(scene.OffsetHz(s.Hz)) > usualOffsetHz
	switch {
	case ratio < pilotRatio, ratio < neighbourRatio && !exact:
		return false
	case ratio > tunerRatio && s.Line && !s.Locked() && !faint(s) && !scene.Guard(s.Hz) && s.DurationS() > lockingS:
		// It wanders too much for its twin to be found, and so too much for a transmitter.
		return true
	}
	twinHz := 2*parent.Hz - s.Hz
	near := scene.Near(twinHz, 1.5*scene.Gram.BinHz)
	if len(near) > 0 || ratio < neighbourRatio {
		return slices.ContainsFunc(near, func(twin *measure.Signal) bool {
			return math.Abs(twin.Hz-twinHz) < max(slackHz(s, parent, 2), slackHz(twin, parent, 2)) && twin.CN0Hz() > leastTwin*s.CN0Hz() && follows(twin, parent, scene)
		})
	}
	return scene.TwinShare(s, parent) > leastTwin && (!s.Locked() || !faint(s) || scene.CameWith(s, parent) && math.Abs(scene.OffsetHz(s.Hz)) > usualOffsetHz)
}

// splatter: keying and distortion spread a strong signal into skirts, which come and go with it.
// In the airband, a carrier is never one, and nor is a channel's width of energy that stands clear of both its flanks.
func splatter(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	const reachHz, farRatio, joinedRatio, besideRatio, clearContrast = 400e3, 1000, 5, 2, 3
	if scene.Airband(s.Hz) && (s.Line || s.Found.Contrast > clearContrast && s.Found.WidthHz > band.NarrowHz) {
		return nil, false
	}
	for _, parent := range scene.Near(s.Hz, reachHz) {
		together := scene.CameWith(s, parent) || math.Abs(s.StartAt-parent.EndAt) < 2 && parent.Missing
		if parent == s || parent.Dormant() && !parent.Found.Keyed || !together && scene.Airband(s.Hz) || s.Line && parent.Line && s.Locked() ||
			s.Found.Contrast > 2*clearContrast && (!together || s.Found.Flank < 1.6 && !parent.Found.Wide() && s.DurationS() > 2*scene.Gram.SliceS) {
			continue
		}
		ratio := density(parent) / density(s)
		if ratio > farRatio && (together || math.Abs(parent.Hz-s.Hz) < 2*search.WideHz+s.Found.WidthHz) || ratio > joinedRatio && joined(s, parent, scene) ||
			ratio > besideRatio && together && parent.Found.Wide() && parent.Bins.Widen(2*parent.Bins.Len()).Overlaps(s.Bins) {
			return parent, true
		}
	}
	return nil, false
}

func density(s *measure.Signal) float64 { return s.CN0Hz() / float64(s.Found.Bins.Len()) }

// joined reports whether the spectrum stayed raised all the way from a signal to another, as the first began.
func joined(s, parent *measure.Signal, scene *Scene) bool {
	const raised = 1.5
	g := scene.Gram
	over := s.Found.Slices.Within(g.Latest(g.Kept()))
	from, to := min(s.Bins.Middle(), parent.Bins.Middle()), max(s.Bins.Middle(), parent.Bins.Middle())
	for k := from; k < to && over.Len() > 0; k += spectrogram.CellBins / 2 {
		if g.Mean(over, spectrogram.Between(k, min(k+spectrogram.CellBins/2, to))) < raised {
			return false
		}
	}
	return over.Len() > 0
}

// tooWide: nothing that is sent in the airband is wider than a 25 kHz channel.
func tooWide(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	return nil, s.Found.Wide() && scene.Airband(s.Hz)
}

// collapsed: FM has a constant envelope. In a pause of its programme, all the
// power of its hump gathers in one carrier, which has no AM.
func collapsed(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	// A call of just that strength gets patienceS to show its speech. The hump was heard within pauseS of it.
	// It was found at no less than 1/quietRatio of its strength. As the programme returns, its FM shows some AM too.
	const levelRange, patienceS, pauseS, quietRatio, amRatio = 2.5, 0.8, 4, 50, 3
	// What was wide for less than briefS was a key click.
	const briefS = 0.5
	if !s.Line || !scene.Airband(s.Hz) || s.Modulation.Heard() && amRatio*s.Modulation.Quadrature() < s.Modulation.Power(0, math.Inf(1)) || !s.Gone && s.DurationS() < patienceS {
		return nil, false
	}
	for _, hump := range scene.Signals {
		if ratio := s.CN0Hz() / min(hump.CN0Hz(), quietRatio*hump.FoundHz); !hump.Line && hump.Found.Wide() && math.Abs(hump.Hz-s.Hz) < hump.Found.WidthHz/8+band.NarrowHz/4 && max(ratio, 1/ratio) < levelRange &&
			(hump.DurationS() > briefS || !hump.Missing && !scene.CameWith(s, hump)) && hump.EndS > s.StartS-pauseS && s.Found.Flank < 1+hump.Found.Density/2 {
			return nil, true
		}
	}
	return nil, false
}

// alias: a signal just outside the span passes the skirt of the radio's filter, and
// comes in one sample rate away. Unless that lands on the raster, its offset shows it.
func alias(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	rateHz := scene.Gram.RateHz
	if !scene.Watched(s.Hz) {
		return nil, true
	}
	if math.Abs(s.Hz) < band.AliasFreeShare*rateHz/2 || !scene.Airband(s.Hz) || scene.Guard(s.Hz) || band.AliasesOnRaster(rateHz) {
		return nil, false
	}
	outside := math.Abs(scene.OffsetHz(s.Hz - math.Copysign(rateHz, s.Hz)))
	return nil, outside < usualOffsetHz && math.Abs(scene.OffsetHz(s.Hz)) > outside+usualOffsetHz
}

// dc: the receiver's own offset jumps and flickers on the very centre. A call there soon shows its speech.
func dc(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	const carrierHz, flickerHz, patienceS = 3, 1500, 1.5
	if s.Modulation.Heard() && s.Locked() || s.Found.Keyed && !s.Gone && s.DurationS() < patienceS {
		return nil, false
	}
	if s.Line && s.Locked() {
		return nil, math.Abs(s.Hz) < carrierHz && (s.Found.Keyed || s.DurationS() > patienceS)
	}
	return nil, math.Abs(s.Hz) < flickerHz && s.Found.WidthHz < band.NarrowHz && s.CN0Hz() < strongHz && (s.Steadiness.Coherence() < 0.5 || !s.Line)
}

const (
	// Two measurements of frequency agree to within these: of locked carriers, of any lines, and of regions.
	lockedSlackHz, unlockedSlackHz, regionSlackHz = 12, 250, 4000
	// Most carriers are within a few hundred hertz of their channel's centre.
	usualOffsetHz = 600
	// Under faintHz, 33 dB-Hz, a signal's start is too vague to set beside another's.
	faintHz = 2000
	// strongHz, 55 dB-Hz, is more than flicker noise reaches.
	strongHz = 3e5
	// A carrier that is not faint has been locked within lockingS.
	lockingS = 0.15
)

// slackHz is the error of setting a signal's frequency beside so many times another's.
func slackHz(s, parent *measure.Signal, times float64) float64 {
	switch {
	case !s.Line || !parent.Line:
		return regionSlackHz
	case !s.Locked() || !parent.Locked():
		return unlockedSlackHz * times
	}
	return lockedSlackHz*(1+times) + 2*s.Steadiness.JitterHz() + times*parent.Steadiness.DriftHzPerS/3
}

func faint(s *measure.Signal) bool { return s.CN0Hz() < faintHz }

// follows reports whether a signal could have been on just while another was.
func follows(s, parent *measure.Signal, scene *Scene) bool {
	// A faint signal may seem to begin early, and one beside a spur late.
	const earlySlices, lateSlices = 25, 6
	// What is spread out makes no carrier.
	if parent == s || outlasts(s, parent) || s.Line && s.Locked() && !parent.Line {
		return false
	}
	return scene.CameWith(s, parent) || s.EndAt > parent.StartAt && s.StartAt < parent.EndAt && (faint(s) && s.StartAt > parent.StartAt-earlySlices || s.StartAt >= parent.StartAt) && (faint(s) || s.StartAt < parent.StartAt+lateSlices && s.Crowded() || !s.Found.Keyed || s.Edges.Unseen || s.Edges.Lead > 0.2 || !s.Locked())
}
