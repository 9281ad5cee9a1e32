package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/psd"
	"sensed/internal/station"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/level"
)

const (
	// The reference is measured for measureS at each gain, in bins of about binHz.
	measureS, binHz = 0.15, 600
	// Two crystals put the reference up to searchPPM from where it is expected.
	searchPPM = 100
	// A Hann window keeps a drifting carrier within carrierBins of its peak.
	carrierBins = 3
	// At leastSNRDB over the noise in those bins, a reading is good to 0.1 dB.
	leastSNRDB = 15
	// Above mostDBFS, carrier and noise together, a receiver begins to compress or clip.
	mostDBFS = -9
	// dcHz around the centre belong to the receiver's own DC spike.
	dcHz = 3e3
)

// Reference is a carrier of known power at the radio's input.
type Reference struct{ FrequencyHz, DBm float64 }

// MeasureLevels reads a reference at each of a radio's gains, or only at the present one if that is fixed.
// It leaves out the gains at which the reference is too weak or too strong.
func MeasureLevels(ctx context.Context, src radio.Source, ref Reference, fixedGain bool) (points []level.Point, err error) {
	info := src.Info()
	amplifier, ok := src.(radio.Amplifier)
	if !ok || !info.Live {
		return nil, errors.New("only a radio's levels can be calibrated: give a soapy: or rtltcp: radio")
	}
	if apartHz := math.Abs(ref.FrequencyHz - info.CenterHz); apartHz > info.Within(0.5)/2 || apartHz < dcHz+ref.FrequencyHz*searchPPM*1e-6 {
		return nil, fmt.Errorf("%v is at the centre or the edge of the span: leave --center out", band.Hz(ref.FrequencyHz))
	}
	gainsDB := amplifier.GainsDB()
	if fixedGain {
		gainsDB = []float64{amplifier.GainDB()}
	}
	tooStrong := false
	for _, gainDB := range gainsDB {
		if err := amplifier.SetGainDB(gainDB); err != nil {
			return nil, err
		}
		trace, err := readSpectrum(ctx, src)
		if err != nil {
			return nil, err
		}
		if tooStrong = dsp.DB(floats.Sum(trace.Density)*trace.StepHz) > mostDBFS; tooStrong {
			break
		}
		if dbfs, snrDB := carrierIn(trace, ref.FrequencyHz); snrDB >= leastSNRDB {
			points = append(points, level.Point{GainDB: gainDB, FrequencyHz: ref.FrequencyHz, FullScaleDBm: event.Round(ref.DBm-dbfs, 100)})
		}
	}
	switch {
	case len(points) == 0 && tooStrong:
		return nil, errors.New("nothing was stored, as the signal fills the radio before any carrier can be measured: lower its power, and check its frequency")
	case len(points) == 0:
		return nil, fmt.Errorf("nothing was stored, as no carrier stands out at %v: check the generator and its cable, or raise its power", band.Hz(ref.FrequencyHz))
	}
	return points, nil
}

// readSpectrum lets a change of gain take effect, and then averages measureS of samples.
func readSpectrum(ctx context.Context, src radio.Source) (psd.Trace, error) {
	const stallAfter = 10 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, stallAfter, errors.New("no samples are arriving: check the radio, its cable and its power"))
	defer cancel()
	info := src.Info()
	bins := 1 << int(math.Round(math.Log2(info.RateHz/binHz)))
	// The samples are gathered first, so that the arithmetic cannot leave a backlog for the next gain.
	samples, buf := make([]complex64, 0, max(int(measureS*info.RateHz), 8*bins)), make([]byte, 1<<16)
	for began, staleS := time.Now(), station.GainDelay.Seconds(); len(samples) < cap(samples); {
		block, err := src.Read(ctx, buf)
		if err != nil {
			return psd.Trace{}, cmp.Or(context.Cause(ctx), err)
		}
		if staleS -= float64(block.Len()) / info.RateHz; staleS > 0 || time.Since(began) < station.GainDelay {
			continue
		}
		room := samples[len(samples):min(len(samples)+block.Len(), cap(samples))]
		block.Format.Decode(room, block.Data)
		samples = samples[:len(samples)+len(room)]
	}
	averager, err := psd.NewAverager(psd.Welch, psd.Options{Samples: 4 * bins, NFFT: bins, RateHz: info.RateHz})
	if err != nil {
		return psd.Trace{}, err
	}
	if err := averager.Add(samples); err != nil {
		return psd.Trace{}, err
	}
	density, err := averager.Take()
	return psd.NewTrace(density, info.CenterHz, info.RateHz), err
}

// carrierIn returns the power of the strongest line near a frequency, less the noise under it, and its ratio to that noise.
func carrierIn(t psd.Trace, frequencyHz float64) (dbfs, snrDB float64) {
	reachHz := max(frequencyHz*searchPPM*1e-6, 8*carrierBins*t.StepHz)
	near := t.Within(frequencyHz-reachHz, frequencyHz+reachHz).Density
	peak := min(max(floats.MaxIdx(near), carrierBins), len(near)-1-carrierBins)
	noise := slices.Sorted(slices.Values(near))[len(near)/2] * (2*carrierBins + 1)
	carrier := floats.Sum(near[peak-carrierBins:peak+carrierBins+1]) - noise
	return dsp.DB(carrier * t.StepHz), dsp.DB(carrier / noise)
}

// Levels says whether the radio's levels are calibrated.
func Levels(h station.Hearing) Check {
	switch r := h.Radio; {
	case r.NoiseDBuVM.Known:
		return found(OK, "", "noise at %.1f dBm and %.1f dBµV/m over the span", r.NoiseDBm.Value, r.NoiseDBuVM.Value)
	case r.NoiseDBm.Known:
		return found(OK, "", "noise at %.1f dBm over the span; no antenna factor", r.NoiseDBm.Value)
	}
	return found(OK, "", "not calibrated here, so levels are in dBFS only")
}
