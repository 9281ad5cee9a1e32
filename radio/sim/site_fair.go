package sim

import (
	"math"
	"slices"

	"sensed/radio/band"
)

// These bounds are what the detector promises to handle. A call within them is "fair": missing it counts as a mistake.
const (
	// A call may be underLineDB below a line within nearLineHz, but must be
	// overLineDB above one within onLineHz.
	underLineDB, nearLineHz = 12, 3e3
	overLineDB, onLineHz    = 6, 100
	// neighbourDB is how much stronger a signal 8.33 kHz away may be.
	neighbourDB = 36
	// overNoiseDBHz is the level needed over interference that acts as noise, 3 dB
	// above that at which a channel counts as unknown. overProductDB is enough
	// over any interference.
	overNoiseDBHz, overProductDB = 48, 10
	// leastBroadcastDBHz is the weakest broadcast whose speech can be told.
	leastBroadcastDBHz = 42
)

// leastGapS returns the shortest gap at which two calls on a channel are still two.
func leastGapS(a, b Signal) float64 {
	switch weaker := min(a.CN0DBHz, b.CN0DBHz); {
	case weaker >= 44:
		return 0.06
	case weaker >= 34:
		return 0.35
	}
	return 0.8
}

func leastLengthS(v Signal) float64 {
	switch {
	case v.Kind == VDL2:
		return 0.02
	case v.CN0DBHz < 40:
		return 0.4
	}
	return 0.12
}

// halfWidthHz is how far to each side a call's carriers and sidebands reach.
func (v *Signal) halfWidthHz() float64 {
	switch {
	case len(v.CarriersHz) > 0:
		return 12e3
	case v.Kind == VDL2:
		return 8.4e3
	case v.Kind == ELT:
		return 6e3
	}
	return 3.3e3
}

// peak returns the greatest amplitude of a call, over that of its carrier.
func (v *Signal) peak() float64 {
	peak := 1 + v.Depth
	if v.Kind == VDL2 {
		peak = 1.6
	} else if v.Beacon.Duty > 0 {
		peak = 1 + v.Depth*(1/v.Beacon.Duty-1)
	}
	f := v.Fading
	if f.DopplerHz > 0 {
		peak *= 1 + 2.5/math.Sqrt(f.RicianK+1)
	}
	return peak * (1 + f.Echo) / math.Hypot(1, f.Echo) * (1 + f.Propeller) * float64(max(len(v.CarriersHz), 1))
}

// fair reports whether a call is within those bounds, and would keep the calls already placed within them.
func (s *site) fair(v Signal) bool {
	switch {
	case !s.holdsCalls(v.FrequencyHz) || !s.holdsCalls(v.FrequencyHz+v.OffsetHz), v.CN0DBHz > s.MostCN0DBHz:
		return false
	case v.StartS == 0 && v.CN0DBHz < leastBroadcastDBHz:
		return false
	case v.DurationS < leastLengthS(v), v.StartS > 0 && v.StartS+v.DurationS > s.DurationS-0.2:
		return false
	}
	return s.freeOfCalls(&v) && s.freeOfInterference(&v)
}

func (s *site) freeOfCalls(v *Signal) bool {
	level := func(v *Signal) float64 { return v.peak() * amplitude(s.dbfs(v)) }
	together := []*Signal{v}
	// The noise, a step in it and the interferers keep a quarter of full scale.
	room := 0.75 - level(v)
	for i := range s.Scene.Signals {
		o := &s.Scene.Signals[i]
		gapS := max(o.StartS-v.StartS-v.DurationS, v.StartS-o.StartS-o.DurationS)
		if gapS >= leastGapS(*v, *o) {
			continue
		}
		apartHz := math.Abs(v.FrequencyHz + v.OffsetHz - o.FrequencyHz - o.OffsetHz)
		if v.FrequencyHz == o.FrequencyHz || apartHz < v.halfWidthHz()+o.halfWidthHz() || s.masks(v, o) || s.masks(o, v) {
			return false
		}
		if gapS < 0 {
			room, together = room-level(o), append(together, o)
		}
	}
	return room > 0 && !s.intermodulate(together)
}

// dbfs returns the power of a call's carrier at the converter.
func (s *site) dbfs(v *Signal) float64 {
	return s.Scene.NoiseDBFS + v.CN0DBHz - decibels(s.RateHz) + s.Scene.Receiver.responseDB(v.FrequencyHz-s.Scene.CenterHz, s.RateHz)
}

// intermodulate reports whether compression would put a third-order intermodulation product, at a + b - c, on one of these
// calls. The product's amplitude is at most a·b·c over the saturation power.
func (s *site) intermodulate(calls []*Signal) bool {
	saturationDBFS := s.Scene.Receiver.CompressionDBFS
	if saturationDBFS == 0 {
		return false
	}
	for i, a := range calls {
		for _, b := range calls[i:] {
			for _, c := range calls {
				hz := a.FrequencyHz + b.FrequencyHz - c.FrequencyHz
				if c != a && c != b && slices.ContainsFunc(calls, func(v *Signal) bool {
					return math.Abs(math.Remainder(v.FrequencyHz-hz, s.RateHz)) < band.NarrowHz &&
						s.dbfs(a)+s.dbfs(b)+s.dbfs(c)-2*saturationDBFS > s.dbfs(v)-overProductDB
				}) {
					return true
				}
			}
		}
	}
	return false
}

// masks reports whether one call, or what the receiver makes of it, would hide another.
func (s *site) masks(strong, weak *Signal) bool {
	r, overDB := &s.Scene.Receiver, strong.CN0DBHz-weak.CN0DBHz
	strongHz, weakHz := s.Scene.ReceivedHz(strong.FrequencyHz+strong.OffsetHz, 0), s.Scene.ReceivedHz(weak.FrequencyHz+weak.OffsetHz, 0)
	reachHz, apartHz := strong.halfWidthHz()+weak.halfWidthHz(), math.Abs(strongHz-weakHz)
	product := func(awayHz, downDB float64) bool {
		return downDB > 0 && math.Abs(awayHz) < reachHz && overDB-downDB > -overProductDB
	}
	if o := r.Oscillator; o.NoiseDBcHz != 0 {
		skirtDB := strong.CN0DBHz + o.NoiseDBcHz - 2*decibels(math.Hypot(1, apartHz/o.CornerHz))
		if s.maskedByNoise(weak, skirtDB) {
			return true
		}
	}
	return apartHz < reachHz+band.NarrowHz && overDB > neighbourDB ||
		product(strongHz+weakHz-2*s.Scene.CenterHz, r.ImageDB) || product(apartHz-r.Oscillator.SidebandHz, r.Oscillator.SidebandDB)
}

// maskedByNoise reports whether further noise, at densityDB over the floor, takes a
// call more than 1 dB under the least level.
func (s *site) maskedByNoise(v *Signal, densityDB float64) bool {
	leastDBHz := s.LeastCN0DBHz
	if v.Kind == VDL2 {
		leastDBHz = max(leastDBHz, leastVDL2DBHz)
	}
	return v.CN0DBHz-decibels(1+amplitude(2*densityDB)) < leastDBHz-1
}

func (s *site) freeOfInterference(v *Signal) bool {
	r, endS := &s.Scene.Receiver, v.StartS+v.DurationS
	if steps := r.NoiseSteps; len(steps) > 0 && steps[0].AtS < endS && steps[1].AtS > v.StartS {
		if s.maskedByNoise(v, decibels(amplitude(2*steps[0].DB)-1)) {
			return false
		}
	}
	// The carrier itself moves by up to strayHz.
	strayHz := math.Abs(v.DriftHzPerS)*v.DurationS/2 + v.Motion.SwingHz + math.Abs(v.Motion.SettleHz)
	carriersHz := v.CarriersHz
	if len(carriersHz) == 0 {
		carriersHz = []float64{0}
	}
	hidden := false
	for _, carrierHz := range carriersHz {
		hz := s.Scene.ReceivedHz(v.FrequencyHz+v.OffsetHz+carrierHz+v.DriftHzPerS*v.DurationS/2, v.StartS)
		if fromDCHz := max(math.Abs(hz-s.Scene.CenterHz)-strayHz, 50); r.SkirtHz > 0 && s.maskedByNoise(v, decibels(r.SkirtHz/fromDCHz)) {
			return false
		}
		s.Scene.footprints(hz, band.NarrowHz+strayHz, v.StartS-0.1, endS+0.1, func(f footprint) {
			f.apartHz = max(f.apartHz-strayHz, 0)
			hidden = hidden || s.hides(f, v)
		})
	}
	return !hidden
}

// hides reports whether a line or band of an interferer would hide a call.
func (s *site) hides(f footprint, v *Signal) bool {
	levelDBHz := f.cn0DBHz + f.source.FlickerDB
	overDB, sideHz := levelDBHz-v.CN0DBHz, float64(nearLineHz)
	if v.Kind == VDL2 {
		sideHz = v.halfWidthHz()
	}
	switch kind := f.source.Kind; {
	case kind == SweptTone:
		return false
	case f.apartHz > f.halfWidthHz+sideHz:
		return overDB > neighbourDB
	case kind.Bare() && v.Kind != VDL2:
		return overDB > underLineDB || f.apartHz < onLineHz+f.halfWidthHz-lineHalfWidthHz && overDB > -overLineDB
	case overDB < -overProductDB:
		return false
	case kind != DigitalBlock:
		// Its power gathers in carriers and tones, whatever its width.
		return true
	}
	densityDB := levelDBHz - decibels(2*f.halfWidthHz)
	return s.maskedByNoise(v, densityDB) || v.CN0DBHz-densityDB < overNoiseDBHz
}
