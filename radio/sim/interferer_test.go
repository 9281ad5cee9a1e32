package sim

import (
	"bytes"
	"math"
	"math/cmplx"
	"testing"
)

// radiating returns a scene of one loud interferer with next to no noise.
func radiating(durationS, offsetHz float64, v Interferer) Scene {
	v.FrequencyHz, v.CN0DBHz = testCenterHz+offsetHz, loudDBHz
	scene := testScene(durationS)
	scene.NoiseDBFS, scene.Interferers = silentDBFS, []Interferer{v}
	return scene
}

// discriminate returns the frequency from each sample to the next, in Hz.
func discriminate(x []complex64) []complex64 {
	hz := make([]complex64, len(x)-1)
	for i := range hz {
		hz[i] = complex(float32(cmplx.Phase(complex128(x[i+1])*cmplx.Conj(complex128(x[i])))/(2*math.Pi)*testRateHz), 0)
	}
	return hz
}

func meanHz(x []complex64) float64 { return real(line(discriminate(x), 0)) }

// everyKind holds one interferer of each kind that can be heard in the span.
var everyKind = []Interferer{
	{Kind: SteadyLine, DriftHzPerS: 8, LinewidthHz: 2},
	{Kind: Comb, Count: 4, SpacingHz: 11_111, UnevenDB: 6, StartS: 0.3},
	{Kind: Cluster, OffsetsHz: []float64{1700, -9100}, DriftHzPerS: -300},
	{Kind: WarmingClock, WarmUpHz: 3000, WarmUpS: 1, StartS: 0.2},
	{Kind: SwitchingSupply, Count: 2, SpacingHz: 30e3, WanderHz: 2000, WanderS: 0.3, LoadStepHz: 1000, LoadStepS: 0.4},
	{Kind: RCOscillator}, {Kind: MainsLines}, {Kind: VideoLines},
	{Kind: BroadcastFM, DeviationHz: 30e3, PauseS: 0.2},
	{Kind: Pager, BurstS: 0.3, PeriodS: 0.7}, {Kind: OOK, BurstS: 0.2, PeriodS: 0.6}, {Kind: NarrowFM},
	{Kind: GFSK, FourLevel: true}, {Kind: DigitalBlock, BurstS: 0.2, PeriodS: 0.5},
	{Kind: Blip, StartS: 0.505, DurationS: 0.04},
}

func TestALineIsAPureTone(t *testing.T) {
	for _, offsetHz := range []float64{0, 156.25, -31_415.9, 70_003.3} {
		x := render(t, radiating(1, offsetHz, Interferer{Kind: SteadyLine}))
		tone := norm(line(x, offsetHz/testRateHz))
		near(t, "the level", db(tone/loudPower), 0, 0.01)
		below(t, "all else, in dBc", db(math.Abs(power(x)/tone-1)), -60)
	}
}

// Fainter lines are drawn with fewer bins. The same seed gives the same noise, so a difference leaves the line.
func TestWhatIsCutFromALineIsTooFaintToFind(t *testing.T) {
	scene := testScene(1)
	noise := render(t, scene)
	for i := range 16 {
		// The offsets step through one bin.
		cn0DBHz, offsetHz := []float64{36, 48, 60, 70}[i%4], 12_188+39*float64(i/4)
		scene.Interferers = []Interferer{{Kind: SteadyLine, FrequencyHz: testCenterHz + offsetHz, CN0DBHz: cn0DBHz}}
		x := render(t, scene)
		for i := range x {
			x[i] -= noise[i]
		}
		density := amplitude(2*defaultNoiseDBFS) / testRateHz
		tone := norm(line(x, offsetHz/testRateHz))
		near(t, "C/N0", db(tone/density), cn0DBHz, 0.05)
		below(t, "all its sidebands together, in dB-Hz", db(math.Abs(power(x)-tone)/density), 5)
	}
}

func TestACombComesUpTogether(t *testing.T) {
	x := render(t, radiating(1, -50e3, Interferer{Kind: Comb, Count: 5, SpacingHz: 23_400, UnevenDB: 10, StartS: 0.5}))
	below(t, "the power before", db(power(during(x, 0, 0.493))/loudPower), -90)
	least, most := 0.0, -100.0
	for n := range 5 {
		level := lineDB(during(x, 0.507, 0.6), -50e3+23_400*float64(n)) - db(loudPower)
		near(t, "a line's level", level, -5, 5.05)
		least, most = min(least, level), max(most, level)
	}
	below(t, "the weakest over the strongest", least-most, -2)
}

func TestAClockWarmsExponentially(t *testing.T) {
	x := render(t, radiating(3, 5e3, Interferer{Kind: WarmingClock, StartS: 0.5, WarmUpHz: -900, WarmUpS: 1.2, DriftHzPerS: 8}))
	for _, sinceS := range []float64{0.2, 1, 2.3} {
		near(t, "the frequency", meanHz(during(x, 0.45+sinceS, 0.55+sinceS)), 5e3-900*(1-math.Exp(-sinceS/1.2))+8*sinceS, 2)
	}
}

// The coherence of a Lorentzian line falls as exp(-π·linewidth·lag).
func TestLinewidth(t *testing.T) {
	x := render(t, radiating(20, 0, Interferer{Kind: SteadyLine, LinewidthHz: 5}))
	lag, sum := int(0.05*testRateHz), 0.0
	for i := range x[lag:] {
		sum += real(complex128(x[i+lag])*cmplx.Conj(complex128(x[i]))) / loudPower / float64(len(x)-lag)
	}
	near(t, "the coherence", sum, math.Exp(-math.Pi*5*0.05), 0.07)
}

func TestModulationOfInterferers(t *testing.T) {
	for _, c := range []struct {
		v Interferer
		// rateHz is where the envelope, or else the frequency, has its strongest line.
		rateHz float64
		am     bool
		// rmsHz is the rms deviation.
		lowRMSHz, highRMSHz float64
	}{
		{Interferer{Kind: MainsLines, ModulationHz: 120}, 120, true, 0, 5},
		{Interferer{Kind: SwitchingSupply, DeviationHz: 1000}, 100, true, 400, 800},
		{Interferer{Kind: RCOscillator, DeviationHz: 300}, 0, false, 260, 340},
		{Interferer{Kind: Pager, ModulationHz: 512}, 256, false, 4000, 4500},
		{Interferer{Kind: GFSK, FourLevel: true}, 0, false, 1200, 1800},
		{Interferer{Kind: NarrowFM}, 0, false, 200, 1800},
		{Interferer{Kind: BroadcastFM, DeviationHz: 20e3, Music: true, Stereo: true}, pilotHz, false, 5e3, 8e3},
	} {
		t.Run(string(c.v.Kind), func(t *testing.T) {
			x := render(t, radiating(1, 0, c.v))
			swing, level := discriminate(x), envelope(x)
			near(t, "the rms deviation", math.Sqrt(power(swing)), (c.lowRMSHz+c.highRMSHz)/2, (c.highRMSHz-c.lowRMSHz)/2)
			if c.am {
				near(t, "the envelope's share at the rate", 2*norm(line(level, c.rateHz/testRateHz))/power(level), 0.75, 0.26)
				return
			}
			below(t, "the rms of AM", math.Sqrt(power(level)), 0.02)
			if c.rateHz > 0 {
				below(t, "the deviation beside the rate over that at it", lineDB(swing, 1.1*c.rateHz)-lineDB(swing, c.rateHz), -20)
			}
		})
	}
}

func TestVideoBlanksOnceAFrame(t *testing.T) {
	level := envelope(render(t, radiating(1, 0, Interferer{Kind: VideoLines, ModulationHz: 75, Depth: 0.3})))
	blanks := 0
	for i := range level[1:] {
		if real(level[i]) > -0.7 && real(level[i+1]) <= -0.7 {
			blanks++
		}
	}
	near(t, "the blanks in a second", float64(blanks), 75, 1)
}

func TestMonoBroadcastIsABareCarrierInItsPauses(t *testing.T) {
	x := render(t, radiating(4, 0, Interferer{Kind: BroadcastFM, DeviationHz: 40e3, Music: true, PauseS: 1}))
	near(t, "the carrier in a pause", lineDB(during(x, 1.8, 2.2), 0), db(loudPower), 0.1)
	below(t, "the carrier under programme", lineDB(during(x, 0, 1), 0)-db(loudPower), -20)
}

func TestOOKIsOnOrOff(t *testing.T) {
	on, off := 0.0, 0.0
	level := envelope(render(t, radiating(1, 0, Interferer{Kind: OOK, ModulationHz: 1000})))
	for _, v := range level {
		if real(v) > -0.1 {
			on++
		} else if real(v) < -0.9 {
			off++
		}
	}
	near(t, "the share on", on/float64(len(level)), 0.4, 0.1)
	near(t, "the share off", off/float64(len(level)), 0.5, 0.12)
}

func TestADigitalBlockIsFlat(t *testing.T) {
	s := welch(render(t, radiating(2, 20e3, Interferer{Kind: DigitalBlock, WidthHz: 40e3})), 1024)
	near(t, "the power", db(s.power(-80e3, 80e3)/loudPower), 0, 0.1)
	near(t, "the slope", s.densityDB(2e3, 10e3)-s.densityDB(30e3, 38e3), 0, 0.3)
	below(t, "what lies outside", s.densityDB(46e3, 70e3)-s.densityDB(2e3, 38e3), -50)
}

func TestASweepCrossesTheSpanOnTime(t *testing.T) {
	// It reaches the centre 50 ms after each start, and stays in the span for 40 ms.
	scene := radiating(0.6, 0, Interferer{Kind: SweptTone, StartS: 0.1, WidthHz: 400e3, SweepHzPerS: -4e6, PeriodS: 0.25})
	x := render(t, scene)
	for _, atS := range []float64{0.15, 0.4} {
		near(t, "the frequency", meanHz(during(x, atS+0.009, atS+0.011)), -40e3, 30)
		near(t, "the level", db(power(during(x, atS-0.015, atS+0.015))/loudPower), 0, 0.01)
		if _, ok := scene.InterfererAt(testCenterHz-40e3, atS+0.009, atS+0.011); !ok {
			t.Errorf("no sweep is named at %g s", atS)
		}
	}
	below(t, "the power between", db(power(during(x, 0.18, 0.37))/loudPower), -90)
	if _, ok := scene.InterfererAt(testCenterHz-40e3, 0.17, 0.4); ok {
		t.Error("a sweep is named between its passes")
	}
}

func TestInterfererAtCoversThePowerAndLittleElse(t *testing.T) {
	const size, sliceS = 4000, 0.1
	const binHz = testRateHz / size
	for _, v := range everyKind {
		scene := radiating(2, -12e3, v)
		scene.Receiver.PPM = 20
		x := render(t, scene)
		var named, all, cells float64
		for slice := range 20 {
			fromS := float64(slice) * sliceS
			for k, p := range welch(during(x, fromS, fromS+sliceS), size) {
				hz := testCenterHz + float64((k+size/2)%size-size/2)*binHz
				all += p
				// The window spreads a line over two bins to each side.
				if got, ok := scene.InterfererNear(hz, 2*binHz, fromS, fromS+sliceS); ok && got.Kind == v.Kind {
					named, cells = named+p, cells+1
				}
			}
		}
		below(t, string(v.Kind)+": the share of power not named", 1-named/all, 0.03)
		if v.Kind != BroadcastFM {
			below(t, string(v.Kind)+": the share of the spectrogram named", cells/20/size, 0.15)
		}
	}
}

func TestInterfererAtPrefersTheNarrowest(t *testing.T) {
	scene := testScene(10)
	scene.Receiver = Receiver{DCDBFS: -40, ImageDB: 30, AliasDB: 10, Spurs: []Spur{{testCenterHz + 21e3, 40}}}
	scene.Interferers = []Interferer{
		{Kind: DigitalBlock, FrequencyHz: testCenterHz + 20e3, CN0DBHz: 70, StartS: 2, DurationS: 3},
		{Kind: SteadyLine, FrequencyHz: testCenterHz + 22e3, CN0DBHz: 30},
		{Kind: OutsideCall, FrequencyHz: testCenterHz + 90e3, CN0DBHz: 60},
	}
	for _, c := range []struct {
		offsetHz, atS float64
		want          InterfererKind
	}{
		{21e3, 3, ReceiverSpur}, {22e3, 3, SteadyLine}, {23e3, 3, DigitalBlock}, {23e3, 1, ""}, {23e3, 6, ""},
		{0, 1, ReceiverSpur}, {-22e3, 3, DigitalBlock}, {-22e3, 1, ""}, {-70e3, 1, OutsideCall},
	} {
		if got, _ := scene.InterfererAt(testCenterHz+c.offsetHz, c.atS, c.atS+0.1); got.Kind != c.want {
			t.Errorf("at %g Hz and %g s: got %q, want %q", c.offsetHz, c.atS, got.Kind, c.want)
		}
	}
}

func TestInterferersAreTheSameHoweverRead(t *testing.T) {
	scene := Site(3, SiteOptions{RateHz: testRateHz, DurationS: 1.5, CallsPerS: 2, Clutter: 1})
	for i, v := range everyKind {
		v.FrequencyHz, v.CN0DBHz = scene.CenterHz+float64(i-8)*9e3, 50
		scene.Interferers = append(scene.Interferers, v)
	}
	if !bytes.Equal(drain(t, open(t, scene), 1<<20), drain(t, open(t, scene), 8, 4096, 808)) {
		t.Error("the samples depend on the size of reads")
	}
}

func TestInterferersFollowTheTuning(t *testing.T) {
	for _, kind := range []InterfererKind{SteadyLine, MainsLines} {
		scene := radiating(1, 500e3, Interferer{Kind: kind})
		below(t, "the power outside the span", db(power(render(t, scene))/loudPower), -90)
		source := open(t, scene)
		if _, err := source.Tune(testCenterHz + 487_654); err != nil {
			t.Fatal(err)
		}
		data := drain(t, source, 1<<20)
		x := make([]complex64, len(data)/8)
		scene.Format.Decode(x, data)
		near(t, "the line after a retune", lineDB(during(x, 0.1, 0.9), 12_346), db(loudPower), 0.05)
	}
}
