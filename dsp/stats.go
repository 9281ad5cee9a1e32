package dsp

import "math"

// Quantile returns the value that a share q of values lie below. It reorders values.
func Quantile(values []float32, q float64) float32 {
	rank := int(q*float64(len(values)-1) + 0.5)
	for lo, hi := 0, len(values)-1; lo < hi; {
		pivot, i, j := values[rank], lo, hi
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < rank {
			lo = i
		}
		if rank < i {
			hi = j
		}
	}
	return values[rank]
}

// Sigmas says how surprising it is that a mean of looks independent noise
// powers is ratio times its expectation, in standard deviations of a Gaussian
// with the same tail. It uses the Wilson–Hilferty cube root.
func Sigmas(ratio, looks float64) float64 {
	return 3 * math.Sqrt(looks) * (math.Cbrt(max(ratio, 0)) - 1 + 1/(9*looks))
}

// Log10Tail returns log10 of the chance that a standard Gaussian exceeds sigmas.
func Log10Tail(sigmas float64) float64 {
	if sigmas > 30 { // Erfc underflows
		return -(sigmas*sigmas/2 + math.Log(sigmas*math.Sqrt(2*math.Pi))) / math.Ln10
	}
	return math.Log10(math.Erfc(sigmas/math.Sqrt2) / 2)
}

// Wilson returns the 95% Wilson score interval of a share that was observed in independent trials.
func Wilson(share, trials float64) (low, high float64) {
	// This leaves 2.5% in each tail of a normal law.
	const z = 1.959963984540054
	k := z * z / trials
	middle, half := (share+k/2)/(1+k), math.Sqrt(k*share*(1-share)+k*k/4)/(1+k)
	return max(0, middle-half), min(1, middle+half)
}

// DB converts a ratio of powers to decibels, and stays finite at zero.
func DB(ratio float64) float64 { return 10 * math.Log10(max(ratio, 1e-30)) }

// FromDB converts decibels to a ratio of powers.
func FromDB(db float64) float64 { return math.Pow(10, db/10) }

// Wrap returns how far x is above the nearest multiple of period. math.Remainder is exact, and many times slower.
func Wrap(x, period float64) float64 { return x - period*math.Round(x/period) }
