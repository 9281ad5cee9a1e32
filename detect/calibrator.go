package detect

import (
	"math"
	"slices"
	"sync"

	"sensed/radio/band"
)

const (
	// The posterior is held on a grid. The raster repeats every 61 to 71 ppm.
	ppmReach, ppmStep = 62, 0.5
	ppmPoints         = 2*ppmReach/ppmStep + 1
	// Half of the prior lies about priorPPM from the expected error.
	priorPPM = 2

	// At most maxWitnesses are kept. All but the newest fewestWitnesses are
	// forgotten after witnessLifeS, and their say in the estimate fades over witnessFadeS.
	maxWitnesses, fewestWitnesses = 32, 6
	witnessLifeS, witnessFadeS    = 7200, 300
	// A carrier within agreePPM of a value agrees with it.
	agreePPM = 6
	// A channel that the user listed, or a broadcast on a 25 kHz centre, is so much likelier.
	listedOdds, broadcastOdds = 10, 2
	// A broadcast where one is listed outweighs another listed channel, even on a 25 kHz centre.
	listedBroadcastOdds = 30

	// An estimate is verified from verifyMass of the posterior, and stays so down to keepMass.
	verifyMass, keepMass = 0.95, 0.6
	// Errors below trivialPPM are left alone. Up to tolerancePPM, the transmitters
	// themselves could be to blame, so more of them must agree.
	trivialPPM, tolerancePPM = 4, 30
)

// rasterHabits are the ways in which a site's traffic may fall on the three
// 8.33 kHz channels of a 25 kHz block, the centre first. The rare ones bound how
// sure the raster alone can make us.
var rasterHabits = [...]struct {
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
	// witnesses are in the order last heard.
	witnesses []*witness
	estimate  Calibration
}

// witness is one channel's carrier. However often it is heard, it is one piece
// of evidence about which channel it is on.
type witness struct {
	measuredHz, timeS float64
	// calls is how many more hearings were at measuredHz than elsewhere in the channel.
	calls      int
	continuous bool
	// For each ppm, fit is the likelihood of the nearest channel, and place is that channel's in its block.
	fit   [ppmPoints]float64
	place [ppmPoints]uint8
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
	w := c.witnessAt(measuredHz, timeS)
	switch {
	case math.Abs(measuredHz-w.measuredHz) <= agreePPM*1e-6*measuredHz:
		w.measuredHz, w.calls = (w.measuredHz+measuredHz)/2, min(w.calls+1, 4)
	case w.calls > 1:
		// One aircraft that is off frequency does not displace the others.
		w.calls--
	default:
		w.measuredHz, w.calls = measuredHz, 1
	}
	w.timeS, w.continuous = timeS, w.continuous || continuous
	for i := range w.fit {
		index, errorHz := nearestOnRaster(trueHz(w.measuredHz, gridPPM(i)))
		// Most carriers are within a few hundred hertz, but the rules allow 30 ppm.
		fit := 0.65*normalDensity(errorHz, 250) + 0.2*normalDensity(errorHz, 700) + 0.15/band.NarrowHz
		place := (index + 3) % 3
		if index >= 0 && index < band.Count && c.listed[index] {
			fit *= listedOdds
			if w.continuous && c.broadcast[index] {
				fit *= listedBroadcastOdds
			}
		}
		if w.continuous && place == 0 {
			fit *= broadcastOdds
		}
		w.fit[i], w.place[i] = fit*band.NarrowHz, uint8(place)
	}
	c.infer()
}

// witnessAt returns the witness of the channel at measuredHz, as the newest.
func (c *Calibrator) witnessAt(measuredHz, timeS float64) *witness {
	i := slices.IndexFunc(c.witnesses, func(w *witness) bool { return math.Abs(w.measuredHz-measuredHz) < band.NarrowHz/2 })
	var w *witness
	if i >= 0 {
		w = c.witnesses[i]
		c.witnesses = slices.Delete(c.witnesses, i, i+1)
	} else {
		w = &witness{measuredHz: measuredHz}
	}
	for len(c.witnesses) >= maxWitnesses || len(c.witnesses) >= fewestWitnesses && timeS-c.witnesses[0].timeS > witnessLifeS {
		c.witnesses = slices.Delete(c.witnesses, 0, 1)
	}
	c.witnesses = append(c.witnesses, w)
	return w
}

// infer finds the posterior's mode, and then the estimate within it.
func (c *Calibrator) infer() {
	var posterior [ppmPoints]float64
	var total float64
	best := 0
	for i := range posterior {
		for h := range rasterHabits {
			habit := &rasterHabits[h]
			p := c.prior[i] * habit.prior
			for _, w := range c.witnesses {
				p *= w.fit[i] * habit.share[w.place[i]]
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
	ppm, carriers, calls := c.refine(modePPM)
	verified := mass >= verifyMass && carriers >= 3
	if size := math.Abs(ppm); size >= trivialPPM && size < tolerancePPM && math.Abs(ppm-c.expectedPPM) > agreePPM {
		verified = verified && (carriers >= 5 || calls >= 8)
	}
	verified = verified || c.estimate.Verified && mass >= keepMass && math.Abs(ppm-c.estimate.PPM) <= agreePPM
	if verified {
		variance = modeVariance / mass
	}
	c.estimate = Calibration{PPM: ppm, UncertaintyPPM: math.Sqrt(variance), Verified: verified, Carriers: carriers}
}

// refine averages the witnesses that agree with a mode, the recent ones most,
// so that the estimate follows a drift.
func (c *Calibrator) refine(modePPM float64) (ppm float64, carriers, calls int) {
	var sum, weights float64
	for _, w := range c.witnesses {
		_, errorHz := nearestOnRaster(trueHz(w.measuredHz, modePPM))
		if errorPPM := errorHz / w.measuredHz * 1e6; math.Abs(errorPPM) <= agreePPM {
			ageS := math.Abs(c.witnesses[len(c.witnesses)-1].timeS - w.timeS)
			weight := 0.02 + math.Exp(-ageS/witnessFadeS)
			sum, weights = sum+weight*errorPPM, weights+weight
			carriers, calls = carriers+1, calls+w.calls
		}
	}
	if carriers == 0 {
		return c.expectedPPM, 0, 0
	}
	return modePPM - sum/weights, carriers, calls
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
