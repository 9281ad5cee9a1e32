package sim

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"

	"sensed/dsp/iq"
	"sensed/radio"
)

const never = math.MaxInt64

// Source plays a Scene as fast as it is read.
type Source struct {
	scene Scene
	tuner *tuner
	// frame holds the encoded samples that end at tuner.next.
	frame []byte
	// position and end count the scene's samples, lost or not.
	position, end int64
	losses        losses
	// silentlyLost counts the lost samples that the stream's positions do not show.
	silentlyLost int64
	samples      int64
	gap          bool
	centerHz     float64
	// skipTo is the position in the stream before which nothing need be made.
	skipTo int64
}

var _ radio.Source = (*Source)(nil)

// New checks a scene and returns its source. The scene's slices must not change afterwards.
func New(scene Scene) (*Source, error) {
	if err := scene.validate(); err != nil {
		return nil, err
	}
	scene.NoiseDBFS = cmp.Or(scene.NoiseDBFS, defaultNoiseDBFS)
	s := &Source{scene: scene, centerHz: scene.CenterHz, end: never, losses: newLosses(&scene)}
	if scene.DurationS > 0 {
		s.end = int64(math.Round(scene.DurationS * scene.RateHz))
		s.samples = s.Position(scene.DurationS)
	}
	s.tuner = newTuner(&s.scene)
	s.frame = make([]byte, s.tuner.synth.hop*scene.Format.Size())
	return s, nil
}

// Info implements radio.Source.
func (s *Source) Info() radio.Info {
	return radio.Info{
		Name: "sim:" + cmp.Or(s.scene.Name, "scene"), Format: s.scene.Format,
		CenterHz: s.centerHz, RateHz: s.scene.RateHz, Samples: s.samples, Simulated: true,
	}
}

// Read implements radio.Source. It fills buf, unless loss or the end comes first.
func (s *Source) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	if err := ctx.Err(); err != nil {
		return iq.Block{}, err
	}
	size := int64(s.scene.Format.Size())
	if int64(len(buf)) < size {
		return iq.Block{}, io.ErrShortBuffer
	}
	for s.position < s.end {
		if to := min(s.skipTo+s.silentlyLost, s.losses.next()); to > s.position {
			s.position, s.gap = to, true
			s.tuner.skipTo(min(to, s.end))
		}
		if s.position >= s.end || s.losses.next() > s.position {
			break
		}
		lost := s.losses.take()
		s.position += lost.Samples
		s.gap = s.gap || lost.Reported
		if !lost.Reported {
			s.silentlyLost += lost.Samples
		}
	}
	if s.position >= s.end {
		return iq.Block{}, io.EOF
	}
	count := min(int64(len(buf))/size, min(s.end, s.losses.next())-s.position)
	block := iq.Block{First: s.position - s.silentlyLost, Gap: s.gap, Format: s.scene.Format, Data: buf[:count*size]}
	for rest := block.Data; len(rest) > 0; {
		for s.tuner.next <= s.position {
			// Lost samples are made too, which can take long.
			if len(rest) == len(block.Data) && ctx.Err() != nil {
				return iq.Block{}, ctx.Err()
			}
			s.scene.Format.Encode(s.frame, s.tuner.frame())
		}
		n := copy(rest, s.frame[int64(len(s.frame))-(s.tuner.next-s.position)*size:])
		rest = rest[n:]
		s.position += int64(n) / size
	}
	s.gap = false
	return block, nil
}

// Close implements radio.Source.
func (s *Source) Close() error { return nil }

// Truth returns the transmissions within reach of the tunings that have started so far, by
// start, in the scene's time. Those of a finite scene are cut at its end. An
// endless scene keeps at least the latest 10,000. Truth may be called during Read.
func (s *Source) Truth() []Signal {
	a := s.tuner.air
	a.mu.Lock()
	defer a.mu.Unlock()
	heard := slices.DeleteFunc(slices.Clone(a.truth), func(s Signal) bool {
		return s.FrequencyHz+s.OffsetHz+s.WidthHz/2 < a.lowHz || s.FrequencyHz+s.OffsetHz-s.WidthHz/2 > a.highHz
	})
	return slices.SortedStableFunc(slices.Values(heard), func(a, b Signal) int { return cmp.Compare(a.StartS, b.StartS) })
}

// Position returns the place in the stream of a time in the scene. Silent loss
// moves it earlier, and a time within a loss stands where the loss began.
func (s *Source) Position(timeS float64) int64 {
	return newLosses(&s.scene).length(int64(math.Round(timeS * s.scene.RateHz)))
}
