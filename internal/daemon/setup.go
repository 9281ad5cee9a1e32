package daemon

import (
	"time"

	"sensed/fusion"
	"sensed/internal/fleet/uplink"
	"sensed/internal/station"
	"sensed/internal/store/setup"
)

// Site is what the user has said of a station. Each field may be empty. GPSD is the address that gives its position.
type Site struct {
	Name     string
	Position *fusion.Position
	GPSD     string
}

// locate returns the source of the station's position, or nil.
func (s Site) locate(gps *uplink.GPS) (position func() (fusion.Position, bool), from string) {
	if s.GPSD != "" {
		return gps.Position, setup.FromGPSD
	} else if s.Position != nil {
		return func() (fusion.Position, bool) { return *s.Position, true }, setup.FromSetting
	}
	return nil, ""
}

// describeStation returns what gives the history the set-up in force.
func (p *process) describeStation(cfg StationConfig, st *station.Station, gps *uplink.GPS) func() any {
	k := &setup.Keeper{Fixed: setup.Setup{Version: p.Version, Station: cfg.Site.Name, Source: cfg.Kind}, SetPPM: cfg.Store.SetPPM, Levels: st.Levels}
	k.Position, k.Fixed.PositionFrom = cfg.Site.locate(gps)
	return func() any { return k.Describe(time.Now(), st.Board().Status()) }
}
