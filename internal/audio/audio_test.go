package audio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/radio/band"
	"sensed/radio/radiotest"
	"sensed/radio/sim"
)

// firstSliceS is the time of a recording's first sample.
const firstSliceS = 0.02

// spoken is a call of real speech. A transmitter's limiter has about 14 dB of drive, and without one the mean depth is only a tenth.
func spoken(t *testing.T, frequencyHz, startS, cn0DBHz, driveDB float64, digits ...int) sim.Signal {
	audio := radiotest.SpokenDigits(t, digits...)
	gain := dsp.FromDB(driveDB/2) / float64(max(slices.Max(audio), -slices.Min(audio)))
	for i := 0; i < len(audio) && driveDB > 0; i++ {
		audio[i] = float32(math.Tanh(gain * float64(audio[i])))
	}
	return sim.Signal{
		FrequencyHz: frequencyHz, StartS: startS, DurationS: float64(len(audio)) / radiotest.SpeechRateHz, CN0DBHz: cn0DBHz,
		Audio: audio, AudioRateHz: radiotest.SpeechRateHz,
	}
}

// withNoise adds the least noise that any receiver must give at a signal's strength.
func withNoise(r *recording, cn0DBHz float64, random *rand.Rand) *recording {
	const fullDepth = 0.8
	noisy := &recording{sound: slices.Clone(r.sound)}
	for i := range noisy.sound {
		noisy.sound[i] += fullDepth * math.Sqrt(RateHz/2/dsp.FromDB(cn0DBHz)) * random.NormFloat64()
	}
	return noisy
}

// likeness returns the highest STOI that a recording has against a call, and the delay at which it has it.
func likeness(call sim.Signal, heard *recording) (best, delayS float64) {
	const hopS, parts = 0.0128, 4
	sent := bandEnvelopes(call.Audio, call.AudioRateHz)
	for part := range parts {
		fromS := hopS * float64(part) / parts
		all := bandEnvelopes(heard.sound[int((call.StartS-firstSliceS+fromS)*RateHz):], RateHz)
		for hops := range 45 {
			if score := stoi(sent, all[hops:]); score > best {
				best, delayS = score, fromS+float64(hops)*hopS
			}
		}
	}
	return best, delayS
}

func TestRealSpeechIsHeardAsItWasSaid(t *testing.T) {
	for seed, rateHz := range []float64{250e3, 1.024e6, 2.4e6, 3.2e6} {
		t.Run(band.Hz(rateHz).String(), func(t *testing.T) {
			t.Parallel()
			if testing.Short() && seed > 0 {
				t.Skip("one rate is enough for the race detector")
			}
			random := rand.New(rand.NewPCG(uint64(seed), 17))
			digits, driveDB, side := random.Perm(10), float64(14*(seed/2)), float64(1-seed%2*2)
			call := spoken(t, towerHz, 0.7, 55, driveDB, digits[:4]...)
			call.OffsetHz, call.DriftHzPerS, call.Motion.SettleHz = 900*(2*random.Float64()-1), 10, 20
			neighbour := spoken(t, towerHz+side*band.NarrowHz, 0.3, 75, 14, digits[5:]...)
			play := func(signals ...sim.Signal) *recording {
				return hear(t, sim.Scene{Seed: uint64(seed), RateHz: rateHz, NoiseDBFS: -50, DurationS: call.StartS + call.DurationS + 1, Signals: signals}, channels(towerHz))
			}
			strong, silent := call, call
			strong.CN0DBHz, silent.Pauses = 90, []sim.Pause{{AtS: 0.8, LengthS: 10}}
			clean, heard := play(strong), play(call, neighbour)
			best, _ := likeness(call, clean)
			ideal, _ := likeness(call, withNoise(clean, call.CN0DBHz, random))
			got, delayS := likeness(call, heard)
			other, _ := likeness(neighbour, heard)
			// In a pause on the channel itself, all that the neighbour adds can be measured.
			riseDB := 2 * dsp.DB(play(silent, neighbour).rms(2, 3.8)/play(silent).rms(2, 3.8))
			t.Logf("drive %g dB: STOI %.2f, an ideal receiver's %.2f, without noise %.2f, against the neighbour %.2f; noise rises by %.2f dB; delay %.2f s",
				driveDB, got, ideal, best, other, riseDB, delayS)
			// A sample is sent at the end of its step.
			if best < 0.95 || got < ideal-0.04 || got < other+0.15 || !(math.Abs(riseDB) < 0.3) || delayS+stepS > 0.5 || heard.rms(0, call.StartS) > 0 {
				t.Error("want the call alone, as well as noise allows, within half a second")
			}
		})
	}
}

func TestACallIsHeardFromItsFirstMomentToItsLast(t *testing.T) {
	for _, cn0DBHz := range []float64{47, 55, 80} {
		first, reply := hum(towerHz, 700, 1, 1.5), hum(towerHz, 1500, 2.7, 0.4)
		first.CN0DBHz, reply.OffsetHz = cn0DBHz, -600
		first.Audio = append(hum(0, 2200, 0, 0.1).Audio, first.Audio...)
		heard := hear(t, sim.Scene{NoiseDBFS: -45, DurationS: 6, Signals: []sim.Signal{first, reply}}, channels(towerHz))
		_, syllableS := heard.span(2200)
		_, restS := heard.span(700)
		replyAtS, replyS := heard.span(1500)
		if syllableS < 0.075 || restS < 1.36 || replyS < 0.37 || heard.rms(0, 1) > 0 || heard.rms(replyAtS+0.9, 5.8) > 0 {
			t.Errorf("at %g dB-Hz, got %.3f s of the first 0.1, %.3f s of the next 1.4, and %.3f s of a reply of 0.4 at %.2f s", cn0DBHz, syllableS, restS, replyS, replyAtS)
		}
		if lengthS := float64(len(heard.sound)) / RateHz; lengthS < 5.8 || lengthS > 6 {
			t.Errorf("6 s gave %g s of sound", lengthS)
		}
	}
}

// Under 55 dB-Hz a key-down is not told from a fade, so each call is still in its hangover when the reply begins.
func TestQuickRepliesAreHeardWholeAndDoNotFallBehind(t *testing.T) {
	for _, replyHz := range []float64{towerHz, groundHz} {
		for _, gapS := range []float64{0.1, 0.25} {
			scene := sim.Scene{Seed: 5, NoiseDBFS: -45, DurationS: 10}
			toneHz := func(i int) float64 { return 500 + 300*float64(i) }
			for i := range 7 {
				call := hum([]float64{towerHz, replyHz}[i%2], toneHz(i), 0.5+float64(i)*(0.9+gapS), 0.9)
				call.CN0DBHz, call.OffsetHz = 50, float64(i%2*700-300)
				scene.Signals = append(scene.Signals, call)
			}
			heard := hear(t, scene, channels(towerHz, groundHz))
			for i, call := range scene.Signals {
				atS, lengthS := heard.span(toneHz(i))
				// A reply may wait for one hangover of 0.26 s, on top of the usual 0.2 s at most.
				if delayS := atS + firstSliceS - call.StartS; lengthS < 0.84 || delayS > 0.46 {
					t.Errorf("with replies on %.0f Hz after %g s, %.2f s of call %d's 0.9 were played, %.2f s late", replyHz, gapS, lengthS, i, delayS)
				}
			}
		}
	}
}

func TestWhatIsNoCallIsNotHeard(t *testing.T) {
	scene := sim.Scene{DurationS: 4, Signals: []sim.Signal{{FrequencyHz: groundHz, StartS: 1, DurationS: 2, CN0DBHz: 78}}, NoiseDBFS: -40}
	scene.Receiver = sim.Receiver{ImageDB: 30, Spurs: []sim.Spur{{FrequencyHz: towerHz + 200, CN0DBHz: 60}}}
	if heard := hear(t, scene, channels(towerHz, towerHz+band.NarrowHz-1.0/3)); heard.rms(0, 3.8) > 0 {
		t.Error("a spur or an image was played")
	}
}

func TestSpeechOutlastsWhatASiteDoesToIt(t *testing.T) {
	for name, spoil := range map[string]func(*sim.Scene){
		"nothing": func(*sim.Scene) {},
		"a spur":  func(s *sim.Scene) { s.Receiver.Spurs = []sim.Spur{{FrequencyHz: towerHz + 1100, CN0DBHz: 64}} },
		"sparks":  func(s *sim.Scene) { s.Receiver.Impulses = sim.Impulses{PerS: 10, LengthS: 0.001, LevelDB: 25} },
		"flutter": func(s *sim.Scene) {
			s.Signals[0].Fading = sim.Fading{Echo: 0.6, EchoHz: 5, Propeller: 0.1, PropellerHz: 80}
		},
		"a network": func(s *sim.Scene) { s.Signals[0].CarriersHz = []float64{-7500, -2500, 2500, 7500} },
		"a crystal": func(s *sim.Scene) { s.Receiver.PPM = 22 },
		"the DC": func(s *sim.Scene) {
			s.Signals[0].FrequencyHz, s.Signals[0].OffsetHz, s.Receiver.DCDBFS = 127e6, 2500, -30
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scene := sim.Scene{DurationS: 5, NoiseDBFS: -40, Signals: []sim.Signal{spoken(t, towerHz, 1, 66, 14, 7, 2, 4)}}
			spoil(&scene)
			heard := hear(t, scene, channels(scene.Signals[0].FrequencyHz))
			score, delayS := likeness(scene.Signals[0], heard)
			if t.Logf("STOI %.3f, delay %.2f s", score, delayS); score < 0.8 || delayS > 0.4 {
				t.Fail()
			}
		})
	}
}

// order lists the channels that were played, in turn.
func (r *recording) order() []float64 {
	return slices.Compact(slices.DeleteFunc(slices.Clone(r.channelHz), func(hz float64) bool { return hz == 0 }))
}

func TestFollowingTakesPriorityFirst(t *testing.T) {
	r := newRig(t, sim.Scene{DurationS: 8, NoiseDBFS: -40, Signals: []sim.Signal{
		hum(groundHz, 700, 0.5, 6), hum(towerHz, 1500, 2, 1), hum(approachHz, 1900, 4, 1),
	}})
	r.Relist(nil, []float64{approachHz})
	towerFirst, groundFirst, all := r.record(channels(towerHz, groundHz)), r.record(channels(groundHz, towerHz)), r.record(Choice{All: true})
	r.runTo(8)
	for _, c := range []struct {
		heard *recording
		want  []float64
	}{{towerFirst, []float64{groundHz, towerHz, groundHz}}, {groundFirst, []float64{groundHz}}, {all, []float64{groundHz, approachHz, groundHz}}} {
		if got := c.heard.order(); !slices.Equal(got, c.want) {
			t.Errorf("played %.0f, want %.0f", got, c.want)
		}
	}
	atS, lengthS := towerFirst.span(1500)
	if _, restS := towerFirst.span(700); atS > 2.4 || lengthS < 0.97 || restS < 4.5 || restS > 5.3 {
		t.Errorf("a call of 1 s from 2 s was played for %.2f s from %.2f s, and %.2f s of the 6 s around it", lengthS, atS, restS)
	}
}

func TestABroadcastGivesWayToCalls(t *testing.T) {
	r := newRig(t, sim.Scene{RateHz: 200e3, DurationS: broadcastS + 5, NoiseDBFS: -40, Signals: []sim.Signal{
		{FrequencyHz: towerHz, CN0DBHz: 60}, hum(groundHz, 700, broadcastS+2, 1),
	}})
	r.runTo(broadcastS)
	heard := r.record(channels(towerHz, groundHz))
	r.runTo(math.Inf(1))
	if got := heard.order(); !slices.Equal(got, []float64{towerHz, groundHz, towerHz}) || heard.rms(0.1, 0.3) == 0 {
		t.Errorf("played %.0f", got)
	}
	call := event.Transmission{Channel: band.Channel{FrequencyHz: towerHz}}
	atFirst := r.Holds(call)
	call.DurationS = 2 * broadcastS
	inASet := r.Holds(call)
	if r.join(channels(towerHz)); !atFirst || inASet || !r.Holds(call) {
		t.Error("a radio should stay for a broadcast only if it was asked for alone")
	}
}

func TestAFrozenListenerCostsTheOthersNothingAndComesBackLive(t *testing.T) {
	r := newRig(t, sim.Scene{DurationS: 9, NoiseDBFS: -40, Signals: []sim.Signal{hum(towerHz, 700, 0.5, 4), hum(towerHz, 1500, 7, 1)}})
	heard, frozen, thawed := r.record(channels(towerHz)), r.join(channels(towerHz)), &recording{}
	r.runTo(6)
	r.heard[frozen] = thawed
	r.runTo(9)
	_, wholeS := heard.span(700)
	_, staleS := thawed.span(700)
	if _, liveS := thawed.span(1500); wholeS < 3.97 || staleS > 0 || liveS < 0.97 || len(thawed.sound) > 3.2*RateHz {
		t.Errorf("one got %.2f s of 4, and the other %.2f s of it and %.2f s of the next, in %d samples", wholeS, staleS, liveS, len(thawed.sound))
	}
}

func TestWorkAndMemoryAreOnlyForWhatIsWanted(t *testing.T) {
	scene := sim.Scene{RateHz: 2.4e6, DurationS: 2.5, NoiseDBFS: -40}
	for i := range maxExcerpts + 10 {
		scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: 126.2e6 + float64(i)*band.WideHz, StartS: 0.1 + 0.01*float64(i), CN0DBHz: 55})
	}
	scene.Signals = append(scene.Signals, hum(127.8e6, 900, 1.5, 0.6))
	r := newRig(t, scene)
	r.Relist(nil, []float64{127.8e6})
	counts := func(toS float64) int { r.runTo(toS); return len(r.excerpts) + len(r.spare) }
	nobody := counts(0.9)
	one := r.join(channels(126.5e6))
	single := counts(1)
	heard := r.record(Choice{All: true})
	crowded := counts(2.5)
	if _, lengthS := heard.span(900); nobody != 0 || single != 1 || crowded != maxExcerpts || lengthS < 0.55 {
		t.Errorf("got %d, %d and %d excerpts, and %.2f s of a priority call of 0.6 s in the crowd", nobody, single, crowded, lengthS)
	}
	one.Close()
	for l := range r.heard {
		l.Close()
	}
	if r.MayHold() || len(r.excerpts)+len(r.spare) > 0 {
		t.Error("something is kept after the last listener has left")
	}
}

func TestSilenceIsSentWhileTheRadioIsDownAndIsNotSentTwice(t *testing.T) {
	r := newRig(t, sim.Scene{})
	l, in, samples := r.join(channels(towerHz)), r.NewInput(), 0
	take := func(stalled bool) { samples += len(l.step(stalled).PCM) / 2 }
	in.Hear(nil, nil, 10)
	for range 4 {
		take(true)
	}
	in.Hear(nil, nil, 13.25)
	if take(false); math.Abs(float64(samples)-3.25*RateHz) > 1 {
		t.Errorf("3.25 s gave %d samples", samples)
	}
}

func TestARadioThatDeliversSeldomLeavesNoHoleInACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// rtl_tcp sends so many samples at a time, at any rate.
		const rateHz, buffer = 226e3, 1 << 17
		r := newRig(t, sim.Scene{RateHz: rateHz, NoiseDBFS: -40, Signals: []sim.Signal{hum(towerHz, 700, 1.4, 2)}})
		l, heard := r.join(channels(towerHz)), &recording{}
		ctx, stop := context.WithCancel(t.Context())
		go func() {
			for sound, err := l.Next(ctx); err == nil; sound, err = l.Next(ctx) {
				heard.add(sound)
			}
		}()
		for i := range 8 {
			r.runTo(float64(i+1) * buffer / rateHz)
			time.Sleep(buffer * time.Second / rateHz)
		}
		stop()
		synctest.Wait()
		if fromS, lengthS := heard.span(700); lengthS < 1.95 || heard.rms(fromS+2.05, fromS+2.5) > 0.01 {
			t.Errorf("a call of 2 s was played for %.2f s, and went on after its time", lengthS)
		}
	})
}

func TestRefusals(t *testing.T) {
	live := NewLive(func(all []band.Channel) []band.Channel {
		return slices.DeleteFunc(slices.Clone(all), func(c band.Channel) bool { return c.FrequencyHz == towerHz })
	})
	for want, choice := range map[string]Choice{
		"no radio covers": channels(groundHz, radarHz), "lists no channels": {Listed: true},
		fmt.Sprint("more than ", MaxChannels): channels(make([]float64, MaxChannels+1)...),
	} {
		if _, err := live.Listen(choice); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	var last *Listener
	for range MaxListeners {
		last, _ = live.Listen(channels(groundHz, towerHz))
	}
	_, full := live.Listen(channels(towerHz))
	live.Stop()
	_, stopped := last.Next(t.Context())
	if listeners, refused := live.Counts(); listeners != MaxListeners || refused != 1 || !errors.Is(full, ErrFull) || !errors.Is(stopped, ErrStopping) {
		t.Errorf("got %d listeners, %d refused, %v and %v", listeners, refused, full, stopped)
	}
}
