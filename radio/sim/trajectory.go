package sim

import (
	"cmp"
	"math"
)

const (
	// loadStepRiseS is how long a supply's control loop takes over a step.
	loadStepRiseS = 0.02
	// lineHalfWidthHz is the least that a line is taken to cover on each side.
	lineHalfWidthHz = 25
)

// The random parts of a trajectory draw on separate seeds.
const (
	wanderDraw = iota
	loadDraw
	loadTimeDraw
	flickerDraw
	burstDraw
	burstTimeDraw
	levelDraw
	waveformDraw
)

// trajectory gives an Interferer's frequency, level and keying as pure functions of time. Synthesis and InterfererAt
// therefore agree, without either having to run the other.
type trajectory struct {
	Interferer
	seed uint64
}

// trajectory returns that of Interferers[i], with its kind's defaults filled in.
func (s *Scene) trajectory(i int) trajectory {
	c := trajectory{s.Interferers[i], subseed(subseed(s.Seed, interfererSeed), i)}
	if !c.Kind.Bare() {
		u := kindDefaults[c.Kind]
		c.ModulationHz, c.Depth = cmp.Or(c.ModulationHz, u.ModulationHz), cmp.Or(c.Depth, u.Depth)
		c.DeviationHz, c.WidthHz = cmp.Or(c.DeviationHz, u.DeviationHz), cmp.Or(c.WidthHz, u.WidthHz)
		c.SweepHzPerS = cmp.Or(c.SweepHzPerS, u.SweepHzPerS)
	}
	c.Count, c.RampS = max(c.Count, 1), cmp.Or(c.RampS, 0.5e-3)
	return c
}

// hashUniform returns value n of a random sequence, from 0 to 1.
func hashUniform(seed uint64, n int) float64 {
	return float64(mix(seed+uint64(n)*splitMixGamma)>>11) / (1 << 53)
}

// valueNoise is a smooth random curve between -1 and 1, which takes an independent value at each whole x.
func valueNoise(seed uint64, x float64) float64 {
	whole := math.Floor(x)
	from, to, part := hashUniform(seed, int(whole)), hashUniform(seed, int(whole)+1), x-whole
	return 2*(from+(to-from)*part*part*(3-2*part)) - 1
}

func (c *trajectory) draw(part, n int) float64 { return hashUniform(subseed(c.seed, part), n) }

func (c *trajectory) lineCount() int { return c.Count + len(c.OffsetsHz) }

// lineHz returns the frequency of line n before it moves.
func (c *trajectory) lineHz(n int) float64 {
	if n < c.Count {
		return c.FrequencyHz + float64(n)*c.SpacingHz
	}
	return c.FrequencyHz + c.OffsetsHz[n-c.Count]
}

func (c *trajectory) lineDBHz(n int) float64 { return c.CN0DBHz - c.UnevenDB*c.draw(levelDraw, n) }

// shiftHz returns how far all lines have moved.
func (c *trajectory) shiftHz(timeS float64) float64 {
	sinceS := max(timeS-c.StartS, 0)
	hz := c.DriftHzPerS * sinceS
	if c.WarmUpHz != 0 {
		hz += c.WarmUpHz * (1 - math.Exp(-sinceS/c.WarmUpS))
	}
	if c.WanderHz != 0 {
		// A faster and smaller curve is added, since valueNoise alone comes to rest at each whole x.
		seed, x := subseed(c.seed, wanderDraw), sinceS/c.WanderS
		hz += c.WanderHz * (0.8*valueNoise(seed, x) + 0.2*valueNoise(^seed, 3.7*x+0.5))
	}
	if c.LoadStepHz != 0 {
		n := int(sinceS / c.LoadStepS)
		atS := float64(n)*c.LoadStepS + c.draw(loadTimeDraw, n)*(c.LoadStepS-loadStepRiseS)
		from, to := c.draw(loadDraw, n), c.draw(loadDraw, n+1)
		hz += c.LoadStepHz * (2*(from+(to-from)*raisedCosine((sinceS-atS)/loadStepRiseS)) - 1)
	}
	return hz
}

// reachHz bounds shiftHz up to a time.
func (c *trajectory) reachHz(timeS float64) float64 {
	return math.Abs(c.DriftHzPerS)*max(timeS-c.StartS, 0) + math.Abs(c.WarmUpHz) + c.WanderHz + c.LoadStepHz
}

// shiftsHz returns the least and the greatest shift between two times.
func (c *trajectory) shiftsHz(fromS, toS float64) (lowHz, highHz float64) {
	// Steps of 10 ms follow the fastest wander. The cap bounds the cost of a long interval.
	steps := min(math.Ceil((toS-fromS)/0.01), 2000)
	lowHz = c.shiftHz(fromS)
	highHz = lowHz
	for i := 1.0; i <= steps; i++ {
		hz := c.shiftHz(fromS + (toS-fromS)*i/steps)
		lowHz, highHz = min(lowHz, hz), max(highHz, hz)
	}
	return lowHz, highHz
}

// flicker returns the amplitude that FlickerDB leaves.
func (c *trajectory) flicker(timeS float64) float64 {
	if c.FlickerDB == 0 {
		return 1
	}
	return math.Exp(c.FlickerDB * math.Ln10 / 20 * valueNoise(subseed(c.seed, flickerDraw), timeS))
}

// onInterval returns the first interval on the air that ends after timeS. Both ends are infinite if there is none.
func (c *trajectory) onInterval(timeS float64) (fromS, toS float64) {
	fromS, toS = c.StartS, endOf(c.StartS, c.DurationS)
	if c.BurstS > 0 {
		endS := toS
		for n := int(max(timeS-c.StartS, 0) / c.PeriodS); ; n++ {
			lengthS := c.BurstS * (0.5 + 0.5*c.draw(burstDraw, n))
			fromS = c.StartS + float64(n)*c.PeriodS + float64(min(n, 1))*c.draw(burstTimeDraw, n)*(c.PeriodS-lengthS)
			if toS = fromS + lengthS; toS > timeS {
				break
			}
		}
		toS = min(toS, endS)
	}
	if toS <= max(timeS, fromS) {
		return math.Inf(1), math.Inf(1)
	}
	if fromS == 0 {
		fromS = math.Inf(-1)
	}
	return fromS, toS
}

// keying returns the amplitude, from 0 to 1, that the ramps leave.
func (c *trajectory) keying(timeS float64) float64 {
	fromS, toS := c.onInterval(timeS)
	return raisedCosine(min(timeS-fromS, toS-timeS) / c.RampS)
}

// halfWidthHz is how far to each side of a line its modulation shows. For FM
// that is Carson's rule.
func (c *trajectory) halfWidthHz() float64 {
	switch c.Kind {
	case SwitchingSupply:
		return c.DeviationHz + 6*c.ModulationHz
	case RCOscillator:
		return 3*c.DeviationHz + c.ModulationHz
	case MainsLines:
		return 5*c.ModulationHz + lineHalfWidthHz
	case VideoLines:
		// The edges of blanking make harmonics up to the inverse of its length.
		return 30 * c.ModulationHz
	case BroadcastFM:
		if c.Stereo {
			return c.DeviationHz + 2*pilotHz
		}
		return c.DeviationHz + 15e3
	case Pager:
		return c.DeviationHz + 2*c.ModulationHz
	case GFSK:
		return c.DeviationHz + 0.75*c.ModulationHz
	case OOK:
		return 3 * c.ModulationHz
	case NarrowFM, OutsideCall:
		return c.DeviationHz + 3500
	case DigitalBlock, SweptTone:
		return c.WidthHz / 2
	case Blip:
		return lineHalfWidthHz + 2/cmp.Or(c.BurstS, c.DurationS, 1)
	}
	return lineHalfWidthHz + 5*c.LinewidthHz
}

// sweepS returns how long a sweep takes, and the time from one to the next.
func (c *trajectory) sweepS() (lengthS, periodS float64) {
	lengthS = c.WidthHz / math.Abs(c.SweepHzPerS)
	return lengthS, max(lengthS, c.PeriodS)
}
