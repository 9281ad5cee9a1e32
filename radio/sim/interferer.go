package sim

// InterfererKind is what makes an Interferer.
type InterfererKind string

// The kinds that are bare lines. They differ only in how their fields are
// usually set, and each line costs a few dozen bins a frame.
const (
	SteadyLine   InterfererKind = "line"    // one line that barely moves
	Comb         InterfererKind = "comb"    // equally spaced lines
	Cluster      InterfererKind = "cluster" // unequally spaced lines
	WarmingClock InterfererKind = "clock"   // one line that drifts after it starts
)

// The kinds that are modulated.
const (
	SwitchingSupply InterfererKind = "supply"     // harmonics with mains ripple in FM and AM
	RCOscillator    InterfererKind = "oscillator" // a line that jitters
	MainsLines      InterfererKind = "hum"        // lines with AM at a fixed rate
	VideoLines      InterfererKind = "video"      // lines with blanking and a changing picture
	BroadcastFM     InterfererKind = "broadcast"  // wide FM, mono or stereo
	Pager           InterfererKind = "pager"      // FSK with a preamble and sharp transitions
	OOK             InterfererKind = "ook"        // pulse-width keying, as ISM sensors send
	NarrowFM        InterfererKind = "nfm"        // speech on FM
	GFSK            InterfererKind = "gfsk"       // FSK with smooth transitions
	DigitalBlock    InterfererKind = "digital"    // flat noise, as OFDM is
	Blip            InterfererKind = "blip"       // a bare carrier too brief for a call
	SweptTone       InterfererKind = "sweep"      // a tone that crosses the span
	OutsideCall     InterfererKind = "outside"    // speech on AM beyond the span, heard as an alias
)

// ReceiverSpur is the kind that InterfererAt gives to a Spur and to the DC
// offset. It is not for Scene.Interferers.
const ReceiverSpur InterfererKind = "spur"

var interfererKinds = []InterfererKind{
	SteadyLine, Comb, Cluster, WarmingClock, SwitchingSupply, RCOscillator, MainsLines, VideoLines,
	BroadcastFM, Pager, OOK, NarrowFM, GFSK, DigitalBlock, Blip, SweptTone, OutsideCall,
}

// Bare reports whether the kind is lasting lines with no modulation.
func (k InterfererKind) Bare() bool {
	return k == SteadyLine || k == Comb || k == Cluster || k == WarmingClock || k == ReceiverSpur
}

// Interferer is something on the air that is not a call. Kind sets its
// modulation. The fields for lines, frequency and bursts apply to every kind
// but SweptTone.
type Interferer struct {
	Kind InterfererKind `toml:"kind"`
	// FrequencyHz is that of the first line, or the middle of a wide signal.
	FrequencyHz float64 `toml:"-"`
	// StartS is 0 for what is already on. DurationS is 0 for what stays.
	StartS    float64 `toml:"start_s"`
	DurationS float64 `toml:"duration_s"`
	// RampS is the time to come up and to go. 0 means 0.5 ms. Bare lines and
	// digital blocks switch only between frames, so to within 7 ms.
	RampS float64 `toml:"ramp_s"`
	// CN0DBHz is the power of each line or carrier, or else of the whole signal,
	// over the noise density.
	CN0DBHz float64 `toml:"cn0_dbhz"`
	// FlickerDB is the peak of a slow random change in level.
	FlickerDB float64 `toml:"flicker_db"`

	// Count lines lie SpacingHz apart, from FrequencyHz up. 0 means 1.
	Count     int     `toml:"count"`
	SpacingHz float64 `toml:"spacing_hz"`
	// OffsetsHz adds lines at these distances from FrequencyHz.
	OffsetsHz []float64 `toml:"offsets_hz"`
	// UnevenDB lowers each line by a random amount up to this.
	UnevenDB float64 `toml:"uneven_db"`

	// All lines move together, by the sum of the following.
	DriftHzPerS float64 `toml:"drift_hz_per_s"`
	// WarmUpHz is a drift from StartS on, that dies away with the time constant WarmUpS.
	WarmUpHz float64 `toml:"warm_up_hz"`
	WarmUpS  float64 `toml:"warm_up_s"`
	// WanderHz is the peak of a random wander that turns about every WanderS.
	WanderHz float64 `toml:"wander_hz"`
	WanderS  float64 `toml:"wander_s"`
	// LoadStepHz is the peak of random jumps, one in every LoadStepS.
	LoadStepHz float64 `toml:"load_step_hz"`
	LoadStepS  float64 `toml:"load_step_s"`
	// LinewidthHz is the Lorentzian width that phase noise gives a bare line.
	LinewidthHz float64 `toml:"linewidth_hz"`

	// BurstS, if set, is the longest burst. One of half that length or more comes
	// at a random place in every PeriodS, the first at StartS.
	BurstS  float64 `toml:"burst_s"`
	PeriodS float64 `toml:"period_s"`

	// ModulationHz is the rate of ripple, hum or frames, the bandwidth of jitter,
	// or the baud rate. 0 means what is usual for the kind, as it does for Depth,
	// DeviationHz and WidthHz.
	ModulationHz float64 `toml:"modulation_hz"`
	// Depth is that of AM, from 0 to 1. OOK under 1 is ASK.
	Depth float64 `toml:"depth"`
	// DeviationHz is the peak deviation of FM or FSK, or the rms of jitter.
	DeviationHz float64 `toml:"deviation_hz"`
	// FourLevel makes FSK 4FSK.
	FourLevel bool `toml:"four_level"`
	// A broadcast is talk unless Music is set. It falls silent for up to PauseS
	// in every four times that.
	Stereo bool    `toml:"stereo"`
	Music  bool    `toml:"music"`
	PauseS float64 `toml:"pause_s"`
	// WidthHz is that of a digital block, or the range of a sweep.
	WidthHz float64 `toml:"width_hz"`
	// SweepHzPerS is negative for a falling tone. A sweep starts again every
	// PeriodS, or as soon as it ends if that is later.
	SweepHzPerS float64 `toml:"sweep_hz_per_s"`
}

// kindDefaults holds each kind's settings where an Interferer leaves them 0.
var kindDefaults = map[InterfererKind]Interferer{
	SwitchingSupply: {ModulationHz: 100, Depth: 0.2, DeviationHz: 300},
	RCOscillator:    {ModulationHz: 100, DeviationHz: 200},
	MainsLines:      {ModulationHz: 100, Depth: 0.5},
	VideoLines:      {ModulationHz: 60, Depth: 0.6},
	BroadcastFM:     {DeviationHz: 75e3},
	Pager:           {ModulationHz: 1200, DeviationHz: 4500},
	OOK:             {ModulationHz: 2000, Depth: 1},
	NarrowFM:        {DeviationHz: 2500},
	GFSK:            {ModulationHz: 4800, DeviationHz: 2400},
	DigitalBlock:    {WidthHz: 25e3},
	SweptTone:       {WidthHz: 4e6, SweepHzPerS: 20e6},
	OutsideCall:     {Depth: defaultDepth},
}
