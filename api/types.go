package api

import (
	"time"

	"sensed/detect/event"
	"sensed/internal/board"
	"sensed/internal/notify"
	"sensed/internal/wire"
)

// Channel is a channel's state and its totals since the daemon started.
type Channel struct {
	Channel         string   `json:"channel" doc:"ICAO name in the airband, MHz elsewhere"`
	FrequencyHz     float64  `json:"frequency_hz"`
	State           string   `json:"state" enum:"unknown,idle,busy"`
	Reason          string   `json:"reason,omitempty" enum:"not_tuned,no_samples,overload,interference" doc:"Why it is unknown; absent otherwise"`
	SensitivityDBHz *float64 `json:"sensitivity_dbhz" doc:"The weakest 2 s call that would be heard there now; null where unknown"`
	BusyS           float64  `json:"busy_s"`
	ObservedS       float64  `json:"observed_s"`
	JammedS         float64  `json:"interference_s,omitempty" doc:"Listening time in which interference made it unknown; absent if none"`
	Occupancy       *float64 `json:"occupancy" doc:"The share of time that it is busy; null until the channel is observed"`
	OccupancyLow    *float64 `json:"occupancy_low" doc:"The 95% interval, for the time between visits"`
	OccupancyHigh   *float64 `json:"occupancy_high"`
	Coverage        float64  `json:"coverage" doc:"The share of the time since the first sample that it was observed"`
	Transmissions   uint64   `json:"transmissions"`
	Listed          bool     `json:"listed"`
	Label           string   `json:"label,omitempty" doc:"From the channel list"`
	WidthHz         float64  `json:"width_hz,omitempty" doc:"Absent unless the list gives it"`
	Priority        bool     `json:"priority,omitempty"`
	Continuous      bool     `json:"continuous,omitempty"`
}

// Radio is a source's tuning and health.
type Radio struct {
	Name            string           `json:"name"`
	State           event.RadioState `json:"state" enum:"starting,up,down,ended"`
	Reason          string           `json:"reason,omitempty" doc:"Why the radio is down"`
	CenterHz        float64          `json:"center_hz"`
	Hopping         Hopping          `json:"hopping,omitzero" required:"false" doc:"Absent while it is parked"`
	RateHz          float64          `json:"rate_hz"`
	PassbandHz      float64          `json:"passband_hz,omitempty" doc:"The width of its filter; absent where that is the whole span"`
	RevisitS        float64          `json:"revisit_s,omitempty" doc:"The longest that a hopping radio leaves a channel; absent when parked"`
	Format          string           `json:"format"`
	GainDB          *float64         `json:"gain_db,omitempty" doc:"Absent where the source has no gain"`
	ReferenceGainDB *float64         `json:"reference_gain_db,omitempty" doc:"The gain that its levels in dBFS are referred to"`
	AutoGain        bool             `json:"auto_gain" doc:"sensed chooses the gain"`
	NoiseDBFS       *float64         `json:"noise_dbfs,omitempty" doc:"Noise over the whole span at the reference gain, while up"`
	NoiseDBm        *float64         `json:"noise_dbm" doc:"The same at the antenna; null without a calibration"`
	NoiseDBuVM      *float64         `json:"noise_dbuv_m" doc:"Null without a calibration and an antenna factor"`
	Clipped         float64          `json:"clipped" doc:"Share of values at the converter's limits"`
	Overloaded      bool             `json:"overloaded" doc:"Clipping makes the quiet channels unknown"`
	Nonlinear       bool             `json:"nonlinear" doc:"Strong signals have lately made intermodulation products"`
	ImageDB         float64          `json:"image_db,omitempty" doc:"How far below a signal its IQ image lay before it was cancelled; absent if none was found"`
	Calibration     Calibration      `json:"calibration"`
	SurveyedLines   int              `json:"surveyed_lines" doc:"Lines that the antenna-off survey marked at this tuning"`
	Samples         uint64           `json:"samples"`
	DroppedSamples  uint64           `json:"dropped_samples"`
	Gaps            uint64           `json:"gaps" doc:"Breaks in the samples, whether or not their length is known"`
	Reopens         uint64           `json:"reopens"`
	LastSample      time.Time        `json:"last_sample,omitzero" required:"false"`
}

// Hopping is how a radio goes round its part of the band.
type Hopping struct {
	Spans     []Span  `json:"spans" nullable:"false" doc:"Its part, without the upper ends"`
	Hops      int     `json:"hops"`
	Scheduler string  `json:"scheduler"`
	DwellS    float64 `json:"dwell_s"`
	SettleS   float64 `json:"settle_s" doc:"Discarded after each retune"`
	Retunes   uint64  `json:"retunes"`
	Holds     uint64  `json:"holds" doc:"Times that it has stayed on a hop for a listener or a clip"`
	HeldS     float64 `json:"held_s" doc:"The time that holds have taken from visits"`
	HeldShare float64 `json:"held_share" doc:"The same as a share of its time; coverage is lower by about as much"`
}

// Calibration is a radio's frequency error, as the carriers heard give it.
type Calibration struct {
	PPM            float64 `json:"ppm" doc:"The error that is left after --ppm, with the same sign"`
	UncertaintyPPM float64 `json:"uncertainty_ppm"`
	Verified       bool    `json:"verified" doc:"Enough carriers agree for channel names to be trusted"`
	Carriers       int     `json:"carriers" doc:"Channels that agree with ppm"`
}

// Status describes the station.
type Status struct {
	Simulated bool     `json:"simulated"`
	UptimeS   float64  `json:"uptime_s"`
	Radios    []Radio  `json:"radios" nullable:"false"`
	Coverage  []Span   `json:"coverage" nullable:"false"`
	Settings  Settings `json:"settings"`
	Audio     bool     `json:"audio" doc:"Whether /api/v1/audio is served"`

	Notifications []notify.Delivery `json:"notifications,omitempty" doc:"Absent without --webhook and --mqtt"`
}

func (s *server) newStatus(now board.Status) Status {
	return Status{now.Simulated, milli(now.Uptime.Seconds()), each(now.Radios, newRadio), wire.Spans(now.Coverage), wire.NewSettings(now.Settings), s.Audio != nil, s.deliveries()}
}

func newRadio(r event.Radio) Radio {
	out := Radio{
		Name: r.Name, State: r.State, Reason: r.Reason, CenterHz: r.CenterHz, RateHz: r.RateHz, RevisitS: r.RevisitS, Format: r.Format,
		GainDB: r.GainDB, AutoGain: r.AutoGain, NoiseDBFS: levelUnlessZero(r.NoiseDBFS), Clipped: r.Clipped, Overloaded: r.Overloaded, Nonlinear: r.Nonlinear,
		ImageDB: r.ImageDB, Calibration: Calibration(r.Calibration), SurveyedLines: r.SurveyedLines,
		Samples: r.Samples, DroppedSamples: r.DroppedSamples, Gaps: r.Gaps, Reopens: r.Reopens, LastSample: r.LastSample,
		PassbandHz: r.PassbandHz, ReferenceGainDB: r.ReferenceGainDB.Pointer(), NoiseDBm: r.NoiseDBm.Pointer(), NoiseDBuVM: r.NoiseDBuVM.Pointer(),
	}
	if h := r.Hopping; len(h.Spans) > 0 {
		out.Hopping = Hopping{wire.Spans(h.Spans), h.Hops, h.Scheduler, h.DwellS, h.SettleS, h.Retunes, h.Holds, h.HeldS, h.HeldShare}
	}
	return out
}

// NewChannel converts a channel of the board.
func NewChannel(c board.Channel) Channel {
	out := Channel{
		Channel: c.Name, FrequencyHz: c.FrequencyHz, State: c.State.String(), SensitivityDBHz: levelUnlessZero(float64(c.SensitivityDBHz)),
		BusyS: milli(c.BusyS), ObservedS: milli(c.ObservedS), JammedS: milli(c.JammedS), Coverage: micro(c.Coverage), Transmissions: c.Transmissions,
		Listed: c.Listed, Label: c.Label, WidthHz: c.WidthHz, Priority: c.Priority, Continuous: c.Continuous,
	}
	if c.State == event.Unknown {
		out.Reason = c.Reason.String()
	}
	if c.ObservedS > 0 {
		out.Occupancy, out.OccupancyLow, out.OccupancyHigh = new(micro(c.Occupancy)), new(micro(c.Low)), new(micro(c.High))
	}
	return out
}
