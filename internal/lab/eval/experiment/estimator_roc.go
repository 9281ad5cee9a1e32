package experiment

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"sensed/dsp"
	"sensed/dsp/psd"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
)

// The channel judged, and the other one that is busy in the wideband case, in cycles a sample.
const judgedCenter, otherCenter, toneChannelWidth = 0.15, -0.25, 0.1

// toneCase is a tone in unit white noise.
type toneCase struct {
	band           string
	snrDB          float64
	order, samples int
}

// readings holds a channel's mean and peak density in each trial.
type readings struct{ mean, peak []float64 }

// toneOutcome is what one estimator read with the channel idle and busy.
type toneOutcome struct{ idle, busy readings }

// toneSweep varies one thing about the usual case.
type toneSweep struct {
	name   string
	axis   chart.Axis
	values []float64
	set    func(*toneCase, float64)
}

var toneSweeps = []toneSweep{
	{"snr", chart.Axis{Label: "SNR over the span (dB)"}, []float64{-30, -20, -15, -10}, func(t *toneCase, v float64) { t.snrDB = v }},
	{"order", chart.Axis{Label: "Order"}, []float64{2, 4, 8, 16, 24}, func(t *toneCase, v float64) { t.order = int(v) }},
	{"samples", chart.Axis{Label: "Samples"}, []float64{64, 128, 256, 512, 1024}, func(t *toneCase, v float64) { t.samples = int(v) }},
}

func usualTone(band string) toneCase { return toneCase{band, -15, 8, 256} }

func (s toneSweep) at(band string, value float64) toneCase {
	t := usualTone(band)
	s.set(&t, value)
	return t
}

// estimatorROC repeats the experiments of Onumanyi et al. (2014), at equal measured false alarms.
func estimatorROC(ctx context.Context, c Config) (Result, error) {
	const leastTrials, pf = 20, 0.1
	bands, methods, trials := []string{"narrowband", "wideband"}, psd.Methods(), max(leastTrials, c.scaled(300))
	var cases []toneCase
	for _, band := range bands {
		for _, sweep := range toneSweeps {
			for _, v := range sweep.values {
				if t := sweep.at(band, v); !slices.Contains(cases, t) {
					cases = append(cases, t)
				}
			}
		}
	}
	outcomes := make([]toneOutcome, len(cases)*len(methods))
	err := inParallel(ctx, len(outcomes), func(ctx context.Context, i int) (err error) {
		outcomes[i], err = cases[i/len(methods)].play(ctx, methods[i%len(methods)], c.Seed, trials)
		c.advance(1 / float64(len(outcomes)))
		return err
	})
	if err != nil {
		return Result{}, err
	}
	of := func(t toneCase, method string) toneOutcome {
		return outcomes[slices.Index(cases, t)*len(methods)+slices.Index(methods, method)]
	}

	equal := &Table{Name: "estimator-roc", Title: "Estimators at a false-alarm probability of 0.1: a tone at -15 dB, 256 samples, order 8", Columns: []rows.Column{
		{Name: "band"}, {Name: "estimator"}, {Name: "trials"}, {Name: "pd", Decimals: 3}, {Name: "pd_low", Decimals: 3}, {Name: "pd_high", Decimals: 3},
		{Name: "pd_by_peak", Decimals: 3}, {Name: "pf_at_periodogram_threshold", Decimals: 3},
	}}
	curves := &Table{Name: "estimator-roc-curves", Detail: true, Columns: []rows.Column{
		{Name: "band"}, {Name: "snr_db"}, {Name: "order"}, {Name: "samples"}, {Name: "estimator"},
		{Name: "pf", Decimals: -1}, {Name: "pd", Decimals: 3}, {Name: "pd_low", Decimals: 3}, {Name: "pd_high", Decimals: 3},
	}}
	pfs := []float64{0.01, 0.03, pf, 0.2, 0.4, 0.6, 0.8}
	for _, t := range cases {
		for _, method := range methods {
			for _, p := range pfs {
				pd := of(t, method).pd(p)
				curves.add(t.band, t.snrDB, t.order, t.samples, method, p, pd.Value, pd.Low, pd.High)
			}
		}
	}
	result, pdAxis := Result{Tables: []*Table{equal, curves}}, chart.Axis{Label: "Probability of detection"}
	for _, band := range bands {
		figure := chart.Chart{Title: "A tone at -15 dB, " + band, X: chart.Axis{Label: "Probability of false alarm"}, Y: pdAxis}
		shared := quantile(of(usualTone(band), psd.Periodogram).idle.mean, 1-pf)
		for _, method := range methods {
			o, series := of(usualTone(band), method), chart.Series{Name: method}
			pd := o.pd(pf)
			equal.add(band, method, trials, pd.Value, pd.Low, pd.High, above(o.busy.peak, quantile(o.idle.peak, 1-pf)).Value, above(o.idle.mean, shared).Value)
			for _, p := range pfs {
				series.Points = append(series.Points, chart.Point{X: p, Y: o.pd(p).Value})
			}
			figure.Series = append(figure.Series, series)
		}
		result.Figures = append(result.Figures, Figure{"estimator-roc-" + band, figure})
		for _, sweep := range toneSweeps {
			figure := chart.Chart{Title: "Detection at a false-alarm probability of 0.1, " + band, X: sweep.axis, Y: pdAxis}
			for _, method := range methods {
				series := chart.Series{Name: method}
				for _, v := range sweep.values {
					series.Points = append(series.Points, chart.Point{X: v, Y: of(sweep.at(band, v), method).pd(pf).Value})
				}
				figure.Series = append(figure.Series, series)
			}
			result.Figures = append(result.Figures, Figure{"estimator-" + sweep.name + "-" + band, figure})
		}
	}
	return result, nil
}

// pd sets the threshold where the estimator's own idle readings give pf.
func (o toneOutcome) pd(pf float64) eval.Estimate {
	return above(o.busy.mean, quantile(o.idle.mean, 1-pf))
}

// play gives every method the same noise and tones.
func (t toneCase) play(ctx context.Context, method string, seed uint64, trials int) (o toneOutcome, _ error) {
	points := max(t.samples, 512)
	estimator, err := psd.New(method, psd.Options{Samples: t.samples, NFFT: points, Order: t.order, RateHz: 1})
	if err != nil {
		return o, err
	}
	rng, x, spectrum := rand.New(rand.NewPCG(seed, uint64(t.samples))), make([]complex64, t.samples), make([]float64, points)
	channel := within(spectrum, judgedCenter, toneChannelWidth/2)
	tone := func(center, amplitude float64) {
		addTone(x, center+(rng.Float64()-0.5)*toneChannelWidth/2, amplitude, rng.Float64())
	}
	amplitude, other := math.Sqrt(dsp.FromDB(t.snrDB)), 0.0
	if t.band == "wideband" {
		other = amplitude
	}
	for range trials {
		fillNoise(x, rng)
		tone(otherCenter, other)
		for _, r := range []*readings{&o.idle, &o.busy} {
			if r == &o.busy {
				tone(judgedCenter, amplitude)
			}
			estimator.Reset()
			if err := estimator.Estimate(spectrum, x); err != nil {
				return o, err
			}
			r.mean, r.peak = append(r.mean, stat.Mean(channel, nil)), append(r.peak, slices.Max(channel))
		}
		if ctx.Err() != nil {
			return o, ctx.Err()
		}
	}
	return o, nil
}

// within returns the part of a spectrum within reach of center, both in cycles a sample.
func within(spectrum []float64, center, reach float64) []float64 {
	at := func(f float64) int { return int(math.Round((f + 0.5) * float64(len(spectrum)))) }
	return spectrum[at(center-reach):at(center+reach)]
}

// fillNoise makes x white noise of unit power.
func fillNoise(x []complex64, rng *rand.Rand) {
	for n := range x {
		x[n] = complex64(complex(rng.NormFloat64()/math.Sqrt2, rng.NormFloat64()/math.Sqrt2))
	}
}

func addTone(x []complex64, cyclesPerSample, amplitude, phaseCycles float64) {
	v, turn := cmplx.Rect(amplitude, 2*math.Pi*phaseCycles), cmplx.Rect(1, 2*math.Pi*cyclesPerSample)
	for n := range x {
		x[n] += complex64(v)
		v *= turn
	}
}
