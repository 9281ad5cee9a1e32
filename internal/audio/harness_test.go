package audio

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/cmplx"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/fft"
	"sensed/dsp/iq"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const (
	centerHz            = 127.004e6
	towerHz, groundHz   = 127.050e6, 126.950e6
	approachHz, radarHz = 127.075e6, 126.925e6
)

// rig is a sensor with its listeners, all on one goroutine, so that a test goes as fast as it can and misses nothing.
type rig struct {
	*Live
	t      testing.TB
	sensor *detect.Sensor
	source *sim.Source
	block  []byte
	heard  map[*Listener]*recording
}

// recording is a listener's sound from the first slice on, with the channel of each sample.
type recording struct {
	sound     []float64
	channelHz []float64
}

func newRig(t testing.TB, scene sim.Scene) *rig {
	scene.CenterHz, scene.Format = centerHz, iq.CS16
	if scene.RateHz == 0 {
		scene.RateHz = 250e3
	}
	source, err := sim.New(scene)
	plan, planErr := band.NewPlan(centerHz-scene.RateHz/2, centerHz+scene.RateHz/2, 0, nil)
	if err := errors.Join(err, planErr); err != nil {
		t.Fatal(err)
	}
	r := &rig{
		Live: NewLive(func([]band.Channel) []band.Channel { return nil }), t: t, source: source,
		block: make([]byte, int(scene.RateHz/60)*scene.Format.Size()), heard: map[*Listener]*recording{},
	}
	if r.sensor, err = detect.New(detect.Config{CenterHz: centerHz, RateHz: scene.RateHz, Format: scene.Format, Plan: plan}, event.Discard); err != nil {
		t.Fatal(err)
	}
	r.sensor.SetAudience(r.NewInput())
	return r
}

func channels(frequenciesHz ...float64) (choice Choice) {
	for _, hz := range frequenciesHz {
		choice.Channels = append(choice.Channels, band.Channel{FrequencyHz: hz})
	}
	return choice
}

func (r *rig) join(choice Choice) *Listener {
	l, err := r.Listen(choice)
	if err != nil {
		r.t.Fatal(err)
	}
	return l
}

func (r *rig) record(choice Choice) *recording {
	heard := &recording{}
	r.heard[r.join(choice)] = heard
	return heard
}

// runTo plays the scene up to a time, or to its end.
func (r *rig) runTo(endS float64) {
	for {
		block, err := r.source.Read(r.t.Context(), r.block)
		if errors.Is(err, io.EOF) {
			return
		} else if err := errors.Join(err, r.sensor.Process(block)); err != nil {
			r.t.Fatal(err)
		}
		for l, heard := range r.heard {
			if len(l.due) > 0 {
				<-l.due
				heard.add(l.step(false))
			}
		}
		if float64(block.End())/r.source.Info().RateHz >= endS {
			return
		}
	}
}

func (r *recording) add(s Sound) {
	for i := 0; i < len(s.PCM); i += 2 {
		r.sound = append(r.sound, float64(int16(binary.LittleEndian.Uint16(s.PCM[i:])))/math.MaxInt16)
		r.channelHz = append(r.channelHz, s.Channel.FrequencyHz)
	}
}

// hear returns what a listener gets of a whole scene.
func hear(t testing.TB, scene sim.Scene, choice Choice) *recording {
	r := newRig(t, scene)
	heard := r.record(choice)
	r.runTo(math.Inf(1))
	return heard
}

// tone returns the amplitude of a tone in 20 ms from a sample on.
func (r *recording) tone(toneHz float64, from int) float64 {
	const samples = RateHz / 50
	var sum complex128
	for i, v := range r.sound[from:min(from+samples, len(r.sound))] {
		sum += cmplx.Rect(v, 2*math.Pi*toneHz*float64(i)/RateHz)
	}
	return 2 * cmplx.Abs(sum) / samples
}

// span returns when a tone is first heard, and for how long in all.
func (r *recording) span(toneHz float64) (fromS, lengthS float64) {
	const step = RateHz / 200
	fromS = math.NaN()
	for i := 0; i < len(r.sound); i += step {
		if r.tone(toneHz, i) > 0.25 {
			if lengthS += float64(step) / RateHz; math.IsNaN(fromS) {
				fromS = float64(i) / RateHz
			}
		}
	}
	return fromS, lengthS
}

func (r *recording) rms(fromS, toS float64) float64 {
	part, power := r.sound[int(fromS*RateHz):int(toS*RateHz)], 0.0
	for _, v := range part {
		power += v * v
	}
	return math.Sqrt(power / float64(len(part)))
}

// hum is a call that carries one tone, by which it can be told. The tone swells as syllables do.
func hum(frequencyHz, toneHz, startS, durationS float64) sim.Signal {
	audio := make([]float32, int(durationS*RateHz))
	for i := range audio {
		atS := float64(i) / RateHz
		audio[i] = float32(math.Sin(2*math.Pi*toneHz*atS) * (0.85 + 0.15*math.Cos(2*math.Pi*4*atS)))
	}
	return sim.Signal{FrequencyHz: frequencyHz, OffsetHz: 180, StartS: startS, DurationS: durationS, CN0DBHz: 62, Audio: audio, AudioRateHz: RateHz}
}

// bandEnvelopes returns the level of speech in each third of an octave from 300 to 2,400 Hz, every 12.8 ms.
func bandEnvelopes[T float32 | float64](sound []T, rateHz float64) (envelopes [][10]float64) {
	const frameS = 0.0256
	window := dsp.Hann(int(frameS * rateHz))
	plan := fft.New(2 * len(window))
	bin := func(hz float64) int { return int(math.Round(hz / rateHz * float64(len(plan.In)))) }
	for at := 0.0; int(at)+len(window) <= len(sound); at += frameS / 2 * rateHz {
		for i, w := range window {
			plan.In[i] = complex(float32(w*float64(sound[int(at)+i])), 0)
		}
		plan.Forward()
		var bands [10]float64
		for b := range bands {
			for _, x := range plan.Out[bin(300*math.Exp2((float64(b)-0.5)/3)):bin(300*math.Exp2((float64(b)+0.5)/3))] {
				bands[b] += float64(dsp.Power32(x))
			}
			bands[b] = math.Sqrt(bands[b])
		}
		envelopes = append(envelopes, bands)
	}
	return envelopes
}

// stoi is the short-time objective intelligibility of Taal, Hendriks, Heusdens and Jensen (2011), in the bands that AM
// carries. It is the correlation of the bands' envelopes over 384 ms, without the pauses.
func stoi(sent, heard [][10]float64) float64 {
	const segment, pauseDB, clipDB = 30, -40, 15
	norm := func(x []float64) (sum float64) {
		for _, v := range x {
			sum += v * v
		}
		return math.Sqrt(sum)
	}
	var loudest, total, count float64
	ceiling := 1 + dsp.FromDB(clipDB/2.0)
	for _, bands := range sent {
		loudest = max(loudest, norm(bands[:]))
	}
	var xs, ys [10][]float64
	for i, bands := range sent[:min(len(sent), len(heard))] {
		for b := 0; b < len(bands) && 2*dsp.DB(norm(bands[:])/loudest) > pauseDB; b++ {
			xs[b], ys[b] = append(xs[b], bands[b]), append(ys[b], heard[i][b])
		}
	}
	for b := range xs {
		for at := range len(xs[b]) - segment + 1 {
			x, y := xs[b][at:][:segment], ys[b][at:][:segment]
			scale := norm(x) / max(norm(y), 1e-12)
			var sx, sy, sxx, syy, sxy float64
			for i, u := range x {
				v := min(scale*y[i], u*ceiling)
				sx, sy, sxx, syy, sxy = sx+u, sy+v, sxx+u*u, syy+v*v, sxy+u*v
			}
			total, count = total+(segment*sxy-sx*sy)/math.Sqrt((segment*sxx-sx*sx)*(segment*syy-sy*sy)+1e-30), count+1
		}
	}
	return total / count
}
