package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"sensed/api"
	"sensed/internal/alert"
)

// alertFlags are the settings that SIGHUP reads again from --config.
type alertFlags struct {
	AlertsOff       []alertKind  `reloads:"" placeholder:"KIND" help:"Alerts never to raise, such as unlisted_transmitter,blocked_call."`
	StuckMicrophone alertSeconds `reloads:"" default:"30" placeholder:"S" help:"Length from which a call is a stuck microphone (default: ${default})."`
	BroadcastLost   alertSeconds `reloads:"" default:"30" placeholder:"S" help:"Silence after which a continuous channel's broadcast is lost (default: ${default})."`
	NoiseRise       riseDB       `reloads:"" default:"6" placeholder:"DB" help:"Rise of the noise that raises an alert (default: ${default})."`

	// reread is nil without a file.
	reread func() (fresh *alertFlags, needRestart []string, err error)
}

type (
	alertKind    string
	alertSeconds float64
	riseDB       float64
)

func (k *alertKind) UnmarshalText(text []byte) error {
	name := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(string(text))))
	if name != "" && !slices.Contains(api.AlertKinds(), name) {
		return fmt.Errorf("%q is not a kind of alert: use %s", text, strings.Join(api.AlertKinds(), ", "))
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

// startAlerts watches board until the engine is closed.
func (f *alertFlags) startAlerts(board *api.Board, evidence func(string, api.Transmission), record func(api.Alert), reloads *reloader, log *slog.Logger) *alert.Engine {
	engine := alert.New(board, f.settings(), alert.Hooks{Evidence: evidence, Changed: func(a api.Alert) {
		record(a)
		if a.Active {
			log.Warn("alert", "kind", a.Kind, "severity", a.Severity, "message", a.Message)
		} else {
			log.Info("alert cleared", "kind", a.Kind, "on", cmp.Or(a.Channel, a.Radio))
		}
	}})
	if f.reread != nil {
		reloads.on("alert settings", func() error {
			fresh, needRestart, err := f.reread()
			if err != nil {
				return err
			}
			if len(needRestart) > 0 {
				log.Warn("these settings have changed, but need a restart", "settings", strings.Join(needRestart, ","))
			}
			engine.Configure(fresh.settings())
			return nil
		})
	}
	return engine
}
