package sim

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

	// The bounds keep the phase error well under a radian, as frontEnd.mix assumes.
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
