package audio

import (
	"sensed/detect/event"
	"sensed/dsp/baseband"
)

const (
	// keptSamples of an excerpt are about 1.7 s. A call that is strong enough to be understood is declared far sooner.
	keptSamples = 1 << 14
	// leadS is played before key-up and after key-down, which are known to within a slice.
	leadS = 0.03
)

type ring [keptSamples]complex64

// excerpt is the latest IQ of one signal, without a break. Live's lock guards it.
type excerpt struct {
	// Signal is as it was last heard.
	event.Signal
	// rank is the best that any listener gives it.
	rank     rank
	follower *baseband.Follower
	// carrierHz is where the carrier lies in the IQ.
	carrierHz float64
	// The ring holds the samples before position end, which is at endS of the station's time. It is nil once the excerpt is dropped.
	ring *ring
	end  int64
	endS float64
	// ended says that no more will come.
	ended bool
	// taken says how far each listener has read it.
	taken map[*Listener]int64
}

func (ex *excerpt) oldest() int64 { return max(0, ex.end-keptSamples) }

// positionAt returns the position of a time of the station, which may lie outside the excerpt.
func (ex *excerpt) positionAt(timeS float64) int64 {
	return ex.end - int64((ex.endS-timeS)*ex.follower.RateHz())
}

func (ex *excerpt) add(iq []complex64) {
	for len(iq) > 0 {
		n := copy(ex.ring[ex.end%keptSamples:], iq)
		iq, ex.end = iq[n:], ex.end+int64(n)
	}
}

// appendFrom appends to dst the samples from a position on, as far as they are still held.
func (ex *excerpt) appendFrom(dst []complex64, from int64) []complex64 {
	for from = max(from, ex.oldest()); from < ex.end; {
		part := ex.ring[from%keptSamples:]
		part = part[:min(int64(len(part)), ex.end-from)]
		dst, from = append(dst, part...), from+int64(len(part))
	}
	return dst
}
