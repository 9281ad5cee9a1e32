package report

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"time"

	"sensed/internal/store/history"
	"sensed/internal/store/setup"
	"sensed/radio/band"
	"sensed/radio/level"
)

// Provenance says what made the observations of one radio, or of a hub, for some time.
type Provenance struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	Instrument
}

// Instrument leaves out what an older release did not store, and what a source does not have.
type Instrument struct {
	Version            string   `json:"version,omitempty" doc:"Of the sensed that observed"`
	Detector           string   `json:"detector,omitempty"`
	FalseAlarmsPerHour float64  `json:"false_alarms_per_hour,omitempty"`
	Model              string   `json:"model,omitempty"`
	ModelSHA256        string   `json:"model_sha256,omitempty" doc:"Of the model's file"`
	Radio              string   `json:"radio,omitempty" doc:"Absent on a hub"`
	GainDB             *float64 `json:"gain_db,omitempty" doc:"Absent while it is automatic"`
	AutoGain           bool     `json:"auto_gain,omitempty"`
	SetPPM             *float64 `json:"set_ppm,omitempty" doc:"The correction given with --ppm"`
	PPM                *float64 `json:"ppm,omitempty" doc:"The error that was left after it; absent until verified"`
	Calibration        string   `json:"calibration,omitempty" doc:"The level calibration in words, or none"`

	grid band.Grid
	// listedWidthsHz holds the listed channels outside the airband, by their centres.
	listedWidthsHz map[float64]float64
}

// Provenances returns those of the whole minutes of a period, oldest first. A new one begins only when an Instrument changes.
func Provenances(ctx context.Context, r *history.Reader, since, until time.Time) ([]Provenance, error) {
	period := wholeMinutes(OccupancyQuery{Since: since, Until: until})
	all, latest := []Provenance{}, map[string]int{}
	err := r.Spells(ctx, period.Since, period.Until, func(s history.Spell) {
		for _, in := range instrumentsOf(s.JSON) {
			if i, known := latest[in.Radio]; known && all[i].Until.Equal(s.Since) && reflect.DeepEqual(all[i].Instrument, in) {
				all[i].Until = s.Until
			} else {
				latest[in.Radio], all = len(all), append(all, Provenance{s.Since, s.Until, in})
			}
		}
	})
	slices.SortStableFunc(all, func(a, b Provenance) int { return a.Since.Compare(b.Since) })
	return all, err
}

// instrumentsOf returns one for each radio of a stored set-up, and at least one.
func instrumentsOf(stored string) (all []Instrument) {
	var s setup.Setup
	if json.Unmarshal([]byte(stored), &s) != nil {
		return []Instrument{{}}
	}
	shared := Instrument{
		Version: s.Version, Detector: s.Detector, FalseAlarmsPerHour: s.FalseAlarmsPerHour, Model: s.Model, ModelSHA256: s.ModelSHA256,
		grid: band.Grid{SpacingHz: s.SpacingHz, OriginHz: s.OriginHz}, listedWidthsHz: map[float64]float64{},
	}
	for _, name := range s.Channels {
		if c, err := band.ParseChannel(name); err == nil && !band.InAirband(c.FrequencyHz) {
			c.Listed, c.WidthHz = true, s.Marks[name].WidthHz
			shared.listedWidthsHz[c.FrequencyHz] = shared.grid.ChannelWidthHz(c)
		}
	}
	if len(s.Radios) == 0 {
		return []Instrument{shared}
	}
	for _, r := range s.Radios {
		in := shared
		in.Radio, in.GainDB, in.AutoGain = r.Name, r.GainDB, r.AutoGain
		if r.Frequency != nil {
			if in.SetPPM = &r.Frequency.SetPPM; r.Frequency.Verified {
				in.PPM = &r.Frequency.PPM
			}
		}
		// The first release stored neither a version nor a calibration.
		if s.Version != "" {
			in.Calibration = calibrationText(r.Levels)
		}
		all = append(all, in)
	}
	return all
}

// calibrationText ends with a checksum of the table, so that two calibrations never read alike.
func calibrationText(t *level.Table) string {
	if t == nil {
		return "none"
	}
	text := fmt.Sprintf("points %d, cable loss %g dB", len(t.Points), t.CableLossDB)
	if t.AntennaFactorDBM != nil {
		text += fmt.Sprintf(", antenna factor %g dB/m", *t.AntennaFactorDBM)
	}
	table, _ := json.Marshal(t) // It was read from JSON.
	return fmt.Sprintf("%s, table %08x", text, crc32.ChecksumIEEE(table))
}

// during returns the provenances that reach into the whole minutes of a time. A change is dated a moment late, which may be past the last sample.
func during(all []Provenance, start, end time.Time) (some []Provenance) {
	period := wholeMinutes(OccupancyQuery{Since: start, Until: end})
	for _, p := range all {
		if p.Since.Before(period.Until) && p.Until.After(period.Since) {
			some = append(some, p)
		}
	}
	return some
}

// widthHz returns a channel's width under the latest of some provenances that had the channel.
func widthHz(some []Provenance, frequencyHz float64) float64 {
	for i := len(some) - 1; i >= 0 && !band.InAirband(frequencyHz); i-- {
		if p := &some[i]; p.listedWidthsHz[frequencyHz] > 0 || math.Abs(p.grid.StepOffsetHz(frequencyHz)) < 1 {
			return cmp.Or(p.listedWidthsHz[frequencyHz], p.grid.StepHz(frequencyHz))
		}
	}
	return band.Grid{}.StepHz(frequencyHz)
}
