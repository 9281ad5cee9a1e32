package experiment

import (
	"context"
	"fmt"
	"math"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/radio/band"
)

// primaryDBHz is the strength of the calls that a secondary user must protect.
const primaryDBHz = 28

var (
	link          = eval.Link{IdleShare: 0.8, FrameS: 10, SNR: 100}
	sensingTimesS = []float64{0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1, 1.25, 1.5, 1.75, 2}
)

// sensing holds a setting's Pd and Pf at one sensing time.
type sensing struct{ pd, pf eval.Share }

// throughput measures what is left to a secondary user who must notice 90% of calls within its sensing time.
func throughput(ctx context.Context, c Config) (Result, error) {
	ratesPerHour := []float64{event.DefaultFalseAlarmsPerHour, 3600}
	settings := c.sweep(ratesPerHour...)
	measured := make([][]sensing, len(settings))
	for i := range measured {
		measured[i] = make([]sensing, len(sensingTimesS))
	}
	trials := append(c.callTrials("throughput", []float64{primaryDBHz}, 2, clean), c.quietTrials("throughput", narrowRateHz, c.Effort/120, clean)...)
	err := c.playAll(ctx, trials, settings, func(t trial, setting int, h sceneOutcome) {
		for k, sensingS := range sensingTimesS {
			measured[setting][k].count(t, h, sensingS)
		}
	})
	if err != nil {
		return Result{}, err
	}

	columns := []rows.Column{
		{Name: "detector"}, {Name: "sensing_s", Decimals: 2}, {Name: "configured_per_hour", Decimals: -1},
		{Name: "pd", Decimals: 3}, {Name: "pf", Decimals: 5}, {Name: "throughput_bit_s_hz", Decimals: 3},
	}
	title := fmt.Sprintf("Opportunistic throughput that protects 90%% of calls at %d dB-Hz", primaryDBHz)
	best := &Table{Name: "throughput", Title: title + ", at its best", Columns: columns}
	curves := &Table{Name: "throughput-curves", Detail: true, Columns: columns}
	figure := chart.Chart{Title: title, X: chart.Axis{Label: "Sensing time in a 10 s frame (s)"}, Y: chart.Axis{Label: "Throughput (bit/s/Hz)"}}
	addCurve := func(name string, plain bool, at func(k int) (configured, pd, pf float64)) {
		series := chart.Series{Name: name, Plain: plain}
		bestRow, most := []any{name, nil, nil, nil, nil, 0.0}, 0.0
		for k, sensingS := range sensingTimesS {
			configured, pd, pf := at(k)
			bits := 0.0
			if pd >= wantedShare {
				bits = link.Throughput(sensingS, pf)
			}
			row := []any{name, sensingS, configured, pd, pf, bits}
			curves.add(row...)
			series.Points = append(series.Points, chart.Point{X: sensingS, Y: bits})
			if bits > most {
				bestRow, most = row, bits
			}
		}
		best.add(bestRow...)
		figure.Series = append(figure.Series, series)
	}
	for i, d := range c.Detectors {
		// The strictest setting that protects the calls serves, or else the loosest.
		addCurve(d.Name, false, func(k int) (configured, pd, pf float64) {
			for r := 0; r < len(ratesPerHour) && pd < wantedShare; r++ {
				m := measured[i*len(ratesPerHour)+r][k]
				configured, pd, pf = ratesPerHour[r], m.pd.Wilson().Value, m.pf.Wilson().Value
			}
			return configured, pd, pf
		})
	}
	addCurve("energy in theory", true, func(k int) (configured, pd, pf float64) {
		ideal := eval.IdealEnergy{Samples: band.NarrowHz * sensingTimesS[k]}
		return math.NaN(), wantedShare, ideal.Exceeds(ideal.Threshold(wantedShare, dsp.FromDB(primaryDBHz)/band.NarrowHz), 0)
	})
	return Result{Tables: []*Table{best, curves}, Figures: []Figure{{"throughput", figure}}}, nil
}

func (s *sensing) count(t trial, h sceneOutcome, sensingS float64) {
	for _, delayS := range h.delaysS {
		s.pd.Add(delayS <= sensingS)
	}
	if !t.quiet() {
		return
	}
	windows := math.Floor(t.durationS / sensingS)
	alarmed := map[[2]float64]bool{}
	for _, p := range h.phantoms {
		if window := math.Floor(p.declaredS / sensingS); window < windows {
			alarmed[[2]float64{p.FrequencyHz, window}] = true
		}
	}
	s.pf.Hits += len(alarmed)
	s.pf.Trials += int(windows) * h.channels
}
