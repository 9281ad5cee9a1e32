package classify

import (
	"math"

	"sensed/detect/measure"
	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
	"sensed/dsp/baseband"
)

const (
	// An Estimator reads the last lookBackS of frames, or as many as fit in lookBackBytes.
	lookBackS, lookBackBytes = 0.64, 32 << 20
	// leastMeteredBins is wide enough for even the shortest look-back to yield one block of narrowband IQ.
	leastMeteredBins = 8
	// To save work, the estimator runs only where the wide FFT already shows leastMeteredSigmas.
	leastMeteredSigmas = 3
)

// EstimatorFrames returns the look-back that an Estimator wants at a rate.
func EstimatorFrames(rateHz float64) int {
	const binBytes = 8
	bins, _ := dsp.Geometry(rateHz)
	return min(int(lookBackS*2*rateHz/float64(bins)), lookBackBytes/(bins*binBytes))
}

// Estimator is an energy detector that decides by one spectrum estimator's
// reading of a finding's channel, which it turns back into narrowband IQ.
type Estimator struct {
	meter     *Meter
	channelHz float64
	gram      *spectrogram.Spectrogram
	search    *search.Search
	signals   *measure.Meter
	// extractors holds one for each width of channel.
	extractors map[int]*baseband.Extractor
	gains      []float32
	iq         []complex64
}

// NewEstimator returns an Estimator for one of psd.Methods. It reads the recent frames of signals.
func NewEstimator(method string, channelHz float64, gram *spectrogram.Spectrogram, s *search.Search, signals *measure.Meter) (*Estimator, error) {
	meter, err := NewMeter(method)
	d := &Estimator{meter: meter, channelHz: channelHz, gram: gram, search: s, signals: signals, extractors: map[int]*baseband.Extractor{}}
	widest := 0
	for _, channel := range s.Channels {
		width := d.metered(channel).Len()
		if widest = max(widest, width); d.extractors[width] == nil {
			d.extractors[width] = baseband.NewExtractor(2 * width)
		}
	}
	d.gains, d.iq = make([]float32, 2*widest), make([]complex64, 0, widest*(max(EstimatorFrames(gram.RateHz), measure.RecentFrames)+gram.Frames))
	return d, err
}

// metered returns the bins in which a channel is measured. They are the channel's own, widened to leastMeteredBins or
// narrowed to half of the span where necessary.
func (d *Estimator) metered(channel spectrogram.Bins) spectrogram.Bins {
	width := max(leastMeteredBins, min(channel.Len(), d.gram.Bins/2))
	lo := channel.Lo + (channel.Len()-width)/2
	return spectrogram.Bins{Lo: lo, Hi: lo + width - 1}
}

// Rate implements Noise. The estimator's evidence replaces the wide FFT's in the finding.
func (d *Estimator) Rate(f *search.Finding, _ measure.Tone) float64 {
	f.ChannelSigmas = d.sigmas(f)
	return scanRate(f.ChannelSigmas, estimatorTrials, d.channelHz)
}

// sigmas returns the evidence in a finding's channel, over its best window within the recent frames.
func (d *Estimator) sigmas(f *search.Finding) float64 {
	const loud = 2
	g, recent := d.gram, d.signals.Recent
	oldest := max(g.Oldest(), g.Now+1-int64(recent.Held()/g.Frames))
	if oldest > g.Now {
		return 0
	}
	over, expected := d.search.ChannelWindow(f, oldest)
	if spectrogram.Sigmas(g.Mean(over, f.Channel), expected, g.Looks(over), f.Channel) < leastMeteredSigmas {
		return 0
	}
	channel := d.metered(f.Channel)
	width := channel.Len()
	extractor := d.extractors[width]
	blocks := max(1, (extractor.Samples(over.Len()*g.Frames)+MeterSamples/2)/MeterSamples)
	for extractor.Samples(over.Len()*g.Frames) < blocks*MeterSamples && over.Lo > oldest {
		over.Lo--
	}
	// The IQ is twice as wide as the channel. The gains whiten it, so that the expected noise has unit power.
	center, gains := channel.Lo+width/2, d.gains[:2*width]
	for j := range gains {
		bin, level := (center-width+j)&(g.Bins-1), expected
		if in := spectrogram.Around(bin, 0); !channel.Has(bin) {
			// A signal in the next channel is scaled down to the noise level, or it would leak into this one.
			if level = g.Mean(over, in); level < loud {
				level = d.search.Base(in)
			}
		}
		gains[j] = float32(1 / math.Sqrt(level*g.Floor.Density(bin)*g.BinHz*float64(g.Bins*g.Bins)*float64(len(gains))))
	}
	frames := over.Len() * g.Frames
	d.iq = extractor.Extract(d.iq[:0], recent, center, recent.Next-int64(frames), frames, gains)
	return d.meter.Sigmas(d.iq[max(0, len(d.iq)-blocks*MeterSamples):])
}
