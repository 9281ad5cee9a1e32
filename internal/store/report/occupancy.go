package report

import (
	"errors"
	"time"

	"sensed/internal/store/history"
)

// Usage is how much a channel was used in some period.
type Usage struct {
	BusyS         float64 `json:"busy_s" doc:"Observed time in which it was busy"`
	ObservedS     float64 `json:"observed_s"`
	Occupancy     float64 `json:"occupancy" doc:"Busy over observed time. Under hopping, each visit is weighted by the time that it stands for"`
	OccupancyLow  float64 `json:"occupancy_low" doc:"The 95% interval, for the time between visits"`
	OccupancyHigh float64 `json:"occupancy_high"`
	Coverage      float64 `json:"coverage" doc:"The share of the period that was observed"`
	Transmissions int     `json:"transmissions" doc:"Those that began in the period"`
	JammedS       float64 `json:"interference_s" doc:"Listening time in which interference made it unknown"`
}

// CallLengths describes the calls that were heard from key-up to release.
type CallLengths struct {
	Count   int     `json:"count"`
	MeanS   float64 `json:"mean_s"`
	MedianS float64 `json:"median_s"`
	P95S    float64 `json:"p95_s"`
	MaxS    float64 `json:"max_s"`
}

// BusyHour is the 60 minutes with the most busy time.
type BusyHour struct {
	Start     time.Time `json:"start"`
	Occupancy float64   `json:"occupancy"`
}

// ChannelUsage is a channel that was observed in some period.
type ChannelUsage struct {
	Channel     string  `json:"channel"`
	FrequencyHz float64 `json:"frequency_hz"`
	Label       string  `json:"label,omitempty"`
	Usage
	CallLengths *CallLengths `json:"call_lengths,omitempty" doc:"Absent without a whole call"`
	BusyHour    *BusyHour    `json:"busy_hour,omitempty" doc:"Absent if it was never busy"`
	PeakDBm     *float64     `json:"peak_dbm" doc:"The power of its strongest call; null without a calibration"`
	PeakDBuVM   *float64     `json:"peak_dbuv_m" doc:"That call's field strength; null without an antenna factor"`
}

// Loss is the time that a channel has lost to interference.
type Loss struct {
	Channel     string  `json:"channel"`
	FrequencyHz float64 `json:"frequency_hz"`
	Label       string  `json:"label,omitempty"`
	JammedS     float64 `json:"interference_s"`
	ObservedS   float64 `json:"observed_s"`
}

// BandUsage sums up the channels that were observed from Start to End.
type BandUsage struct {
	Start             time.Time `json:"start,omitzero" required:"false"`
	End               time.Time `json:"end,omitzero" required:"false"`
	ResourceOccupancy float64   `json:"resource_occupancy" doc:"The mean of the channels' occupancies"`
	BandOccupancy     float64   `json:"band_occupancy" doc:"The busy share of all the bandwidth and time that was observed"`
	Coverage          float64   `json:"coverage" doc:"The mean of the channels' coverages"`
	ObservedChannels  int       `json:"observed_channels"`
	ActiveChannels    int       `json:"active_channels" doc:"Those that were ever busy"`
	Transmissions     int       `json:"transmissions"`
	JammedS           float64   `json:"interference_s" doc:"Time lost to interference, summed over the channels"`
}

// ChannelSeries is a row of a heat map.
type ChannelSeries struct {
	Channel     string     `json:"channel"`
	FrequencyHz float64    `json:"frequency_hz"`
	Label       string     `json:"label,omitempty"`
	Occupancy   []*float64 `json:"occupancy" nullable:"false" doc:"One for each of intervals; null where it was not observed"`
}

// Occupancy is a report on a period of history.
type Occupancy struct {
	Simulated bool            `json:"simulated"`
	Damage    *history.Damage `json:"damage,omitempty" doc:"What the whole history has lost; absent if it was never damaged"`
	BandUsage
	IntervalS   float64         `json:"interval_s"`
	MinCN0DBHz  float64         `json:"min_cn0_dbhz,omitempty"`
	BusyHour    *BusyHour       `json:"busy_hour,omitempty" doc:"With the busy share of all channel-seconds in it"`
	CallLengths *CallLengths    `json:"call_lengths,omitempty"`
	Provenance  []Provenance    `json:"provenance" nullable:"false" doc:"What observed in the period, oldest first"`
	Channels    []ChannelUsage  `json:"channels" nullable:"false" doc:"Every observed channel, ascending"`
	Losses      []Loss          `json:"interference" nullable:"false" doc:"Every channel that lost time to interference, observed or not, ascending"`
	Intervals   []BandUsage     `json:"intervals" nullable:"false" doc:"Ascending and without holes. One with no observed channels is unknown"`
	Series      []ChannelSeries `json:"series" nullable:"false" doc:"The 100 busiest channels, ascending"`
}

// OccupancyQuery picks a report. Its zero fields pick all.
type OccupancyQuery struct {
	Since, Until time.Time
	// Interval is in whole minutes. If it is zero, one is chosen to suit the period.
	Interval    time.Duration
	FrequencyHz float64
	MinCN0DBHz  float64

	// channelsOnly spares the reading of the set-ups, which only the provenance and the band occupancy need.
	channelsOnly bool
}

// ErrTooManyIntervals is wrapped by the refusal of an OccupancyQuery for its size.
var ErrTooManyIntervals = errors.New("too many intervals")
