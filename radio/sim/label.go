package sim

import (
	"cmp"
	"math"
)

// faintestDBHz is the level under which a mirror image or an alias is not worth
// naming. It is 6 dB under the faintest line measured in real captures.
const faintestDBHz = 15

// ReceivedHz returns where the receiver's crystal shows a frequency.
func (s *Scene) ReceivedHz(frequencyHz, timeS float64) float64 {
	return frequencyHz * (1 - (s.Receiver.PPM+s.Receiver.PPMPerS*timeS)*1e-6)
}

// InterfererAt returns the interferer that puts power at a received frequency
// between two times, with the receiver at CenterHz. It allows for wander, width,
// bursts, aliases and mirror images. Spurs and the DC offset come as
// ReceiverSpur, and Humps as BroadcastFM. Of several, the narrowest wins, and
// then the strongest. A line covers 25 Hz to each side.
func (s *Scene) InterfererAt(frequencyHz, fromS, toS float64) (Interferer, bool) {
	return s.InterfererNear(frequencyHz, 0, fromS, toS)
}

// InterfererNear is InterfererAt for a frequency known only to within toleranceHz.
func (s *Scene) InterfererNear(frequencyHz, toleranceHz, fromS, toS float64) (found Interferer, ok bool) {
	var best footprint
	s.footprints(frequencyHz, toleranceHz, fromS, toS, func(f footprint) {
		if !ok || cmp.Or(cmp.Compare(f.halfWidthHz, best.halfWidthHz), cmp.Compare(best.cn0DBHz, f.cn0DBHz)) < 0 {
			best, ok = f, true
		}
	})
	return best.source, ok
}

// footprint is one line or band of an interferer, relative to a frequency of interest.
type footprint struct {
	source Interferer
	// apartHz is the least distance from its centre to that frequency.
	apartHz, halfWidthHz, cn0DBHz float64
}

// footprints visits all that reaches to within toleranceHz of a received frequency.
func (s *Scene) footprints(frequencyHz, toleranceHz, fromS, toS float64, visit func(footprint)) {
	s.arrivals(frequencyHz, toleranceHz, fromS, toS, visit)
	indirect := func(fromHz, lossDB float64) {
		s.arrivals(fromHz, toleranceHz, fromS, toS, func(f footprint) {
			if f.cn0DBHz -= lossDB; f.cn0DBHz >= faintestDBHz {
				visit(f)
			}
		})
	}
	r, offsetHz := &s.Receiver, frequencyHz-s.CenterHz
	if r.ImageDB > 0 {
		indirect(s.CenterHz-offsetHz, r.ImageDB)
	}
	if r.AliasDB > 0 {
		outsideHz := offsetHz - math.Copysign(s.RateHz, offsetHz)
		indirect(s.CenterHz+outsideHz, r.responseDB(offsetHz, s.RateHz)-r.responseDB(outsideHz, s.RateHz))
	}
}

// arrivals is footprints without images and aliases.
func (s *Scene) arrivals(frequencyHz, toleranceHz, fromS, toS float64, visit func(footprint)) {
	fixed := func(source Interferer, atHz, halfWidthHz float64) {
		if apartHz := math.Abs(atHz - frequencyHz); apartHz <= halfWidthHz+toleranceHz {
			visit(footprint{source, apartHz, halfWidthHz, source.CN0DBHz})
		}
	}
	r := &s.Receiver
	for _, spur := range r.Spurs {
		fixed(Interferer{Kind: ReceiverSpur, FrequencyHz: spur.FrequencyHz, CN0DBHz: spur.CN0DBHz}, spur.FrequencyHz, lineHalfWidthHz)
	}
	if r.DCDBFS != 0 {
		cn0DBHz := r.DCDBFS - cmp.Or(s.NoiseDBFS, defaultNoiseDBFS) + decibels(s.RateHz)
		fixed(Interferer{Kind: ReceiverSpur, FrequencyHz: s.CenterHz, CN0DBHz: cn0DBHz}, s.CenterHz, lineHalfWidthHz)
	}
	for _, h := range r.Humps {
		if widthHz := cmp.Or(h.WidthHz, defaultHumpHz); h.StartS <= toS && endOf(h.StartS, h.DurationS) > fromS {
			source := Interferer{
				Kind: BroadcastFM, FrequencyHz: h.CenterHz, StartS: h.StartS, DurationS: h.DurationS,
				CN0DBHz: h.LevelDB + decibels(widthHz), WidthHz: widthHz, Stereo: true, Music: true,
			}
			fixed(source, s.ReceivedHz(h.CenterHz, fromS), widthHz/2)
		}
	}
	sentHz := frequencyHz / s.ReceivedHz(1, (fromS+toS)/2)
	for i := range s.Interferers {
		v := &s.Interferers[i]
		if endS := endOf(v.StartS, v.DurationS); v.StartS <= toS && endS > fromS {
			c := s.trajectory(i)
			c.footprints(sentHz, toleranceHz, max(fromS, v.StartS), min(toS, endS), func(f footprint) {
				f.source = *v
				visit(f)
			})
		}
	}
}

func (c *trajectory) footprints(frequencyHz, toleranceHz, fromS, toS float64, visit func(footprint)) {
	halfWidthHz := c.halfWidthHz()
	if c.Kind == SweptTone {
		lengthS, periodS := c.sweepS()
		firstS := c.StartS + lengthS/2 + (frequencyHz-c.FrequencyHz)/c.SweepHzPerS
		slackS := (toleranceHz + lineHalfWidthHz) / math.Abs(c.SweepHzPerS)
		nextS := firstS + periodS*max(0, math.Ceil((fromS-slackS-firstS)/periodS))
		if math.Abs(frequencyHz-c.FrequencyHz) <= halfWidthHz+toleranceHz && nextS <= toS+slackS {
			visit(footprint{halfWidthHz: halfWidthHz, cn0DBHz: c.CN0DBHz})
		}
		return
	}
	if onS, _ := c.onInterval(fromS); onS > toS {
		return
	}
	reachHz := c.reachHz(toS) + halfWidthHz + toleranceHz
	var lowHz, highHz float64
	followed := false
	for n := range c.lineCount() {
		awayHz := frequencyHz - c.lineHz(n)
		if math.Abs(awayHz) > reachHz {
			continue
		}
		if !followed {
			lowHz, highHz = c.shiftsHz(fromS, toS)
			followed = true
		}
		if apartHz := max(lowHz-awayHz, awayHz-highHz, 0); apartHz <= halfWidthHz+toleranceHz {
			visit(footprint{apartHz: apartHz, halfWidthHz: halfWidthHz, cn0DBHz: c.lineDBHz(n)})
		}
	}
}
