package detect

import (
	"math"
	"slices"
	"sync"

	"sensed/radio/band"
)

const (
	// The posterior over the error is held on a grid. Errors that lie 61 to 71 ppm apart move a carrier by one 8.33 kHz
	// channel, so the raster alone cannot tell them apart.
	ppmReach, ppmStep = 62, 0.5
	ppmPoints         = 2*ppmReach/ppmStep + 1
	// Half of the prior is a Gaussian of this deviation around the expected error, and half is uniform.
	priorPPM = 2

	// At most maxCarriers are kept. All but the newest minCarriers are forgotten after carrierLifeS. A carrier's weight
	// in the estimate decays with the time constant carrierDecayS.
	maxCarriers, minCarriers    = 32, 6
	carrierLifeS, carrierDecayS = 7200, 300
	// A carrier within agreePPM of a value agrees with it.
	agreePPM = 6
	// These multiply the likelihood of a channel that the user listed, and of a broadcast on a 25 kHz centre.
	listedOdds, broadcastOdds = 10, 2
	// A broadcast where one is listed outweighs another listed channel, even on a 25 kHz centre.
	listedBroadcastOdds = 30

	// An estimate is verified once verifyMass of the posterior agrees with it, and stays verified down to keepMass.
	verifyMass, keepMass = 0.95, 0.6
	// Errors below trivialPPM are left alone. Up to tolerancePPM, the transmitters
	// themselves could be to blame, so more of them must agree.
	trivialPPM, tolerancePPM = 4, 30
)

// trafficPatterns are the ways in which a site's traffic may be shared among the three 8.33 kHz channels of a 25 kHz
// block, the centre first. The rare patterns limit the certainty that the raster alone can give.
var trafficPatterns = [...]struct {
	prior float64
	share [3]float64
}{
	{0.88, [3]float64{0.8, 0.1, 0.1}},
	{0.1, [3]float64{1.0 / 3, 1.0 / 3, 1.0 / 3}},
	{0.01, [3]float64{0.1, 0.8, 0.1}},
	{0.01, [3]float64{0.1, 0.1, 0.8}},
}

// Calibration is what is known of the receiver's frequency error.
type Calibration struct {
	// PPM is how fast the crystal runs: signals appear lower by so many parts per million.
	PPM            float64
	UncertaintyPPM float64
	// Verified says that enough carriers agree for channel names to be trusted.
	Verified bool
	// Carriers counts the channels that agree with PPM.
	Carriers int
}

// Calibrator estimates a receiver's frequency error from the airband carriers
// that it hears. It is safe for concurrent use.
type Calibrator struct {
	mu sync.Mutex
	// listed marks the known channels, and broadcast those of them that are continuous.
	listed, broadcast [band.Count]bool

	expectedPPM float64
	prior       [ppmPoints]float64
	// carriers are in the order last heard.
	carriers []*heardCarrier
	estimate Calibration
}

// heardCarrier is the carrier that has been heard on one channel. It counts once however often it is heard, since
// repeats say nothing new about which channel it is on.
type heardCarrier struct {
	measuredHz, timeS float64
	// votes is how many more calls were at measuredHz than elsewhere in the channel.
	votes      int
	continuous bool
	// For each error on the grid, likelihood is that of the nearest channel, and blockSlot is that channel's position
	// in its 25 kHz block.
	likelihood [ppmPoints]float64
	blockSlot  [ppmPoints]uint8
}

// NewCalibrator returns a calibrator that expects carriers on the known channels.
func NewCalibrator(known []band.Channel) *Calibrator {
	c := &Calibrator{}
	c.Expect(known)
	c.Restore(0)
	return c
}

// Expect replaces the known channels, for the carriers that are heard from now on.
func (c *Calibrator) Expect(known []band.Channel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.listed[:])
	clear(c.broadcast[:])
	for _, channel := range known {
		if band.InAirband(channel.FrequencyHz) {
			i, _ := nearestOnRaster(channel.FrequencyHz)
			c.listed[i], c.broadcast[i] = true, channel.Continuous
		}
	}
}

// Restore makes an earlier estimate the expected one. Carriers must still verify it.
func (c *Calibrator) Restore(ppm float64) {
	if !(math.Abs(ppm) <= ppmReach) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.expectedPPM = ppm
	for i := range c.prior {
		c.prior[i] = 1.0/(2*ppmReach) + normalDensity(gridPPM(i)-ppm, priorPPM)
	}
	c.infer()
}

// Hear takes a carrier's uncorrected frequency, once for each transmission.
// Continuous says that it is a broadcast.
func (c *Calibrator) Hear(measuredHz, timeS float64, continuous bool) {
	if !band.InAirband(measuredHz) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.carrierAt(measuredHz, timeS)
	switch {
	case math.Abs(measuredHz-w.measuredHz) <= agreePPM*1e-6*measuredHz:
		w.measuredHz, w.votes = (w.measuredHz+measuredHz)/2, min(w.votes+1, 4)
	case w.votes > 1:
		// One aircraft that is off frequency does not displace the others.
		w.votes--
	default:
		w.measuredHz, w.votes = measuredHz, 1
	}
	w.timeS, w.continuous = timeS, w.continuous || continuous
	for i := range w.likelihood {
		index, errorHz := nearestOnRaster(trueHz(w.measuredHz, gridPPM(i)))
		// Most carriers are within a few hundred hertz, but the rules allow 30 ppm.
		likelihood := 0.65*normalDensity(errorHz, 250) + 0.2*normalDensity(errorHz, 700) + 0.15/band.NarrowHz
		blockSlot := (index + 3) % 3
		if index >= 0 && index < band.Count && c.listed[index] {
			likelihood *= listedOdds
			if w.continuous && c.broadcast[index] {
				likelihood *= listedBroadcastOdds
			}
		}
		if w.continuous && blockSlot == 0 {
			likelihood *= broadcastOdds
		}
		w.likelihood[i], w.blockSlot[i] = likelihood*band.NarrowHz, uint8(blockSlot)
	}
	c.infer()
}

// carrierAt finds or adds the carrier of the channel at measuredHz, and moves it to the end of the list.
func (c *Calibrator) carrierAt(measuredHz, timeS float64) *heardCarrier {
	i := slices.IndexFunc(c.carriers, func(w *heardCarrier) bool { return math.Abs(w.measuredHz-measuredHz) < band.NarrowHz/2 })
	var w *heardCarrier
	if i >= 0 {
		w = c.carriers[i]
		c.carriers = slices.Delete(c.carriers, i, i+1)
	} else {
		w = &heardCarrier{measuredHz: measuredHz}
	}
	for len(c.carriers) >= maxCarriers || len(c.carriers) >= minCarriers && timeS-c.carriers[0].timeS > carrierLifeS {
		c.carriers = slices.Delete(c.carriers, 0, 1)
	}
	c.carriers = append(c.carriers, w)
	return w
}

// infer finds the posterior's mode, and then the estimate within it.
func (c *Calibrator) infer() {
	var posterior [ppmPoints]float64
	var total float64
	best := 0
	for i := range posterior {
		for h := range trafficPatterns {
			pattern := &trafficPatterns[h]
			p := c.prior[i] * pattern.prior
			for _, w := range c.carriers {
				p *= w.likelihood[i] * pattern.share[w.blockSlot[i]]
			}
			posterior[i] += p
		}
		if total += posterior[i]; posterior[i] > posterior[best] {
			best = i
		}
	}
	modePPM := gridPPM(best)
	var mass, variance, modeVariance float64
	for i, p := range posterior {
		d := gridPPM(i) - modePPM
		if variance += p / total * d * d; math.Abs(d) <= agreePPM {
			mass += p / total
			modeVariance += p / total * d * d
		}
	}
	ppm, carriers, votes := c.refine(modePPM)
	verified := mass >= verifyMass && carriers >= 3
	if size := math.Abs(ppm); size >= trivialPPM && size < tolerancePPM && math.Abs(ppm-c.expectedPPM) > agreePPM {
		verified = verified && (carriers >= 5 || votes >= 8)
	}
	verified = verified || c.estimate.Verified && mass >= keepMass && math.Abs(ppm-c.estimate.PPM) <= agreePPM
	if verified {
		variance = modeVariance / mass
	}
	c.estimate = Calibration{PPM: ppm, UncertaintyPPM: math.Sqrt(variance), Verified: verified, Carriers: carriers}
}

// refine averages the carriers that agree with the posterior's mode. Recent ones weigh most, so that the estimate
// follows a drifting crystal.
func (c *Calibrator) refine(modePPM float64) (ppm float64, carriers, votes int) {
	var sum, weights float64
	for _, w := range c.carriers {
		_, errorHz := nearestOnRaster(trueHz(w.measuredHz, modePPM))
		if errorPPM := errorHz / w.measuredHz * 1e6; math.Abs(errorPPM) <= agreePPM {
			ageS := math.Abs(c.carriers[len(c.carriers)-1].timeS - w.timeS)
			weight := 0.02 + math.Exp(-ageS/carrierDecayS)
			sum, weights = sum+weight*errorPPM, weights+weight
			carriers, votes = carriers+1, votes+w.votes
		}
	}
	if carriers == 0 {
		return c.expectedPPM, 0, 0
	}
	return modePPM - sum/weights, carriers, votes
}

// CorrectHz returns where a signal measured at measuredHz really is. It changes
// nothing until an error that matters is verified.
func (c *Calibrator) CorrectHz(measuredHz float64) float64 {
	return trueHz(measuredHz, c.Estimate().correctionPPM())
}

func (e Calibration) correctionPPM() float64 {
	if e.Verified && math.Abs(e.PPM) >= trivialPPM {
		return e.PPM
	}
	return 0
}

// Estimate returns what is known now.
func (c *Calibrator) Estimate() Calibration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.estimate
}

func gridPPM(i int) float64 { return float64(i)*ppmStep - ppmReach }

func trueHz(measuredHz, ppm float64) float64 { return measuredHz / (1 - ppm*1e-6) }

// nearestOnRaster returns the nearest 8.33 kHz channel, and how far above it frequencyHz is.
func nearestOnRaster(frequencyHz float64) (index int, errorHz float64) {
	i := math.Round((frequencyHz - band.LowHz) / band.NarrowHz)
	return int(i), frequencyHz - band.LowHz - i*band.NarrowHz
}

func normalDensity(x, sigma float64) float64 {
	return math.Exp(-x*x/(2*sigma*sigma)) / (sigma * math.Sqrt(2*math.Pi))
}
