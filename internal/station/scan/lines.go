package scan

import (
	"math"

	"sensed/dsp"
	"sensed/dsp/fft"
	"sensed/dsp/iq"
)

const (
	// A snapshot is one short spectrum. One is taken every snapshotEveryS, with bins of at most snapshotBinHz.
	snapshotEveryS = 0.01
	snapshotBinHz  = 1000
	// A line is a bin at least lineRatio times the noise, about 45 dB-Hz, in leastSnapshots in a row.
	lineRatio      = 25
	leastSnapshots = 3
	// It has gone once it has stayed below goneRatio times the noise, or goneShare of its former power, for goneSnapshots.
	goneRatio, goneShare = 12, 0.1
	goneSnapshots        = 3
	// dcBins either side of the centre hold the receiver's own offset.
	dcBins = 4
)

// lineFinder takes sparse spectra of a stream, to follow its strong lines.
type lineFinder struct {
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

func newLineFinder(rateHz float64, format iq.Format) *lineFinder {
	bins := 64
	for rateHz/float64(bins) > snapshotBinHz {
		bins *= 2
	}
	return &lineFinder{
		plan: fft.New(bins), window: dsp.Hann(bins), format: format, every: int64(snapshotEveryS * rateHz),
		power: make([]float32, bins), spare: make([]float32, min(bins, 256)), runs: make([]uint8, bins),
	}
}

// next uses up block as far as the end of the next spectrum, and reports whether it got there.
func (f *lineFinder) next(block *iq.Block) bool {
	if block.First > f.first+int64(f.filled) {
		f.first, f.filled = block.First, 0
	}
	from, size := int(f.first-block.First)+f.filled, f.format.Size()
	if from >= block.Len() {
		return false
	}
	n := min(block.Len()-from, len(f.power)-f.filled)
	f.format.Decode(f.plan.In[f.filled:][:n], block.Data[from*size:][:n*size])
	block.First, block.Data = block.First+int64(from+n), block.Data[(from+n)*size:]
	if f.filled += n; f.filled < len(f.power) {
		return false
	}
	f.end, f.first, f.filled = block.First, f.first+f.every, 0
	f.measure()
	return true
}

func (f *lineFinder) measure() {
	for i, v := range f.plan.In {
		w := float32(f.window[i])
		f.plan.In[i] = complex(w*real(v), w*imag(v))
	}
	f.plan.Forward()
	for i, v := range f.plan.Out {
		f.power[i] = real(v)*real(v) + imag(v)*imag(v)
	}
	for i := range f.spare {
		f.spare[i] = f.power[i*(len(f.power)/len(f.spare))]
	}
	f.noise = dsp.Quantile(f.spare, 0.5) / math.Ln2
	for i, power := range f.power {
		if power > lineRatio*f.noise {
			f.runs[i] = min(f.runs[i], math.MaxUint8-1) + 1
		} else {
			f.runs[i] = 0
		}
	}
}

func (f *lineFinder) lines(to []line) []line {
	for bin := dcBins + 1; bin < len(f.power)-dcBins; bin++ {
		if power := f.power[bin]; f.runs[bin] >= leastSnapshots && power >= max(f.power[bin-1], f.power[bin+1]) {
			to = append(to, line{bin: bin, snapshots: f.runs[bin], threshold: max(goneShare*power, goneRatio*f.noise)})
		}
	}
	return to
}

// line is a carrier at one place in the baseband.
type line struct {
	bin       int
	threshold float32
	// snapshots is how long it had lasted at the retune.
	snapshots uint8
	// absent counts the latest snapshots in a row that lacked it. The first of those ended at position absentAt.
	absent   int
	absentAt int64
}

func (l *line) gone() bool { return l.absent >= goneSnapshots }

func (l *line) follow(f *lineFinder) {
	switch {
	case l.gone():
	case f.power[l.bin] > l.threshold:
		l.absent = 0
	default:
		if l.absent++; l.absent == 1 {
			l.absentAt = f.end
		}
	}
}
