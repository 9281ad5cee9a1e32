package track

import (
	"math"

	"sensed/detect/classify"
	"sensed/detect/measure"
	"sensed/detect/spectrogram"
)

// history remembers the artefacts that have ended. Interference returns at the same frequency and strength, so one
// burst that was clearly interference is evidence against the next.
type history struct {
	gram *spectrogram.Spectrogram
	// cells holds the most persistent few emitters in each cell of the span.
	cells [][4]emitter
}

// emitter summarises count similar artefacts, the last of which ended at atS in the stream.
type emitter struct {
	hz, widthHz, cn0Hz, count, atS float64
}

func newHistory(g *spectrogram.Spectrogram) history {
	return history{g, make([][4]emitter, g.Bins/spectrogram.CellBins)}
}

func (p *history) emitterOf(s *measure.Signal) emitter {
	return emitter{hz: s.Hz, widthHz: s.Found.WidthHz, cn0Hz: s.CN0Hz(), count: 1, atS: p.nowS()}
}

func (p *history) nowS() float64 { return p.gram.TimeS(float64(p.gram.Now)) }

// ageS allows for a stream that has started over.
func (p *history) ageS(e *emitter) float64 { return math.Abs(p.nowS() - e.atS) }

// weight returns an emitter's count after exponential decay. Pagers and sensors repeat within memoryS.
func (p *history) weight(e *emitter) float64 {
	const memoryS = 30
	return e.count * math.Exp(-p.ageS(e)/memoryS)
}

// resembles reports whether two entries are close enough in frequency and strength to be one unstable emitter.
func (e *emitter) resembles(other *emitter) bool {
	const wanderHz, levelRange = 1000, 5
	return math.Abs(e.hz-other.hz) < wanderHz+max(e.widthHz, other.widthHz)/4 && e.cn0Hz < levelRange*other.cn0Hz && other.cn0Hz < levelRange*e.cn0Hz
}

func (p *history) cellOf(hz float64) int {
	return max(0, min(p.gram.Nearest(hz)/spectrogram.CellBins, len(p.cells)-1))
}

// note remembers an artefact that has ended, unless another signal caused it or it was more likely a call than not.
func (p *history) note(t *Track) {
	if t.State != Artefact || t.reason == "" || t.cause != nil || t.Repeat || t.verdict.Call > 0.5 {
		return
	}
	e, cell := p.emitterOf(t.Signal), &p.cells[p.cellOf(t.Hz)]
	slot := &cell[0]
	for i := range cell {
		if cell[i].resembles(&e) {
			slot, e.count = &cell[i], e.count+p.weight(&cell[i])
			break
		}
		if p.weight(&cell[i]) < p.weight(slot) {
			slot = &cell[i]
		}
	}
	*slot = e
}

// precedent compares a new signal with the remembered artefacts, and with the current ones among tracks.
func (p *history) precedent(s *measure.Signal, tracks []*Track) (found classify.Precedent) {
	// A line comes back within sameHz, and spurs in public captures drift by up to driftHzPerS.
	const sameHz, driftHzPerS, channelHz = 20, 8, 5000
	own := p.emitterOf(s)
	weigh := func(e *emitter) {
		apartHz := math.Abs(e.hz - own.hz)
		if e.count == 0 || apartHz > channelHz+e.widthHz/2 {
			return
		}
		weight := p.weight(e)
		if found.Stronger = max(found.Stronger, min(weight, 1)*e.cn0Hz/own.cn0Hz); !e.resembles(&own) {
			return
		}
		if found.Emitter += weight; s.Line && e.widthHz == 0 && apartHz < sameHz+driftHzPerS*min(p.ageS(e), 5) {
			found.Line += weight
		}
	}
	for cell := p.cellOf(s.Hz - 4*channelHz); cell <= p.cellOf(s.Hz+4*channelHz); cell++ {
		for i := range p.cells[cell] {
			weigh(&p.cells[cell][i])
		}
	}
	for _, t := range tracks {
		if t.State == Artefact && t.cause == nil && t.reason != "" {
			e := p.emitterOf(t.Signal)
			weigh(&e)
		}
	}
	return found
}
