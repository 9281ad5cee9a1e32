package sim

import "cmp"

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
