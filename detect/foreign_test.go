package detect_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
	"sensed/radio/sim"
)

const foreignHz = 446e6

// only returns the one call that there should be.
func (o *outcome) only(t *testing.T, startS, endS float64, kind event.Kind) event.Transmission {
	t.Helper()
	if len(o.calls) != 1 {
		t.Fatalf("got %d calls: %+v", len(o.calls), o.calls)
	}
	c := o.calls[0]
	if math.Abs(c.StartS-startS) > 0.1 || math.Abs(c.StartS+c.DurationS-endS) > 0.1 || c.Kind != kind {
		t.Errorf("got %s, want %s from %g to %g s", brief(c), kind, startS, endS)
	}
	return c
}

func TestASignalInAnotherBandIsOneCallOfItsKindOnAllItsChannels(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		sim.Interferer
		kind         event.Kind
		fewest, most int
	}{
		"narrow FM":  {sim.Interferer{Kind: "nfm", CN0DBHz: 56}, event.KindFM, 1, 1},
		"talk on FM": {sim.Interferer{Kind: "broadcast", CN0DBHz: 62, PauseS: 0.4}, event.KindFM, 3, 7},
		"music":      {sim.Interferer{Kind: "broadcast", CN0DBHz: 66, Music: true, Stereo: true}, event.KindFM, 5, 7},
		"pager":      {sim.Interferer{Kind: "pager", CN0DBHz: 52}, event.KindDigital, 1, 1},
		"4FSK":       {sim.Interferer{Kind: "gfsk", CN0DBHz: 50, FourLevel: true}, event.KindDigital, 1, 1},
		"200 kHz":    {sim.Interferer{Kind: "digital", CN0DBHz: 63, WidthHz: 200e3}, event.KindDigital, 9, 9},
		"550 kHz":    {sim.Interferer{Kind: "digital", CN0DBHz: 68, WidthHz: 550e3}, event.KindDigital, 23, 23},
		"AM":         {sim.Interferer{Kind: "outside", CN0DBHz: 52}, event.KindVoice, 1, 1},
	} {
		for _, startS := range []float64{0, 0.6} {
			t.Run(fmt.Sprint(name, " from ", startS), func(t *testing.T) {
				t.Parallel()
				const lengthS, signalHz = 2, foreignHz + 100e3
				seed := *firstSeed
				c := c
				c.FrequencyHz, c.StartS, c.DurationS, c.CN0DBHz = signalHz, startS, lengthS, c.CN0DBHz+12*random(seed).Float64()
				scene := sim.Scene{Seed: seed, CenterHz: foreignHz, RateHz: 1.024e6, Format: iq.CS16, NoiseDBFS: -45, DurationS: 3.5, Interferers: []sim.Interferer{c.Interferer}}
				scene.Receiver = sim.Receiver{DroopDB: 2, DCDBFS: -40, Spurs: []sim.Spur{{FrequencyHz: foreignHz - 410e3, CN0DBHz: 45}}}
				o := listen(t, simulate(t, scene), detect.Options{})
				call, busy := o.only(t, startS, startS+lengthS, c.kind), 0
				for _, tally := range o.ledger {
					if tally.BusyS > 0.75*lengthS {
						busy++
					}
				}
				if call.FrequencyHz != signalHz || math.Abs(call.CN0DBHz-c.CN0DBHz) > 2 || busy < c.fewest || busy > c.most {
					t.Errorf("%.1f dB-Hz gave %s, and %d busy channels", c.CN0DBHz, brief(call), busy)
				}
			})
		}
	}
}

func TestNeighboursInAnotherBandStayApart(t *testing.T) {
	t.Parallel()
	scene := sim.Scene{Seed: *firstSeed, CenterHz: foreignHz, RateHz: 250e3, Format: iq.CS16, NoiseDBFS: -45, DurationS: 4, Interferers: []sim.Interferer{
		{Kind: "nfm", FrequencyHz: foreignHz + 25e3, CN0DBHz: 70, StartS: 0.5, DurationS: 3},
		{Kind: "gfsk", FrequencyHz: foreignHz + 50e3, CN0DBHz: 58, StartS: 1, DurationS: 1},
		{Kind: "nfm", FrequencyHz: foreignHz + 75e3, CN0DBHz: 64, StartS: 1.4, DurationS: 2.3},
	}}
	o := listen(t, simulate(t, scene), detect.Options{})
	slices.SortFunc(o.calls, func(a, b event.Transmission) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
	if !slices.EqualFunc(o.calls, scene.Interferers, func(c event.Transmission, want sim.Interferer) bool {
		return c.FrequencyHz == want.FrequencyHz && math.Abs(c.StartS-want.StartS) < 0.05 && math.Abs(c.DurationS-want.DurationS) < 0.08
	}) {
		t.Errorf("got %+v", o.calls)
	}
}

// filtered saves a scene as another program would after a channel filter, which reaches reachHz to each side, or none for 0.
func filtered(t *testing.T, scene sim.Scene, reachHz float64, format iq.Format) *iqfile.File {
	scene.Format = iq.CF32
	block, info := record(t, scene)
	x := make([]complex64, block.Len())
	block.Format.Decode(x, block.Data)
	y := slices.Clone(x)
	window := dsp.Hann(2 * int(info.RateHz/1500))
	if reachHz > 0 {
		clear(y)
	}
	for k := 0; k < len(window) && reachHz > 0; k++ {
		d := float64(k-len(window)/2) + 1e-9
		tap := float32(window[k] * math.Sin(2*math.Pi*reachHz/info.RateHz*d) / (math.Pi * d))
		for i, v := range x[:len(x)-k] {
			y[i+k] += dsp.Scaled(v, tap)
		}
	}
	data, path := make([]byte, len(y)*format.Size()), filepath.Join(t.TempDir(), "x."+format.String())
	format.Encode(data, y)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := iqfile.Open(path, radio.Settings{CenterHz: info.CenterHz, RateHz: info.RateHz})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestANarrowOrFilteredRecordingGivesTheSignalOnItsCentre(t *testing.T) {
	t.Parallel()
	for i := range uint64(30) {
		rng := random(100**firstSeed + i)
		rateHz, reachHz := []float64{48e3, 48e3, 62.5e3, 96e3, 192e3}[i%5], []float64{0, 6250, 12500}[i%3]
		startS, endS, cn0DBHz := 0.3+rng.Float64()/2, 2+rng.Float64()/2, 54+22*rng.Float64()
		if i%4 == 0 && reachHz != 6250 {
			startS, endS = 0, 3
		}
		scene, kind := sim.Scene{Seed: i, CenterHz: foreignHz, RateHz: rateHz, NoiseDBFS: -45, DurationS: 3}, event.Kind("")
		other := sim.Interferer{FrequencyHz: foreignHz + 30, CN0DBHz: cn0DBHz, StartS: startS, DurationS: endS - startS}
		switch i % 7 {
		case 0, 1, 2:
			scene.CenterHz, kind = 127.35e6, event.KindVoice
			scene.Signals = []sim.Signal{{FrequencyHz: scene.CenterHz, OffsetHz: 40 * float64(i%2), CN0DBHz: cn0DBHz, StartS: startS, DurationS: endS - startS}}
			if rateHz > 100e3 && reachHz == 0 {
				scene.Signals[0].OffsetHz = 40
			}
		case 3:
			other.Kind, kind = "nfm", event.KindFM
		case 4, 5:
			other.Kind, kind = "gfsk", event.KindDigital
		}
		if other.Kind != "" {
			scene.Interferers = []sim.Interferer{other}
		}
		t.Run(fmt.Sprintf("%d %v within %g at %v", i, kind, reachHz, band.Hz(rateHz)), func(t *testing.T) {
			t.Parallel()
			o := listen(t, filtered(t, scene, reachHz, []iq.Format{iq.CS16, iq.CF32}[i/2%2]), detect.Options{})
			if kind != "" {
				if c := o.only(t, startS, endS, kind); c.FrequencyHz != scene.CenterHz || math.Abs(c.CN0DBHz-cn0DBHz) > 2.5 {
					t.Errorf("%.1f dB-Hz gave %s", cn0DBHz, brief(c))
				}
			} else if len(o.calls) > 0 {
				t.Errorf("noise gave %+v", o.calls)
			}
			beyond := o.tally(scene.CenterHz + band.WideHz)
			if on := o.tally(scene.CenterHz); on.ObservedS < 2.9 || reachHz > 0 && beyond.ObservedS > 0 {
				t.Errorf("the centre was observed for %g s, and a channel beyond the filter for %g s", on.ObservedS, beyond.ObservedS)
			}
		})
	}
}

func TestANarrowSpanIsWatchedToItsEdgesThroughItsFaults(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		scene := sim.Scene{Seed: seed, CenterHz: channelHz(0) + 1000, RateHz: 48e3, NoiseDBFS: -40, Format: iq.CS16, DurationS: 14}
		scene.Receiver = sim.Receiver{
			DroopDB: 1, DCDBFS: -45, WobbleDB: 0.4, Impulses: sim.Impulses{PerS: 2, LevelDB: 12}, NoiseSteps: []sim.Step{{AtS: 6.6, DB: 7}},
		}
		for i, n := range []int{-2, 2, -1, 1, 2, -2} {
			scene.Signals = append(scene.Signals, voice(rng, n, 0.5+2.2*float64(i), 1.5, 38+25*rng.Float64()))
		}
		play(t, scene, options).exact(t)
	})
}

func TestRealNarrowCapturesGiveTheirSignals(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name         string
		startS, endS float64
	}{
		{"dmr_call_48k.sigmf-meta", 0.16, 1.7},
		{"dmr_tier3_control_48k.sigmf-meta", 0, 2.3},
		// Its squelch opens at 0.83 s, on noise.
		{"nxdn48.wav", 0.96, 11.5},
	} {
		t.Run(c.name, func(t *testing.T) {
			if call := listen(t, openCapture(t, c.name, radio.Settings{CenterHz: foreignHz}), detect.Options{}).only(t, c.startS, c.endS, event.KindDigital); math.Abs(call.OffsetHz) > 1000 {
				t.Errorf("got %s", brief(call))
			}
		})
	}
	listen(t, openCapture(t, "nfm_144.47M_280k.cu8", radio.Settings{}), detect.Options{}).only(t, 0.93, 4.52, event.KindFM)
}

// BenchmarkFaintWideSignal sets the cost of one that is too faint to be found beside that of plain noise.
func BenchmarkFaintWideSignal(b *testing.B) {
	const widthHz = 4e6
	costS := func(interferers ...sim.Interferer) float64 {
		whole, info := record(b, sim.Scene{Seed: 1, CenterHz: 602e6, RateHz: 10e6, DurationS: 1, Interferers: interferers})
		o, began := newOutcome(b, info, detect.Options{}), time.Now()
		o.hearAll(b, whole, info)
		return time.Since(began).Seconds()
	}
	faintS := costS(sim.Interferer{Kind: sim.DigitalBlock, FrequencyHz: 602e6, WidthHz: widthHz, StartS: 0.2, CN0DBHz: dsp.DB(widthHz) - 1})
	b.ReportMetric(faintS/costS(), "x-usual")
}

func TestASpurNeitherProlongsNorSwallowsABurstBesideIt(t *testing.T) {
	t.Parallel()
	for i, apartHz := range []float64{-2312, 4003, 861, -4995} {
		const signalHz = foreignHz + 50e3
		burst := sim.Interferer{Kind: []sim.InterfererKind{"nfm", "gfsk"}[i/3], FrequencyHz: signalHz, CN0DBHz: float64(62 - 3*i), DurationS: 1.5}
		scene := sim.Scene{Seed: *firstSeed + uint64(i), CenterHz: foreignHz, RateHz: 250e3, NoiseDBFS: -38, DurationS: 11}
		scene.Receiver.Spurs = []sim.Spur{{FrequencyHz: signalHz + apartHz, CN0DBHz: 42}}
		for _, burst.StartS = range []float64{2, 5, 8} {
			scene.Interferers = append(scene.Interferers, burst)
		}
		o := listen(t, simulate(t, scene), detect.Options{})
		if !slices.EqualFunc(o.calls, scene.Interferers, func(c event.Transmission, want sim.Interferer) bool {
			return math.Abs(c.StartS-want.StartS) < 0.1 && math.Abs(c.DurationS-want.DurationS) < 0.15
		}) {
			t.Errorf("with a spur %g Hz away, got %+v", apartHz, o.calls)
		}
	}
}

func TestStationsOnACrowdedGridAreNotTakenForEachOthersProducts(t *testing.T) {
	t.Parallel()
	scene := sim.Scene{Seed: *firstSeed, CenterHz: foreignHz, RateHz: 250e3, Format: iq.CS16, NoiseDBFS: -50, DurationS: 2.5}
	for _, s := range []struct{ hz, cn0DBHz, startS float64 }{{25e3, 85, 0}, {50e3, 83, 0}, {75e3, 64, 0}, {100e3, 60, 0.8}} {
		scene.Interferers = append(scene.Interferers, sim.Interferer{Kind: "nfm", FrequencyHz: foreignHz + s.hz, CN0DBHz: s.cn0DBHz, StartS: s.startS, DurationS: 3})
	}
	o := listen(t, simulate(t, scene), detect.Options{})
	for _, want := range scene.Interferers {
		heardS := 0.0
		for _, c := range o.calls {
			if c.FrequencyHz == want.FrequencyHz {
				heardS += c.DurationS
			}
		}
		if onS := scene.DurationS - want.StartS; heardS < 0.8*onS {
			t.Errorf("%g Hz was heard for %.2f of %g s", want.FrequencyHz, heardS, onS)
		}
	}
}
