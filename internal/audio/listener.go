package audio

import (
	"context"
	"math"
	"slices"
	"time"

	"sensed/detect/event"
	"sensed/dsp/am"
	"sensed/internal/audio/wav"
	"sensed/radio/band"
)

// RateHz is the rate of the sound.
const RateHz = am.RateHz

const (
	// Sound is made stepS at a time. Shorter steps would cost more in wake-ups and writes than in arithmetic. For
	// the same reason they are twice as long while there are more than fewListeners.
	stepS, fewListeners = 0.1, 8
	// A listener that is further behind than longestStepS skips to the present.
	longestStepS = 1
	// A call begins to play once there is cushionS more of it than is due, since the demodulator gives it unevenly.
	cushionS = am.HeldS
	// A call whose start has been missed is joined joinS before the present, which fills the cushion at once.
	joinS = stepS + cushionS + am.HeldS
	// While no samples come, silence is sent in steps of stall, so that players do not give up.
	// It is longer than the 0.58 s that rtl_tcp takes to fill a buffer at its lowest rate, or each call would have a hole.
	stall = 800 * time.Millisecond
)

// Listener makes one client's sound, at the pace of the station's samples. It serves one goroutine at a time.
type Listener struct {
	live   *Live
	choice Choice
	due    chan struct{}
	timer  *time.Timer

	// Live's lock guards these. The sound from joinedS up to madeS of the station's time has been made. Both are NaN
	// until the first slice.
	joinedS, madeS float64
	// playing is the excerpt being read, or whose sound is still in the queue.
	playing *excerpt

	demodulator *am.Demodulator
	iqRateHz    float64
	iq          []complex64
	// queue is the sound that is not due yet. begun says that some has left it, and whole that no more will join it.
	queue        []float32
	begun, whole bool
	pcm          []byte
}

// Sound is the next part of a listener's stream. It is borrowed until the next.
type Sound struct {
	// PCM is 16-bit, little-endian and mono, at RateHz.
	PCM []byte
	// Channel is where it came from. Its name is empty between calls, when the sound is silence.
	Channel band.Channel
}

func newListener(live *Live, choice Choice) *Listener {
	return &Listener{live: live, choice: choice, due: make(chan struct{}, 1), timer: time.NewTimer(stall), joinedS: math.NaN(), madeS: math.NaN()}
}

// Close gives up the listener's place.
func (l *Listener) Close() { l.live.leave(l) }

// Next waits until more sound is due, and returns it.
func (l *Listener) Next(ctx context.Context) (Sound, error) {
	for {
		stalled := false
		l.timer.Reset(stall)
		select {
		case <-l.due:
		case <-l.timer.C:
			stalled = true
		case <-ctx.Done():
			return Sound{}, ctx.Err()
		case <-l.live.stopping:
			return Sound{}, ErrStopping
		}
		if sound := l.step(stalled); len(sound.PCM) > 0 {
			return sound, nil
		}
	}
}

// advance needs the lock.
func (l *Listener) advance(nowS float64) {
	if math.IsNaN(l.joinedS) {
		l.joinedS, l.madeS = nowS, nowS
	}
	// A live radio's time takes in the silence of its outage. A recording's, played slowly, does not.
	l.madeS = min(l.madeS, nowS+stall.Seconds())
	// All listeners take their steps at the same slices, which wakes the processor once for them all.
	everyS := stepS
	if len(l.live.listeners) > fewListeners {
		everyS *= 2
	}
	if math.Floor(nowS/everyS) > math.Floor((l.madeS+1.0/RateHz)/everyS) {
		select {
		case l.due <- struct{}{}:
		default:
		}
	}
}

// reading is what one step takes from under the lock.
type reading struct {
	samples int
	channel band.Channel
	// fresh says that the IQ begins another call, and last that it ends one.
	fresh, last       bool
	rateHz, carrierHz float64
	carrier           bool
	// silentS is how much of the end of the IQ lies after the call was last heard.
	silentS float64
}

func (l *Listener) step(stalled bool) Sound {
	r := l.read(stalled)
	if r.fresh {
		if r.rateHz != l.iqRateHz {
			l.demodulator, l.iqRateHz = am.New(r.rateHz), r.rateHz
		}
		l.demodulator.Reset()
		l.demodulator.Envelope = !r.carrier
		l.queue, l.begun, l.whole = l.queue[:0], false, false
	}
	if r.channel.Name != "" && !l.whole {
		l.demodulator.CarrierHz = r.carrierHz
		if l.queue, l.whole = l.demodulator.Process(l.queue, l.iq), r.last; r.last {
			// If the hangover were played, each quick reply would come later than the one before.
			l.queue = l.demodulator.Flush(l.queue)
			l.queue = l.queue[:max(0, len(l.queue)-int(max(0, r.silentS-leadS)*RateHz))]
		}
	}
	// Silence goes before a call's first sound, which keeps its lag as short as the cushion allows, and after its last.
	playable, early := min(r.samples, len(l.queue)), 0
	if !l.begun && !l.whole {
		playable = max(0, min(r.samples, len(l.queue)-int(math.Floor(cushionS*RateHz))))
		early = r.samples - playable
	}
	l.pcm = append(l.pcm[:0], make([]byte, early*wav.SampleBytes)...)
	l.pcm = wav.AppendPCM(l.pcm, l.queue[:playable])
	l.pcm = append(l.pcm, make([]byte, r.samples*wav.SampleBytes-len(l.pcm))...)
	l.begun = playable > 0 && early+playable == r.samples || l.begun && r.samples == 0
	l.queue = slices.Delete(l.queue, 0, playable)
	return Sound{l.pcm, r.channel}
}

// read counts the samples that are due, chooses what to play, and copies its new IQ.
func (l *Listener) read(stalled bool) (r reading) {
	l.live.mu.Lock()
	defer l.live.mu.Unlock()
	nowS := l.live.nowS
	if l.madeS < nowS-longestStepS {
		l.madeS, l.playing, l.queue = nowS-stepS, nil, l.queue[:0]
	}
	if r.samples = int(stall.Seconds() * RateHz); nowS >= l.madeS+1.0/RateHz {
		r.samples = int((nowS - l.madeS) * RateHz)
	} else if !stalled {
		r.samples = 0
	}
	l.madeS += float64(r.samples) / RateHz

	if l.whole && len(l.queue) == 0 {
		l.playing = nil
	}
	if next, from := l.choose(); next != nil {
		l.playing, next.taken[l], r.fresh = next, from, true
	}
	if l.iq = l.iq[:0]; l.playing != nil {
		ex := l.playing
		if ex.ring != nil {
			l.iq, ex.taken[l] = ex.appendFrom(l.iq, ex.taken[l]), ex.end
		}
		r.channel, r.last, r.rateHz, r.carrierHz, r.carrier = *ex.Channel, l.isOver(ex), ex.follower.RateHz(), ex.carrierHz, ex.Carrier
		r.silentS = ex.SilentS
	}
	return r
}

// rank needs the lock, as do the methods below.
func (l *Listener) rank(s *event.Signal) (_ rank, chosen bool) {
	place, chosen := l.choice.place(s.Channel)
	if !chosen {
		return 0, false
	}
	r := rankOf(l.live.classOf(s.Channel, s.Kind, s.AgeS), place)
	if !s.Called {
		r += afterCalls
	}
	return r, true
}

// choose returns the call to turn to and the position to play it from, or nil to go on as before. Of equals, the first to
// have begun is played to its end, as is the little that is left of a call that has ended.
func (l *Listener) choose() (best *excerpt, from int64) {
	toBeat := afterCalls
	if l.playing != nil {
		if l.whole || l.isOver(l.playing) {
			return nil, 0
		}
		toBeat, _ = l.rank(&l.playing.Signal)
	}
	for _, ex := range l.live.excerpts {
		if r, chosen := l.rank(&ex.Signal); chosen && r < toBeat {
			if at := l.entry(ex); at < ex.end {
				best, from, toBeat = ex, at, r
			}
		}
	}
	return best, from
}

// isOver reports whether a call has ended, or is silent while another is about to break in. Its last words are then played first.
func (l *Listener) isOver(ex *excerpt) bool {
	own, _ := l.rank(&ex.Signal)
	return ex.ended || ex.Missing && slices.ContainsFunc(l.live.excerpts, func(next *excerpt) bool {
		r, chosen := l.rank(&next.Signal)
		return chosen && r < own && !next.ended && !next.Missing
	})
}

// entry returns the first position of an excerpt that is worth playing, or its end.
func (l *Listener) entry(ex *excerpt) int64 {
	from := max(0, ex.positionAt(ex.endS-ex.AgeS-leadS), ex.positionAt(l.joinedS-joinS))
	taken, resumed := ex.taken[l]
	switch {
	case math.IsNaN(l.joinedS):
	case !resumed && from >= ex.oldest():
		return from
	case !ex.ended && !ex.Missing:
		return max(0, ex.positionAt(ex.endS-joinS), min(taken, ex.end-1))
	}
	return ex.end
}
