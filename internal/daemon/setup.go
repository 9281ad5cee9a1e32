package daemon

import (
	"path/filepath"
	"sync/atomic"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/board"
	"sensed/internal/fleet/uplink"
	"sensed/internal/station"
	"sensed/internal/store/setup"
	"sensed/radio"
	"sensed/radio/level"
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

// describeImport is describeStation for a recording that is analysed. It sets opts.Calibrated, to follow the frequency error.
func describeImport(version string, r Recording, info radio.Info, opts *station.Options) (func() any, error) {
	plan, err := opts.PlanFor(info, opts.Channels)
	if err != nil {
		return nil, err
	}
	status := board.Status{Settings: opts.Settings().Under(plan), Radios: event.Radios{{Name: filepath.Base(r.Path), CenterHz: info.CenterHz, RateHz: info.RateHz}}}
	if info.Gain.Scale != nil {
		status.Radios[0].GainDB = &info.Gain.DB
	}
	k := &setup.Keeper{Fixed: setup.Setup{Version: version, Source: "file"}, Levels: func(string) level.Table { return level.Table{} }}
	var latest atomic.Value
	opts.Calibrated = func(streamS float64, c event.Calibration) {
		status.Radios[0].Calibration = c
		latest.Store(k.Describe(time.Unix(int64(streamS), 0), status))
	}
	opts.Calibrated(0, event.Calibration{})
	return latest.Load, nil
}
