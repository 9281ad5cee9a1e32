package daemon

import (
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"sensed/radio/band"
)

// reloader reads settings again at each SIGHUP.
type reloader struct {
	hangups <-chan os.Signal
	hooks   []reloadHook
	// notes are logged at each SIGHUP.
	notes []string
}

type reloadHook struct {
	what   string
	reload func() error
}

// CatchHangups returns the channel for Config.Hangups. Call it before anything slow, such as
// looking for radios, because a SIGHUP that is not caught ends the process.
func CatchHangups() <-chan os.Signal {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return hangups
}

// on adds a hook, before start. Hooks run one at a time, in the order added.
// One that fails must leave what was in force unchanged.
func (r *reloader) on(what string, reload func() error) {
	r.hooks = append(r.hooks, reloadHook{what, reload})
}

func (r *reloader) start(log *slog.Logger) (stop func()) {
	var running sync.WaitGroup
	stopped := make(chan struct{})
	running.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-r.hangups:
			}
			for _, line := range r.notes {
				log.Info(line)
			}
			for _, h := range r.hooks {
				if err := h.reload(); err != nil {
					log.Error("not reloaded: the old settings stay in force", "what", h.what, "error", err)
				} else {
					log.Info("reloaded", "what", h.what)
				}
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

// reloadLists reports on the lists in force, and has each SIGHUP read them again.
func (p *process) reloadLists(r role) {
	report := func(l Lists) {
		for _, note := range l.Notes {
			p.log.Warn(note)
		}
		unheard := r.Unwatched(l.Channels)
		if inAirband := airbandOnly(unheard); len(inAirband) < len(unheard) && len(inAirband) < len(airbandOnly(l.Channels)) {
			// Lists of airports and scanners hold other bands too, which is no fault at a station in the airband.
			p.log.Info("listed channels in other bands are not watched", "count", len(unheard)-len(inAirband))
			unheard = inAirband
		}
		if len(unheard) > 0 {
			p.log.Warn("a listed channel is outside the tuned span", "channel", unheard[0].Name, "others", len(unheard)-1)
		}
	}
	report(p.Lists)
	p.reloads.on("channel lists", func() error {
		l, err := p.RereadLists()
		if err != nil {
			return err
		}
		report(l)
		return r.Relist(l.Channels)
	})
}

func airbandOnly(channels []band.Channel) []band.Channel {
	return slices.DeleteFunc(slices.Clone(channels), func(c band.Channel) bool { return !band.InAirband(c.FrequencyHz) })
}

// reloadAlerts has each SIGHUP read the alerts' settings again, if they come from a file.
func (p *process) reloadAlerts() {
	if p.RereadAlerts == nil {
		return
	}
	p.reloads.on("alert settings", func() error {
		fresh, needRestart, err := p.RereadAlerts()
		if err != nil {
			return err
		}
		if len(needRestart) > 0 {
			p.log.Warn("these settings have changed, but need a restart", "settings", strings.Join(needRestart, ","))
		}
		p.alerts.Configure(fresh)
		return nil
	})
}
