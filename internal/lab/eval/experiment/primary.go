package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/internal/station"
	"sensed/radio/sim"
)

const (
	// The primary fills UHF channel 37, and a little under half of the span.
	primaryCenterHz, primaryRateHz = 602e6, 16e6
	// It is heard for primaryS. One that is keyed has primaryLeadS of noise before it.
	primaryS, primaryLeadS = 0.5, 0.5
)

var (
	// primarySNRsDB are within the primary's own width. The first has no primary, and so gives the false alarms.
	primarySNRsDB = []float64{math.Inf(-1), -21, -18, -15, -12, -9, -6, -4, -2, 0, 2, 4, 6, 10}
	// uncertaintiesDB are those of the noise's level, for the theory.
	uncertaintiesDB = []float64{0, 0.1, 1}
)

// primaryCase is one way of meeting a television-like signal.
type primaryCase struct {
	// scale divides its width and the rate alike, which makes a trial that much cheaper.
	scale  float64
	keyed  bool
	trials int
}

func (p primaryCase) widthHz() float64 { return sim.TelevisionHz / p.scale }
func (p primaryCase) onset() string {
	return map[bool]string{true: "keyed", false: "always-on"}[p.keyed]
}

// primaryTally is one detector's counts at one SNR.
type primaryTally struct {
	found eval.Share
	// These are summed over the trials that found it. busy is the share of its channels' time that was called busy.
	reports, digital int
	busy             float64
}

// primary measures the detection of a noise-like signal against SNR, as Eappen, Shankar and Nilavalan (2021) do.
func primary(ctx context.Context, c Config) (Result, error) {
	cases := []primaryCase{{32, true, c.scaled(20)}, {32, false, c.scaled(20)}}
	// One trial at each SNR takes minutes at the full width, so a quick run has none.
	if wide := int(c.Effort / 2); wide > 0 {
		cases = append(cases, primaryCase{1, true, wide}, primaryCase{1, false, wide})
	}
	return c.primaries(ctx, cases...)
}

func (c Config) primaries(ctx context.Context, cases ...primaryCase) (Result, error) {
	by := []rows.Column{{Name: "width_hz"}, {Name: "onset"}, {Name: "detector"}}
	summary := &Table{Name: "primary", Title: fmt.Sprintf("SNR from which 90%% of noise-like primaries are found in %g s", primaryS), Columns: slices.Concat(by, []rows.Column{
		{Name: "snr_90_db", Decimals: 1}, {Name: "low_db", Decimals: 1}, {Name: "high_db", Decimals: 1}, {Name: "wall_db", Decimals: 1},
		{Name: "trials_per_snr"}, {Name: "false_alarms"},
	})}
	curves := &Table{Name: "primary-curves", Detail: true, Columns: slices.Concat(by, []rows.Column{
		{Name: "snr_db"}, {Name: "trials"}, {Name: "pd", Decimals: 4}, {Name: "pd_low", Decimals: 4}, {Name: "pd_high", Decimals: 4},
		{Name: "reports_each", Decimals: 1}, {Name: "digital_share", Decimals: 2}, {Name: "busy_share", Decimals: 3},
	})}
	result := Result{Tables: []*Table{summary, curves}}
	for _, p := range cases {
		tallies, err := c.hearPrimaries(ctx, p, 1/float64(len(cases)))
		if err != nil {
			return Result{}, err
		}
		figure := chart.Chart{
			Title: fmt.Sprintf("A simulated %s primary, %.0f kHz wide, in %g s", p.onset(), p.widthHz()/1e3, primaryS),
			X:     chart.Axis{Label: "SNR in its width (dB)"}, Y: chart.Axis{Label: "Probability of detection", Min: 0, Max: 1},
		}
		for i, d := range c.Detectors {
			series, shares := chart.Series{Name: d.Name}, []eval.Share{}
			for k, snrDB := range primarySNRsDB {
				t := tallies[i][k]
				pd, hits := t.found.Wilson(), float64(t.found.Hits)
				curves.add(p.widthHz(), p.onset(), d.Name, snrDB, t.found.Trials, pd.Value, pd.Low, pd.High, float64(t.reports)/hits, float64(t.digital)/hits, t.busy/hits)
				series.Points, shares = append(series.Points, chart.Point{X: snrDB, Y: pd.Value, YBar: bar(pd)}), append(shares, t.found)
			}
			snr := eval.Crossing(primarySNRsDB[1:], shares[1:], wantedShare)
			summary.add(p.widthHz(), p.onset(), d.Name, snr.Value, snr.Low, snr.High, nil, p.trials, shares[0].Hits)
			figure.Series = append(figure.Series, series)
		}
		figure.Series = append(figure.Series, c.primaryTheory(p, summary, curves)...)
		result.Figures = append(result.Figures, Figure{fmt.Sprintf("primary-%.0fk-%s", p.widthHz()/1e3, p.onset()), figure})
	}
	return result, nil
}

// primaryTheory adds the rows of an energy detector that knows the primary's band and time, and returns its curves.
func (c Config) primaryTheory(p primaryCase, summary, curves *Table) (all []chart.Series) {
	// It decides once in primaryS, within the detectors' budget of false alarms for that width.
	perHour := cmp.Or(c.Detectors[0].Options.FalseAlarmsPerHour, event.DefaultFalseAlarmsPerHour)
	pf, ideal := min(perHour*primaryS/3600*p.widthHz()/event.ReferenceSpanHz, 0.5), eval.IdealEnergy{Samples: p.widthHz() * primaryS}
	for _, uncertaintyDB := range uncertaintiesDB {
		series := chart.Series{Name: fmt.Sprintf("theory ±%g dB", uncertaintyDB), Plain: true}
		neededDB, wallDB := math.NaN(), 10*math.Log10(eval.WallSNR(uncertaintyDB))
		for tenths := -300; tenths <= 100; tenths++ {
			snrDB := float64(tenths) / 10
			pd := ideal.Uncertain(pf, dsp.FromDB(snrDB), uncertaintyDB)
			if series.Points = append(series.Points, chart.Point{X: snrDB, Y: pd}); pd >= wantedShare && math.IsNaN(neededDB) {
				neededDB = snrDB
			}
			if slices.Contains(primarySNRsDB, snrDB) {
				curves.add(p.widthHz(), p.onset(), series.Name, snrDB, nil, pd, nil, nil, nil, nil, nil)
			}
		}
		summary.add(p.widthHz(), p.onset(), series.Name, neededDB, nil, nil, wallDB, nil, nil)
		all = append(all, series)
	}
	return all
}

// hearPrimaries returns tallies by detector and SNR. Its progress counts for part of the whole.
func (c Config) hearPrimaries(ctx context.Context, p primaryCase, part float64) ([][]primaryTally, error) {
	tallies := make([][]primaryTally, len(c.Detectors))
	for i := range tallies {
		tallies[i] = make([]primaryTally, len(primarySNRsDB))
	}
	trials := c.repeat(fmt.Sprint("primary ", p.scale, p.keyed), trial{}, p.trials*len(primarySNRsDB), clean)
	signal := sim.Signal{Kind: sim.Digital, FrequencyHz: primaryCenterHz, WidthHz: p.widthHz(), DurationS: primaryS}
	if p.keyed {
		signal.StartS = primaryLeadS
	}
	box := eval.Event{FrequencyHz: signal.FrequencyHz, ToleranceHz: signal.WidthHz / 2, StartS: signal.StartS, DurationS: signal.DurationS}
	var mu sync.Mutex
	return tallies, inParallel(ctx, len(trials), func(ctx context.Context, n int) error {
		k, signal := n%len(primarySNRsDB), signal
		scene := sim.Scene{Name: "primary", Seed: trials[n].seed, CenterHz: primaryCenterHz, RateHz: primaryRateHz / p.scale, DurationS: box.EndS(), Format: iq.CS16}
		if signal.CN0DBHz = primarySNRsDB[k] + dsp.DB(signal.WidthHz); k > 0 {
			scene.Signals = []sim.Signal{signal}
		}
		source, err := sim.New(scene)
		if err != nil {
			return err
		}
		heard, err := replay(ctx, source, station.Options{}, c.settings(), func(share float64) { c.advance(share * part / float64(len(trials))) })
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		for i, h := range heard {
			tallies[i][k].count(box, h)
		}
		return nil
	})
}

func (t *primaryTally) count(box eval.Event, h hearing) {
	match := eval.Match([]eval.Event{box}, h.reports)
	if t.found.Add(match.Found() > 0); match.Found() == 0 {
		return
	}
	if t.reports += len(match.Reports[0]); h.reports[match.Longest(0, h.reports)].Kind == string(sim.Digital) {
		t.digital++
	}
	var busyS, onS float64
	for _, hz := range h.channelsHz() {
		if math.Abs(hz-box.FrequencyHz) <= box.ToleranceHz {
			busyS, onS = busyS+h.channels[hz].busyS, onS+box.DurationS
		}
	}
	// Multiples of 1/1024 add up exactly, and so alike in any order.
	t.busy += math.Round(1024*busyS/onS) / 1024
}
