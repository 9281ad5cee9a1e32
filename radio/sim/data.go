package sim

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"
)

const (
	acarsBaud       = 2400
	acarsPreKeyBits = 128
	// acarsHeader follows the pre-key: bit sync, character sync and start of heading.
	acarsHeader = "+*\x16\x16\x01"
)

// msk is the audio of ACARS: a cycle of 2,400 Hz for a bit like the last, and
// half a cycle of 1,200 Hz for a change. Past the block, if there is one, the text is random.
type msk struct {
	rand       *rand.Rand
	stepS      float64
	preKeyBits int
	// bareBits at the start are silent and, if there are any, so is all after the block.
	bareBits int
	block    []byte
	// within is the share of the current bit that has passed.
	within     float64
	sent       int
	char, last byte
	changed    bool
	startTurns float64
}

func (m *msk) next() float64 {
	if m.within += acarsBaud * m.stepS; m.within >= 1 {
		m.within--
		if m.changed {
			m.startTurns = 0.5 - m.startTurns
		}
		bit := m.bit()
		m.changed, m.last = bit != m.last, bit
	}
	if m.sent < m.bareBits || m.bareBits > 0 && m.sent > m.preKeyBits+8*len(m.block) {
		return 0
	}
	turns := m.within
	if m.changed {
		turns /= 2
	}
	return math.Sin(2 * math.Pi * (m.startTurns + turns))
}

// bit gives ones for the pre-key, then 7-bit characters with odd parity, low bit first.
func (m *msk) bit() byte {
	m.sent++
	n := m.sent - m.preKeyBits
	if n < 0 {
		return 1
	}
	if n%8 == 0 {
		m.char = byte(' ' + m.rand.IntN(64))
		if n/8 < len(acarsHeader) {
			m.char = acarsHeader[n/8]
		}
		m.char |= byte(1-bits.OnesCount8(m.char)%2) << 7
		if n/8 < len(m.block) {
			m.char = m.block[n/8]
		}
	}
	return m.char >> (n % 8) & 1
}

const (
	vdl2Baud    = 10500
	vdl2RollOff = 0.6
	// pulseSymbols is the length of the pulse, tabulated at pulseSteps per symbol.
	pulseSymbols = 16
	pulseSteps   = 256
)

// pulse is a raised cosine, scaled so that random symbols have a power of 1.
var pulse = sync.OnceValue(func() []float64 {
	sinc := func(x float64) float64 {
		if x == 0 {
			return 1
		}
		return math.Sin(math.Pi*x) / (math.Pi * x)
	}
	p := make([]float64, pulseSymbols*pulseSteps+1)
	for i := range p {
		x := float64(i)/pulseSteps - pulseSymbols/2
		// This form has no pole at x = 1/(2·roll-off).
		p[i] = sinc(x) * math.Pi / 4 * (sinc(vdl2RollOff*x+0.5) + sinc(vdl2RollOff*x-0.5)) / math.Sqrt(1-vdl2RollOff/4)
	}
	return p
})

// d8psk is VDL Mode 2 with random data.
type d8psk struct {
	rand         *rand.Rand
	pulse        []float64
	within, step float64
	eighths      int
	// symbols holds the newest first.
	symbols [pulseSymbols]complex128
}

func newD8PSK(r *rand.Rand, stepS float64) *d8psk {
	d := &d8psk{rand: r, pulse: pulse(), step: vdl2Baud * stepS}
	for range d.symbols {
		d.push()
	}
	return d
}

func (d *d8psk) push() {
	copy(d.symbols[1:], d.symbols[:])
	d.eighths = (d.eighths + d.rand.IntN(8)) % 8
	d.symbols[0] = turn(float64(d.eighths) / 8)
}

//go:norace
func (d *d8psk) next() (sum complex128) {
	if d.within += d.step; d.within >= 1 {
		d.within--
		d.push()
	}
	at := int(d.within * pulseSteps)
	part := d.within*pulseSteps - float64(at)
	for i := range d.symbols {
		p := d.pulse[i*pulseSteps+at:]
		weight := p[0] + part*(p[1]-p[0])
		sum += complex(real(d.symbols[i])*weight, imag(d.symbols[i])*weight)
	}
	return sum
}
