package scan

import (
	"math"

	"sensed/dsp"
	"sensed/dsp/fft"
	"sensed/dsp/iq"
)

const (
	// One short spectrum is taken every probeS, with bins of at most probeBinHz.
	probeS     = 0.01
	probeBinHz = 1000
	// A line stands lineRatio over the noise, about 45 dB-Hz, for leastProbes in a row.
	lineRatio   = 25
	leastProbes = 3
	// It has gone once it is under goneRatio, and goneShare of what it was, for goneProbes.
	goneRatio, goneShare = 12, 0.1
	goneProbes           = 3
	// dcBins either side of the centre hold the receiver's own offset.
	dcBins = 4
)

// probe takes sparse spectra of a stream, to follow its strong lines.
type probe struct {
	plan   *fft.Plan
	window []float64
	format iq.Format
	every  int64
	// The frame that starts at position first has filled samples so far.
	first  int64
	filled int

	// The latest spectrum ended at position end.
	end          int64
	power, spare []float32
	noise        float32
	// runs counts the spectra in a row in which each bin held a line.
	runs []uint8
}

func newProbe(rateHz float64, format iq.Format) *probe {
	bins := 64
	for rateHz/float64(bins) > probeBinHz {
		bins *= 2
	}
	return &probe{
		plan: fft.New(bins), window: dsp.Hann(bins), format: format, every: int64(probeS * rateHz),
		power: make([]float32, bins), spare: make([]float32, min(bins, 256)), runs: make([]uint8, bins),
	}
}

// next uses up block as far as the end of the next spectrum, and reports whether it got there.
func (p *probe) next(block *iq.Block) bool {
	if block.First > p.first+int64(p.filled) {
		p.first, p.filled = block.First, 0
	}
	from, size := int(p.first-block.First)+p.filled, p.format.Size()
	if from >= block.Len() {
		return false
	}
	n := min(block.Len()-from, len(p.power)-p.filled)
	p.format.Decode(p.plan.In[p.filled:][:n], block.Data[from*size:][:n*size])
	block.First, block.Data = block.First+int64(from+n), block.Data[(from+n)*size:]
	if p.filled += n; p.filled < len(p.power) {
		return false
	}
	p.end, p.first, p.filled = block.First, p.first+p.every, 0
	p.measure()
	return true
}

func (p *probe) measure() {
	for i, v := range p.plan.In {
		w := float32(p.window[i])
		p.plan.In[i] = complex(w*real(v), w*imag(v))
	}
	p.plan.Forward()
	for i, v := range p.plan.Out {
		p.power[i] = real(v)*real(v) + imag(v)*imag(v)
	}
	for i := range p.spare {
		p.spare[i] = p.power[i*(len(p.power)/len(p.spare))]
	}
	p.noise = dsp.Quantile(p.spare, 0.5) / math.Ln2
	for i, power := range p.power {
		if power > lineRatio*p.noise {
			p.runs[i] = min(p.runs[i], math.MaxUint8-1) + 1
		} else {
			p.runs[i] = 0
		}
	}
}

// lines appends the lines on air.
func (p *probe) lines(to []line) []line {
	for bin := dcBins + 1; bin < len(p.power)-dcBins; bin++ {
		if power := p.power[bin]; p.runs[bin] >= leastProbes && power >= max(p.power[bin-1], p.power[bin+1]) {
			to = append(to, line{bin: bin, probes: p.runs[bin], threshold: max(goneShare*power, goneRatio*p.noise)})
		}
	}
	return to
}

// line is a carrier at one place in the baseband.
type line struct {
	bin       int
	threshold float32
	// probes is how long it had lasted at the retune.
	probes uint8
	// It has been missing from the latest absent spectra, the first of which ended at absentAt.
	absent   int
	absentAt int64
}

func (l *line) gone() bool { return l.absent >= goneProbes }

func (l *line) follow(p *probe) {
	switch {
	case l.gone():
	case p.power[l.bin] > l.threshold:
		l.absent = 0
	default:
		if l.absent++; l.absent == 1 {
			l.absentAt = p.end
		}
	}
}
