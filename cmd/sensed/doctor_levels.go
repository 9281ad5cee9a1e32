package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"sensed/internal/cli/config"
	"sensed/internal/cli/rows"
	"sensed/internal/station/doctor"
	"sensed/internal/station/scan"
	"sensed/radio/band"
	"sensed/radio/level"
)

// levelFlags calibrate a radio's levels.
type levelFlags struct {
	Reference     band.Hz  `placeholder:"F" help:"Calibrate on a carrier at this frequency, fed to the radio's input."`
	ReferenceDBm  *float64 `name:"reference-dbm" placeholder:"DBM" help:"That carrier's power, such as --reference-dbm=-70."`
	Levels        string   `type:"path" placeholder:"FILE" help:"Calibrate from a CSV file with the columns gain_db, frequency_mhz, dbm and dbfs."`
	AntennaFactor *float64 `placeholder:"DB" help:"The antenna's factor in dB/m, which field strengths need."`
	CableLoss     *float64 `placeholder:"DB" help:"The loss between antenna and radio, negative with an amplifier (default: 0)."`
}

func (f *levelFlags) given() bool { return *f != levelFlags{} }

// calibrate stores what the flags give, and keeps the rest of the radio's calibration. It then lists the table.
func (c *doctorCmd) calibrate(ctx context.Context) error {
	switch {
	case c.Survey:
		return config.Bad("survey", errors.New("it is made with the antenna off: calibrate in a run of its own"))
	case (c.Reference != 0) != (c.ReferenceDBm != nil):
		return config.Bad("reference", errors.New("a reference has a frequency and a power: give both, like --reference 127M --reference-dbm=-70"))
	case c.Reference != 0 && c.Levels != "":
		return config.Bad("levels", errors.New("a table takes the place of a reference: give one of them"))
	case c.Reference != 0 && c.Reference < 100e3:
		return config.Bad("reference", fmt.Errorf("%g Hz is too low: for megahertz, write %[1]gM", float64(c.Reference)))
	case !c.live():
		return config.Bad("radio", errors.New("only a radio's levels can be calibrated: give a soapy: or rtltcp: radio"))
	}
	var typed []level.Point
	store, err := c.store()
	if err != nil {
		return config.BadDataDir(err)
	}
	if c.Levels != "" {
		if typed, err = level.LoadPoints(c.Levels); err != nil {
			return config.Bad("levels", err)
		}
	}
	if c.Reference != 0 {
		// This keeps it clear of the centre, however far out the crystals are.
		c.Center = cmp.Or(c.Center, band.Hz(math.Round(float64(c.Reference)*(1-200e-6)-15e3)))
	}
	c.Center = cmp.Or(c.Center, doctor.CenterHz)
	spec, err := c.onlySpec()
	if err != nil {
		return err
	}
	src, err := c.opener(spec, scan.Range{})(ctx)
	if err != nil {
		return err
	}
	defer src.Close()
	table := store.Levels(src.Info())
	table.AntennaFactorDBM, table.CableLossDB = cmp.Or(c.AntennaFactor, table.AntennaFactorDBM), *cmp.Or(c.CableLoss, &table.CableLossDB)
	if typed != nil {
		table.Points = typed
	} else if c.Reference != 0 {
		fmt.Fprintln(os.Stderr, "measuring the reference, for half a second at each gain")
		measured, err := doctor.MeasureLevels(ctx, src, doctor.Reference{FrequencyHz: float64(c.Reference), DBm: *c.ReferenceDBm}, c.Gain.db != nil)
		if err != nil {
			return err
		}
		// References at other frequencies or powers add to the table.
		table.Points = append(slices.DeleteFunc(table.Points, func(old level.Point) bool {
			return slices.ContainsFunc(measured, func(p level.Point) bool { return p.GainDB == old.GainDB && p.FrequencyHz == old.FrequencyHz })
		}), measured...)
	}
	if len(table.Points) == 0 {
		return errors.New("nothing was stored, as this radio's levels are not calibrated yet: add --reference or --levels")
	} else if err := table.Validate(); err != nil {
		return fmt.Errorf("nothing was stored, as %w", err)
	}
	path, err := store.SaveLevels(src.Info(), table)
	if err != nil {
		return err
	}
	out := c.Rows.NewWriter(os.Stdout, rows.Column{Name: "gain_db", Decimals: 1}, rows.Column{Name: "frequency_hz"}, rows.Column{Name: "full_scale_dbm", Decimals: 2})
	for _, p := range table.Points {
		if err := out.Write(p.GainDB, p.FrequencyHz, p.FullScaleDBm); err != nil {
			return err
		}
	}
	byGain := func(a, b level.Point) int { return cmp.Compare(a.GainDB, b.GainDB) }
	defer fmt.Fprintf(os.Stderr, "%s: stored, for gains from %g to %g dB. Beyond those, the radio's nominal steps are trusted. sensed run uses it from its next start.\n",
		path, slices.MinFunc(table.Points, byGain).GainDB, slices.MaxFunc(table.Points, byGain).GainDB)
	return out.Close()
}
