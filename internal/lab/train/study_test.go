package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sensed/detect"
	"sensed/detect/classify"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/internal/lab/truth"
	"sensed/model"
	"sensed/radio"
)

// An emitter that is on for only a part of a recording must be learned, wherever that part is.
func TestABriefEmitterIsNeverWhollyHeldOut(t *testing.T) {
	for startS := 0.0; startS < 170; startS += 5 {
		var mistakes []eval.Event
		for i := range 10 {
			mistakes = append(mistakes, eval.Event{StartS: startS + float64(i)})
		}
		s := newSplit(180, mistakes)
		if trained := len(slices.DeleteFunc(mistakes, func(e eval.Event) bool { return s.holdsOut(e.StartS) })); trained < 5 || s.heldOutS() != 45 {
			t.Errorf("from %v s: %d mistakes are trained on, and %v is held out", startS, trained, s.heldOut())
		}
	}
	if s := newSplit(30, nil); s.holdsOut(15) || len(s.heldOut()) > 0 {
		t.Errorf("a short recording holds out %v", s.heldOut())
	}
}

func TestSignalsAreLabelledByRoughBoxes(t *testing.T) {
	r := &recording{split: split{stretches: 4, firstHeldOut: 3, stretchS: 25}, marks: []truth.Mark{
		{StartS: 10.3, DurationS: 3, LowHz: 97e3, HighHz: 106e3, Kind: "acars"},
		{StartS: 30, DurationS: 2, LowHz: 97e3, HighHz: 106e3, Role: truth.Doubtful},
		{StartS: 40, DurationS: 2, LowHz: 97e3, HighHz: 106e3, Role: truth.Interference, Reason: "comb"},
	}}
	r.before.missed = []eval.Event{r.marks[0].Event()}
	l := newListener(nil, nil, r.marks, rand.New(rand.NewPCG(1, 2)), 10)
	const leftOut = 99
	signals := []struct {
		name                         string
		hz, startS, durationS, cn0Hz float64
		want                         int
	}{
		{"the missed call", 100e3, 10, 3, 1e4, int(classify.ACARS)},
		{"its sideband", 101e3, 10, 3, 1e3, leftOut},
		{"a strong click in its box", 100e3, 11, 0.1, 1e6, leftOut},
		{"an emitter under it that lasts", 102e3, 0, 25, 1e5, anyInterference},
		{"a phantom on another channel", 125e3, 10, 3, 1e4, anyInterference},
		{"something doubtful", 100e3, 30, 2, 1e4, leftOut},
		{"a relabelled phantom", 100e3, 40, 2, 1e4, int(classify.Comb)},
		{"a held-out phantom", 100e3, 80, 2, 1e4, leftOut},
	}
	for i, s := range signals {
		l.close(&heardSignal{
			Event: eval.Event{FrequencyHz: s.hz, StartS: s.startS, DurationS: s.durationS}, cn0Hz: s.cn0Hz, airband: true, passed: true,
			cases: []heardCase{{inputs: classify.Inputs{float32(i)}, atS: s.startS}},
		})
	}
	got := slices.Repeat([]int{leftOut}, len(signals))
	for _, e := range l.finish(r).verdict.corrections {
		got[int(e.Inputs[0])] = e.Class
	}
	for i, s := range signals {
		if got[i] != s.want {
			t.Errorf("%s has class %d, not %d", s.name, got[i], s.want)
		}
	}
}

func TestTuningStartsFromTheShippedAnswers(t *testing.T) {
	file, err := model.Embedded(shipped[0])
	if err != nil {
		t.Fatal(err)
	}
	random, examples := rand.New(rand.NewPCG(3, 4)), make([]VerdictExample, 20)
	for i := range examples {
		inputs := classify.Inputs{1}
		for k := 1; k < len(inputs); k++ {
			inputs[k] = random.Float32()
		}
		examples[i] = VerdictExample{Inputs: inputs[:], Weight: 1}
	}
	tuner := newVerdictTuner(random, file.Verdict, examples)
	if slices.Contains(tuner.place, -1) {
		t.Fatalf("one of %v is no feature", placeFeatures)
	}
	same, err := tuner.fit(t.Context(), &lessons{}, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	var got, want classify.Chances
	// The first feature was constant in the examples, and must count all the same.
	examples[0].Inputs[0] = 0
	same.Logits(got[:], examples[0].Inputs)
	file.Verdict.Logits(want[:], examples[0].Inputs)
	for k := range got {
		if math.Abs(float64(got[k]-want[k])) > 1e-3 {
			t.Fatalf("logits %v, not %v", got, want)
		}
	}
}

func TestFindingsTellOfHarm(t *testing.T) {
	phantoms := func(before, after int) model.Comparison {
		return model.Comparison{Seconds: 45, Calls: 100, Before: model.Mistakes{Phantoms: before}, After: model.Mistakes{Phantoms: after}}
	}
	for want, site := range map[string]model.Site{
		"(9 -> 0), and loses 2 of all 600 calls": {HeldOut: phantoms(9, 0), Simulated: model.Comparison{Calls: 500, Lost: 2}},
		"too few to rule out":                    {HeldOut: phantoms(9, 0)},
		"present level":                          {HeldOut: phantoms(9, 0), Simulated: phantoms(4, 6)},
		"could be chance":                        {HeldOut: phantoms(9, 6)},
		"no better":                              {HeldOut: phantoms(9, 9), TrainedOn: phantoms(20, 0)},
		"worse":                                  {HeldOut: phantoms(0, 2)},
		"no mistake to mend":                     {HeldOut: phantoms(0, 0), TrainedOn: phantoms(20, 0)},
		"long enough":                            {TrainedOn: phantoms(20, 0)},
		"it loses 9 of 500":                      {HeldOut: phantoms(9, 0), Simulated: model.Comparison{Calls: 500, Lost: 9}},
		"it loses 1 of 20":                       {HeldOut: model.Comparison{Calls: 20, Lost: 1}, Simulated: model.Comparison{Calls: 500}},
		"it loses 4 of 40":                       {TrainedOn: model.Comparison{Calls: 40, Lost: 4}, Simulated: model.Comparison{Calls: 700}},
		"more phantoms":                          {HeldOut: phantoms(9, 0), Simulated: phantoms(4, 20)},
	} {
		got := strings.Join(Findings(&site), "\n")
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		for _, warning := range []string{"it loses", "more phantoms"} {
			if strings.Contains(got, warning) && !strings.HasPrefix(want, warning) {
				t.Errorf("%q has a warning without cause", got)
			}
		}
	}
}

func TestTrainingWatchesWhatAnalyzeDoes(t *testing.T) {
	info := radio.Info{CenterHz: 446.00625e6, RateHz: 48e3, Format: iq.CF32, PassbandHz: 12e3, NoiseDensity: 1e-9}
	sensor, err := newSensor(info, detect.Options{}, false)
	if err != nil {
		t.Fatal(err)
	}
	if s := sensor.Status(); s.HighHz-s.LowHz > info.PassbandHz {
		t.Errorf("it watches %.0f to %.0f Hz, beyond the recording's filter", s.LowHz, s.HighHz)
	}
}
