package experiment

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"sensed/detect"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
)

// Experiment is one measurement.
type Experiment struct {
	Name string
	Run  func(context.Context, Config) (Result, error)
}

// All lists the experiments by name.
func All() []Experiment {
	return []Experiment{
		{"active-sensing", activeSensing},
		{"advice", compareAdvice},
		{"ar-feature", arFeature},
		{"channel-selection", channelSelection},
		{"clustering", clustering},
		{"cooperation", cooperation},
		{"descent", descent},
		{"detection", detection},
		{"estimator-cost", estimatorCost},
		{"estimator-false-alarms", estimatorFalseAlarms},
		{"estimator-roc", estimatorROC},
		{"false-alarms", falseAlarms},
		{"fusion-rules", fusionRules},
		{"line-splitting", lineSplitting},
		{"optimisers", optimisers},
		{"primary", primary},
		{"roc", roc},
		{"schedulers", compareSchedulers},
		{"site", sites},
		{"throughput", throughput},
	}
}

// Config says what to compare, and how thoroughly.
type Config struct {
	Detectors []Detector
	Seed      uint64
	// Effort scales the size of every experiment. 1 is a quick run.
	Effort float64
	// Hours, if set, is how long false alarms are counted on each receiver, in hours of 2.4 MHz.
	Hours float64
	// Evaluations, if set, is each optimiser's budget.
	Evaluations int
	// Progress, if set, is told each further share of an experiment that is done, from any goroutine.
	Progress func(share float64)
}

// Detector is one of the detectors being compared.
type Detector struct {
	Name    string
	Options detect.Options
}

// Result is what an experiment found.
type Result struct {
	Tables  []*Table
	Figures []Figure
}

// addFigure adds a group's chart, if the group has figures and the chart anything to show.
func (r *Result) addFigure(name string, g group, figure chart.Chart) {
	shown := func(p chart.Point) bool { return !math.IsNaN(p.X+p.Y) && !math.IsInf(p.X, 0) }
	if g.figure != "" && slices.ContainsFunc(figure.Series, func(s chart.Series) bool { return slices.ContainsFunc(s.Points, shown) }) {
		r.Figures = append(r.Figures, Figure{name + "-" + g.figure, figure})
	}
}

func (r *Result) join(more Result) {
	r.Tables, r.Figures = append(r.Tables, more.Tables...), append(r.Figures, more.Figures...)
}

// Table holds rows of values as rows.Writer takes them.
type Table struct {
	// Name can serve as a file's name.
	Name, Title string
	Columns     []rows.Column
	Rows        [][]any
	// Detail marks a long table that a figure shows better.
	Detail bool
}

func (t *Table) add(values ...any) { t.Rows = append(t.Rows, values) }

// Figure is a chart, with a name that can serve as a file's.
type Figure struct {
	Name  string
	Chart chart.Chart
}

// scaled returns count at the chosen effort, and at least 1.
func (c Config) scaled(count int) int { return int(math.Ceil(c.Effort * float64(count))) }

func (c Config) advance(share float64) {
	if c.Progress != nil {
		c.Progress(share)
	}
}

// inParallel runs count jobs on all cores, and stops at the first failure.
func inParallel(ctx context.Context, count int, job func(ctx context.Context, i int) error) error {
	group, jobCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < count && jobCtx.Err() == nil; i++ {
		group.Go(func() error { return job(jobCtx, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func bar(e eval.Estimate) chart.Bar { return chart.Bar{Low: e.Low, High: e.High} }

// stream returns a generator for one part of an experiment.
func (c Config) stream(part int) *rand.Rand { return rand.New(rand.NewPCG(c.Seed, uint64(part))) }
