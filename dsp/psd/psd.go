package psd

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sensed/dsp"
)

// The methods.
const (
	Periodogram = "periodogram"
	Welch       = "welch"
	Multitaper  = "multitaper"
	YuleWalker  = "yule-walker"
	Burg        = "burg"
	Covariance  = "covariance"
	RVNN        = "rvnn"
)

// Limits of Options.
const (
	MinSamples, MaxSamples = 4, 1 << 20
	maxOrder               = 256
	// maxChosenOrder bounds the search of the information criterion.
	maxChosenOrder = 32
)

// Methods returns the names that New takes.
func Methods() []string {
	return []string{Periodogram, Welch, Multitaper, YuleWalker, Burg, Covariance, RVNN}
}

// IsAR reports whether a method fits an autoregressive model, and so has an order.
func IsAR(method string) bool {
	return method == YuleWalker || method == Burg || method == Covariance || method == RVNN
}

// ParseMethod returns the method that a user named.
func ParseMethod(text string) (string, error) {
	method := strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains(Methods(), method) {
		return "", fmt.Errorf("there is no method %.40q: give one of %s", text, strings.Join(Methods(), ", "))
	}
	return method, nil
}

// Options sizes an Estimator.
type Options struct {
	// Samples is the length of every block.
	Samples int
	// NFFT is the number of bins. The default is Samples.
	NFFT int
	// Order is that of an AR model. With 0, Akaike's criterion picks one from
	// 1 to 32 for each block.
	Order int
	// Segment is the length of Welch's segments. The default is a quarter of
	// Samples, or NFFT if that is less.
	Segment int
	RateHz  float64
}

// Estimator turns blocks into spectra. It serves one goroutine at a time.
type Estimator interface {
	// Estimate writes the density of x to dst, which hold Options.Samples and
	// Options.NFFT values. It allocates nothing. Silence gives zeros.
	Estimate(dst []float64, x []complex64) error
	// Reset discards what was learned from earlier blocks. Only RVNN keeps anything.
	Reset()
}

// New returns the Estimator of one of Methods.
func New(method string, o Options) (Estimator, error) {
	method, err := ParseMethod(method)
	if err != nil {
		return nil, err
	}
	o.NFFT = cmp.Or(o.NFFT, o.Samples)
	switch {
	case o.NFFT < MinSamples || o.NFFT > MaxSamples:
		return nil, fmt.Errorf("%d bins are out of range: give from %d to %d", o.NFFT, MinSamples, MaxSamples)
	case o.Samples < MinSamples || o.Samples > MaxSamples:
		return nil, fmt.Errorf("blocks of %d samples are out of range: give from %d to %d", o.Samples, MinSamples, MaxSamples)
	case !(o.RateHz > 0) || math.IsInf(o.RateHz, 0):
		return nil, fmt.Errorf("%v is not a sample rate: give one above zero", o.RateHz)
	}
	switch method {
	case Periodogram:
		return newWindowed(o, slices.Repeat([]float64{1}, o.Samples)), nil
	case Welch:
		segment := cmp.Or(o.Segment, min(o.NFFT, max(o.Samples/4, MinSamples)))
		if segment < MinSamples || segment > o.Samples {
			return nil, fmt.Errorf("segments of %d samples do not fit the block: give from %d to %d", segment, MinSamples, o.Samples)
		}
		return newWindowed(o, dsp.Hann(segment)), nil
	case Multitaper:
		if o.Samples < leastTaperSamples {
			return nil, fmt.Errorf("%d samples are too few for multitaper: give at least %d", o.Samples, leastTaperSamples)
		}
		return newWindowed(o, slepians(o.Samples)...), nil
	}
	return newAutoregressive(method, o)
}

func (o Options) checkBlock(x []complex64) error {
	if len(x) != o.Samples {
		return fmt.Errorf("the block has %d samples, not %d", len(x), o.Samples)
	}
	return nil
}

func (o Options) checkBins(dst []float64) error {
	if len(dst) != o.NFFT {
		return fmt.Errorf("the spectrum has %d bins, not %d", len(dst), o.NFFT)
	}
	return nil
}

// checkPower refuses a power that NaN, infinite or absurd samples made.
func checkPower(power float64) error {
	if !(power < 1e30) {
		return dsp.ErrNotFinite
	}
	return nil
}

func scale(x complex128, by float64) complex128 { return complex(real(x)*by, imag(x)*by) }
