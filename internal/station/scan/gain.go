package scan

import (
	"math"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/iq"
)

const (
	// marginDB is the aim for the noise over the converter's quantisation noise,
	// which then costs 0.14 dB of sensitivity. More would only spend headroom.
	marginDB = 15
	// Noise within lowDB below and highDB above the aim is good enough.
	lowDB, highDB = 4, 6
	// Once settled, the noise must be driftDB further out, for driftS, to matter.
	driftDB, driftS = 5, 60
	// maxSteps bounds the changes of one settling.
	maxSteps = 4

	// staleS of samples after a change are skipped: they were already on their way.
	staleS = 0.2
	// measureS is the length of one measurement of the noise.
	measureS = 0.1
	// If a change has not shown in the noise after effectS, which allows for a slow link, it has had no effect.
	effectS = 1.5

	// A block is clipped if clippedShare of its values are. The gain drops by backOffDB once clipped
	// blocks add up to clipS, in a sum that decays with the time constant clipMemoryS.
	clippedShare       = 1e-3
	clipS, clipMemoryS = 0.5, 60
	backOffDB          = 5
	// The gain rises by recoverDB after each calm period without clipping. If clipping
	// follows, that step is undone and the period needed grows fourfold, up to maxCalmS.
	recoverDB          = 3
	minCalmS, maxCalmS = 600, 86400
)

// Gain chooses a radio's gain from what detection sees. It settles at the start
// and then changes the gain rarely, since every change disturbs detection.
// It has no clock: time is the samples' time.
type Gain struct {
	gainsDB   []float64
	floorDBFS float64
	// at, wanted and start index gainsDB: the gain now, the one that the noise
	// asks for, and the first. Clipping keeps at below wanted.
	at, wanted, start int

	sinceChangeS        float64
	powerSum, measuredS float64

	// steps is how many changes the settling has left; 0 when settled.
	steps int
	// A change from gain trialFrom, where the noise was trialDBFS, is on trial until its effect shows.
	trial     bool
	trialFrom int
	trialDBFS float64
	// unresponsive says that the noise does not follow the gain.
	unresponsive bool
	driftedS     float64

	clippedS, calmS, calmNeededS float64
	// recovered says that the latest change was a recovery, from gain recoveredFrom.
	recovered     bool
	recoveredFrom int
}

// NewGain returns a controller for a radio with the given gains, ascending,
// whose samples have the given format.
func NewGain(gainsDB []float64, format iq.Format) *Gain {
	if len(gainsDB) == 0 {
		gainsDB = []float64{0}
	}
	g := &Gain{gainsDB: gainsDB, floorDBFS: QuantisationDBFS(format), steps: maxSteps, calmNeededS: minCalmS}
	g.start = g.nearest((gainsDB[0] + 2*gainsDB[len(gainsDB)-1]) / 3)
	g.at, g.wanted = g.start, g.start
	return g
}

// QuantisationDBFS returns a converter's own noise. Formats wider than 8 bits
// are taken to come from a 12-bit converter.
func QuantisationDBFS(format iq.Format) float64 {
	step := max(format.Step(), 1.0/2048)
	return dsp.DB(step * step / 6)
}

// Settled says that no change is on its way or being judged.
func (g *Gain) Settled() bool {
	return g.steps == 0 && !g.trial && g.sinceChangeS > staleS && g.clippedS < clipS/2
}

// StartDB returns the gain to set before the first block.
func (g *Gain) StartDB() float64 { return g.gainsDB[g.start] }

// Observe takes the status after a block, and the seconds of samples since the
// call before. It returns the gain that the radio should have, and whether that
// is a change.
func (g *Gain) Observe(status event.Status, elapsedS float64) (gainDB float64, change bool) {
	next := g.at
	if g.sinceChangeS += elapsedS; g.sinceChangeS > staleS {
		next = g.decide(status, min(elapsedS, g.sinceChangeS-staleS))
	}
	if change = next != g.at; change {
		g.at = next
		g.sinceChangeS, g.powerSum, g.measuredS, g.driftedS, g.clippedS, g.calmS = 0, 0, 0, 0, 0, 0
	}
	return g.gainsDB[g.at], change
}

func (g *Gain) decide(status event.Status, elapsedS float64) int {
	g.clippedS *= math.Exp(-elapsedS / clipMemoryS)
	g.calmS += elapsedS
	if status.Overloaded || status.Clipped >= clippedShare {
		// Distortion spoils the estimate of the noise, so the block is not measured.
		return g.clipped(elapsedS)
	}
	if g.at < g.wanted && g.calmS >= g.calmNeededS {
		g.recovered, g.recoveredFrom = true, g.at
		return min(g.wanted, g.moved(recoverDB))
	}
	if status.Dead {
		// Noise under one quantisation step can leave the samples constant.
		status.NoiseDBFS = g.floorDBFS
	}
	// No estimate yet reads as 0 or NaN.
	if !(status.NoiseDBFS < 0) {
		return g.at
	}
	g.powerSum += elapsedS * dsp.FromDB(status.NoiseDBFS)
	if g.measuredS += elapsedS; g.measuredS < measureS {
		return g.at
	}
	noiseDBFS, spanS := max(g.floorDBFS, dsp.DB(g.powerSum/g.measuredS)), g.measuredS
	g.powerSum, g.measuredS = 0, 0
	return g.level(noiseDBFS, spanS)
}

func (g *Gain) clipped(elapsedS float64) int {
	// The cap keeps a single spark in a long block from lowering the gain.
	g.clippedS += min(elapsedS, clipS/4)
	if g.clippedS >= clipS/2 {
		g.calmS = 0
	}
	if g.clippedS < clipS || g.at == 0 {
		return g.at
	}
	g.trial = false
	if g.recovered {
		g.calmNeededS, g.recovered = min(4*g.calmNeededS, maxCalmS), false
		return g.recoveredFrom
	}
	return g.moved(-backOffDB)
}

// level returns the gain that a measurement of the noise calls for.
func (g *Gain) level(noiseDBFS, spanS float64) int {
	if g.trial {
		// Noise that is buried in quantisation cannot show a rise.
		buried := g.at > g.trialFrom && noiseDBFS < g.floorDBFS+3
		followed := (noiseDBFS-g.trialDBFS)/(g.gainsDB[g.at]-g.gainsDB[g.trialFrom]) > 0.25
		if !followed && g.sinceChangeS < effectS {
			return g.at
		}
		if g.trial = false; !followed && !buried {
			// Where the receiver's own noise dominates, the higher gain hears more.
			g.unresponsive, g.steps, g.wanted = true, 0, max(g.at, g.trialFrom)
			return g.wanted
		}
	}
	excessDB := noiseDBFS - g.floorDBFS - marginDB
	// After clipping, only the slow recovery raises the gain.
	outDB := excessDB - highDB
	if g.at == g.wanted {
		outDB = max(outDB, -excessDB-lowDB)
	}
	if g.steps == 0 {
		if g.driftedS += spanS; outDB < driftDB || g.unresponsive {
			g.driftedS = 0
		}
		if g.driftedS < driftS {
			return g.at
		}
		g.steps = maxSteps
	}
	next := g.nearest(g.gainsDB[g.at] - excessDB)
	if outDB <= 0 || next == g.at {
		g.steps, g.driftedS = 0, 0
		return g.at
	}
	g.steps, g.recovered = g.steps-1, false
	g.trial, g.trialFrom, g.trialDBFS, g.wanted = true, g.at, noiseDBFS, next
	return next
}

// moved returns the gain about byDB from the present one, and at least one step away.
func (g *Gain) moved(byDB float64) int {
	next := g.nearest(g.gainsDB[g.at] + byDB)
	if byDB < 0 {
		return min(next, g.at-1)
	}
	return max(next, g.at+1)
}

func (g *Gain) nearest(gainDB float64) int {
	best := 0
	for i, offerDB := range g.gainsDB {
		if math.Abs(offerDB-gainDB) < math.Abs(g.gainsDB[best]-gainDB) {
			best = i
		}
	}
	return best
}
