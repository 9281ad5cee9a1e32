package sim

import (
	"cmp"
	"math"
	"math/rand/v2"

	"sensed/dsp/iq"
	"sensed/radio/band"
)

const (
	// callSpanShare of the span, in its middle, holds the calls. The outer tenth
	// on each side belongs to aliases.
	callSpanShare = 0.78
	// quietest8BitDBFS is noise of 0.9 steps rms, to which rounding adds 0.4 dB.
	quietest8BitDBFS = -40
)

// SiteOptions says what Site makes.
type SiteOptions struct {
	// RateHz is 2.4 MS/s and DurationS a minute, if they are 0.
	RateHz, DurationS float64
	// The calls' levels lie between these, or between 36 and 80 dB-Hz if they are 0.
	LeastCN0DBHz, MostCN0DBHz float64
	// CallsPerS is the mean rate of calls. Fewer are made where there is no room.
	CallsPerS float64
	// Clutter scales the number of interferers: 1 is a noisy suburb, and 0 has none.
	Clutter float64
}

// site draws the parts of a Scene.
type site struct {
	SiteOptions
	Scene Scene
	rand  *rand.Rand
	// talkHz holds the channels that carry voice, and dataHz those for ACARS and VDL2.
	talkHz, dataHz []float64
	// grounds holds the ground station of each voice channel.
	grounds map[float64]Signal
}

// Site returns an airband site drawn at random: a receiver with faults,
// interferers, and calls. Every call is in Signals, by start, with its Kind and
// DurationS set, and is placed only where a detector can be asked to find it.
// No interferer is keyed like a call.
func Site(seed uint64, o SiteOptions) Scene {
	s := newSite(seed, o)
	s.tune()
	s.chooseChannels()
	s.buildReceiver()
	s.addClutter()
	s.addCalls()
	return s.Scene
}

func newSite(seed uint64, o SiteOptions) *site {
	o.RateHz, o.DurationS = cmp.Or(o.RateHz, 2.4e6), cmp.Or(o.DurationS, 60)
	o.LeastCN0DBHz = cmp.Or(o.LeastCN0DBHz, min(36, cmp.Or(o.MostCN0DBHz, 36)))
	o.MostCN0DBHz = max(cmp.Or(o.MostCN0DBHz, 80), o.LeastCN0DBHz)
	return &site{
		SiteOptions: o, rand: newRand(subseed(seed, siteSeed)), grounds: map[float64]Signal{},
		Scene: Scene{Name: "site", Seed: seed, RateHz: o.RateHz, DurationS: o.DurationS},
	}
}

func (s *site) chance(p float64) bool                { return s.rand.Float64() < p }
func (s *site) uniform(low, high float64) float64    { return uniform(s.rand, low, high) }
func (s *site) logUniform(low, high float64) float64 { return logUniform(s.rand, low, high) }
func (s *site) sign() float64                        { return float64(2*s.rand.IntN(2) - 1) }
func (s *site) oneOf(values ...float64) float64      { return values[s.rand.IntN(len(values))] }

func (s *site) poisson(mean float64) (n int) {
	for sum := s.rand.ExpFloat64(); sum < mean; sum += s.rand.ExpFloat64() {
		n++
	}
	return n
}

func onRaster(hz, spacingHz float64) float64 {
	return math.Round(math.Round(hz/spacingHz) * spacingHz)
}

func (s *site) tune() {
	marginHz := min(s.RateHz/2, (band.HighHz-band.LowHz)/2)
	hz := s.uniform(band.LowHz+marginHz, band.HighHz-marginHz)
	if s.chance(0.25) && s.RateHz < 4e6 {
		hz = band.GuardHz + s.uniform(-0.35, 0.35)*s.RateHz
	}
	switch p := s.rand.Float64(); {
	case p < 0.3:
		// A channel lies on DC.
		hz = onRaster(hz, band.WideHz)
	case p < 0.8:
		hz = onRaster(hz, band.WideHz) + band.WideHz/2
	default:
		hz = onRaster(hz, 100)
	}
	s.Scene.CenterHz = hz
}

func (s *site) holdsCalls(hz float64) bool {
	return math.Abs(hz-s.Scene.CenterHz) <= callSpanShare/2*s.RateHz && hz >= band.LowHz && hz <= band.HighHz-band.WideHz
}

// channel returns a channel that can hold calls, or 0 if the span has none.
func (s *site) channel(spacingHz float64) float64 {
	for range 50 {
		if hz := onRaster(s.Scene.CenterHz+s.uniform(-0.5, 0.5)*s.RateHz, spacingHz); s.holdsCalls(hz) {
			return hz
		}
	}
	return 0
}

func (s *site) chooseChannels() {
	// Each channel is then busy for a tenth to a third of the time.
	for range 2 + int(min(s.CallsPerS*s.uniform(10, 30), s.RateHz/band.WideHz)) {
		s.talkHz = append(s.talkHz, s.channel(s.oneOf(band.WideHz, band.NarrowHz)))
	}
	if dcHz := onRaster(s.Scene.CenterHz, band.WideHz); dcHz == s.Scene.CenterHz && s.chance(0.7) {
		s.talkHz = append(s.talkHz, dcHz)
	}
	if s.holdsCalls(band.GuardHz) {
		s.talkHz = append(s.talkHz, band.GuardHz)
	}
	if s.chance(0.4) {
		s.talkHz = append(s.talkHz, onRaster(s.talkHz[0]+s.sign()*band.NarrowHz, band.NarrowHz))
	}
	for range 2 + s.rand.IntN(2) {
		s.dataHz = append(s.dataHz, s.channel(band.WideHz))
	}
}

// buildReceiver draws faults within the ranges measured in public captures, and a little beyond.
func (s *site) buildReceiver() {
	scene, r := &s.Scene, &s.Scene.Receiver
	scene.Format = [...]iq.Format{iq.CU8, iq.CU8, iq.CU8, iq.CS8, iq.CS16, iq.CF32}[s.rand.IntN(6)]
	// The strongest call needs 6 dB for its peaks and some room beside it.
	loudestDBFS := min(-22, decibels(s.RateHz)-s.MostCN0DBHz-10)
	quietestDBFS := float64(quietest8BitDBFS)
	if scene.Format.Size() > 2 {
		quietestDBFS = -60
	}
	scene.NoiseDBFS = s.uniform(quietestDBFS, max(loudestDBFS, quietestDBFS))
	// spareDB is how far the gain can fall before rounding hides the noise.
	spareDB := scene.NoiseDBFS - quietestDBFS

	r.DroopDB, r.RollOffDB = s.uniform(0, 3), s.uniform(2, 14)
	if s.chance(0.8) {
		r.DCDBFS, r.SkirtHz = scene.NoiseDBFS-decibels(s.RateHz)+s.uniform(32, 62), s.logUniform(30, 3e3)
		r.DCDBFS = min(r.DCDBFS, -25)
	}
	if s.chance(0.5) {
		r.ImageDB, r.ImagePhaseDeg = s.uniform(32, 60), s.uniform(-180, 180)
	}
	if s.chance(0.5) {
		r.PPM = s.uniform(-1.5, 1.5)
	}
	if s.chance(0.6) {
		r.AliasDB = s.uniform(6, 30)
	}
	for range s.poisson(1.5) {
		r.Bumps = append(r.Bumps, FloorBump{s.uniform(-0.45, 0.45) * s.RateHz, s.logUniform(30e3, max(s.RateHz/3, 30e3)), s.sign() * s.uniform(1, 3.5)})
	}
	if s.chance(0.5) {
		r.WobbleDB = s.logUniform(0.2, 1.7)
	}
	if s.chance(0.3) {
		r.Kurtosis = s.logUniform(0.3, 9)
	}
	if s.chance(0.15) {
		r.Dropouts = Dropouts{PerS: s.logUniform(0.02, 0.2), LengthS: s.uniform(0.005, 0.03), DepthDB: s.uniform(4, 14)}
	}
	if s.chance(0.2) {
		r.Impulses = Impulses{PerS: s.logUniform(0.5, 10), LengthS: s.logUniform(2e-4, 3e-3), LevelDB: s.uniform(5, 15)}
	}
	if s.chance(0.3) {
		r.Oscillator.NoiseDBcHz, r.Oscillator.CornerHz = s.uniform(-100, -83), s.logUniform(5e3, 40e3)
	}
	if s.chance(0.25) {
		r.Oscillator.SidebandDB, r.Oscillator.SidebandHz = s.uniform(48, 66), s.uniform(12e3, min(90e3, s.RateHz/3))
	}
	strongestDBFS := scene.NoiseDBFS + s.MostCN0DBHz - decibels(s.RateHz)
	switch p := s.rand.Float64(); {
	case p < 0.25:
		r.CompressionDBFS = min(max(strongestDBFS+s.uniform(2, 12), scene.NoiseDBFS+15), 6)
	case p < 0.37 && spareDB > 0:
		r.AGC = AGC{scene.NoiseDBFS + s.uniform(1, 8), min(spareDB, 13), s.logUniform(0.005, 0.1), s.logUniform(0.1, 1)}
	case p < 0.47:
		r.GainSteps = s.excursion(-min(spareDB, s.uniform(2, 12)))
	}
	if s.chance(0.1) {
		r.NoiseSteps = s.excursion(s.uniform(2, 8))
	}
}

// excursion returns a step, and its undoing some seconds later.
func (s *site) excursion(db float64) []Step {
	atS := s.uniform(0.1, 0.9) * s.DurationS
	return []Step{{atS, db}, {atS + s.logUniform(1, 20), -db}}
}
