package inject

import (
	"context"
	"slices"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/sim"
)

// headroom is the gain of a recording that did not clip. It is exact in floats, and no detector depends on gain.
const headroom = 1.0 / 16

// mixer is a recording with calls added.
type mixer struct {
	radio.Source
	// railed says that the recording reaches its converter's limits.
	railed bool
	window int64
	// scenes are those that have not ended, and calls plays the first of them once it has begun.
	scenes []scene
	calls  *sim.Source

	raw        []byte
	sum, added []complex64
}

// Mix returns src with the calls of a pass added. The samples become floats, since rounding again would add noise, or
// lose a faint call, and they are scaled down so that no sum comes near full scale. A recording that clipped by itself
// keeps its scale and its clipped values, so that its overload still shows.
func (s *Survey) Mix(src radio.Source, pass Pass) radio.Source {
	// Floats beyond full scale had no limit there.
	const beyondLevel = 1.01
	return &mixer{Source: src, railed: s.peak >= railLevel && s.peak <= beyondLevel, window: s.window, scenes: pass.scenes}
}

// Info implements radio.Source.
func (m *mixer) Info() radio.Info {
	info := m.Source.Info()
	if info.Format = iq.CF32; !m.railed {
		info.NoiseDensity *= headroom * headroom
	}
	return info
}

// Read implements radio.Source.
func (m *mixer) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	size := len(buf) / iq.CF32.Size() * m.Source.Info().Format.Size()
	m.raw = slices.Grow(m.raw[:0], size)[:size]
	block, err := m.Source.Read(ctx, m.raw)
	if err != nil {
		return block, err
	}
	count := block.Len()
	m.sum, m.added = slices.Grow(m.sum[:0], count)[:count], slices.Grow(m.added[:0], count)[:count]
	block.Format.Decode(m.sum, block.Data)
	clear(m.added)
	if err := m.play(ctx, block.First, buf); err != nil {
		return block, err
	}
	for i, x := range m.sum {
		m.sum[i] = complex(m.add(real(x), real(m.added[i])), m.add(imag(x), imag(m.added[i])))
	}
	block.Format, block.Data = iq.CF32, buf[:count*iq.CF32.Size()]
	block.Format.Encode(block.Data, m.sum)
	return block, nil
}

func (m *mixer) add(own, call float32) float32 {
	switch {
	case !m.railed:
		return (own + call) * headroom
	case max(own, -own) >= railLevel:
		return own
	}
	return own + call
}

// play writes the calls into added, which begins at position first. It uses scratch.
func (m *mixer) play(ctx context.Context, first int64, scratch []byte) (err error) {
	for end := first + int64(len(m.added)); len(m.scenes) > 0 && m.scenes[0].first < end; {
		s := &m.scenes[0]
		if m.calls == nil {
			if m.calls, err = sim.New(s.Scene); err != nil {
				return err
			}
		}
		part := m.added[max(s.first, first)-first : min(s.first+m.window, end)-first]
		block, err := m.calls.Read(ctx, scratch[:len(part)*iq.CF32.Size()])
		if err != nil {
			return err
		}
		block.Format.Decode(part, block.Data)
		for i, x := range part {
			part[i] = dsp.Scaled(x, s.gain)
		}
		if s.first+m.window > end {
			break
		}
		m.scenes, m.calls = m.scenes[1:], nil
	}
	return nil
}
