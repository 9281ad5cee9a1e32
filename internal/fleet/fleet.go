package fleet

import (
	"errors"
	"time"
)

// The reasons why a station cannot be retired.
var (
	ErrNoStation = errors.New("no station has this name: give one from /api/v1/stations")
	ErrOnline    = errors.New("the station is online: stop it first")
)

// Position is a place on the WGS 84 ellipsoid.
type Position struct {
	LatDeg float64 `json:"lat_deg"`
	LonDeg float64 `json:"lon_deg"`
	AltM   float64 `json:"alt_m" doc:"Above mean sea level"`
}

// Station is what a hub knows of one station.
type Station struct {
	Name         string    `json:"name"`
	Position     *Position `json:"position,omitempty" doc:"Absent if it gives none"`
	Online       bool      `json:"online" doc:"A message came in the last few seconds"`
	Simulated    bool      `json:"simulated" doc:"It listens to the simulator"`
	Health       string    `json:"health"`
	Reason       string    `json:"reason,omitempty" doc:"The evidence for its health"`
	ClockOffsetS float64   `json:"clock_offset_s" doc:"How far its clock is ahead"`
	Group        int       `json:"group"`
	Redundant    bool      `json:"redundant" doc:"It adds little to another station"`
	Cluster      string    `json:"cluster,omitempty" doc:"The head of its cluster"`
	LastSeen     time.Time `json:"last_seen"`
	Messages     uint64    `json:"messages" doc:"Accepted since the hub started"`
	Bytes        uint64    `json:"bytes"`
	Missed       uint64    `json:"missed" doc:"Reports that it made and that never came"`
	Calls        uint64    `json:"calls" doc:"Fused transmissions that it heard"`
}

// Cluster is a set of stations whose weak evidence is combined.
type Cluster struct {
	Head           string   `json:"head"`
	Members        []string `json:"members" nullable:"false" doc:"With the head"`
	CommonChannels []string `json:"common_channels" nullable:"false" doc:"Free at every member"`
}

// Fleet is a hub's view of its stations.
type Fleet struct {
	Simulated    bool              `json:"simulated"`
	Rule         string            `json:"rule"`
	Stations     []Station         `json:"stations" nullable:"false" doc:"By name"`
	Clusters     []Cluster         `json:"clusters" nullable:"false"`
	Refused      map[string]uint64 `json:"refused" doc:"Messages that were refused, by reason"`
	DroppedHints uint64            `json:"dropped_hints" doc:"Hints for which the hub had no room"`
	DelayS       float64           `json:"delay_s" doc:"How far the fused picture is behind the clock"`
}

// Uplink is how a station's link to its hub is doing.
type Uplink struct {
	Connected             bool
	Sent, SentBytes       uint64
	Dropped               uint64
	Waiting, WaitingBytes int64
}
