package station

import (
	"context"
	"encoding/binary"
	"log/slog"
	"math"
	"math/cmplx"
	"testing"
	"testing/synctest"
	"time"

	"sensed/internal/audio"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

func TestAListenerHearsAHeldCallWithoutABreak(t *testing.T) {
	// The tone has no whole number of cycles in a slice, so its phase shows one that is lost or repeated.
	const toneHz, callS, everyS, calls, stepS = 730, 4, 9, 3, 0.02
	tone := make([]float32, callS*audio.RateHz)
	for i := range tone {
		// It swells as syllables do, or else it would be notched as a whistle.
		atS := float64(i) / audio.RateHz
		tone[i] = float32(math.Sin(2*math.Pi*toneHz*atS) * (0.85 + 0.15*math.Cos(2*math.Pi*4*atS)))
	}
	var signals []sim.Signal
	for i := range calls {
		signals = append(signals, sim.Signal{FrequencyHz: towerHz, StartS: 4 + everyS*float64(i), DurationS: callS, CN0DBHz: 62, Audio: tone, AudioRateHz: audio.RateHz})
	}
	scene := newSite(signals...).scene
	scene.CenterHz, scene.DurationS, scene.Receiver.RetuneS = 127e6, 1+calls*everyS, 0.05
	var pcm []byte
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), (1+calls*everyS)*time.Second)
		defer cancel()
		s, err := New(ctx, Config{
			Log: slog.New(slog.DiscardHandler), Range: narrow, Speed: 1, SettleS: new(0.05),
			Radios: []Radio{{Roams: true, Open: func(context.Context) (radio.Source, error) { return sim.New(scene) }}},
		})
		if err != nil {
			t.Fatal(err)
		}
		listener, err := s.Audio().Listen(audio.Choice{Channels: []band.Channel{{FrequencyHz: towerHz}}})
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			defer listener.Close()
			for sound, err := listener.Next(ctx); err == nil; sound, err = listener.Next(ctx) {
				pcm = append(pcm, sound.PCM...)
			}
		}()
		if err := s.Run(ctx); err != nil {
			t.Fatal(err)
		}
		cancel()
		synctest.Wait()
	})
	// A run lasts as long as the tone keeps its level and its phase.
	var runsS []float64
	var last complex128
	const step = int(stepS * audio.RateHz)
	for from := 0; 2*(from+step) <= len(pcm); from += step {
		var now complex128
		for i := from; i < from+step; i++ {
			now += cmplx.Rect(float64(int16(binary.LittleEndian.Uint16(pcm[2*i:])))/math.MaxInt16*2/float64(step), 2*math.Pi*toneHz*float64(i)/audio.RateHz)
		}
		switch {
		case cmplx.Abs(now) < 0.2:
			now = 0
		case last == 0 || math.Abs(cmplx.Phase(now/last)) > 0.3:
			runsS = append(runsS, stepS)
		default:
			runsS[len(runsS)-1] += stepS
		}
		last = now
	}
	t.Logf("the tone is heard for %.2f s", runsS)
	if len(runsS) != calls {
		t.Fatalf("%d calls are heard in %d parts", calls, len(runsS))
	}
	for _, runS := range runsS {
		// The radio comes by within a second.
		if runS < callS-1 || runS > callS+2*stepS {
			t.Errorf("a call of %d s is heard for %.2f s", callS, runS)
		}
	}
}
