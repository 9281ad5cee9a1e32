package dsp

import (
	"math"
	"slices"

	"sensed/dsp/fft"
)

// Passband is the part of a span, around its centre, in which there is a receiver's noise.
type Passband struct {
	WidthHz float64
	// NoiseDensity is the power of that noise in 1 Hz, where full scale is 1.
	NoiseDensity float64
	// Filtered says that a filter has taken most of the noise out of a part of the span.
	Filtered bool
}

// PassbandBins is the resolution with which FindPassband looks at a rate.
func PassbandBins(rateHz float64) int {
	bins, _ := Geometry(rateHz)
	return min(bins, 1024)
}

// FindPassband measures the quietest stretches of a recording, each many times PassbandBins long. They may still hold a
// signal that is always on. step is the quantiser's, or 0.
//
// Noise shows as a plateau in the spectrum. So do a filter's stopband and the top of a wide signal. The first lies too
// far down or at the quantiser's own noise, and most of the second have a steadier envelope than noise has.
func FindPassband(stretches [][]complex64, rateHz, step float64) Passband {
	const (
		// The passband ends where the noise has fallen by edgeDB.
		edgeDB = 4.5
		// A passband under filteredShare of the span, with filteredDB less outside it, is more than the floor can follow.
		filteredShare, filteredDB = 0.93, 20
	)
	density, kurtosis := meanDensity(stretches, rateHz)
	levelsDB := fold(density)
	noiseDB := noiseLevelDB(levelsDB, DB(step*step/6/rateHz), kurtosis)
	edge := len(levelsDB) - 1
	for edge > 1 && levelsDB[edge] < noiseDB-edgeDB {
		edge--
	}
	share := min(1, float64(2*edge+1)/float64(len(density)))
	// Between two strong carriers that mirror each other, there is no more than outside them.
	insideDB, outsideDB := Quantile(slices.Clone(levelsDB[:edge+1]), 0.5), levelsDB[(edge+len(levelsDB))/2]
	return Passband{
		WidthHz: share * rateHz, NoiseDensity: FromDB(float64(noiseDB)),
		Filtered: share < filteredShare && outsideDB < noiseDB-filteredDB && insideDB > noiseDB-filteredDB,
	}
}

// meanDensity returns Welch's estimate with zero frequency in bin 0, and the mean of |x|⁴ over the square of the mean of |x|².
func meanDensity(stretches [][]complex64, rateHz float64) (density []float32, kurtosis float64) {
	bins := PassbandBins(rateHz)
	plan, window, sums := fft.New(bins), Hann(bins), make([]float64, bins)
	var frames, samples, squares, fourths float64
	for _, x := range stretches {
		for _, v := range x {
			power := float64(Power32(v))
			samples, squares, fourths = samples+1, squares+power, fourths+power*power
		}
		for ; len(x) >= bins; x, frames = x[bins/2:], frames+1 {
			for i, w := range window {
				plan.In[i] = Scaled(x[i], float32(w))
			}
			plan.Forward()
			for k, v := range plan.Out {
				sums[k] += Power(complex128(v))
			}
		}
	}
	for _, sum := range sums {
		density = append(density, float32(sum/(frames*rateHz*float64(bins)*3/8)))
	}
	return density, fourths * samples / (squares * squares)
}

// fold returns the level at each distance from the centre, in decibels. A filter is symmetric, so the lower side counts,
// which leaves out signals that are off the centre. A running median leaves out lines.
func fold(density []float32) (levelsDB []float32) {
	median := func(bin int) float32 {
		var near [5]float32
		for i := range near {
			near[i] = density[(bin+i-len(near)/2)&(len(density)-1)]
		}
		return Quantile(near[:], 0.5)
	}
	for d := range len(density) / 2 {
		// Where the sides agree, their mean is the better estimate, since the lower is biased.
		low, high := min(median(d), median(-d)), max(median(d), median(-d))
		levelsDB = append(levelsDB, float32(DB(float64(min((low+high)/2, 1.3*low)))))
	}
	return levelsDB
}

// plateau is a run of bins at about one level.
type plateau struct {
	bins    int
	levelDB float32
}

// plateaus lists them from the edge of the span inwards.
func plateaus(levelsDB []float32) (found []plateau) {
	// A filter's skirt and a signal's fall by more than rangeDB in leastBins, or in a sixth of their distance from the centre.
	const rangeDB, leastBins = 4, 4
	for end := len(levelsDB); end >= leastBins; end-- {
		start, low, high := end, float32(math.Inf(1)), float32(math.Inf(-1))
		for ; start > 0; start-- {
			if low, high = min(low, levelsDB[start-1]), max(high, levelsDB[start-1]); high-low > rangeDB {
				break
			}
		}
		if end-start >= max(leastBins, end/6) {
			found = append(found, plateau{end - start, Quantile(slices.Clone(levelsDB[start:end]), 0.5)})
			end = start + 1
		}
	}
	return found
}

// noiseLevelDB chooses the plateau that is the receiver's noise.
func noiseLevelDB(levelsDB []float32, quantiserDB, kurtosis float64) float32 {
	const (
		// Noise has a kurtosis of 2. A carrier and FSK have 1, and QAM up to 1.5.
		signalKurtosis = 1.7
		// A stopband lies at least stopbandDB under the noise. A signal is seldom more than strongestDB over it.
		stopbandDB, strongestDB = 50, 70
		// The top of a signal is within bodyDB of its peak. One that fills its filter is taken to be usualDB over the noise.
		bodyDB, usualDB = 10, 30
		// A plateau within nearDB of the quantiser's noise is that noise, if there is anything clearDB over it.
		nearDB, clearDB = 3, 20
	)
	topDB, signal := slices.Max(levelsDB), kurtosis < signalKurtosis
	deepestDB := float32(stopbandDB)
	if signal {
		deepestDB = strongestDB
	}
	var longest plateau
	for _, p := range plateaus(levelsDB) {
		depthDB := topDB - p.levelDB
		switch {
		case float64(p.levelDB) < quantiserDB+nearDB && depthDB > clearDB:
		case p.bins >= len(levelsDB)/4 && depthDB < deepestDB:
			return p.levelDB
		case depthDB < stopbandDB && p.bins > longest.bins && (!signal || depthDB > bodyDB):
			longest = p
		}
	}
	switch {
	case longest.bins > 0:
		return longest.levelDB
	case signal:
		return topDB - usualDB
	}
	return topDB
}
