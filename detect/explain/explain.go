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

// Environment holds the other signals and the facts of the tuning that the rules consult. Frequencies count from the
// centre.
type Environment struct {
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
	// OtherBand says that no part of the span is in the airband.
	OtherBand bool
}

// A rule reports whether it accounts for a signal and, if another signal is the cause, which.
type rule func(*measure.Signal, *Environment) (cause *measure.Signal, applies bool)

var table = [...]struct {
	reason event.Reason
	rule   rule
}{
	{event.Ignored, ignored},
	{event.Overload, clipped},
	{event.Interference, tooWide},
	{event.Image, image},
	{event.Intermodulation, intermodulation},
	{event.Intermodulation, crossModulatedSweep},
	{event.Sideband, sideband},
	{event.Splatter, splatter},
	{event.Interference, fmPause},
	{event.Comb, faintComb},
	{event.Alias, alias},
	{event.DC, dc},
}

// Explanation is what accounts for a signal. Its zero value is nothing.
type Explanation struct {
	Reason event.Reason
	// Cause, if set, is the signal that makes it.
	Cause *measure.Signal
}

// Explain returns the reason of the first rule in the table that accounts for a signal.
func Explain(s *measure.Signal, env *Environment) Explanation {
	for _, row := range table {
		if cause, applies := row.rule(s, env); applies {
			return Explanation{row.reason, cause}
		}
	}
	return Explanation{}
}

// Lapsed reports whether an explanation that has a cause is known to hold no longer.
func Lapsed(s *measure.Signal, why Explanation) bool {
	// The spectrogram follows so faint a line into the noise, or on to the next product, so its end and frequency prove nothing.
	if s.Faint == nil && s.Line && s.CN0Hz() < measure.JudgedCN0Hz {
		return false
	}
	// Once an image is cancelled, what remains in its bins may be a call beside it.
	return outlasts(s, why.Cause) || why.Reason == event.Image && s.Locked() && why.Cause.Locked() && math.Abs(s.Hz+why.Cause.Hz) > unlockedSlackHz/2
}

// outlasts reports whether a signal has continued too long after cause ended to have been made by it.
func outlasts(s, cause *measure.Signal) bool {
	// The end of a faint signal is measured less precisely.
	const endSlices, faintEndSlices = 10, 60
	if s.Supposed() {
		return s.StartAt > cause.EndAt
	} else if faint(s) {
		return s.EndAt > cause.EndAt+faintEndSlices
	}
	return s.EndAt > cause.EndAt+endSlices
}

func ignored(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	return nil, env.Ignored(s.Hz)
}

// clipped rejects the spurious signals that a clipping converter scatters over the span. The intermodulation rule
// handles those at predictable frequencies. The rest lie at least 25 dB below the signal that clips.
func clipped(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	const lineShare, regionShare = 0.003, 0.2
	// A peak in the strong signal's speech briefly suppresses a real carrier, by up to peakRatio.
	const peakS, peakRatio = 0.15, 4
	share := lineShare
	if !s.Line {
		share = regionShare
	} else if s.DurationS() < peakS && !s.Missing {
		share /= peakRatio
	}
	// A signal that began before the clipping is real, unless it is too faint for its start to be trusted.
	return env.Strongest(), s.CN0Hz() < share*clippingCN0Hz(s, env) && (float64(env.Gram.Oldest()) > s.StartAt-2 || env.Gram.Row(int64(s.StartAt)+1).ClippingCN0Hz > 0 || faint(s))
}

// clippingCN0Hz returns the strength of whatever clipped the converter during a signal's latest slices, or 0.
func clippingCN0Hz(s *measure.Signal, env *Environment) (most float64) {
	const latestSlices = 16
	g := env.Gram
	for t := max(int64(s.StartAt), int64(s.EndAt)-latestSlices, g.Oldest()); t <= min(int64(s.EndAt), g.Now); t++ {
		most = max(most, g.Row(t).ClippingCN0Hz)
	}
	return most
}

// image rejects IQ images. Unequal I and Q paths mirror every signal exactly across the centre, at least 19 dB down.
func image(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	for _, parent := range env.Near(-s.Hz, regionSlackHz) {
		// An image is no wider than the signal that it mirrors.
		fits := !parent.Line || s.Found.WidthHz < 2*search.SidebandHz+regionSlackHz/2
		if fits && parent.RecentCN0Hz > front.LeastImageRatio*s.CN0Hz() && math.Abs(parent.Hz+s.Hz) < slackHz(s, parent, 1) && follows(s, parent, env) {
			return parent, true
		}
	}
	return nil, false
}

// crossModulatedSweep rejects a signal that sweeps while a far stronger beacon is on. A beacon's sweep appears on each
// of its intermodulation products, and two beacons at once are very rare. A signal on the emergency channel is rejected
// only if the stronger beacon is there too.
func crossModulatedSweep(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	// Speech glides one way for less than leastShare of the time.
	const leastRatio, leastShare = 100, 0.3
	if _, oneWay, _ := s.Modulation.Sweeps().Shares(); s.Modulation.Sweeps().Runs == 0 || oneWay < leastShare {
		return nil, false
	}
	for _, parent := range env.Signals {
		if parent.RecentCN0Hz > leastRatio*s.CN0Hz() && parent.Modulation.Sweeps().Beacon() && !outlasts(s, parent) && (!env.Guard(s.Hz) || env.Guard(parent.Hz)) {
			return parent, true
		}
	}
	return nil, false
}

// sideband rejects a stronger carrier's sidebands. Any modulation, in the transmitter or in the receiver, makes lines
// in symmetric pairs, so each has a twin on the other side of the carrier.
func sideband(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	const reachHz = 200e3
	if s.Faint != nil {
		// Its twin would not show. The verdict asks whether it came and went with a stronger signal.
		return nil, false
	}
	for _, parent := range env.Near(s.Hz, reachHz) {
		if ownSideband(s, parent, env) || follows(s, parent, env) && spuriousSideband(s, parent, env) {
			return parent, true
		}
	}
	return nil, false
}

// ownSideband reports whether a line is an AM sideband of a dormant carrier, which does not keep the search out of its
// sidebands.
func ownSideband(s, parent *measure.Signal, env *Environment) bool {
	// No sideband of AM has over a quarter of its carrier's power.
	const amRatio = 4
	// Drifting spurs form pairs by chance, so a carrier that keyed up near a channel's centre is left to the
	// classifier.
	return s.Line && parent.Line && !parent.Missing && parent.Dormant() && math.Abs(parent.Hz-s.Hz) < search.SidebandHz && parent.RecentCN0Hz > amRatio*s.CN0Hz() &&
		!(s.Found.Keyed && s.Locked() && math.Abs(env.OffsetHz(s.Hz)) < usualOffsetHz) && math.Abs(math.Log(env.TwinShare(s, parent))) < math.Ln2
}

// spuriousSideband reports whether a signal is one of a symmetric pair outside a stronger signal's channel. Real calls
// on the raster form pairs by chance, so a looser match needs a larger ratio of powers.
func spuriousSideband(s, parent *measure.Signal, env *Environment) bool {
	// The pilot tone of stereo FM makes lines 15 dB down, a call in the next channel may be 20 dB down, and a tuner's sidebands are 50.
	const pilotRatio, neighbourRatio, tunerRatio, leastTwin = 10, 300, 1e5, 0.3
	ratio := parent.RecentCN0Hz / s.CN0Hz()
	exact := s.Found.Keyed && s.Locked() && parent.Locked() && env.BeganTogether(s, parent) &&
		math.Abs(parent.Hz-s.Hz) > 2*band.NarrowHz && math.Abs(env.OffsetHz(s.Hz)) > usualOffsetHz
	switch {
	case ratio < pilotRatio, ratio < neighbourRatio && !exact:
		return false
	case ratio > tunerRatio && s.Line && !s.Locked() && !faint(s) && !env.Guard(s.Hz) && s.DurationS() > lockingS:
		// It is too unstable for its twin to be found, and therefore too unstable to be a transmitter.
		return true
	}
	twinHz := 2*parent.Hz - s.Hz
	near := env.Near(twinHz, 1.5*env.Gram.BinHz)
	if len(near) > 0 || ratio < neighbourRatio {
		return slices.ContainsFunc(near, func(twin *measure.Signal) bool {
			return math.Abs(twin.Hz-twinHz) < max(slackHz(s, parent, 2), slackHz(twin, parent, 2)) && twin.CN0Hz() > leastTwin*s.CN0Hz() && follows(twin, parent, env)
		})
	}
	return env.TwinShare(s, parent) > leastTwin && (!s.Locked() || !faint(s) || env.BeganTogether(s, parent) && math.Abs(env.OffsetHz(s.Hz)) > usualOffsetHz)
}

// splatter rejects the skirts that key clicks and distortion spread around a strong signal, which start and stop with
// it. In the airband it never rejects a carrier, or a channel's width of energy that stands well above both its flanks.
func splatter(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	const reachHz, farRatio, joinedRatio, besideRatio, clearContrast = 400e3, 1000, 5, 2, 3
	if env.Airband(s.Hz) && (s.Line || s.Found.Contrast > clearContrast && s.Found.WidthHz > band.NarrowHz) {
		return nil, false
	}
	for _, parent := range env.Near(s.Hz, reachHz) {
		together := env.BeganTogether(s, parent) || math.Abs(s.StartAt-parent.EndAt) < 2 && parent.Missing
		if parent == s || parent.Dormant() && !parent.Found.Keyed || !together && env.Airband(s.Hz) || s.Line && parent.Line && s.Locked() ||
			s.Found.Contrast > 2*clearContrast && (!together || s.Found.Flank < 1.6 && !parent.Found.Wide() && s.DurationS() > 2*env.Gram.SliceS) {
			continue
		}
		ratio := density(parent) / density(s)
		if ratio > farRatio && (together || math.Abs(parent.Hz-s.Hz) < 2*search.WideHz+s.Found.WidthHz) || ratio > joinedRatio && bridged(s, parent, env) ||
			ratio > besideRatio && together && parent.Found.Wide() && parent.Bins.Widen(2*parent.Bins.Len()).Overlaps(s.Bins) {
			return parent, true
		}
	}
	return nil, false
}

func density(s *measure.Signal) float64 { return s.CN0Hz() / float64(s.Found.Bins.Len()) }

// bridged reports whether the spectrum was raised all the way from a signal to parent when the signal was found.
func bridged(s, parent *measure.Signal, env *Environment) bool {
	const raised = 1.5
	g := env.Gram
	over := s.Found.Slices.Within(g.Latest(g.Kept()))
	from, to := min(s.Bins.Middle(), parent.Bins.Middle()), max(s.Bins.Middle(), parent.Bins.Middle())
	for k := from; k < to && over.Len() > 0; k += spectrogram.CellBins / 2 {
		if g.Mean(over, spectrogram.Between(k, min(k+spectrogram.CellBins/2, to))) < raised {
			return false
		}
	}
	return over.Len() > 0
}

// tooWide rejects wide signals in the airband, where nothing is sent that is wider than a 25 kHz channel.
func tooWide(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	return nil, s.Found.Wide() && env.Airband(s.Hz)
}

// fmPause rejects the carrier that broadcast FM leaves in a pause of its programme. FM has constant power, so the whole
// of the wide signal collapses into one line of the same strength, with no AM.
func fmPause(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	// A real call of matching strength is given patienceS to show speech. The wide signal must have been heard within
	// pauseS, and its strength counts as at most quietRatio times that at which it was found. Returning FM shows some
	// AM too, so AM rules this out only if it is amRatio times the quadrature power.
	const levelRange, patienceS, pauseS, quietRatio, amRatio = 2.5, 0.8, 4, 50, 3
	// A wide signal that lasted less than briefS was a key click.
	const briefS = 0.5
	if !s.Line || !env.Airband(s.Hz) || s.Modulation.HasAM() && amRatio*s.Modulation.Quadrature() < s.Modulation.Power(0, math.Inf(1)) || !s.Gone && s.DurationS() < patienceS {
		return nil, false
	}
	for _, wide := range env.Signals {
		if wide.Line || !wide.Found.Wide() {
			continue
		}
		if ratio := s.CN0Hz() / min(wide.CN0Hz(), quietRatio*wide.InitialCN0Hz); math.Abs(wide.Hz-s.Hz) < wide.Found.WidthHz/8+band.NarrowHz/4 && max(ratio, 1/ratio) < levelRange &&
			(wide.DurationS() > briefS || !wide.Missing && !env.BeganTogether(s, wide)) && wide.EndS > s.StartS-pauseS && s.Found.Flank < 1+wide.Found.Density/2 {
			return nil, true
		}
	}
	return nil, false
}

// faintComb rejects a line that the spectrogram has seen alone, by chance, where the coherent search sees the rest of its comb.
func faintComb(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	// Calls that begin together seldom put so many further lines on one spacing.
	const combLines = 3
	return nil, s.Faint == nil && s.CN0Hz() < measure.JudgedCN0Hz && env.FaintCombLines(s) >= combLines
}

// alias rejects a signal from just outside the span, which passes the skirt of the radio's filter and appears one
// sample rate away. It fits a channel only at its true frequency, unless the rate is a multiple of the channel spacing.
func alias(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	rateHz := env.Gram.RateHz
	if !env.Watched(s.Hz) {
		return nil, true
	}
	if math.Abs(s.Hz) < band.AliasFreeShare*rateHz/2 || !env.Airband(s.Hz) || env.Guard(s.Hz) || band.AliasesOnRaster(rateHz) {
		return nil, false
	}
	outside := math.Abs(env.OffsetHz(s.Hz - math.Copysign(rateHz, s.Hz)))
	return nil, outside < usualOffsetHz && math.Abs(env.OffsetHz(s.Hz)) > outside+usualOffsetHz
}

// dc rejects the receiver's DC offset and the flicker noise around it. A real call on the centre is given patienceS to
// show speech.
func dc(s *measure.Signal, env *Environment) (*measure.Signal, bool) {
	const carrierHz, flickerHz, patienceS = 3, 1500, 1.5
	if s.Modulation.HasAM() && s.Locked() || s.Found.Keyed && !s.Gone && s.DurationS() < patienceS {
		return nil, false
	}
	if s.Line && s.Locked() {
		return nil, math.Abs(s.Hz) < carrierHz && (s.Found.Keyed || s.DurationS() > patienceS)
	}
	return nil, math.Abs(s.Hz) < flickerHz && s.Found.WidthHz < band.NarrowHz && s.CN0Hz() < flickerLimitCN0Hz && (s.Stability.Coherence() < 0.5 || !s.Line)
}

const (
	// These are the tolerances for comparing two frequencies: of locked carriers, of other lines, and of regions.
	lockedSlackHz, unlockedSlackHz, regionSlackHz = 12, 250, 4000
	// faintSlackHz is the same for a carrier of the coherent search.
	faintSlackHz = 25
	// Most carriers are within a few hundred hertz of their channel's centre.
	usualOffsetHz = 600
	// Below faintCN0Hz, 33 dB-Hz, a signal's start is too imprecise to compare with another's.
	faintCN0Hz = 2000
	// Flicker noise stays below flickerLimitCN0Hz, 55 dB-Hz.
	flickerLimitCN0Hz = 3e5
	// A stable carrier that is not faint is locked within lockingS.
	lockingS = 0.15
)

// slackHz returns the tolerance for comparing a signal's frequency with a multiple of its parent's.
func slackHz(s, parent *measure.Signal, multiple float64) float64 {
	switch {
	case !s.Line || !parent.Line:
		return regionSlackHz
	case !s.Locked() || !parent.Locked():
		return unlockedSlackHz * multiple
	case s.Faint != nil:
		// Its frequency may be that of any moment since its start, and its parent drifts and settles as an aircraft does.
		return faintSlackHz * (1 + multiple)
	}
	return lockedSlackHz*(1+multiple) + 2*s.Stability.JitterHz() + multiple*parent.Stability.DriftHzPerS/3
}

func faint(s *measure.Signal) bool { return s.CN0Hz() < faintCN0Hz }

// follows reports whether a signal's start and end are consistent with parent having caused it.
func follows(s, parent *measure.Signal, env *Environment) bool {
	// A faint signal may seem to begin early, and one beside a spur late.
	const earlySlices, lateSlices = 25, 6
	// A signal without a carrier cannot cause one that has a stable carrier.
	if parent == s || outlasts(s, parent) || s.Line && s.Locked() && !parent.Line {
		return false
	}
	// The coherent search may place a start a second early, so it is enough that the parent was on for half of the time.
	if s.Faint != nil && 2*(min(s.EndAt, parent.EndAt)-max(s.StartAt, parent.StartAt)) > s.EndAt-s.StartAt {
		return true
	}
	return s.Supposed() || env.BeganTogether(s, parent) || s.EndAt > parent.StartAt && s.StartAt < parent.EndAt && (faint(s) && s.StartAt > parent.StartAt-earlySlices || s.StartAt >= parent.StartAt) && (faint(s) || s.StartAt < parent.StartAt+lateSlices && s.Crowded() || !s.Found.Keyed || s.Edges.Unseen || s.Edges.Lead > 0.2 || !s.Locked())
}
