package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
)

// Motion is how a carrier's frequency and phase stray. The zero value holds them.
type Motion struct {
	// SwingHz is the peak of a Doppler shift that comes round every SwingS, as in a turn.
	SwingHz float64 `toml:"swing_hz"`
	SwingS  float64 `toml:"swing_s"`
	// SettleHz is an error at key-up that dies away with the time constant
	// SettleS. 0 means 0.1 s.
	SettleHz float64 `toml:"settle_hz"`
	SettleS  float64 `toml:"settle_s"`
	// IncidentalHz and IncidentalRad are the FM and PM that come with AM of depth 1.
	IncidentalHz  float64 `toml:"incidental_hz"`
	IncidentalRad float64 `toml:"incidental_rad"`
}

// flight applies a signal's Motion, echo and propeller.
type flight struct {
	Motion
	stepS float64
	// hasCarrier is false where the envelope is not the audio.
	hasCarrier bool
	// Each of these phasors is rotated by its step at every sample.
	swing, echo, blade ray
	direct, propeller  float64
	settleHz, settling float64
	turns              float64
}

// newFlight returns nil for a signal that needs none.
func newFlight(s Signal, stepS float64, path *rand.Rand) *flight {
	p := s.Fading
	if s.Motion == (Motion{}) && p.Echo == 0 && p.Propeller == 0 {
		return nil
	}
	spin := func(size, hz float64) ray { return ray{turn(path.Float64()) * complex(size, 0), turn(hz * stepS)} }
	// The two rays share the power, so that its mean is the signal's level.
	direct := 1 / math.Hypot(1, p.Echo)
	f := &flight{
		Motion: s.Motion, stepS: stepS, hasCarrier: s.Kind != VDL2, direct: direct, propeller: p.Propeller,
		swing: spin(s.Motion.SwingHz, 1/cmp.Or(s.Motion.SwingS, 1)), echo: spin(p.Echo*direct, p.EchoHz), blade: spin(1, p.PropellerHz),
		settling: math.Exp(-stepS / cmp.Or(s.Motion.SettleS, 0.1)),
	}
	if s.StartS > 0 {
		f.settleHz = s.Motion.SettleHz
	}
	return f
}

//go:norace
func (f *flight) carry(envelope complex128) complex128 {
	modulation := 0.0
	if f.hasCarrier {
		modulation = real(envelope) - 1
	}
	f.swing.phasor *= f.swing.step
	f.echo.phasor *= f.echo.step
	f.blade.phasor *= f.blade.step
	// Stopping at a microhertz keeps the decay out of denormal numbers, which are slow.
	if math.Abs(f.settleHz) > 1e-6 {
		f.settleHz *= f.settling
	}
	f.turns = fraction(f.turns + (real(f.swing.phasor)+f.settleHz+f.IncidentalHz*modulation)*f.stepS)
	// A blade passes in a moment, which gives a second harmonic.
	chop := 1 + f.propeller*(0.75*real(f.blade.phasor)+0.25*real(f.blade.phasor*f.blade.phasor))
	return envelope * turn(f.turns+f.IncidentalRad*modulation/(2*math.Pi)) * (complex(f.direct, 0) + f.echo.phasor) * complex(chop, 0)
}
