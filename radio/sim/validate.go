package sim

import (
	"cmp"
	"fmt"
	"slices"

	"sensed/dsp/iq"
	"sensed/radio"
)

const (
	maxTimeS       = 1e8
	minFrequencyHz = 1e4
	maxFrequencyHz = 1e11
	maxCN0DBHz     = 150
)

// settingError names a setting by its path in a scene file, such as signal[2].depth.
type settingError struct{ key, problem string }

func (e *settingError) Error() string { return e.key + " " + e.problem }

// checker keeps the first fault found in the tables of a scene.
type checker struct {
	table string
	err   error
}

func (c *checker) enter(format string, args ...any) { c.table = fmt.Sprintf(format, args...) + "." }

func (c *checker) require(ok bool, key, format string, args ...any) {
	if !ok && c.err == nil {
		c.err = &settingError{c.table + key, fmt.Sprintf(format, args...)}
	}
}

// within also refuses NaN.
func (c *checker) within(key string, v, low, high float64) {
	if !(v >= low && v <= high) {
		c.require(v != 0, key, "is missing or 0: set it between %.12g and %.12g", low, high)
		c.require(false, key, "is %.12g: set it between %.12g and %.12g", v, low, high)
	}
}

func (c *checker) frequency(key string, hz float64) {
	c.require(hz != 0, key, "is missing: write it like \"127.1M\"")
	c.require(!(hz < minFrequencyHz), key, "is only %g Hz: write it with its unit, like \"127.1M\"", hz)
	c.within(key, hz, minFrequencyHz, maxFrequencyHz)
}

func (s *Scene) validate() error {
	var c checker
	if s.LowHz != 0 || s.HighHz != 0 {
		c.frequency("low", s.LowHz)
		c.frequency("high", s.HighHz)
		c.require(s.HighHz > s.LowHz, "high", "is not above low: raise it")
	}
	c.frequency("center", s.CenterHz)
	c.within("rate", s.RateHz, radio.MinRateHz, radio.MaxRateHz)
	c.within("duration_s", s.DurationS, 0, maxTimeS)
	c.require(s.DurationS == 0 || s.DurationS*s.RateHz >= 1, "duration_s", "is less than one sample: make it longer")
	c.within("noise_dbfs", s.NoiseDBFS, -200, 20)
	c.require(s.Format <= iq.CF32, "format", "is unknown: use cu8, cs8, cs16 or cf32")
	for i, v := range s.Signals {
		c.enter("signal[%d]", i+1)
		c.signal(v)
	}
	for i, v := range s.Traffic {
		c.enter("traffic[%d]", i+1)
		for _, hz := range v.ChannelsHz {
			c.frequency("channels", hz)
		}
		c.within("gap_s", v.GapS, 0.01, maxTimeS)
		c.within("first_s", v.FirstS, 0, maxTimeS)
		c.within("count", float64(v.Count), 0, 1e9)
		c.within("min_cn0_dbhz", v.MinCN0DBHz, 1, maxCN0DBHz)
		c.within("max_cn0_dbhz", v.MaxCN0DBHz, v.MinCN0DBHz, maxCN0DBHz)
		c.kind(v.Kind)
		c.require(v.Kind != Digital, "kind", "is digital, which has no traffic: write each as a [[signal]]")
		c.fading(v.Fading)
	}
	c.interferers(s)
	c.receiver(s.Receiver, s.RateHz)
	c.frontEnd(s.Receiver)
	return c.err
}

func (c *checker) kind(k Kind) {
	c.require(slices.Contains(kinds, cmp.Or(k, Voice)), "kind", "is %q: write one of %v", k, kinds)
}

func (c *checker) signal(s Signal) {
	c.kind(s.Kind)
	c.frequency("frequency", s.FrequencyHz)
	c.within("offset_hz", s.OffsetHz, -1e5, 1e5)
	c.within("drift_hz_per_s", s.DriftHzPerS, -1e5, 1e5)
	c.within("start_s", s.StartS, 0, maxTimeS)
	c.within("duration_s", s.DurationS, 0, maxTimeS)
	c.within("cn0_dbhz", s.CN0DBHz, 1, maxCN0DBHz)
	c.within("depth", s.Depth, 0, 1)
	c.within("ramp_s", s.RampS, 0, 10)
	for _, hz := range s.CarriersHz {
		c.within("carriers_hz", hz, -1e5, 1e5)
	}
	if len(s.Audio) > 0 {
		c.within("AudioRateHz", s.AudioRateHz, 4e3, 192e3)
	}
	c.primary(s)
	c.transmitter(s)
	c.fading(s.Fading)
}

func (c *checker) fading(f Fading) {
	c.table += "fading."
	c.within("doppler_hz", f.DopplerHz, 0, 1e3)
	c.within("rician_k", f.RicianK, 0, 1e6)
	c.require(f.RicianK == 0 || f.DopplerHz > 0, "rician_k", "does nothing alone: set doppler_hz too")
	c.within("dip_db", f.DipDB, 0, 200)
	if f.DipDB > 0 {
		c.within("dip_s", f.DipS, 1e-3, maxTimeS)
		c.within("dip_period_s", f.DipPeriodS, f.DipS, maxTimeS)
	}
	c.within("echo", f.Echo, 0, 1)
	c.paired("echo_hz", f.EchoHz, -1e3, 1e3, "echo", f.Echo)
	c.within("propeller", f.Propeller, 0, 1)
	c.paired("propeller_hz", f.PropellerHz, 1, 1e3, "propeller", f.Propeller)
}

func (c *checker) receiver(r Receiver, rateHz float64) {
	c.enter("receiver")
	c.within("droop_db", r.DroopDB, 0, 100)
	c.within("roll_off_db", r.RollOffDB, 0, 100)
	c.within("dc_dbfs", r.DCDBFS, -200, 0)
	c.within("skirt_hz", r.SkirtHz, 0, 1e7)
	c.within("image_db", r.ImageDB, 0, 200)
	c.within("image_phase_deg", r.ImagePhaseDeg, -360, 360)
	c.within("cubic", r.Cubic, 0, 1e3)
	c.within("retune_s", r.RetuneS, 0, 10)
	c.within("ppm", r.PPM, -1e3, 1e3)
	c.within("ppm_per_s", r.PPMPerS, -100, 100)
	c.enter("receiver.impulses")
	c.within("per_s", r.Impulses.PerS, 0, 1e4)
	c.within("length_s", r.Impulses.LengthS, 0, 1)
	c.within("level_db", r.Impulses.LevelDB, -100, 100)
	c.steps("noise_step", r.NoiseSteps)
	c.steps("gain_step", r.GainSteps)
	for i, v := range r.Spurs {
		c.enter("receiver.spur[%d]", i+1)
		c.frequency("frequency", v.FrequencyHz)
		c.within("cn0_dbhz", v.CN0DBHz, 1, maxCN0DBHz)
	}
	for i, v := range r.Humps {
		c.enter("receiver.hump[%d]", i+1)
		c.frequency("center", v.CenterHz)
		c.within("width", cmp.Or(v.WidthHz, defaultHumpHz), 1e4, rateHz)
		c.within("level_db", v.LevelDB, -100, 100)
		c.within("start_s", v.StartS, 0, maxTimeS)
		c.within("duration_s", v.DurationS, 0, maxTimeS)
	}
	repeatedShare := 0.0
	for i, v := range r.Losses {
		c.enter("receiver.loss[%d]", i+1)
		c.within("at_s", v.AtS, 0, maxTimeS)
		c.within("samples", float64(v.Samples), 1, 1e12)
		if v.EveryS != 0 {
			c.within("every_s", v.EveryS, 1e-3, maxTimeS)
			repeatedShare += float64(v.Samples) / (v.EveryS * rateHz)
			c.require(repeatedShare <= 0.9, "every_s", "loses over 90%% of all samples: make it longer")
		}
	}
}

func (c *checker) steps(table string, steps []Step) {
	for i, v := range steps {
		c.enter("receiver.%s[%d]", table, i+1)
		c.within("at_s", v.AtS, 0, maxTimeS)
		c.within("db", v.DB, -100, 100)
	}
}

// transmitter checks how a signal is modulated and how it strays.
func (c *checker) transmitter(s Signal) {
	table, kind := c.table, cmp.Or(s.Kind, Voice)
	defer func() { c.table = table }()
	c.require(kind == Voice || s.Talker == Talker{}, "talker", "is only for voice: remove it")
	c.require(kind == Voice || len(s.Pauses) == 0, "pauses", "is only for voice: remove it")
	c.require(kind == ACARS || s.Frame == Frame{}, "frame", "is only for acars: remove it, or set kind")
	c.require(kind == ELT || s.Beacon == Beacon{}, "beacon", "is only for elt: remove it, or set kind")
	c.require(kind == Voice || kind == ACARS || s.TiltDB == 0, "tilt_db", "is only for voice and acars: remove it")
	c.within("tilt_db", s.TiltDB, -6, 6)
	c.within("frame.pre_key_s", s.Frame.PreKeyS, 0, 10)
	c.within("frame.bare_s", s.Frame.BareS, 0, 10)
	for i, p := range s.Pauses {
		c.enter("%spauses[%d]", table, i+1)
		c.within("at_s", p.AtS, 0, maxTimeS)
		c.within("length_s", p.LengthS, 1e-3, maxTimeS)
	}

	c.table = table + "motion."
	m := s.Motion
	c.within("swing_hz", m.SwingHz, 0, 5e3)
	c.paired("swing_s", m.SwingS, 0.01, maxTimeS, "swing_hz", m.SwingHz)
	c.within("settle_hz", m.SettleHz, -5e3, 5e3)
	c.optional("settle_s", m.SettleS, 1e-3, 100)
	c.within("incidental_hz", m.IncidentalHz, -5e3, 5e3)
	c.within("incidental_rad", m.IncidentalRad, -3, 3)

	c.table = table + "talker."
	t := s.Talker
	c.optional("pitch_hz", t.PitchHz, 50, 500)
	c.optional("pace", t.Pace, 0.25, 4)
	c.within("breath", t.Breath, 0, 1)
	c.optional("low_hz", t.LowHz, 30, 1e3)
	c.optional("high_hz", t.HighHz, 1200, 10e3)
	c.within("drive_db", t.DriveDB, -30, 30)
	c.within("hiss", t.Hiss, 0, 1)

	c.table = table + "beacon."
	b := s.Beacon
	c.optional("low_hz", b.LowHz, 100, cmp.Or(b.HighHz, 1300))
	c.optional("high_hz", b.HighHz, cmp.Or(b.LowHz, 600), 4e3)
	c.optional("sweeps_per_s", b.SweepsPerS, 0.1, 50)
	c.optional("duty", b.Duty, 0.2, 0.8)
}

// maxBumps bounds the work of shaping the passband, which is by bins times bumps.
const maxBumps = 100

func (c *checker) frontEnd(r Receiver) {
	c.enter("receiver")
	c.within("alias_db", r.AliasDB, 0, 200)
	c.within("wobble_db", r.WobbleDB, 0, 10)
	c.within("kurtosis", r.Kurtosis, 0, 100)
	c.within("compression_dbfs", r.CompressionDBFS, -100, 40)
	c.require(len(r.Bumps) <= maxBumps, "bump", "has over %d entries: use fewer", maxBumps)

	c.enter("receiver.dropouts")
	c.within("per_s", r.Dropouts.PerS, 0, 100)
	c.paired("length_s", r.Dropouts.LengthS, 1e-4, 10, "per_s", r.Dropouts.PerS)
	c.paired("depth_db", r.Dropouts.DepthDB, 0.1, 200, "per_s", r.Dropouts.PerS)

	c.enter("receiver.agc")
	c.within("range_db", r.AGC.RangeDB, 0, 100)
	c.paired("target_dbfs", r.AGC.TargetDBFS, -200, -0.1, "range_db", r.AGC.RangeDB)
	c.optional("attack_s", r.AGC.AttackS, 1e-3, 100)
	c.optional("release_s", r.AGC.ReleaseS, 1e-3, 100)

	// The bounds keep the phase error well under a radian, as applyPhaseError assumes.
	c.enter("receiver.oscillator")
	o := r.Oscillator
	c.optional("noise_dbc_hz", o.NoiseDBcHz, -200, -70)
	c.optional("corner_hz", o.CornerHz, 10, 1e5)
	c.optional("sideband_db", o.SidebandDB, 20, 200)
	c.paired("sideband_hz", o.SidebandHz, 1, 1e7, "sideband_db", o.SidebandDB)

	for i, v := range r.Bumps {
		c.enter("receiver.bump[%d]", i+1)
		c.within("offset_hz", v.OffsetHz, -1e8, 1e8)
		c.within("width_hz", v.WidthHz, 2e3, 1e8)
		c.within("db", v.DB, -20, 20)
	}
	for i, v := range r.Dead {
		c.enter("receiver.dead[%d]", i+1)
		c.within("start_s", v.StartS, 0, maxTimeS)
		c.within("duration_s", v.DurationS, 0, maxTimeS)
		c.within("value", v.Value, -1, 1)
	}
}
