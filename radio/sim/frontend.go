package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
)

// FloorBump is a Gaussian peak in the passband's gain or, with a negative DB, a dip.
type FloorBump struct {
	// OffsetHz is the distance from the tuning. WidthHz is the width at half of DB.
	OffsetHz float64 `toml:"offset_hz"`
	WidthHz  float64 `toml:"width_hz"`
	DB       float64 `toml:"db"`
}

// Dropouts lower everything by DepthDB, at random times, for half of LengthS to all of it.
type Dropouts struct {
	PerS    float64 `toml:"per_s"`
	LengthS float64 `toml:"length_s"`
	DepthDB float64 `toml:"depth_db"`
}

// AGC lowers the gain, by up to RangeDB, to hold the power at TargetDBFS.
type AGC struct {
	TargetDBFS float64 `toml:"target_dbfs"`
	RangeDB    float64 `toml:"range_db"`
	// AttackS and ReleaseS are time constants. 0 means 20 ms and 0.3 s.
	AttackS  float64 `toml:"attack_s"`
	ReleaseS float64 `toml:"release_s"`
}

// Oscillator is the impurity of the local oscillator, which every signal takes on.
type Oscillator struct {
	// NoiseDBcHz, if set, is the phase noise close in. Beyond CornerHz it falls
	// by 20 dB a decade. A CornerHz of 0 means 20 kHz.
	NoiseDBcHz float64 `toml:"noise_dbc_hz"`
	CornerHz   float64 `toml:"corner_hz"`
	// SidebandDB, if set, is how far below each signal a pair of spurious sidebands lie, SidebandHz to each side of it.
	SidebandDB float64 `toml:"sideband_db"`
	SidebandHz float64 `toml:"sideband_hz"`
}

const defaultCornerHz = 20e3

// Dead is a time in which the converter gives a constant.
type Dead struct {
	StartS float64 `toml:"start_s"`
	// DurationS is 0 for a converter that stays dead.
	DurationS float64 `toml:"duration_s"`
	// Value is that of I and Q, where full scale is 1.
	Value float64 `toml:"value"`
	// OnlyQ leaves I alive.
	OnlyQ bool `toml:"only_q"`
}

const (
	// wobbleS is the time over which WobbleDB was measured.
	wobbleS = 0.02
	// crackleShare of all samples lie in the bursts that give excess kurtosis, each
	// of up to crackleSamples. A small share keeps their power small.
	crackleShare   = 0.002
	crackleSamples = 15
)

// frontEnd holds the faults that have a memory or a schedule.
type frontEnd struct {
	*Receiver
	rateHz float64
	rand   *rand.Rand

	wobbleDB float64
	// crackleRMS is that of I and of Q in a burst, and gaussianShare the power
	// that this leaves to the rest of the noise.
	crackleRMS, gaussianShare float64
	crackleIn, crackleLeft    int

	jitter, jitterKeep, jitterDrive float32
	jitterState                     uint64
	sideband                        ray

	agcDB float64

	dropouts           *rand.Rand
	dropFromS, dropToS float64
}

func newFrontEnd(scene *Scene) *frontEnd {
	r, seed := &scene.Receiver, subseed(scene.Seed, frontEndSeed)^mix(uint64(scene.Site))
	f := &frontEnd{Receiver: r, rateHz: scene.RateHz, rand: newRand(seed), dropouts: newRand(subseed(seed, 0)), jitterState: seed}
	// With a share p of samples at a further power b, out of a total of 1, the
	// excess kurtosis is 3·p·(1-p)·b².
	burst := math.Sqrt(r.Kurtosis / (3 * crackleShare * (1 - crackleShare)))
	f.crackleRMS, f.gaussianShare = amplitude(scene.NoiseDBFS)*math.Sqrt(burst/2), 1-crackleShare*burst
	o := r.Oscillator
	if o.NoiseDBcHz != 0 {
		keep := math.Exp(-2 * math.Pi * cmp.Or(o.CornerHz, defaultCornerHz) / f.rateHz)
		// The drive is a uniform 32-bit integer, whose power is a third of its peak's.
		f.jitterKeep, f.jitterDrive = float32(keep), float32((1-keep)*amplitude(o.NoiseDBcHz)*math.Sqrt(3*f.rateHz)/(1<<31))
	}
	if o.SidebandDB != 0 {
		f.sideband = ray{complex(2*amplitude(-o.SidebandDB), 0), turn(o.SidebandHz / f.rateHz)}
	}
	return f
}

// noiseGain returns the amplitude of the Gaussian noise in the next frame.
func (f *frontEnd) noiseGain(hopS float64) float32 {
	if f.WobbleDB > 0 {
		keep := math.Exp(-hopS / wobbleS)
		f.wobbleDB = keep*f.wobbleDB + math.Sqrt(1-keep*keep)*f.rand.NormFloat64()*f.WobbleDB
	}
	// The mean power of a log-normal lies above its median, by this much.
	excessDB := f.WobbleDB * f.WobbleDB * math.Ln10 / 20
	return float32(amplitude(f.wobbleDB-excessDB) * math.Sqrt(f.gaussianShare))
}

// receive applies the faults that come before the gain.
func (f *frontEnd) receive(x []complex64, timeS float64) {
	if f.Kurtosis > 0 {
		f.crackle(x)
	}
	if f.jitterDrive != 0 || f.sideband.phasor != 0 {
		f.applyPhaseError(x)
	}
	if f.AGC.RangeDB > 0 {
		f.applyAGC(x)
	}
	if f.CompressionDBFS != 0 {
		compress(x, float32(amplitude(-2*f.CompressionDBFS)))
	}
	if f.Dropouts.PerS > 0 {
		f.drop(x, timeS)
	}
}

func (f *frontEnd) crackle(x []complex64) {
	for f.crackleIn < len(x) {
		if f.crackleLeft == 0 {
			f.crackleLeft = 1 + f.rand.IntN(crackleSamples)
			f.crackleIn += int(f.rand.ExpFloat64() * (crackleSamples + 1) / 2 / crackleShare)
			continue
		}
		x[f.crackleIn] += complex64(complex(f.crackleRMS*f.rand.NormFloat64(), f.crackleRMS*f.rand.NormFloat64()))
		f.crackleIn, f.crackleLeft = f.crackleIn+1, f.crackleLeft-1
	}
	f.crackleIn -= len(x)
}

// applyPhaseError rotates each sample by the oscillator's phase error φ, which is small enough for exp(jφ) to be 1 + jφ.
//
//go:norace
func (f *frontEnd) applyPhaseError(x []complex64) {
	jitter, state, sideband := f.jitter, f.jitterState, f.sideband
	for i, v := range x {
		state += splitMixGamma
		jitter = f.jitterKeep*jitter + f.jitterDrive*float32(int32(mix(state)))
		sideband.phasor *= sideband.step
		rad := jitter + float32(real(sideband.phasor))
		x[i] = complex(real(v)-rad*imag(v), imag(v)+rad*real(v))
	}
	f.jitter, f.jitterState, f.sideband = jitter, state, sideband
}

// applyAGC ramps the gain linearly across each frame.
//
//go:norace
func (f *frontEnd) applyAGC(x []complex64) {
	var sum float32
	for _, v := range x {
		sum += real(v)*real(v) + imag(v)*imag(v)
	}
	n := float64(len(x))
	wantDB := min(max(f.AGC.TargetDBFS-decibels(float64(sum)/n), -f.AGC.RangeDB), 0)
	lagS := cmp.Or(f.AGC.ReleaseS, 0.3)
	if wantDB < f.agcDB {
		lagS = cmp.Or(f.AGC.AttackS, 0.02)
	}
	from := amplitude(f.agcDB)
	f.agcDB += (wantDB - f.agcDB) * (1 - math.Exp(-n/f.rateHz/lagS))
	gain, slope := float32(from), float32((amplitude(f.agcDB)-from)/n)
	for i, v := range x {
		x[i] = scaled(v, gain+slope*float32(i))
	}
}

// compress applies Rapp's model of amplifier compression, y = x/√(1 + |x|²/saturation).
//
//go:norace
func compress(x []complex64, perSaturation float32) {
	for i, v := range x {
		x[i] = scaled(v, 1/float32(math.Sqrt(float64(1+perSaturation*(real(v)*real(v)+imag(v)*imag(v))))))
	}
}

// between returns the part of a frame that lies between two times.
func (f *frontEnd) between(x []complex64, timeS, fromS, toS float64) []complex64 {
	at := func(s float64) int { return int(min(max(math.Round((s-timeS)*f.rateHz), 0), float64(len(x)))) }
	return x[at(fromS):at(toS)]
}

func (f *frontEnd) drop(x []complex64, timeS float64) {
	gain := float32(amplitude(-f.Dropouts.DepthDB))
	for {
		part := f.between(x, timeS, f.dropFromS, f.dropToS)
		for i, v := range part {
			part[i] = scaled(v, gain)
		}
		if f.dropToS > timeS+float64(len(x))/f.rateHz {
			return
		}
		f.dropFromS = f.dropToS + f.dropouts.ExpFloat64()/f.Dropouts.PerS
		f.dropToS = f.dropFromS + f.Dropouts.LengthS*uniform(f.dropouts, 0.5, 1)
	}
}

// convert applies the faults of the converter.
func (f *frontEnd) convert(x []complex64, timeS float64) {
	for _, d := range f.Dead {
		part, value := f.between(x, timeS, d.StartS, endOf(d.StartS, d.DurationS)), float32(d.Value)
		for i, v := range part {
			if part[i] = complex(value, value); d.OnlyQ {
				part[i] = complex(real(v), value)
			}
		}
	}
}

// responseDB returns the passband's gain at a distance from the tuning, which
// beyond the span's edge is what an alias gets.
func (r *Receiver) responseDB(offsetHz, rateHz float64) float64 {
	x := math.Abs(offsetHz) / (rateHz / 2)
	if x > 1 {
		if r.AliasDB == 0 {
			return math.Inf(-1)
		}
		return r.responseDB(math.Copysign(rateHz/2, offsetHz), rateHz) - r.AliasDB*(x-1)/(2*rollOffShare)
	}
	db := -r.DroopDB*x*x - r.RollOffDB*raisedCosine(1-(1-x)/(2*rollOffShare))
	for _, b := range r.Bumps {
		away := 2 * (offsetHz - b.OffsetHz) / b.WidthHz
		db += b.DB * math.Exp2(-away*away)
	}
	return db
}
