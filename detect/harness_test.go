package detect_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const (
	centerHz = 127e6
	// smallRateHz has the bins of 2.4 MS/s at a quarter of the cost.
	smallRateHz = 600e3
	edgeS       = 0.06
)

var (
	seeds     = flag.Int("seeds", 2, "how many seeds each scene runs on")
	firstSeed = flag.Uint64("first-seed", 1, "the first of them")
)

// outcome is an Observer that keeps everything.
type outcome struct {
	sensor    *detect.Sensor
	plan      *band.Plan
	ledger    []event.Tally
	calls     []event.Transmission
	withdrawn []event.Transmission
	artefacts []event.Artefact
	// startedS holds, by ID, how much of the stream had been read when a call was first reported.
	startedS   map[uint64]float64
	readS      float64
	overloaded bool
	hints      []event.Hint
	truth      []eval.Event
}

func (o *outcome) Observe(e event.Event) {
	switch e := e.(type) {
	case event.Call:
		switch {
		case e.Completes():
			o.calls = append(o.calls, e.Transmission)
		case e.Ended:
			o.withdrawn = append(o.withdrawn, e.Transmission)
		case e.Provisional:
			o.startedS[e.ID] = o.readS
		}
	case event.Artefact:
		if !e.Ongoing {
			o.artefacts = append(o.artefacts, e)
		}
	case event.Hint:
		o.hints = append(o.hints, e)
	}
}

func newOutcome(t testing.TB, info radio.Info, options detect.Options) *outcome {
	t.Helper()
	return newOutcomeOf(t, info, detect.Config{Options: options})
}

// newOutcomeOf completes config from info.
func newOutcomeOf(t testing.TB, info radio.Info, config detect.Config) *outcome {
	t.Helper()
	plan, err := band.NewPlan(info.CenterHz-info.RateHz/2, info.CenterHz+info.RateHz/2, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	o := &outcome{plan: plan, ledger: make([]event.Tally, len(plan.Channels)), startedS: map[uint64]float64{}}
	config.PassbandHz, config.NoiseDensity, config.CarrierOnCenter = info.PassbandHz, info.NoiseDensity, info.CarrierOnCenter
	config.CenterHz, config.RateHz, config.Format, config.Plan = info.CenterHz, info.RateHz, info.Format, plan
	if o.sensor, err = detect.New(config, o); err != nil {
		t.Fatal(err)
	}
	return o
}

// listen runs a source to its end. The ledger keeps the states from just before that.
func listen(t testing.TB, source radio.Source, options detect.Options) *outcome {
	t.Helper()
	info := source.Info()
	o := newOutcome(t, info, options)
	buf := make([]byte, int(info.RateHz/200)*info.Format.Size())
	for {
		block, err := source.Read(t.Context(), buf)
		if errors.Is(err, io.EOF) {
			o.sensor.Collect(o.ledger)
			o.sensor.Interrupt()
			return o
		}
		if err != nil {
			t.Fatal(err)
		}
		o.readS = float64(block.End()) / info.RateHz
		if err := o.sensor.Process(block); err != nil {
			t.Fatal(err)
		}
		o.overloaded = o.overloaded || o.sensor.Status().Overloaded || o.sensor.Status().Nonlinear
	}
}

func simulate(t testing.TB, scene sim.Scene) *sim.Source {
	t.Helper()
	if scene.CenterHz == 0 {
		scene.CenterHz = centerHz
	}
	if scene.RateHz == 0 {
		scene.RateHz = smallRateHz
	}
	source, err := sim.New(scene)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func play(t testing.TB, scene sim.Scene, options detect.Options) *outcome {
	t.Helper()
	source := simulate(t, scene)
	o := listen(t, source, options)
	o.truth = eval.Truth(source.Truth(), scene.DurationS)
	return o
}

// eachScene runs test on the default detector and on cfar, over a few seeds.
func eachScene(t *testing.T, test func(t *testing.T, seed uint64, options detect.Options)) {
	eachSceneAnd(t, "cfar", test)
}

// eachNetworkScene is eachScene for what takes more than cfar's threshold to tell.
func eachNetworkScene(t *testing.T, test func(t *testing.T, seed uint64, options detect.Options)) {
	eachSceneAnd(t, "ann-fa", test)
}

func eachSceneAnd(t *testing.T, other string, test func(t *testing.T, seed uint64, options detect.Options)) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		seed += *firstSeed
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, seed, detect.Options{}) })
		if testing.Short() {
			return
		}
		if seed == *firstSeed {
			t.Run(other, func(t *testing.T) { test(t, seed, detect.Options{Detector: other}) })
		}
	}
}

func (o *outcome) score() eval.Score {
	var reports []eval.Event
	for _, c := range o.calls {
		reports = append(reports, eval.Event{FrequencyHz: c.Channel.FrequencyHz, StartS: c.StartS, DurationS: c.DurationS})
	}
	return eval.Match(o.truth, reports)
}

func brief(c event.Transmission) string {
	return fmt.Sprintf("%s %+.0f Hz, %.3f to %.3f s, %.1f dB-Hz, %s, %.0f Hz wide", c.Channel.Name, c.OffsetHz, c.StartS, c.StartS+c.DurationS, c.CN0DBHz, c.Kind, c.Evidence[slices.Index(event.EvidenceNames(), "width_hz")])
}

// exact requires every true call once, on its channel, with its edges, and nothing else.
func (o *outcome) exact(t testing.TB) {
	t.Helper()
	score := o.score()
	for i, reports := range score.Reports {
		want := o.truth[i]
		if len(reports) != 1 {
			t.Errorf("%+v was reported %d times", want, len(reports))
		}
		for _, r := range reports {
			if c := o.calls[r]; math.Abs(c.StartS-want.StartS) > edgeS || math.Abs(c.StartS+c.DurationS-want.EndS()) > edgeS {
				t.Errorf("%+v was reported as %s", want, brief(c))
			}
		}
	}
	for _, a := range o.artefacts {
		if t.Failed() && testing.Verbose() {
			t.Logf("%s at %.0f Hz, %.3f to %.3f s, %.1f dB-Hz, %d times", a.Reason, a.FrequencyHz, a.StartS, a.StartS+a.DurationS, a.CN0DBHz, a.Count)
		}
	}
	for _, r := range score.Phantoms {
		t.Errorf("phantom %s", brief(o.calls[r]))
	}
}

func (o *outcome) tally(frequencyHz float64) event.Tally {
	return o.ledger[o.plan.Nearest(frequencyHz)]
}

// channelHz returns the centre of the nth 8.33 kHz channel above centerHz.
func channelHz(n int) float64 { return math.Round(centerHz + float64(n)*band.NarrowHz) }

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x5e45ed)) }

// voice is a call on the nth channel, with a transmitter's usual error.
func voice(rng *rand.Rand, n int, startS, durationS, cn0DBHz float64) sim.Signal {
	return sim.Signal{
		FrequencyHz: channelHz(n), OffsetHz: 600 * (rng.Float64() - 0.5), DriftHzPerS: 10 * rng.NormFloat64(),
		StartS: startS, DurationS: durationS, CN0DBHz: cn0DBHz,
	}
}

// scatter returns calls on distinct channels from low to high, away from DC.
func scatter(rng *rand.Rand, count, low, high int, sceneS, leastDBHz, mostDBHz float64) []sim.Signal {
	var signals []sim.Signal
	for _, n := range rng.Perm(high - low + 1) {
		if n += low; n != 0 && len(signals) < count {
			durationS := 0.5 + rng.Float64()*min(4, sceneS/2)
			startS := 0.2 + rng.Float64()*(sceneS-durationS-0.6)
			signals = append(signals, voice(rng, n, startS, durationS, leastDBHz+rng.Float64()*(mostDBHz-leastDBHz)))
		}
	}
	return signals
}

// record returns a whole scene as one block.
func record(t testing.TB, scene sim.Scene) (iq.Block, radio.Info) {
	t.Helper()
	source := simulate(t, scene)
	whole, buf := iq.Block{Format: scene.Format}, make([]byte, 1<<16)
	for {
		block, err := source.Read(t.Context(), buf)
		if err != nil {
			return whole, source.Info()
		}
		whole.Data = append(whole.Data, block.Data...)
	}
}
