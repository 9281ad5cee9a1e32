package sim

import "sensed/dsp/iq"

// defaultNoiseDBFS is about 20 dB above the quantisation noise of 8 bits.
const defaultNoiseDBFS = -30

// Scene is everything on the air, and the receiver that hears it.
type Scene struct {
	// Name labels the source.
	Name     string  `toml:"-"`
	Seed     uint64  `toml:"seed"`
	CenterHz float64 `toml:"-"`
	RateHz   float64 `toml:"-"`
	// LowHz and HighHz, if set, are the range that the scene is meant to be
	// scanned over. CenterHz is then only where the receiver starts.
	LowHz  float64 `toml:"-"`
	HighHz float64 `toml:"-"`
	// DurationS is 0 for an endless scene.
	DurationS float64   `toml:"duration_s"`
	Format    iq.Format `toml:"-"`
	// NoiseDBFS is the noise power over the whole span, before the passband
	// shapes it. 0 means defaultNoiseDBFS.
	NoiseDBFS float64   `toml:"noise_dbfs"`
	Receiver  Receiver  `toml:"-"`
	Signals   []Signal  `toml:"-"`
	Traffic   []Traffic `toml:"-"`
	// Interferers are what is on the air and is no call.
	Interferers []Interferer `toml:"-"`
	// Site numbers one of several receivers of the scene. Each but 0 has noise of
	// its own, and a loss of its own for each transmission, of up to SiteLossDB.
	Site       int     `toml:"-"`
	SiteLossDB float64 `toml:"-"`
}

// Kind is a modulation.
type Kind string

// The kinds of signal. The empty Kind is Voice.
const (
	Voice   Kind = "voice"   // speech on AM
	ACARS   Kind = "acars"   // MSK on AM
	VDL2    Kind = "vdl2"    // D8PSK, with no carrier
	ELT     Kind = "elt"     // a swept tone on AM
	Carrier Kind = "carrier" // no modulation
	Digital Kind = "digital" // flat Gaussian noise, as the OFDM of digital television is
)

var kinds = []Kind{Voice, ACARS, VDL2, ELT, Carrier, Digital}

func (k Kind) String() string { return string(k) }

// Signal is one transmission. It is heard while it is in the span.
type Signal struct {
	Kind Kind `toml:"kind"`
	// FrequencyHz is the centre of the channel.
	FrequencyHz float64 `toml:"-"`
	// OffsetHz is the transmitter's error at StartS.
	OffsetHz    float64 `toml:"offset_hz"`
	DriftHzPerS float64 `toml:"drift_hz_per_s"`
	// StartS is key-up. A signal that starts at 0 is already on the air.
	StartS float64 `toml:"start_s"`
	// DurationS includes both ramps. 0 means to the end of the scene.
	DurationS float64 `toml:"duration_s"`
	// CN0DBHz is the mean power of the carrier (without one, of the whole signal)
	// over the noise density at the same place in the passband, before dips,
	// noise steps and quantisation.
	CN0DBHz float64 `toml:"cn0_dbhz"`
	Fading  Fading  `toml:"fading"`
	// WidthHz is that of a Digital signal. 0 means TelevisionHz.
	WidthHz float64 `toml:"width_hz"`
	// CarriersHz makes an offset-carrier network: a transmitter at each of these
	// offsets, with the same audio, each at CN0DBHz and fading on its own.
	CarriersHz []float64 `toml:"carriers_hz"`
	// Depth is the peak depth of AM. 0 means 0.85.
	Depth float64 `toml:"depth"`
	// RampS is the length of key-up and of key-down. 0 means 5 ms, or 2 ms for
	// ACARS and 0.5 ms for VDL2.
	RampS float64 `toml:"ramp_s"`
	// Audio replaces the synthetic speech of a Voice signal. It is scaled to a
	// peak of 1, filtered to the voice band and repeated as needed.
	Audio       []float32 `toml:"-"`
	AudioRateHz float64   `toml:"-"`
	// TiltDB is the slope of synthetic speech or of ACARS, from -6 to 6 dB an octave.
	TiltDB float64 `toml:"tilt_db"`
	Motion Motion  `toml:"motion"`
	// Talker and Pauses are for Voice, Frame for ACARS and Beacon for ELT.
	Talker Talker  `toml:"talker"`
	Pauses []Pause `toml:"pauses"`
	Frame  Frame   `toml:"frame"`
	Beacon Beacon  `toml:"beacon"`
}

// Fading is the path from a transmitter. The zero value is a steady path.
type Fading struct {
	// DopplerHz, if set, is the largest Doppler shift of the scattered rays.
	DopplerHz float64 `toml:"doppler_hz"`
	// RicianK is the direct power over the scattered power, as a plain ratio.
	// 0 is Rayleigh fading.
	RicianK float64 `toml:"rician_k"`
	// The signal drops by DipDB for DipS in the middle of every DipPeriodS.
	DipDB      float64 `toml:"dip_db"`
	DipS       float64 `toml:"dip_s"`
	DipPeriodS float64 `toml:"dip_period_s"`
	// Echo is the amplitude of a second ray over the first, and EchoHz the
	// difference of their Doppler shifts.
	Echo   float64 `toml:"echo"`
	EchoHz float64 `toml:"echo_hz"`
	// Propeller is the depth of AM by blades that pass PropellerHz times a second.
	Propeller   float64 `toml:"propeller"`
	PropellerHz float64 `toml:"propeller_hz"`
}

// Traffic makes transmissions at random, from the scene's seed.
type Traffic struct {
	Kind Kind `toml:"kind"`
	// ChannelsHz each carry one transmission at a time; voice comes as exchanges
	// between a ground station and aircraft. With no channels, single
	// transmissions land on free 8.33 kHz channels in the scene's range, or else
	// in the middle 80% of the span.
	ChannelsHz []float64 `toml:"-"`
	// GapS is the mean pause between exchanges on each channel or, with no
	// channels, the mean time between starts.
	GapS float64 `toml:"gap_s"`
	// FirstS, if set, is the start of the first transmission.
	FirstS float64 `toml:"first_s"`
	// Count, if set, ends each channel's traffic (or, with no channels, all of
	// it) after so many transmissions.
	Count      int     `toml:"count"`
	MinCN0DBHz float64 `toml:"min_cn0_dbhz"`
	MaxCN0DBHz float64 `toml:"max_cn0_dbhz"`
	// Fading applies to all but the ground station.
	Fading Fading `toml:"fading"`
}

// Receiver holds independent faults. The zero value is a clean receiver.
type Receiver struct {
	// DroopDB is the loss at the edges of the span, a parabola in dB.
	DroopDB float64 `toml:"droop_db"`
	// RollOffDB is a further loss at the edges, over the outer tenth of the span
	// on each side.
	RollOffDB float64 `toml:"roll_off_db"`
	// DCDBFS, if set, is the power of the DC offset.
	DCDBFS float64 `toml:"dc_dbfs"`
	// SkirtHz is the distance from the centre at which 1/f noise equals the floor.
	SkirtHz float64 `toml:"skirt_hz"`
	// NoiseSteps change the noise alone, within 7 ms of their time.
	NoiseSteps []Step `toml:"noise_step"`
	// GainSteps change noise and signals together, at their very sample.
	GainSteps []Step `toml:"gain_step"`
	// ImageDB, if set, is how far a signal's mirror image lies below it.
	ImageDB float64 `toml:"image_db"`
	// ImagePhaseDeg is the image's phase: 0 is a pure gain imbalance between I
	// and Q, and 90 a pure phase imbalance.
	ImagePhaseDeg float64 `toml:"image_phase_deg"`
	// Cubic is a in y = x - a·x·|x|². Two tones of amplitude A make products of
	// amplitude a·A³. The output saturates where the curve peaks.
	Cubic float64 `toml:"cubic"`
	Spurs []Spur  `toml:"-"`
	// PPM is how fast the crystal runs: signals appear lower by so many
	// millionths of their frequency. The sample clock stays exact.
	PPM      float64  `toml:"ppm"`
	PPMPerS  float64  `toml:"ppm_per_s"`
	Impulses Impulses `toml:"impulses"`
	Humps    []Hump   `toml:"-"`
	Losses   []Loss   `toml:"loss"`
	// RetuneS is how long samples still come from the old centre after a retune.
	// It is met to within 7 ms.
	RetuneS float64 `toml:"retune_s"`
	// AliasDB, if set, lets signals beyond the span fold into it. It is their
	// further loss for each tenth of the span beyond the edge.
	AliasDB float64 `toml:"alias_db"`
	// Bumps shape noise and signals alike, so levels keep their meaning.
	Bumps []FloorBump `toml:"bump"`
	// WobbleDB is the rms change of the noise's power, which holds for about 20 ms.
	WobbleDB float64 `toml:"wobble_db"`
	// Kurtosis is the excess kurtosis of I and of Q in noise, from brief crackle.
	Kurtosis float64  `toml:"kurtosis"`
	Dropouts Dropouts `toml:"dropouts"`
	// CompressionDBFS, if set, is the power at which the amplifier saturates. An
	// input of that power loses 3 dB, and takes everything else down with it.
	CompressionDBFS float64    `toml:"compression_dbfs"`
	AGC             AGC        `toml:"agc"`
	Oscillator      Oscillator `toml:"oscillator"`
	Dead            []Dead     `toml:"dead"`
}

// Step changes a level by DB at AtS. Steps add up.
type Step struct {
	AtS float64 `toml:"at_s"`
	DB  float64 `toml:"db"`
}

// Spur is a steady tone made in the receiver, which PPM does not move.
type Spur struct {
	FrequencyHz float64 `toml:"-"`
	CN0DBHz     float64 `toml:"cn0_dbhz"`
}

// Impulses are bursts of noise over the whole span, at random times.
type Impulses struct {
	PerS float64 `toml:"per_s"`
	// LengthS is the longest burst; each lasts from a tenth of it to all of it.
	// 0 means 3 ms.
	LengthS float64 `toml:"length_s"`
	// LevelDB is a burst's power over the noise.
	LevelDB float64 `toml:"level_db"`
}

// Hump is an intermodulation product of broadcast FM: a wideband carrier, modulated by programme and a stereo pilot.
type Hump struct {
	CenterHz float64 `toml:"-"`
	// WidthHz holds about 99% of the power. 0 means 200 kHz.
	WidthHz float64 `toml:"-"`
	// LevelDB is its power over that of the noise in WidthHz.
	LevelDB float64 `toml:"level_db"`
	StartS  float64 `toml:"start_s"`
	// DurationS is 0 for one that never ends.
	DurationS float64 `toml:"duration_s"`
}

// Loss drops Samples at AtS, and again every EveryS if that is set.
type Loss struct {
	AtS     float64 `toml:"at_s"`
	EveryS  float64 `toml:"every_s"`
	Samples int64   `toml:"samples"`
	// Reported loss sets Gap and advances First. Silent loss does neither, so
	// positions fall behind the scene's time.
	Reported bool `toml:"reported"`
}
