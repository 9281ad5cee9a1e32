package detect

import (
	"math"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/radio/band"
)

// The places of the features.
const (
	bestSigmas = iota
	shortSigmas
	mediumSigmas
	longSigmas
	pairSigmas
	energySigmas
	lengthS
	widthHz
	offsetHz
	symmetry
	flankDB
	neighbourDB
	mirrorDB
	riseDB
	// FeatureCount is the number of features.
	FeatureCount
)

// Features is the evidence for a candidate. None of it depends on gain.
type Features event.Evidence

// FeatureNames names the features, in order.
func FeatureNames() []string {
	return []string{
		bestSigmas: "best_sigmas", shortSigmas: "last_80ms_sigmas", mediumSigmas: "last_500ms_sigmas",
		longSigmas: "last_2s_sigmas", pairSigmas: "two_bin_sigmas", energySigmas: "channel_sigmas",
		lengthS: "length_s", widthHz: "width_hz", offsetHz: "offset_hz", symmetry: "sideband_symmetry",
		flankDB: "flank_db", neighbourDB: "neighbour_db", mirrorDB: "mirror_db", riseDB: "broadband_rise_db",
	}
}

// Inputs appends the features to dst[:0] as a network takes them, each within about ±2.
// Evidence is relative to the best, so that what is learned near the gate holds further out.
func (f Features) Inputs(dst []float64) []float64 {
	best := max(float64(f[bestSigmas]), 1)
	share := func(i int) float64 { return 2*float64(f[i])/best - 1 }
	in := [FeatureCount]float64{
		bestSigmas: (best - 6) / 2, shortSigmas: share(shortSigmas), mediumSigmas: share(mediumSigmas),
		longSigmas: share(longSigmas), pairSigmas: float64(f[pairSigmas]) - best, energySigmas: share(energySigmas),
		lengthS: math.Log(float64(f[lengthS]) + 0.02), widthHz: float64(f[widthHz]) / band.NarrowHz,
		offsetHz: math.Abs(float64(f[offsetHz]))/600 - 2, symmetry: 2*float64(f[symmetry]) - 1,
		flankDB: float64(f[flankDB]) / 3, neighbourDB: float64(f[neighbourDB]) / 20,
		mirrorDB: float64(f[mirrorDB]) / 20, riseDB: float64(f[riseDB]) / 2,
	}
	dst = dst[:0]
	for _, v := range in {
		dst = append(dst, max(-2, min(v, 2)))
	}
	return dst
}

// Example is one look at a candidate that nothing else explains, for training.
type Example struct {
	Features Features
	// Offset is −ln of how often white noise gives this much evidence, per hour
	// and 2.4 MHz. A network's output is added to it.
	Offset                    float64
	FrequencyHz, StartS, EndS float64
}

// features measures a finding whose slices are in the view.
func (s *Sensor) features(f *finding) Features {
	peak, all := int(math.Round(f.center)), s.background.all()
	expected := average(s.background.limit, f.bins) * f.flank
	last := func(seconds float64) float64 {
		slices := span{max(f.since, s.history.now-s.slicesIn(seconds)+1), s.history.now}
		return sigmas(s.history.mean(slices, f.bins), expected, s.history.looks(slices), f.bins)
	}
	highestDB := func(bins span) float64 { return dsp.DB(max(1, s.highest(bins.within(all))+1)) }

	// A carrier between two bins shows better in their sum.
	pair := f.bins
	if f.line && f.center < float64(pair.lo) {
		pair.lo--
	} else if f.line {
		pair.hi++
	}
	reach, channel := s.binsIn(sidebandHz), s.binsIn(band.NarrowHz)
	lower, upper := span{peak - reach, peak - 2}, span{peak + 2, peak + reach}
	below, above := s.view.over(lower), s.view.over(upper)
	airHz := s.airHz(f.center)

	var out Features
	for i, v := range [FeatureCount]float64{
		bestSigmas: f.sigmas, shortSigmas: last(0.08), mediumSigmas: last(0.5), longSigmas: last(2),
		pairSigmas:   sigmas(s.view.over(pair), average(s.background.limit, pair)*f.flank, s.background.discount(s.view.looks, peak), pair),
		energySigmas: f.channelSigmas,
		lengthS:      float64(f.slices.len()) * s.sliceS,
		widthHz:      f.widthHz,
		offsetHz:     airHz - s.config.Plan.Channels[s.config.Plan.Nearest(airHz)].FrequencyHz,
		symmetry:     min(below, above) / max(below, above, 1e-9),
		flankDB:      dsp.DB(f.flank),
		neighbourDB:  max(highestDB(around(peak-channel, 2)), highestDB(around(peak+channel, 2))),
		mirrorDB:     highestDB(around(len(s.claims)-peak, 1)),
		riseDB:       dsp.DB(s.floor.level / s.floor.settled),
	} {
		out[i] = float32(v)
	}
	return out
}
