package interference

import (
	"math"
	"slices"
	"time"

	"sensed/detect/event"
)

const (
	// The noise of real captures moves by under 2 dB by itself, and noise_rise warns from 6 dB. From broadbandDB, distant aircraft are lost.
	broadbandDB = 10
	// The usual noise is the mean of the last usualPulses that were near it, and is trusted after leastPulses.
	usualPulses, leastPulses = 600, 4
)

type tuning struct {
	radio    string
	centerHz float64
}

// floor is a tuning's usual noise, as it reads and as referred to the reference gain.
type floor struct {
	readDBFS, referredDBFS float64
	pulses                 int
	// lastS is the time of the last pulse.
	lastS float64
}

// rise takes a pulse, and returns how far its noise is above the usual. A higher gain raises the noise as it reads, and a lower one
// raises it as referred, because the converter's own noise stays. Only interference raises both.
func (f *floor) rise(p *event.Pulse) float64 {
	readDB, referredDB := p.NoiseDBFS-f.readDBFS, p.NoiseDBFS-p.ExcessDB-f.referredDBFS
	if f.pulses < leastPulses || min(math.Abs(readDB), math.Abs(referredDB)) < broadbandDB/2 {
		f.pulses = min(f.pulses+1, usualPulses)
		f.readDBFS, f.referredDBFS = f.readDBFS+readDB/float64(f.pulses), f.referredDBFS+referredDB/float64(f.pulses)
		return 0
	}
	return min(readDB, referredDB)
}

// watchFloor reports whether an update's pulse shows broadband interference, and takes that in.
func (t *Tracker) watchFloor(u *event.Update) bool {
	p := u.Pulse
	key := tuning{p.Radio, p.TuningHz}
	f := t.floors[key]
	if f == nil {
		f = &floor{}
		t.floors[key] = f
	}
	// A pulse stands for the time since the last, unless listening stopped.
	sinceS := min(p.NowS-f.lastS, p.AbsenceS+2*stepS)
	// A call that clips the converter raises the noise too, which is the receiver's fault.
	clips := func(call event.Transmission) bool { return overdrives(&call, p.ExcessDB) }
	if f.lastS = p.NowS; p.NoiseDBFS == 0 || p.GainChanging || p.OverloadedShare > 0 && slices.ContainsFunc(p.OnAir, clips) {
		return false
	}
	riseDB := f.rise(p)
	if riseDB < broadbandDB || p.Watched.HighHz <= p.Watched.LowHz {
		return false
	}
	span := p.Watched
	seen := sighting{
		class: event.Broadband, lowHz: span.LowHz, highHz: span.HighHz, cn0DBHz: 10 * math.Log10((math.Pow(10, riseDB/10)-1)*(span.HighHz-span.LowHz)),
		fromS: p.NowS - sinceS, toS: p.NowS, covered: u.Plan.Channels[u.Plan.Nearest(span.LowHz) : u.Plan.Nearest(span.HighHz)+1],
	}
	// Noise from clipping is a part of the event of the stronger signal that clips.
	if p.OverloadedShare > 0 && slices.ContainsFunc(p.Artefacts, func(a event.Artefact) bool { return a.CN0DBHz > seen.cn0DBHz && a.IsInterference() }) {
		return false
	}
	if !p.Now.IsZero() {
		seen.start = p.Now.Add(-event.Duration(sinceS)).Round(time.Millisecond)
	}
	t.take(seen, nil, u.Plan)
	return true
}
