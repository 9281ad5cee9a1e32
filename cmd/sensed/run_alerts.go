package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"sensed/detect/event"
	"sensed/internal/alert"
	"sensed/internal/cli/config"
)

// alertFlags are the settings that SIGHUP reads again from --config.
type alertFlags struct {
	AlertsOff       []alertKind  `reloads:"" placeholder:"KIND" help:"Alerts never to raise, such as unlisted_transmitter,blocked_call."`
	StuckMicrophone alertSeconds `reloads:"" default:"30" placeholder:"S" help:"Length from which a call is a stuck microphone (default: ${default})."`
	BroadcastLost   alertSeconds `reloads:"" default:"30" placeholder:"S" help:"Silence after which a continuous channel's broadcast is lost (default: ${default})."`
	NoiseRise       riseDB       `reloads:"" default:"6" placeholder:"DB" help:"Rise of the noise that raises an alert (default: ${default})."`

	// reread is nil without a file.
	reread func() (fresh alert.Settings, needRestart []string, err error)
}

type (
	alertKind    string
	alertSeconds float64
	riseDB       float64
)

// kindName spells a kind as events do, however it was typed.
func kindName(typed string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(typed)))
}

func (k *alertKind) UnmarshalText(text []byte) error {
	name := kindName(string(text))
	if name != "" && !slices.Contains(event.AlertKinds(), name) {
		return fmt.Errorf("%q is not a kind of alert: use %s", text, strings.Join(event.AlertKinds(), ", "))
	}
	*k = alertKind(name)
	return nil
}

func (s *alertSeconds) UnmarshalText(text []byte) error {
	return parseWithin((*float64)(s), text, "s", "seconds", 2, 86400)
}

func (r *riseDB) UnmarshalText(text []byte) error {
	return parseWithin((*float64)(r), text, "db", "dB", 2, 60)
}

func (f *alertFlags) settings() alert.Settings {
	s := alert.Settings{StuckS: float64(f.StuckMicrophone), LostS: float64(f.BroadcastLost), NoiseRiseDB: float64(f.NoiseRise)}
	for _, kind := range f.AlertsOff {
		s.Off = append(s.Off, string(kind))
	}
	return s
}

// alerting is a command that embeds alertFlags.
type alerting interface{ settings() alert.Settings }

// withFile fills a command from the file at path, if one is given, and then serves. Each SIGHUP reads the file into a blank command.
func (f *alertFlags) withFile(path string, command *kong.Context, blank func() alerting, serve func() error) error {
	if path == "" {
		return serve()
	}
	file, err := config.Load(path, command)
	if err != nil {
		return err
	}
	reread := config.Rereader(path, command)
	f.reread = func() (alert.Settings, []string, error) {
		fresh := blank()
		needRestart, err := reread(fresh)
		return fresh.settings(), needRestart, err
	}
	return file.Locate(serve())
}
