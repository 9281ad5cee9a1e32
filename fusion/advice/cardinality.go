package advice

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"sensed/dsp"

	"gonum.org/v1/gonum/mathext"
)

// A Search assumes this link and detector. Mean gains differ between channels: if they did not, probing could gain only by
// catching busy channels that sensing missed.
const (
	linkSNR, primarySNR = 31.622776601683793, 10 // 15 dB and 10 dB
	falseAlarm, miss    = 0.1, 0.1
	gainSpreadDB        = 3
	gainLevels          = 16
)

// Cardinality is how many channels are sensed, and how many of those reported
// idle are probed. With Probe 1 the first is taken unprobed: singleton probing.
type Cardinality struct{ Sense, Probe int }

// Search is a model of one frame of active sensing, on Rayleigh channels.
type Search struct {
	// Busy holds each channel's chance of being busy, ascending.
	Busy []float64
	// Budget is the frame's size, in probes. Listening uses it up, and the rest carries data.
	// SenseCost is paid for each channel sensed, and ProbeCost for each that enters elimination.
	Budget, SenseCost, ProbeCost float64
}

// Outcome is a cardinality's mean result, in nats per second per hertz.
type Outcome struct {
	Cardinality
	Throughput, StandardError float64
	// Regret is the shortfall from the best idle channel, found at no cost.
	Regret float64
}

// reportedIdle returns the chance that sensing says idle, rightly or not.
func reportedIdle(busy float64) float64 { return (1-falseAlarm)*(1-busy) + miss*busy }

type moments struct{ mean, sd float64 }

// rayleighCapacity describes ln(1 + SINR) when the link and the interferer both fade.
func rayleighCapacity(snr, interference float64) moments {
	const linkSteps, interfererSteps = 200, 12
	fade := func(i, steps int) float64 { return -math.Log((float64(i) + 0.5) / float64(steps)) }
	var sum, squares float64
	for j := range interfererSteps {
		sinr := snr / (1 + interference*fade(j, interfererSteps))
		for i := range linkSteps {
			nats := math.Log1p(sinr * fade(i, linkSteps))
			sum, squares = sum+nats, squares+nats*nats
		}
	}
	const n = linkSteps * interfererSteps
	return moments{sum / n, math.Sqrt(squares/n - sum*sum/(n*n))}
}

// capacities tabulates the link's capacity, idle and busy, at gainLevels equally likely mean gains.
var capacities = sync.OnceValue(func() (table [gainLevels]struct{ idle, busy moments }) {
	for i := range table {
		snr := linkSNR * dsp.FromDB(gainSpreadDB*mathext.NormalQuantile((float64(i)+0.5)/gainLevels))
		table[i].idle, table[i].busy = rayleighCapacity(snr, 0), rayleighCapacity(snr, primarySNR)
	}
	return table
})

func (s Search) cost(sensed, probed int) float64 {
	if probed < 2 {
		probed = 0
	}
	return float64(sensed)*s.SenseCost + float64(probed)*s.ProbeCost
}

// grid lists the cardinalities that fit the channels and the budget.
func (s Search) grid() []Cardinality {
	grid := []Cardinality{{1, 1}}
	for _, probe := range []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64} {
		for _, sense := range []int{probe, (3*probe + 1) / 2, 2*probe + 4} {
			c := Cardinality{min(sense, len(s.Busy)), probe}
			if c.Sense >= probe && s.cost(c.Sense, probe) < s.Budget && !slices.Contains(grid, c) {
				grid = append(grid, c)
			}
		}
	}
	return grid
}

// Run plays the same frames with every cardinality of a grid, by Monte Carlo.
// The outcomes are in order of Probe, then Sense.
func (s Search) Run(frames int, seed uint64) []Outcome {
	grid, table, random := s.grid(), capacities(), rand.New(rand.NewPCG(seed, 0))
	schedules := make([][]float64, len(s.Busy)+1)
	for n := 1; n < len(schedules); n++ {
		schedules[n] = schedule(n, float64(n)*s.ProbeCost)
	}
	var (
		outcomes = make([]Outcome, len(grid))
		squares  = make([]float64, len(grid))
		channels = make([]moments, len(s.Busy))
		reported []int
		probing  elimination
		ideal    float64
	)
	// Each probe meets a fresh fade, so the mean of many is close to normal.
	listen := func(i int, probes float64) (float64, float64) {
		return channels[i].mean + channels[i].sd*random.NormFloat64()/math.Sqrt(probes), probes
	}
	for range frames {
		best := 0.0
		reported = reported[:0]
		for i, q := range s.Busy {
			gain, saysIdle := table[random.IntN(gainLevels)], random.Float64() < reportedIdle(q)
			busyGivenReport := (1 - miss) * q / (1 - reportedIdle(q))
			if saysIdle {
				reported, busyGivenReport = append(reported, i), miss*q/reportedIdle(q)
			}
			if channels[i] = gain.busy; random.Float64() >= busyGivenReport {
				channels[i], best = gain.idle, max(best, gain.idle.mean)
			}
		}
		ideal += best
		for k, c := range grid {
			found, _ := slices.BinarySearch(reported, c.Sense)
			if found = min(found, c.Probe); found == 0 {
				continue
			}
			for probing.start(reported[:found], schedules[found]); !probing.done(); {
				probing.step(listen)
			}
			nats := (1 - s.cost(c.Sense, found)/s.Budget) * channels[probing.arms[0].index].mean
			outcomes[k].Throughput += nats
			squares[k] += nats * nats
		}
	}
	for k, n := 0, float64(frames); k < len(grid); k++ {
		mean := outcomes[k].Throughput / n
		outcomes[k] = Outcome{grid[k], mean, math.Sqrt(max(squares[k]/n-mean*mean, 0) / n), ideal/n - mean}
	}
	return outcomes
}

// Best returns the outcome with the most throughput.
func Best(outcomes []Outcome) Outcome {
	return slices.MaxFunc(outcomes, func(a, b Outcome) int { return cmp.Compare(a.Throughput, b.Throughput) })
}
