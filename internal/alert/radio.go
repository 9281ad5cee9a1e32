package alert

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"sensed/detect/event"
)

const (
	// An outage raises an alert after downFor, so a prompt reconnection raises none. Outages less than steadyFor apart add up.
	downFor, steadyFor = 5 * time.Second, 30 * time.Second
	// The overload alert needs overloadS of clipping, in a sum that decays with the time
	// constant overloadMemoryS. The automatic gain ends an overload sooner than that.
	overloadS, overloadMemoryS = 3, 60
	// gainSettleS covers the samples that were on their way when the gain changed.
	gainSettleS = 3
	// Loss raises an alert when it has gone on for lossForS, with no pause of lossPauseS, and has taken lossShare of the samples.
	// That share is the one at which the shipped Prometheus rule fires.
	lossForS, lossPauseS, lossShare = 5, 10, 0.01
	// staleS is the time, beyond that between visits, after which a tuning's noise is no longer known.
	staleS = 10
)

type receiver struct {
	event.Radio
	// outage is the time lost lately, up to lastDown.
	outage   time.Duration
	lastDown time.Time
	// settledS is when levels can next be compared.
	settledS float64
	tunings  map[float64]*tuning
	// The present run of loss began at lossFromS, when the counters stood at before, and was last seen at lossToS.
	lossFromS, lossToS float64
	before             struct{ samples, dropped uint64 }
}

// tuning has its own noise, which differs along the band.
type tuning struct {
	lastPulseS, absenceS float64
	overloadedS          float64
	noise
}

func (e *Engine) receiver(name string) *receiver {
	i := slices.IndexFunc(e.radios, func(r *receiver) bool { return r.Name == name })
	if i < 0 {
		i, e.radios = len(e.radios), append(e.radios, &receiver{Radio: event.Radio{Name: name}, tunings: map[float64]*tuning{}})
	}
	return e.radios[i]
}

func (e *Engine) setRadio(now event.Radio) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.receiver(now.Name)
	if at := time.Now(); now.State == event.RadioDown {
		if since := at.Sub(r.lastDown); r.State == event.RadioDown {
			r.outage += since
		} else if since > steadyFor {
			r.outage = 0
		}
		r.lastDown = at
	}
	// A radio that has lost its power comes back with whatever gain it is given.
	if now.State == event.RadioDown || now.GainDB != nil && r.GainDB != nil && *now.GainDB != *r.GainDB {
		r.settledS = e.nowS + gainSettleS
	}
	if now.DroppedSamples > r.DroppedSamples {
		e.noteLoss(r, now)
	}
	r.Radio = now
	if slices.ContainsFunc(e.radios, func(r *receiver) bool { return r.State == event.RadioUp }) {
		return
	}
	if !slices.ContainsFunc(e.radios, func(r *receiver) bool { return r.State != event.RadioEnded }) {
		// The input is over, and with it all that it showed.
		e.continuous, e.interference = nil, nil
		for _, r := range e.radios {
			clear(r.tunings)
		}
		e.clear(func(a *alert) bool { return a.Kind != event.AlertStorageFull && a.Kind != event.AlertHistoryDamaged })
	}
	if now.State != event.RadioStarting {
		at := time.Now()
		e.nowS, e.advancedAt = e.nowS+at.Sub(e.advancedAt).Seconds(), at
		e.review()
	}
}

func (e *Engine) noteLoss(r *receiver, now event.Radio) {
	if r.DroppedSamples == 0 || e.nowS-r.lossToS > lossPauseS {
		// The first loss of a run is left out, since its time is not known.
		r.lossFromS, r.before.samples, r.before.dropped = e.nowS, now.Samples, now.DroppedSamples
	}
	r.lossToS = e.nowS
	lost := float64(now.DroppedSamples - r.before.dropped)
	if share := lost / (lost + float64(now.Samples-r.before.samples)); r.lossToS-r.lossFromS >= lossForS && share >= lossShare {
		e.assert(event.AlertSampleLoss, subject{radio: r.Name}, func() string {
			return fmt.Sprintf("%s is losing %.0f%% of its samples: lower --rate, free the CPU, or mend its USB or network link", r.Name, 100*share)
		})
	}
}

func (e *Engine) pulseRadio(p event.Pulse) {
	r := e.receiver(p.Radio)
	t := r.tunings[p.TuningHz]
	if t == nil {
		t = &tuning{lastPulseS: p.NowS}
		r.tunings[p.TuningHz] = t
	}
	sinceS := max(0, p.NowS-t.lastPulseS)
	if t.lastPulseS < r.settledS || sinceS > p.AbsenceS+staleS {
		t.count = 0
	}
	// A pulse stands for the time since the last, unless listening stopped.
	spanS := min(sinceS, p.AbsenceS+1)
	t.lastPulseS, t.absenceS = p.NowS, p.AbsenceS
	t.overloadedS = min(t.overloadedS*math.Exp(-sinceS/overloadMemoryS)+p.OverloadedShare*spanS, 2*overloadS)
	switch {
	case p.OverloadedShare > 0 && t.overloadedS >= overloadS:
		e.assert(event.AlertOverload, subject{radio: r.Name}, func() string {
			return r.Name + " is overloaded, so quiet channels are unknown: lower the gain or add a filter"
		})
	case p.OverloadedShare == 0 && p.NoiseDBFS < 0:
		gainDB := 0.0
		if r.GainDB != nil {
			gainDB = *r.GainDB
		}
		t.add(p.NowS, spanS, p.NoiseDBFS, gainDB, e.settings.NoiseRiseDB)
	}
}

func (e *Engine) reviewRadios() {
	for _, r := range e.radios {
		about := subject{radio: r.Name}
		if r.State == event.RadioDown && r.Reason != event.ReasonStopping && r.outage >= downFor {
			e.assert(event.AlertRadioDown, about, func() string { return r.Name + " is down: " + strings.TrimPrefix(r.Reason, r.Name+": ") })
		}
		riseDB := 0.0
		for _, t := range r.tunings {
			if t.risen && e.nowS-t.lastPulseS < t.absenceS+staleS {
				riseDB = max(riseDB, t.riseDB)
			}
		}
		if riseDB > 0 {
			e.assert(event.AlertNoiseRise, about, func() string {
				return fmt.Sprintf("The noise at %s has risen by %.0f dB, which hides weak calls: look for a source of interference", r.Name, riseDB)
			})
		}
	}
}
