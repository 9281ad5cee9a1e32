package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Talker is a voice and the audio chain behind it. A field left 0 is drawn from
// the seed or takes its usual value.
type Talker struct {
	PitchHz float64 `toml:"pitch_hz"`
	// Pace scales the number of syllables a second, which at 1 is about 5.
	Pace float64 `toml:"pace"`
	// Breath is the noise in the voice, from 0 to 1, where it is nearly a whisper.
	Breath float64 `toml:"breath"`
	// LowHz and HighHz bound the audio. They are usually 300 and 2,800.
	LowHz  float64 `toml:"low_hz"`
	HighHz float64 `toml:"high_hz"`
	// DriveDB is added to the drive of the compressor. At -20 the speech keeps its peaks.
	DriveDB float64 `toml:"drive_db"`
	// Hiss is the rms of cockpit noise, as a share of the peak audio. It goes on through pauses.
	Hiss float64 `toml:"hiss"`
}

// Pause is a silence under a carrier that stays. AtS counts from key-up.
type Pause struct {
	AtS     float64 `toml:"at_s"`
	LengthS float64 `toml:"length_s"`
}

func randomTalker(r *rand.Rand) Talker {
	return Talker{
		PitchHz: logUniform(r, 85, 260), Pace: logUniform(r, 0.7, 1.5), Breath: logUniform(r, 0.01, 0.6),
		LowHz: uniform(r, 150, 500), HighHz: uniform(r, 2200, 3500), DriveDB: uniform(r, -18, 8),
	}
}

// newTilt returns a filter with a gain of 1 and a slope of dbPerOctave, from -6
// to 6, at a frequency in turns per sample. It is ((a·s + b)/(s + 1))².
func newTilt(dbPerOctave, turns float64) (f biquad) {
	t := dbPerOctave / 6
	f.tune(turns, 0.5, 1-t, math.Sqrt(1-t*t), 1+t)
	return f
}

// cockpit adds pauses and hiss to speech, and limits the sum.
type cockpit struct {
	speech audio
	// sinceS is the transmitter's clock, which also runs while it is out of the span.
	sinceS *float64
	pauses []Pause
	hiss   float64
	rand   *rand.Rand
	band   voiceBand
}

// newVoice returns the audio of a Voice signal.
func newVoice(s Signal, sinceS *float64, stepS float64, r *rand.Rand) (a audio) {
	if len(s.Audio) > 0 {
		a = newPlayback(s.Audio, s.AudioRateHz, stepS)
	} else {
		a = newSpeech(r, s.Talker, s.TiltDB, stepS)
	}
	if s.Talker == (Talker{}) && len(s.Pauses) == 0 {
		return a
	}
	lowHz, highHz := s.Talker.bandHz()
	return &cockpit{
		speech: a, sinceS: sinceS, rand: newRand(r.Uint64()), band: newVoiceBand(lowHz, highHz, stepS),
		pauses: slices.SortedFunc(slices.Values(s.Pauses), func(a, b Pause) int { return cmp.Compare(a.AtS, b.AtS) }),
		// Uniform noise has a power of 1/3, of which the band passes its share.
		hiss: s.Talker.Hiss * math.Sqrt(3/(2*(highHz-lowHz)*stepS)),
	}
}

func (t Talker) bandHz() (lowHz, highHz float64) {
	return cmp.Or(t.LowHz, voiceLowHz), cmp.Or(t.HighHz, voiceHighHz)
}

//go:norace
func (c *cockpit) next() (x float64) {
	const fadeS = 0.02
	now, loudness := *c.sinceS, 1.0
	for len(c.pauses) > 0 && now > c.pauses[0].AtS+c.pauses[0].LengthS+fadeS {
		c.pauses = c.pauses[1:]
	}
	if len(c.pauses) > 0 {
		p := c.pauses[0]
		loudness = raisedCosine(max(p.AtS-now, now-p.AtS-p.LengthS) / fadeS)
	}
	if loudness > 0 {
		x = loudness * c.speech.next()
	}
	if c.hiss > 0 {
		x += c.band.filter(c.hiss * uniform(c.rand, -1, 1))
	}
	return min(max(x, -1), 1)
}
