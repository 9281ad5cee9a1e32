package sim

// TelevisionHz is the width that DVB-T's carriers take in a channel of 8 MHz.
const TelevisionHz = 7.61e6

// primary puts a Digital signal into the frames of a synth. Thousands of carriers with random data add up to Gaussian
// noise, so it is drawn as that, and has no pilots or cyclic prefix.
type primary struct {
	Signal
	scene     *Scene
	amplitude float64
	noise     noise
}

// emit adds the frame at timeS to the bins, and reports whether the signal has yet to end.
func (p *primary) emit(s *synth, timeS float64) bool {
	middleS := timeS + float64(s.size)/s.rateHz/2
	if middleS >= endOf(p.StartS, p.DurationS) {
		return false
	}
	if middleS >= p.StartS || p.StartS == 0 {
		s.block(p.scene.ReceivedHz(p.FrequencyHz+p.OffsetHz, middleS)-p.scene.CenterHz-s.tunedHz, p.WidthHz, p.amplitude, &p.noise)
	}
	return true
}

// primary refuses what a Digital signal would ignore, and a width for any other.
func (c *checker) primary(s Signal) {
	if s.Kind != Digital {
		c.require(s.WidthHz == 0, "width_hz", "is only for digital: remove it, or set kind")
		return
	}
	c.optional("width_hz", s.WidthHz, 1e3, 1e8)
	unused := func(key string, set bool) { c.require(!set, key, "does nothing to the kind %q: remove it", s.Kind) }
	unused("drift_hz_per_s", s.DriftHzPerS != 0)
	unused("carriers_hz", len(s.CarriersHz) > 0)
	unused("depth", s.Depth != 0)
	unused("ramp_s", s.RampS != 0)
	unused("fading", s.Fading != Fading{})
	unused("motion", s.Motion != Motion{})
}
