package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"sensed/internal/config"
	"sensed/internal/doctor"
	"sensed/internal/rows"
	"sensed/internal/state"
	"sensed/internal/station"
	"sensed/radio/band"
	"sensed/radio/soapy"
)

func init() {
	commands = append(commands, kong.DynamicCommand("doctor", "Check a set-up, and say what to change.", "", &doctorCmd{}))
}

// doctorCenterHz is where a radio is checked if the user has not chosen yet.
const doctorCenterHz = 127e6

type doctorCmd struct {
	radioFlags
	Duration sceneLength `default:"10" placeholder:"SECONDS" help:"How long to listen, like 90 or 5m (default: ${default})."`
	Survey   bool        `help:"With the antenna off: mark the lines that the radio makes itself, for run to ignore at this tuning."`
	DataDir  string      `type:"path" placeholder:"DIR" help:"Where run keeps its state (default: ~/.local/state/sensed)."`
	Rows     rows.Flags  `embed:""`
}

func (c *doctorCmd) Run(ctx context.Context) error {
	if c.Survey {
		return c.survey(ctx)
	}
	checks, err := c.examine(ctx)
	if err != nil {
		return err
	}
	out := c.Rows.NewWriter(os.Stdout, rows.Column{Name: "check"}, rows.Column{Name: "result"}, rows.Column{Name: "finding"}, rows.Column{Name: "advice"})
	var failed []string
	for i, name := range doctor.Names() {
		check := doctor.Check{Result: doctor.Unknown, Finding: "not checked"}
		if i < len(checks) {
			check = checks[i]
		}
		if check.Result == doctor.Fail {
			failed = append(failed, name)
		}
		if err := out.Write(name, check.Result, check.Finding, check.Advice); err != nil {
			return err
		}
	}
	if err := out.Close(); err != nil || len(failed) == 0 {
		return err
	}
	return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
}

// examine makes the checks in order, as far as they can be made. Its error is
// about the command, not about the set-up.
func (c *doctorCmd) examine(ctx context.Context) ([]doctor.Check, error) {
	if c.Center == 0 && c.live() {
		c.Center = doctorCenterHz
	}
	access := doctor.Check{Result: doctor.OK, Finding: "the source opens, and state can be kept"}
	store, err := c.store()
	if err != nil {
		access = doctor.Check{Result: doctor.Warn, Finding: "no state can be kept: " + err.Error(), Advice: "set --data-dir to a directory that this user can write to"}
	}
	st, err := c.open(ctx, store)
	if _, bad := errors.AsType[*config.SettingError](err); bad || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	} else if errors.Is(err, soapy.ErrNoAccess) {
		return []doctor.Check{{Result: doctor.OK, Finding: "the radio is found"}, failedCheck(err)}, nil
	} else if err != nil {
		return []doctor.Check{failedCheck(err)}, nil
	}
	info := st.Source()
	name := info.Name
	if info.Simulated {
		name += " (simulated)"
	}
	driver := doctor.Check{Result: doctor.OK, Finding: fmt.Sprintf("%s at %v, %v %v samples a second", name, band.Hz(info.CenterHz), band.Hz(info.RateHz), info.Format)}
	hearing, fault := c.listen(ctx, st)
	if ctx.Err() != nil {
		return nil, errors.New("interrupted before the checks were made")
	}
	return append([]doctor.Check{driver, access}, doctor.Judge(hearing, fault, c.PPM)...), nil
}

// failedCheck splits an error, which ends in its remedy, into finding and advice.
func failedCheck(err error) doctor.Check {
	check := doctor.Check{Result: doctor.Fail, Finding: err.Error()}
	if i := strings.LastIndex(check.Finding, ": "); i >= 0 {
		check.Finding, check.Advice = check.Finding[:i], check.Finding[i+2:]
	}
	return check
}

// survey stores the lines that are heard, and lists them.
func (c *doctorCmd) survey(ctx context.Context) error {
	if c.Duration < doctor.MinSurveyS {
		return badSetting("duration", fmt.Errorf("%g s is too short for a survey: give %d s or more", float64(c.Duration), doctor.MinSurveyS))
	}
	store, err := c.store()
	if err != nil {
		return badDataDir(err)
	}
	// An earlier survey has no say in this one.
	st, err := c.open(ctx, state.Store{})
	if err != nil {
		return err
	}
	hearing, err := c.listen(ctx, st)
	if err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	if err := doctor.CheckSurvey(hearing); err != nil {
		return err
	}
	lines := doctor.Lines(hearing)
	var linesHz []float64
	for _, line := range lines {
		linesHz = append(linesHz, line.FrequencyHz)
	}
	path, err := store.SaveSurvey(hearing.Source, linesHz)
	if err != nil {
		return err
	}
	out := c.Rows.NewWriter(os.Stdout, rows.Column{Name: "frequency_hz"}, rows.Column{Name: "cn0_dbhz", Decimals: 1}, rows.Column{Name: "simulated"})
	for _, line := range lines {
		if err := out.Write(line.FrequencyHz, line.CN0DBHz, hearing.Source.Simulated); err != nil {
			return err
		}
	}
	defer fmt.Fprintf(os.Stderr, "%s: lines marked: %d. Put the antenna back.\n", path, len(lines))
	return out.Close()
}

// store returns the data directory, having tried to write to it.
func (c *doctorCmd) store() (state.Store, error) {
	dir, err := useDataDir(c.DataDir)
	if err != nil {
		return state.Store{}, err
	}
	return state.Store{Dir: dir, SetPPM: c.PPM}, checkWritable(dir)
}

func (c *doctorCmd) listen(ctx context.Context, st *station.Station) (station.Hearing, error) {
	if st.Source().Live {
		fmt.Fprintf(os.Stderr, "listening for %g s\n", float64(c.Duration))
	}
	return st.Listen(ctx, float64(c.Duration))
}
