package detect_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/dsp/fourier"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/radiotest"
	"sensed/radio/sim"
)

// These tests run the default detector among the interference that is found beside a house.

const (
	// siteRateHz has the bins of 2.4 MS/s, and watches 14 channels to each side of the centre.
	siteRateHz  = 300e3
	emergencyHz = 121.5e6
	// fadedEdgeS allows for an edge that lies in a fade or beside a stronger signal.
	fadedEdgeS = 0.3
)

// siteTrial builds one seeded scene and runs it.
type siteTrial struct {
	*testing.T
	sim.Scene
	rng    *rand.Rand
	listed []band.Channel
}

// Name is the test's, which the scene's would otherwise hide from testing.TB.
func (s *siteTrial) Name() string { return s.T.Name() }

// eachSite runs test once for each seed.
func eachSite(t *testing.T, durationS float64, test func(s *siteTrial)) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+uint64(*seeds); seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(newSiteTrial(t, seed, durationS)) })
		if testing.Short() {
			return
		}
	}
}

// eachSiteCase is eachSite for several named cases.
func eachSiteCase(t *testing.T, durationS float64, cases map[string]func(s *siteTrial)) {
	t.Parallel()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { eachSite(t, durationS, test) })
	}
}

func newSiteTrial(t *testing.T, seed uint64, durationS float64) *siteTrial {
	return &siteTrial{T: t, rng: random(seed), Scene: sim.Scene{
		Seed: seed, CenterHz: centerHz, RateHz: siteRateHz, DurationS: durationS, Format: iq.CU8, NoiseDBFS: -34,
	}}
}

func (s *siteTrial) between(low, high float64) float64 { return low + (high-low)*s.rng.Float64() }
func (s *siteTrial) about(low, high float64) float64 {
	return low * math.Pow(high/low, s.rng.Float64())
}
func (s *siteTrial) oneOf(values ...float64) float64 { return values[s.rng.IntN(len(values))] }
func (s *siteTrial) sign() float64                   { return s.oneOf(-1, 1) }

// call adds speech on a channel. The pointer lasts until the next is added.
func (s *siteTrial) call(frequencyHz, startS, durationS, cn0DBHz float64) *sim.Signal {
	s.Signals = append(s.Signals, sim.Signal{
		Kind: sim.Voice, FrequencyHz: frequencyHz, OffsetHz: s.between(-300, 300), StartS: startS, DurationS: durationS, CN0DBHz: cn0DBHz,
	})
	return &s.Signals[len(s.Signals)-1]
}

// control adds a plain call clear of the interferers, which a deaf detector would miss.
func (s *siteTrial) control() {
	startS := s.between(0.5, s.DurationS-2.2)
	for _, n := range s.rng.Perm(23) {
		hz := channelHz(n - 11)
		if _, near := s.InterfererNear(hz, 4e3, 0, s.DurationS); !near && n != 11 {
			s.call(hz, startS, 1.5, s.between(44, 56))
			return
		}
	}
	s.Fatal("the scene leaves no channel clear")
}

// spread gives v lines over the whole span, one of them close to a channel's centre.
func (s *siteTrial) spread(v sim.Interferer, spacingHz float64) {
	onHz := channelHz(3) + s.between(-200, 200)
	v.SpacingHz, v.Count = spacingHz, int(0.9*s.RateHz/spacingHz)
	v.FrequencyHz = onHz - spacingHz*math.Floor((onHz-s.CenterHz+0.45*s.RateHz)/spacingHz)
	s.Interferers = append(s.Interferers, v)
}

func (s *siteTrial) run() *outcome {
	s.Helper()
	source := simulate(s, s.Scene)
	info := source.Info()
	o := newOutcome(s, info, detect.Options{})
	if len(s.listed) > 0 {
		var err error
		if o.plan, err = band.NewPlan(info.CenterHz-info.RateHz/2, info.CenterHz+info.RateHz/2, 0, s.listed); err != nil {
			s.Fatal(err)
		}
		o.ledger = make([]event.Tally, len(o.plan.Channels))
		if o.sensor, err = detect.New(detect.Config{CenterHz: info.CenterHz, RateHz: info.RateHz, Format: info.Format, Plan: o.plan}, o); err != nil {
			s.Fatal(err)
		}
	}
	o.hearAll(s, readWhole(s, source), info)
	o.truth = eval.Truth(source.Truth(), s.DurationS)
	return o
}

func readWhole(t testing.TB, source radio.Source) iq.Block {
	t.Helper()
	whole, buf := iq.Block{Format: source.Info().Format}, make([]byte, 1<<16)
	for {
		block, err := source.Read(t.Context(), buf)
		if errors.Is(err, io.EOF) {
			return whole
		} else if err != nil {
			t.Fatal(err)
		}
		whole.Data = append(whole.Data, block.Data...)
	}
}

// hearAll feeds a recording in blocks of 20 ms. The ledger keeps the states from just before its end.
func (o *outcome) hearAll(t testing.TB, whole iq.Block, info radio.Info) {
	t.Helper()
	block := iq.Block{Format: whole.Format}
	for block.Data = range slices.Chunk(whole.Data, int(info.RateHz/50)*whole.Format.Size()) {
		o.readS = float64(block.End()) / info.RateHz
		if err := o.sensor.Process(block); err != nil {
			t.Fatal(err)
		}
		block.First = block.End()
	}
	o.sensor.Collect(o.ledger)
	o.sensor.Interrupt()
}

func describeCall(c event.Transmission) string {
	return fmt.Sprintf("%s %+.0f Hz, %.3f to %.3f s, %.1f dB-Hz, %s", c.Channel.Name, c.OffsetHz, c.StartS, c.StartS+c.DurationS, c.CN0DBHz, c.Kind)
}

// eachOnce requires every true call once, with its edges, and nothing else. It
// then shows check each call that was found so, by its place in the truth.
func (o *outcome) eachOnce(t testing.TB, toleranceS float64, check func(i int, c event.Transmission)) {
	t.Helper()
	score := o.score()
	for i, reports := range score.Reports {
		want := o.truth[i]
		if len(reports) != 1 {
			t.Errorf("%+v was reported %d times", want, len(reports))
			continue
		}
		c := o.calls[reports[0]]
		if math.Abs(c.StartS-want.StartS) > toleranceS || math.Abs(c.StartS+c.DurationS-want.EndS()) > toleranceS {
			t.Errorf("%+v was reported as %s", want, describeCall(c))
		}
		if check != nil {
			check(i, c)
		}
	}
	for _, r := range score.Phantoms {
		t.Errorf("phantom %s", describeCall(o.calls[r]))
	}
}

// plainCalls is eachOnce for calls that nobody steps on. Those from 45 dB-Hz must have their kind.
func (o *outcome) plainCalls(t testing.TB, toleranceS float64) {
	t.Helper()
	o.eachOnce(t, toleranceS, func(i int, c event.Transmission) {
		if want := o.truth[i]; want.CN0DBHz >= 45 && string(c.Kind) != want.Kind || c.Blocked {
			t.Errorf("%+v was reported as %s, blocked %v", want, describeCall(c), c.Blocked)
		}
	})
}

// lasting returns the artefacts but for blips and impulses, which noise may give.
func (o *outcome) lasting() []event.Artefact {
	return slices.DeleteFunc(slices.Clone(o.artefacts), func(a event.Artefact) bool { return a.Reason == event.Blip || a.Reason == event.Impulse })
}

func (o *outcome) oneArtefact(t testing.TB, reasons ...event.Reason) {
	t.Helper()
	if list := o.lasting(); len(list) != 1 || !slices.Contains(reasons, list[0].Reason) {
		t.Errorf("want one artefact of %v, got %+v", reasons, list)
	}
}

func (o *outcome) listsNear(frequencyHz, toleranceHz float64) bool {
	return slices.ContainsFunc(o.artefacts, func(a event.Artefact) bool { return math.Abs(a.FrequencyHz-frequencyHz) <= toleranceHz+a.WidthHz/2 })
}

func TestLinesThatComeUpAreNoCalls(t *testing.T) {
	eachSiteCase(t, 7, map[string]func(*siteTrial){
		"comb": func(s *siteTrial) {
			s.spread(sim.Interferer{Kind: sim.Comb, StartS: s.between(1, 3), CN0DBHz: s.between(44, 56), UnevenDB: 8, DriftHzPerS: s.between(-3, 3)}, s.about(20e3, 62e3))
			s.control()
			o := s.run()
			o.plainCalls(s, edgeS)
			o.oneArtefact(s, event.Comb)
		},
		"cluster": func(s *siteTrial) {
			s.Interferers = []sim.Interferer{{
				Kind: sim.Cluster, FrequencyHz: channelHz(-6) + s.between(-200, 200), StartS: s.between(1, 3), CN0DBHz: s.between(44, 56), UnevenDB: 6,
				OffsetsHz: []float64{s.between(900, 2500), s.between(9e3, 14e3), s.between(30e3, 50e3)}, DriftHzPerS: s.sign() * s.between(5, 20),
			}}
			s.control()
			s.run().plainCalls(s, edgeS)
		},
		"warming clock": func(s *siteTrial) {
			s.Interferers = []sim.Interferer{{
				Kind: sim.WarmingClock, FrequencyHz: channelHz(6) + s.between(-200, 200), StartS: s.between(1, 3), CN0DBHz: s.between(38, 60),
				WarmUpHz: s.sign() * s.between(700, 3000), WarmUpS: s.between(3, 10),
			}}
			s.control()
			s.run().plainCalls(s, edgeS)
		},
	})
}

func TestWanderingLinesAreNoCalls(t *testing.T) {
	eachSiteCase(t, 8, map[string]func(*siteTrial){
		"supply": func(s *siteTrial) {
			s.spread(sim.Interferer{
				Kind: sim.SwitchingSupply, StartS: s.oneOf(0, 2), CN0DBHz: s.between(44, 58), UnevenDB: 10,
				ModulationHz: s.oneOf(100, 120), DeviationHz: s.about(50, 1500), Depth: s.between(0.1, 0.6),
				WanderHz: s.about(300, 2500), WanderS: s.about(0.5, 3), LoadStepHz: 600, LoadStepS: 3,
			}, s.between(45e3, 80e3))
			s.control()
			s.run().plainCalls(s, edgeS)
		},
		"RC oscillator": func(s *siteTrial) {
			s.Interferers = []sim.Interferer{{
				Kind: sim.RCOscillator, FrequencyHz: channelHz(-9), StartS: s.between(1, 2), DurationS: s.between(3, 5), CN0DBHz: s.between(42, 60),
				DeviationHz: s.about(50, 600), ModulationHz: s.about(20, 300), WanderHz: s.about(200, 1500), WanderS: 0.7,
			}}
			s.control()
			s.run().plainCalls(s, edgeS)
		},
	})
}

func TestLinesModulatedAtFixedRatesAreNoCalls(t *testing.T) {
	eachSiteCase(t, 6, map[string]func(*siteTrial){
		"mains": func(s *siteTrial) {
			s.Interferers = []sim.Interferer{{
				Kind: sim.MainsLines, FrequencyHz: channelHz(9) + s.between(-300, 300), StartS: s.oneOf(0, 1.5), CN0DBHz: s.between(46, 62),
				ModulationHz: s.oneOf(50, 60, 100, 120), Depth: s.between(0.4, 0.9),
			}}
			s.control()
			s.run().plainCalls(s, edgeS)
		},
		"video": func(s *siteTrial) {
			s.spread(sim.Interferer{
				Kind: sim.VideoLines, StartS: s.oneOf(0, 1.5), CN0DBHz: s.between(46, 58), UnevenDB: 8, ModulationHz: s.oneOf(50, 60, 75), Depth: s.between(0.3, 0.8),
			}, s.oneOf(31_469, 48_363, 67_500))
			s.control()
			s.run().plainCalls(s, edgeS)
		},
	})
}

func TestAStrongCallMakesNoOthers(t *testing.T) {
	test := func(fault func(s *siteTrial) sim.Receiver) func(*siteTrial) {
		return func(s *siteTrial) {
			s.Format, s.NoiseDBFS, s.Receiver = iq.CS16, -42, fault(s)
			for _, n := range []int{-12, -4, 10} {
				s.Receiver.Spurs = append(s.Receiver.Spurs, sim.Spur{FrequencyHz: channelHz(n) + s.between(-1500, 1500), CN0DBHz: s.between(42, 54)})
			}
			s.call(channelHz(-9), 1.2, 5, s.between(47, 52))
			s.call(channelHz(3), s.between(2, 2.5), 3, s.between(82, 86))
			s.run().plainCalls(s, edgeS)
		}
	}
	eachSiteCase(t, 7, map[string]func(*siteTrial){
		"compression": test(func(s *siteTrial) sim.Receiver { return sim.Receiver{CompressionDBFS: s.between(-6, 0)} }),
		"AGC": test(func(s *siteTrial) sim.Receiver {
			return sim.Receiver{AGC: sim.AGC{TargetDBFS: -30, RangeDB: s.between(6, 13), AttackS: s.about(0.01, 0.1)}}
		}),
		"sidebands": test(func(s *siteTrial) sim.Receiver {
			return sim.Receiver{Oscillator: sim.Oscillator{NoiseDBcHz: -88, SidebandDB: s.between(50, 60), SidebandHz: s.between(20e3, 70e3)}}
		}),
	})
}

func TestForeignModulationIsOneArtefact(t *testing.T) {
	test := func(draw func(s *siteTrial) sim.Interferer) func(*siteTrial) {
		return func(s *siteTrial) {
			v := draw(s)
			v.FrequencyHz, v.CN0DBHz = channelHz(6)+s.between(-300, 300), s.between(55, 66)
			s.Interferers = []sim.Interferer{v}
			s.control()
			o := s.run()
			o.plainCalls(s, edgeS)
			o.oneArtefact(s, event.ForeignModulation, event.Interference, event.SteadyNoise)
		}
	}
	eachSiteCase(t, 8, map[string]func(*siteTrial){
		"talk radio": test(func(s *siteTrial) sim.Interferer {
			return sim.Interferer{Kind: sim.BroadcastFM, DeviationHz: s.between(30e3, 60e3), PauseS: s.between(0.5, 1), WanderHz: 200, WanderS: 2}
		}),
		"pager": test(func(s *siteTrial) sim.Interferer {
			return sim.Interferer{Kind: sim.Pager, StartS: 1, ModulationHz: s.oneOf(512, 1200, 2400), BurstS: s.between(1, 2), PeriodS: 2.5}
		}),
		"narrow FM": test(func(s *siteTrial) sim.Interferer {
			return sim.Interferer{Kind: sim.NarrowFM, StartS: s.between(1, 2), DurationS: 4, DeviationHz: s.between(2500, 5000)}
		}),
		"4FSK": test(func(s *siteTrial) sim.Interferer {
			return sim.Interferer{Kind: sim.GFSK, FourLevel: true, StartS: 1, BurstS: s.between(0.2, 1), PeriodS: 1.5}
		}),
		"sensor": test(func(s *siteTrial) sim.Interferer {
			return sim.Interferer{Kind: sim.OOK, StartS: 1, ModulationHz: s.about(1000, 4000), BurstS: s.between(0.4, 1), PeriodS: 2}
		}),
	})
}

func TestAliasesAreNoCalls(t *testing.T) {
	test := func(rateHz float64) func(*siteTrial) {
		return func(s *siteTrial) {
			s.RateHz, s.Receiver = rateHz, sim.Receiver{RollOffDB: 4, AliasDB: s.between(6, 15)}
			var aliasesHz []float64
			for i, side := range []float64{1, -1} {
				hz := channelHz(int(side * math.Round(s.between(0.55, 0.58)*rateHz/band.NarrowHz)))
				aliasesHz = append(aliasesHz, hz-side*rateHz)
				s.Interferers = append(s.Interferers, sim.Interferer{
					Kind: sim.OutsideCall, FrequencyHz: hz + s.between(-100, 100), StartS: 1 + 2*float64(i), DurationS: 1.5, CN0DBHz: s.between(65, 74),
				})
			}
			s.control()
			o := s.run()
			o.plainCalls(s, edgeS)
			for _, hz := range aliasesHz {
				if !o.listsNear(hz, 1e3) {
					s.Errorf("the alias at %.0f Hz is not among %+v", hz, o.artefacts)
				}
				if tally := o.tally(hz); rateHz == siteRateHz && (tally.State != event.Unknown || tally.Reason != event.NotTuned) {
					s.Errorf("the channel under an alias is %+v", tally)
				}
			}
		}
	}
	// At 256 kS/s an alias falls 2,333 Hz from a channel.
	eachSiteCase(t, 5.5, map[string]func(*siteTrial){"on a channel": test(siteRateHz), "between channels": test(256e3)})
}

func TestOccupancyIsRightOnASpurAndOnDC(t *testing.T) {
	eachSite(t, 25, func(s *siteTrial) {
		s.Receiver = sim.Receiver{DCDBFS: s.between(-45, -35), SkirtHz: 500, Spurs: []sim.Spur{
			{FrequencyHz: channelHz(6) + s.sign()*s.between(500, 2500), CN0DBHz: s.between(40, 52)},
		}}
		for _, startS := range []float64{3, 15} {
			s.call(channelHz(6), startS+s.between(0, 2), 2.5, s.between(48, 60))
			s.call(channelHz(0), startS+s.between(2, 5), 2.5, s.between(60, 66))
		}
		o := s.run()
		o.plainCalls(s, edgeS)
		for _, n := range []int{0, 6} {
			if tally := o.tally(channelHz(n)); math.Abs(tally.BusyS/tally.ObservedS-0.2) > 0.02 || tally.ObservedS < 0.9*s.DurationS {
				s.Errorf("channel %d is %+v, want busy for a fifth of nearly all the time", n, tally)
			}
		}
	})
}

func TestACallTwelveDBUnderASpurIsFound(t *testing.T) {
	eachSite(t, 7, func(s *siteTrial) {
		for i, apartHz := range []float64{100, s.between(100, 300), s.between(300, 1000), s.between(1000, 3000)} {
			c := s.call(channelHz(6*i-9), s.between(2.5, 4), 2.5, s.between(40, 50))
			s.Receiver.Spurs = append(s.Receiver.Spurs, sim.Spur{FrequencyHz: c.FrequencyHz + c.OffsetHz + s.sign()*apartHz, CN0DBHz: c.CN0DBHz + 12})
		}
		s.run().eachOnce(s, fadedEdgeS, nil)
	})
}

func TestCloseTurnsAreSeparateCalls(t *testing.T) {
	check := func(s *siteTrial) {
		slices.SortStableFunc(s.Signals, func(a, b sim.Signal) int { return cmp.Compare(a.StartS, b.StartS) })
		s.run().eachOnce(s, edgeS, func(i int, c event.Transmission) {
			// A click of 0.15 s at 44 dB-Hz gives its frequency to under 1 Hz, and its level to 0.1 dB.
			if want := s.Signals[i]; math.Abs(c.CN0DBHz-want.CN0DBHz) > 2 || math.Abs(c.OffsetHz-want.OffsetHz) > 30 {
				s.Errorf("%.1f dB-Hz at %+.0f Hz was reported as %s", want.CN0DBHz, want.OffsetHz, describeCall(c))
			}
		})
	}
	eachSiteCase(t, 8, map[string]func(*siteTrial){
		"replies": func(s *siteTrial) {
			for i, gapS := range []float64{0.06, s.between(0.06, 0.12), s.between(0.12, 0.3)} {
				levels, startS := []float64{s.between(44, 50), s.between(44, 68)}, s.between(0.8, 1.2)
				for turn := range 4 {
					startS += s.call(channelHz(6*i-9), startS, s.between(0.8, 1.4), levels[turn%2]).DurationS + gapS
				}
			}
			check(s)
		},
		"ACARS": func(s *siteTrial) {
			for startS := 1.0; startS < 6; {
				c := s.call(channelHz(6), startS, s.between(0.16, 0.7), s.between(44, 64))
				c.Kind, c.Frame.PreKeyS = sim.ACARS, 0.06
				startS += c.DurationS + s.between(0.1, 0.13)
			}
			check(s)
		},
		"a stronger reply to a faint call": func(s *siteTrial) {
			for i, gapS := range []float64{s.between(0.15, 0.3), s.between(0.35, 0.65)} {
				first := *s.call(channelHz(9*i-6), 1, 1.5, s.between(37, 41))
				s.call(first.FrequencyHz, 2.5+gapS, 1.5, s.between(52, 62)).OffsetHz = first.OffsetHz + s.between(-120, 120)
			}
			check(s)
		},
		"faint turns": func(s *siteTrial) {
			first := *s.call(channelHz(6), 1, 1.5, s.between(36, 39))
			s.call(first.FrequencyHz, 2.5+s.between(0.4, 0.65), 1.5, first.CN0DBHz).OffsetHz = first.OffsetHz
			check(s)
		},
		"clicks": func(s *siteTrial) {
			for i, cn0DBHz := range []float64{44, s.between(46, 68)} {
				offsetHz, onS := s.between(-300, 300), s.between(0.13, 0.2)
				for click := range 7 {
					c := s.call(channelHz(9*i-6), 1+3*float64(i)+float64(click)/3, onS, cn0DBHz)
					c.Kind, c.OffsetHz = sim.Carrier, offsetHz
				}
			}
			check(s)
		},
	})
}

func TestAMovingAircraftIsOneCall(t *testing.T) {
	eachSite(t, 9, func(s *siteTrial) {
		for i, path := range []sim.Fading{
			{DipDB: 20, DipS: s.between(0.1, 0.2), DipPeriodS: s.between(1.2, 2)},
			{Echo: 0.9, EchoHz: s.about(0.3, 2)}, {Echo: 0.9, EchoHz: -s.about(2, 12)}, {Echo: 0.5, EchoHz: s.about(20, 100)},
			{Propeller: 0.3, PropellerHz: s.between(40, 110)}, {DopplerHz: s.about(1, 10), RicianK: 4}, {},
		} {
			c := s.call(channelHz([]int{-12, -9, -5, -2, 4, 7, 11}[i]), s.between(1, 1.5), 6.5, s.oneOf(34, s.between(36, 60), s.between(36, 60)))
			c.Fading, c.DriftHzPerS = path, s.sign()*10
		}
		s.run().eachOnce(s, fadedEdgeS, func(_ int, c event.Transmission) {
			if c.Blocked {
				s.Errorf("%s is blocked", describeCall(c))
			}
		})
	})
}

func TestASecondTransmitterBlocksTheFirst(t *testing.T) {
	eachSite(t, 7, func(s *siteTrial) {
		var first []sim.Signal
		for i, apartHz := range []float64{20, s.about(25, 100), s.about(100, 500), s.about(500, 2000), 3000} {
			c := *s.call(channelHz([]int{-12, -7, -2, 4, 10}[i]), s.between(0.8, 1.2), 5, s.between(56, 60))
			// The second lies towards the centre, so that it stays on the channel.
			s.call(c.FrequencyHz, s.between(2, 2.5), 2.5, c.CN0DBHz+s.between(-18, 14)).OffsetHz = c.OffsetHz - math.Copysign(apartHz, c.OffsetHz)
			first = append(first, c)
		}
		o := s.run()
		o.truth = eval.Truth(first, s.DurationS)
		o.eachOnce(s, edgeS, func(_ int, c event.Transmission) {
			if !c.Blocked {
				s.Errorf("%s is not blocked", describeCall(c))
			}
		})
	})
}

func TestABroadcastThatStartsSilentIsOneCall(t *testing.T) {
	eachSite(t, 28, func(s *siteTrial) {
		for i, cn0DBHz := range []float64{42, s.between(44, 52), s.between(52, 64)} {
			s.call(channelHz(7*i-9), 0, 0, cn0DBHz).Pauses = []sim.Pause{{LengthS: 5}, {AtS: s.between(9, 13), LengthS: 5}, {AtS: s.between(20, 22), LengthS: 5}}
		}
		o := s.run()
		o.eachOnce(s, edgeS, func(_ int, c event.Transmission) {
			if c.Kind != event.KindVoice {
				s.Errorf("%s is not voice", describeCall(c))
			}
		})
		// Until it first speaks, it can only be listed as a steady carrier, and its first syllables as splatter.
		for _, a := range o.lasting() {
			if a.Reason != event.SteadyCarrier && a.Reason != event.Splatter || a.StartS+a.DurationS > 9 {
				s.Errorf("a broadcast left the artefact %+v", a)
			}
		}
	})
}

// At this site a power supply's line comes up 5 kHz from a beacon.
func TestABeaconLendsItsSweepToNoNeighbour(t *testing.T) {
	t.Parallel()
	s := &siteTrial{T: t, Scene: sim.Site(718541, sim.SiteOptions{RateHz: 2.4e6, DurationS: 60, LeastCN0DBHz: 36, CallsPerS: 0.5, Clutter: 1})}
	s.DurationS = 7
	s.Signals = slices.DeleteFunc(s.Signals, func(c sim.Signal) bool { return c.StartS >= s.DurationS })
	beacons := slices.DeleteFunc(s.run().calls, func(c event.Transmission) bool { return c.Kind != event.KindELT })
	if len(beacons) != 1 || beacons[0].FrequencyHz != band.GuardHz {
		t.Errorf("the beacons are %+v", beacons)
	}
}

func TestKindsAreRightWhenHardToTell(t *testing.T) {
	const audioRateHz = 16e3
	tone := func(hz func(timeS float64) float64) (audio []float32) {
		turns := 0.0
		for i := range int(3 * audioRateHz) {
			turns += hz(float64(i)/audioRateHz) / audioRateHz
			audio = append(audio, float32(math.Sin(2*math.Pi*turns)))
		}
		return audio
	}
	eachSiteCase(t, 5, map[string]func(*siteTrial){
		"true kinds": func(s *siteTrial) {
			s.call(channelHz(-9), 1, 3.5, s.between(50, 62)).Talker = sim.Talker{Hiss: s.between(0.2, 0.35), PitchHz: s.between(90, 250)}
			for i := range 3 {
				c := s.call(channelHz(-3), 1+float64(i), s.between(0.2, 0.7), s.between(50, 62))
				c.Kind, c.Depth, c.TiltDB, c.Frame.PreKeyS = sim.ACARS, 0.35, s.between(-4, 4), s.between(0.03, 0.1)
			}
			c := s.call(channelHz(6), 1, 3.5, s.between(46, 60))
			c.Kind, c.Beacon = sim.ELT, sim.Beacon{Upward: s.sign() > 0, Duty: s.oneOf(0, 0.4)}
			s.run().plainCalls(s, edgeS)
		},
		"no beacons": func(s *siteTrial) {
			bits, baud := s.rng.Uint64(), s.between(3, 20)
			for i, hz := range []func(float64) float64{
				// Two tones in a beacon's range, and a whistle that falls only once.
				func(timeS float64) float64 { return 600 + 700*float64(bits>>int(timeS*baud)&1) },
				func(timeS float64) float64 { return 1500 - 380*timeS },
			} {
				c := s.call(channelHz(9*i-3), 1, 3, s.between(50, 62))
				c.Audio, c.AudioRateHz = tone(hz), audioRateHz
			}
			s.call(channelHz(-9), 1, 2, 50)
			o := s.run()
			for _, c := range o.calls {
				if c.Kind == event.KindELT {
					s.Errorf("%s is no beacon", describeCall(c))
				}
			}
			if o.tally(channelHz(-9)).BusyS == 0 {
				s.Error("the plain call was missed")
			}
		},
	})
}

func TestDeadSamplesAreNotObserved(t *testing.T) {
	test := func(dead sim.Dead) func(*siteTrial) {
		return func(s *siteTrial) {
			s.Receiver.Dead = []sim.Dead{dead}
			s.control()
			o := s.run()
			if tally := o.tally(s.Signals[0].FrequencyHz); len(o.calls)+len(o.withdrawn) > 0 || tally.State != event.Unknown || tally.ObservedS > 0 {
				s.Errorf("got the calls %+v and the tally %+v", o.calls, tally)
			}
			if !o.sensor.Status().Dead {
				s.Error("the radio is not reported dead")
			}
		}
	}
	eachSiteCase(t, 3, map[string]func(*siteTrial){
		"0x80": test(sim.Dead{Value: 0.004}), "0x7f": test(sim.Dead{Value: -0.004}), "no Q": test(sim.Dead{OnlyQ: true}),
	})
}

func TestLoudAndFaintNoiseAreStillObserved(t *testing.T) {
	test := func(rms float64) func(*siteTrial) {
		return func(s *siteTrial) {
			s.NoiseDBFS = 10 * math.Log10(2*rms*rms)
			s.call(channelHz(s.rng.IntN(10)+2), s.between(1, 2), 2, s.between(41, 44))
			o := s.run()
			o.plainCalls(s, edgeS)
			if tally := o.tally(channelHz(-6)); tally.State != event.Idle || tally.ObservedS < 0.9*s.DurationS {
				s.Errorf("a quiet channel is %+v", tally)
			}
		}
	}
	// A Gaussian value lies beyond 3.29 σ once in a thousand.
	eachSiteCase(t, 6, map[string]func(*siteTrial){"clipping": test(1 / 3.29), "half a step": test(0.5 / 128)})
}

func sweep(hzPerS, cn0DBHz float64) []sim.Interferer {
	return []sim.Interferer{{Kind: sim.SweptTone, FrequencyHz: centerHz, StartS: 0.5, CN0DBHz: cn0DBHz, WidthHz: 2e6, SweepHzPerS: hzPerS, PeriodS: 0.2}}
}

func TestASweepIsOneArtefact(t *testing.T) {
	t.Parallel()
	s := newSiteTrial(t, *firstSeed, 4)
	s.RateHz = 1.2e6
	s.control()
	for _, hzPerS := range []float64{4e6, -s.about(8e6, 50e6), 100e6} {
		s.Interferers = sweep(hzPerS, s.between(66, 78))
		o := s.run()
		o.plainCalls(t, edgeS)
		o.oneArtefact(t, event.Sweep)
	}
}

// BenchmarkSweep sets the time that a swept tone costs beside that of the same scene without it.
func BenchmarkSweep(b *testing.B) {
	// The least of three runs leaves out the garbage collector and a cold cache.
	leastS := func(interferers []sim.Interferer) float64 {
		whole, info := record(b, sim.Scene{Seed: 1, RateHz: 1.2e6, DurationS: 8, Signals: []sim.Signal{voice(random(1), 8, 1, 6, 50)}, Interferers: interferers})
		least := math.Inf(1)
		for range 3 {
			o, began := newOutcome(b, info, detect.Options{}), time.Now()
			o.hearAll(b, whole, info)
			least = min(least, time.Since(began).Seconds())
		}
		return least
	}
	usualS := leastS(nil)
	for _, hzPerS := range []float64{4e6, 20e6, 100e6} {
		b.ReportMetric(leastS(sweep(hzPerS, 72))/usualS, fmt.Sprintf("x-usual-at-%gMHz/s", hzPerS/1e6))
	}
}

func TestACallDoesNotLingerOnALineUnderIt(t *testing.T) {
	eachSite(t, 9, func(s *siteTrial) {
		for i, belowDB := range []float64{13, 18, 30} {
			c := s.call(channelHz(4*i-6), 3, s.between(0.8, 2), s.between(48, 58))
			s.Interferers = append(s.Interferers, sim.Interferer{
				Kind: sim.SteadyLine, FrequencyHz: c.FrequencyHz + c.OffsetHz + s.between(-30, 30), CN0DBHz: c.CN0DBHz - belowDB,
			})
		}
		s.run().eachOnce(s, fadedEdgeS, nil)
	})
}

func TestAKeyClickIsNoSignalOfItsOwn(t *testing.T) {
	eachSite(t, 6, func(s *siteTrial) {
		s.NoiseDBFS = -38
		for i := range 6 {
			c := s.call(channelHz(6), 1+0.7*float64(i), s.between(0.15, 0.4), s.between(60, 78))
			c.Kind, c.RampS = sim.Carrier, s.about(0.3e-3, 2e-3)
		}
		s.run().plainCalls(s, edgeS)
	})
}

func TestAFaintSignalGivesWayToAStrongCallOnTopOfIt(t *testing.T) {
	eachSite(t, 7, func(s *siteTrial) {
		faint := *s.call(channelHz(5), 1, 2, s.between(27, 31))
		s.call(channelHz(5), 2.5, 2, s.between(62, 72)).OffsetHz = faint.OffsetHz + s.sign()*s.between(100, 250)
		o := s.run()
		if !slices.ContainsFunc(o.calls, func(c event.Transmission) bool {
			return math.Abs(c.StartS-2.5) < 0.1 && math.Abs(c.DurationS-2) < 0.15 && c.Kind == event.KindVoice
		}) {
			s.Errorf("the strong call is not among %+v", o.calls)
		}
	})
}

func TestABareCarrierKeyedLikeACallIsOne(t *testing.T) {
	eachSite(t, 9, func(s *siteTrial) {
		s.call(channelHz(-12), 1, s.between(0.5, 3), s.between(46, 66)).Kind = sim.Carrier
		// A transmitter may be 30 ppm off. A faint call shows no modulation.
		far := s.call(channelHz(-6), 2, s.between(2, 6), s.between(46, 60))
		far.Kind, far.OffsetHz = sim.Carrier, s.sign()*s.between(2000, 3600)
		s.call(channelHz(3), 3, s.between(2, 4), s.between(34, 37))
		network := s.call(channelHz(9), 4.5, 3, s.between(46, 56))
		network.Kind, network.OffsetHz, network.CarriersHz = sim.Carrier, s.between(-30, 30), []float64{-7.5e3, 0, 7.5e3}
		s.run().plainCalls(s, fadedEdgeS)
	})
}

func TestALongBareCarrierIsACallOnlyWhereCallsAreKnown(t *testing.T) {
	eachSite(t, 31, func(s *siteTrial) {
		const listedHz, spokenHz, unusedHz = emergencyHz + 50e3, emergencyHz + 100e3, emergencyHz - 50e3
		s.CenterHz = emergencyHz + 12.5e3
		listed, err := band.ParseChannel("121.550")
		if err != nil {
			s.Fatal(err)
		}
		listed.Listed = true
		s.listed = []band.Channel{listed}
		s.call(spokenHz, 0.7, 2, s.between(50, 60))
		for i, hz := range []float64{emergencyHz, listedHz, spokenHz, unusedHz} {
			s.call(hz, 3.5+0.6*float64(i), s.between(22, 24), s.between(46, 60)).Kind = sim.Carrier
		}
		o := s.run()
		o.truth = o.truth[:4]
		o.plainCalls(s, edgeS)
		if o.oneArtefact(s, event.LongCarrier); o.tally(unusedHz).BusyS > 0 {
			s.Errorf("the unused channel is %+v", o.tally(unusedHz))
		}
	})
}

func TestArtefactsAreListedAndNeverBusyTime(t *testing.T) {
	eachSite(t, 9, func(s *siteTrial) {
		s.Interferers = []sim.Interferer{
			{Kind: sim.SteadyLine, FrequencyHz: channelHz(-9) + s.between(1500, 4000), CN0DBHz: s.between(40, 55)},
			{Kind: sim.WarmingClock, FrequencyHz: channelHz(-3), StartS: s.between(1, 3), CN0DBHz: s.between(44, 58), WarmUpHz: 1500, WarmUpS: s.between(4, 10)},
			{Kind: sim.MainsLines, FrequencyHz: channelHz(6), StartS: s.between(3.5, 4.5), DurationS: 3, CN0DBHz: s.between(50, 60)},
		}
		o := s.run()
		o.eachOnce(s, edgeS, nil)
		for _, v := range s.Interferers {
			if !o.listsNear(v.FrequencyHz, 1500) {
				s.Errorf("the %s is not among %+v", v.Kind, o.artefacts)
			}
		}
		for i, tally := range o.ledger {
			if tally.BusyS > 0 {
				s.Errorf("%s is %+v", o.plan.Channels[i].Name, tally)
			}
		}
	})
}

func TestANarrowArtefactLeavesItsChannelWatched(t *testing.T) {
	eachSite(t, 24, func(s *siteTrial) {
		broadcast, err := band.ParseChannel("126.950")
		if err != nil {
			s.Fatal(err)
		}
		broadcast.Listed, broadcast.Continuous = true, true
		s.listed = []band.Channel{broadcast}
		s.call(broadcast.FrequencyHz, 0, 0, s.between(42, 56)).Kind = sim.Carrier
		s.Interferers = []sim.Interferer{{Kind: sim.SteadyLine, FrequencyHz: channelHz(9) + s.sign()*s.between(200, 3000), CN0DBHz: s.between(40, 56), DriftHzPerS: s.between(-4, 4)}}
		o := s.run()
		o.eachOnce(s, edgeS, nil)
		if tally := o.tally(channelHz(9)); tally.State != event.Idle || !tally.Spur || tally.BusyS > 0 || tally.ObservedS < 0.9*s.DurationS {
			s.Errorf("the channel with a line is %+v", tally)
		}
		if tally := o.tally(channelHz(4)); tally.State != event.Idle || tally.Spur {
			s.Errorf("a clean channel is %+v", tally)
		}
	})
}

func TestAJammedChannelIsUnknown(t *testing.T) {
	eachSite(t, 12, func(s *siteTrial) {
		// The jammer lies 22 to 26 dB over the noise, and leaves a call of 45 dB-Hz about 21.
		widthHz := s.between(30e3, 50e3)
		s.NoiseDBFS, s.Interferers = -38, []sim.Interferer{{
			Kind: sim.DigitalBlock, FrequencyHz: channelHz(6), StartS: 4, WidthHz: widthHz, CN0DBHz: 10*math.Log10(widthHz) + s.between(22, 26),
		}}
		s.call(channelHz(6), s.between(6.5, 7.5), 3, s.between(76, 80))
		o := s.run()
		o.eachOnce(s, fadedEdgeS, nil)
		// Counting the call but not the jammed silence around it would give 3 s in 7.
		if tally := o.tally(channelHz(6)); tally.State != event.Unknown || tally.Reason != event.Jammed || tally.BusyS > 0.27*tally.ObservedS {
			s.Errorf("the jammed channel is %+v", tally)
		}
		if tally := o.tally(channelHz(-9)); tally.State != event.Idle {
			s.Errorf("a clear channel is %+v", tally)
		}
	})
}

func TestACarrierThatHasSpokenIsOneCallThroughAnyPause(t *testing.T) {
	eachSite(t, 29, func(s *siteTrial) {
		s.call(channelHz(-6), 1, 27, s.between(45, 62)).Pauses = []sim.Pause{{AtS: s.between(1.5, 2.5), LengthS: 27}}
		s.call(channelHz(5), 1.5, 26.5, s.between(45, 62)).Pauses = []sim.Pause{{AtS: 2, LengthS: s.between(21, 23)}}
		s.run().plainCalls(s, edgeS)
	})
}

func TestOutsideTheAirbandAnySignalIsATransmission(t *testing.T) {
	eachSite(t, 7, func(s *siteTrial) {
		s.CenterHz = 145.0125e6
		const wideHz, lineHz = 145.075e6, 144.926e6
		s.Interferers = []sim.Interferer{
			{Kind: sim.NarrowFM, FrequencyHz: 144.95e6, StartS: s.between(1, 2), DurationS: 3, CN0DBHz: s.between(52, 66)},
			{Kind: sim.Pager, FrequencyHz: 144.975e6, StartS: s.between(4, 5), DurationS: 1.2, CN0DBHz: s.between(54, 66)},
			{Kind: sim.DigitalBlock, FrequencyHz: wideHz, StartS: s.between(2, 4), DurationS: 2, WidthHz: 70e3, CN0DBHz: s.between(62, 70)},
			{Kind: sim.SteadyLine, FrequencyHz: lineHz, CN0DBHz: s.between(42, 54)},
		}
		o := s.run()
		for _, v := range s.Interferers[:3] {
			o.truth = append(o.truth, eval.Event{FrequencyHz: v.FrequencyHz, StartS: v.StartS, DurationS: v.DurationS, ToleranceHz: 100})
		}
		o.eachOnce(s, 0.1, func(i int, c event.Transmission) {
			if want := []event.Kind{event.KindFM, event.KindDigital, event.KindDigital}[i]; c.Kind != want {
				s.Errorf("%s is not %s", describeCall(c), want)
			}
		})
		for _, hz := range []float64{wideHz - band.WideHz, wideHz, wideHz + band.WideHz} {
			if tally := o.tally(hz); math.Abs(tally.BusyS-2) > 0.2 {
				s.Errorf("%.0f Hz, under the wide signal, is %+v", hz, tally)
			}
		}
		if !o.listsNear(lineHz, 500) {
			s.Errorf("the line is not among %+v", o.artefacts)
		}
	})
}

func TestNothingOnTheEmergencyChannelPassesInSilence(t *testing.T) {
	only := func(s *siteTrial, kind event.Kind) {
		o := s.run()
		if len(o.calls) != 1 || o.calls[0].Kind != kind || o.calls[0].Channel.FrequencyHz != emergencyHz {
			s.Errorf("want one %s on 121.5, got %+v", kind, o.calls)
		}
	}
	eachSiteCase(t, 6, map[string]func(*siteTrial){
		"a beacon far off, with FM": func(s *siteTrial) {
			s.CenterHz = emergencyHz - 62.5e3
			c := s.call(emergencyHz, s.oneOf(0, 1), 0, s.between(46, 62))
			c.Kind, c.OffsetHz, c.Motion.IncidentalHz, c.Beacon.Duty = sim.ELT, s.sign()*s.between(4e3, 12e3), s.between(300, 1500), 0.45
			only(s, event.KindELT)
		},
		"speech at the edge of the span": func(s *siteTrial) {
			s.CenterHz, s.Receiver.RollOffDB = emergencyHz+s.sign()*s.between(0.42, 0.47)*s.RateHz, 8
			s.call(emergencyHz, 1.5, 3, s.between(48, 62))
			only(s, event.KindVoice)
		},
		"a carrier from the start": func(s *siteTrial) {
			s.CenterHz = emergencyHz + 37.5e3
			c := s.call(emergencyHz, 0, 0, s.between(40, 56))
			c.Kind, c.OffsetHz = sim.Carrier, s.between(-10e3, 10e3)
			// The warning is raised downstream, from a call or an artefact.
			if o := s.run(); len(o.calls) == 0 && !o.listsNear(emergencyHz+c.OffsetHz, 500) {
				s.Errorf("it is neither a call nor among %+v", o.artefacts)
			}
		},
	})
}

func TestRealFMCallHasNoPhantoms(t *testing.T) {
	o := listen(t, openCapture(t, "nfm_144.47M_280k.cu8", radio.Settings{}), detect.Options{})
	o.truth = []eval.Event{{FrequencyHz: 144.5e6, StartS: 0.93, DurationS: 3.59, ToleranceHz: 1e3}}
	o.eachOnce(t, 0.1, nil)
}

// realSpurs is a dongle's own noise and lines, read as if in the airband.
func realSpurs(t *testing.T) (iq.Block, radio.Info) {
	file := openCapture(t, "spurs_256k.cs8", radio.Settings{CenterHz: 127.0125e6})
	return readWhole(t, file), file.Info()
}

func TestRealSpursAreNoCalls(t *testing.T) {
	whole, info := realSpurs(t)
	o := newOutcome(t, info, detect.Options{})
	o.hearAll(t, whole, info)
	o.eachOnce(t, edgeS, nil)
	if tally := o.tally(127.05e6); tally.ObservedS < 3 {
		t.Errorf("of 4.1 s, a channel has %+v", tally)
	}
}

func TestCallsAmongRealSpursAreFound(t *testing.T) {
	whole, info := realSpurs(t)
	air := make([]complex64, whole.Len())
	whole.Format.Decode(air, whole.Data)
	// density is the capture's power per hertz, in bins of 31 Hz.
	const size = 8192
	density, frame, plan := make([]float64, size), make([]complex128, size), fourier.NewCmplxFFT(size)
	for at := 0; at+size <= len(air); at += size {
		for i, v := range air[at : at+size] {
			frame[i] = complex128(v)
		}
		for k, v := range plan.Coefficients(nil, frame) {
			density[(k+size/2)%size] += math.Pow(cmplx.Abs(v), 2) / (size * info.RateHz) / float64(len(air)/size)
		}
	}
	around := func(hz, reachHz float64) []float64 {
		bin, reach := size/2+int((hz-info.CenterHz)/info.RateHz*size), int(reachHz/info.RateHz*size)
		return slices.Sorted(slices.Values(density[bin-reach : bin+reach+1]))
	}
	eachSite(t, float64(len(air))/info.RateHz, func(s *siteTrial) {
		// The scene's own noise is 60 dB under the capture's, so its levels are set in dBFS.
		s.CenterHz, s.RateHz, s.Format, s.NoiseDBFS = info.CenterHz, info.RateHz, iq.CF32, -70
		for i, n := range s.rng.Perm(7)[:3] {
			c := s.call(126.95e6+band.WideHz*float64(n), 0.6+0.9*float64(i), 1.1, 0)
			floor := around(c.FrequencyHz, 4e3)
			floorDB := 10 * math.Log10(floor[len(floor)/2])
			// No line may lie within 150 Hz of the carrier. Stronger calls would make the loud capture clip.
			for 10*math.Log10(slices.Max(around(c.FrequencyHz+c.OffsetHz, 150))) > floorDB+6 {
				c.OffsetHz += 100
			}
			c.CN0DBHz = s.between(41, 44) + floorDB - s.NoiseDBFS + 10*math.Log10(s.RateHz)
		}
		calls, _ := record(s, s.Scene)
		sum := make([]complex64, len(air))
		iq.CF32.Decode(sum, calls.Data)
		for i, v := range air {
			sum[i] += v
		}
		mixed := iq.Block{Format: whole.Format, Data: make([]byte, len(whole.Data))}
		mixed.Format.Encode(mixed.Data, sum)
		o := newOutcome(s, info, detect.Options{})
		o.hearAll(s, mixed, info)
		o.truth = eval.Truth(s.Signals, s.DurationS)
		o.eachOnce(s, 0.1, nil)
	})
}

func TestRealACARSBurstsAreACARS(t *testing.T) {
	const tracks, audioRateHz = 4, 12500
	wav, err := os.ReadFile(radiotest.Outside(t, "audio/acars.wav"))
	if err != nil {
		t.Fatal(err)
	}
	_, data, _ := bytes.Cut(wav, []byte("data"))
	data = data[4:]
	// The edges are where each track's level steps.
	bursts := []struct {
		track      int
		fromS, toS float64
	}{{0, 0.592, 1.392}, {0, 1.495, 1.652}, {1, 0.596, 0.789}, {1, 0.904, 1.094}, {2, 1.630, 1.824}, {2, 2.138, 2.325}, {3, 0.871, 1.061}}
	test := func(depth float64) func(*siteTrial) {
		return func(s *siteTrial) {
			for _, b := range bursts {
				c := s.call(channelHz(6*b.track-9), b.fromS+0.5, b.toS-b.fromS, s.between(52, 64))
				c.Depth, c.RampS, c.AudioRateHz = depth, 2e-3, audioRateHz
				for i := int(b.fromS * audioRateHz); i < int(b.toS*audioRateHz); i++ {
					c.Audio = append(c.Audio, float32(int16(binary.LittleEndian.Uint16(data[2*(tracks*i+b.track):]))))
				}
			}
			s.run().eachOnce(s, edgeS, func(_ int, c event.Transmission) {
				if c.Kind != event.KindACARS {
					s.Errorf("%s is not ACARS", describeCall(c))
				}
			})
		}
	}
	eachSiteCase(t, 3.5, map[string]func(*siteTrial){"35%": test(0.35), "60%": test(0.6), "85%": test(0.85)})
}
