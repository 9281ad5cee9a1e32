package detect

import (
	"math"

	"sensed/dsp"
	"sensed/dsp/fft"
)

const (
	// The ring holds mostRingSlices, about 0.64 s, or what fits in ringBytes, and
	// always enough for a candidate to be confirmed.
	leastRingSlices, mostRingSlices, ringBytes = confirmSlices + 2, 32, 32 << 20
	// leastMeteredBins gives a block of narrowband IQ within the shortest ring.
	leastMeteredBins = 8
	// worthMetering is the evidence in the wide FFT below which the estimator is not asked.
	worthMetering = 3
	// estimatorTrials is as channelTrials, for a search that the ring cuts short.
	estimatorTrials = 0.012
)

// estimator is an energy detector that decides by one spectrum estimator's
// reading of the candidate's channel. It keeps the wide FFT's latest frames, and
// turns a channel's bins back into narrowband IQ only when there is a candidate.
type estimator struct {
	meter     *Meter
	channelHz float64
	frames    int
	// kept is the length of the ring in the Sensor's kit.
	kept int
	// plans holds an inverse transform for each width of channel.
	plans map[int]*fft.Plan
	gains []float32
	iq    []complex64
}

// keptSlice is one slice's complex bins, as dsp.Slice.Span gives them.
type keptSlice struct {
	taps []fft.Tap
	// scale turns a bin's power into a ratio to the floor's level.
	scale float64
}

func newEstimator(method string, channelHz float64) (*estimator, error) {
	meter, err := NewMeter(method)
	return &estimator{meter: meter, channelHz: channelHz, plans: map[int]*fft.Plan{}}, err
}

func (d *estimator) noiseRate(f *finding) float64 {
	return scanRate(f.channelSigmas, estimatorTrials, d.channelHz)
}

func (*estimator) leastEnergy() float32 { return 0 }

// attach sizes the estimator for a Sensor whose channels are planned.
func (d *estimator) attach(s *Sensor) {
	const binBytes = 8
	bins := len(s.claims)
	d.frames = s.kit.slicer.Samples / (bins / 2)
	d.kept = max(leastRingSlices, min(ringBytes/(d.frames*bins*binBytes), mostRingSlices))
	if s.config.Hopping {
		// A visit lasts little longer.
		d.kept = leastRingSlices
	}
	widest := 0
	for _, c := range s.channels {
		width := s.metered(c.bins).len()
		if widest = max(widest, width); d.plans[width] == nil {
			d.plans[width] = fft.New(2 * width)
		}
	}
	d.gains, d.iq = make([]float32, 2*widest), make([]complex64, (d.kept*d.frames+1)*widest)
}

// equip adds the ring to a new kit.
func (d *estimator) equip(s *Sensor) {
	if len(s.kit.ring) == d.kept {
		return
	}
	s.kit.slicer.TapSpan()
	s.kit.ring = make([]keptSlice, d.kept)
	for i := range s.kit.ring {
		s.kit.ring[i].taps = make([]fft.Tap, d.frames*len(s.claims)/fft.TapBins)
	}
}

// metered returns the bins in which a channel is measured: its own, unless they are very few or most of the span.
func (s *Sensor) metered(bins span) span {
	width := max(leastMeteredBins, min(bins.len(), len(s.claims)/2))
	lo := bins.lo + (bins.len()-width)/2
	return span{lo, lo + width - 1}
}

// at returns a bin's value in each frame of a slice, as a run of taps and a place in them.
func (d *estimator) at(s *Sensor, slice, bin int) ([]fft.Tap, int) {
	return s.kit.ring[slice%d.kept].taps[bin/fft.TapBins*d.frames:][:d.frames], bin % fft.TapBins
}

// keep adds the latest slice to the ring, less the DC that the history also lacks.
func (d *estimator) keep(s *Sensor, slice *dsp.Slice) {
	kept := &s.kit.ring[s.history.now%d.kept]
	copy(kept.taps, slice.Span())
	kept.scale = slice.Scale * float64(slice.Kept) / s.floor.level
	dc := slice.DC
	if s.dc.restored > 0 {
		dc = s.dc.rest
	}
	for i, share := range dcShares {
		taps, k := d.at(s, s.history.now, s.dcBin()+i-1)
		for f := range taps {
			if !slice.Frames[f].Skip {
				taps[f][k] -= complex64(dc * share)
			}
		}
	}
}

// channelEnergy returns the estimator's evidence in a channel, over its best window within the ring.
func (d *estimator) channelEnergy(s *Sensor, bins span, flank float64) float64 {
	h, expected := s.history, s.expectedIn(bins, flank)
	_, since := s.window(bins)
	oldest := max(s.recalledFrom, h.now-d.kept+1)
	if oldest > h.now {
		return 0
	}
	slices := span{h.onset(bins, s.quietLevel(bins), max(since, oldest)), h.now}
	if sigmas(h.mean(slices, bins), expected, h.looks(slices), bins) < worthMetering {
		return 0
	}
	bins = s.metered(bins)
	// Each frame after the first gives one sample for each bin.
	samples := func() int { return (slices.len()*d.frames - 1) * bins.len() }
	blocks := max(1, (samples()+MeterSamples/2)/MeterSamples)
	for samples() < blocks*MeterSamples && slices.lo > oldest {
		slices.lo--
	}
	x := d.narrowband(s, slices, bins, expected)
	return d.meter.Sigmas(x[max(0, len(x)-blocks*MeterSamples):])
}

// narrowband rebuilds IQ of twice the width of bins, in which the expected level has unit power.
func (d *estimator) narrowband(s *Sensor, slices, bins span, expected float64) []complex64 {
	const hannPower, loud = 3.0 / 8, 2
	hop := bins.len()
	plan, size, first := d.plans[hop], 2*hop, bins.lo-hop/2
	// The spectrum repeats beyond the edges of the span.
	binAt := func(j int) int { return (first + j + len(s.claims)) % len(s.claims) }
	for j := range size {
		k, level := binAt(j), expected
		if !bins.has(k) {
			// A neighbour is brought down to the noise, or it would leak into the channel.
			if level = s.history.mean(slices, span{k, k}); level < loud {
				level = float64(s.background.base[k])
			}
		}
		d.gains[j] = float32(math.Sqrt(float64(s.floor.inverse[k]) / level * hannPower / float64(size)))
	}
	x := d.iq[:(slices.len()*d.frames+1)*hop]
	clear(x)
	for n := range slices.len() * d.frames {
		slice := slices.lo + n/d.frames
		scale := float32(math.Sqrt(s.kit.ring[slice%d.kept].scale))
		// An odd centre turns half a cycle from one frame to the next.
		if (first+hop)*n%2 != 0 {
			scale = -scale
		}
		for j, gain := range d.gains[:size] {
			taps, k := d.at(s, slice, binAt(j))
			v := taps[n%d.frames][k]
			// Filling backwards inverts the transform.
			plan.In[(size+hop-j)%size] = complex(real(v)*gain*scale, imag(v)*gain*scale)
		}
		plan.Forward()
		for m, v := range plan.Out {
			x[n*hop+m] += v
		}
	}
	return x[hop : len(x)-hop]
}
