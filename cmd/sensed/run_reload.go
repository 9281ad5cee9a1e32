package main

import (
	"log/slog"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"sync"
	"syscall"

	"github.com/alecthomas/kong"

	"sensed/internal/config"
)

// reloader reads settings again at each SIGHUP.
type reloader struct {
	hangups chan os.Signal
	hooks   []reloadHook
	notes   []string
}

type reloadHook struct {
	what   string
	reload func() error
}

// newReloader catches SIGHUP from now on, so that an early one waits for start.
func newReloader() *reloader {
	r := &reloader{hangups: make(chan os.Signal, 1)}
	signal.Notify(r.hangups, syscall.SIGHUP)
	return r
}

// on adds a hook, before start. Hooks run one at a time, in the order added.
// One that fails must leave what was in force unchanged.
func (r *reloader) on(what string, reload func() error) {
	r.hooks = append(r.hooks, reloadHook{what, reload})
}

// note adds a line, before start, that is logged at each SIGHUP.
func (r *reloader) note(line string) { r.notes = append(r.notes, line) }

// start runs the hooks at each SIGHUP until stop is called.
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

// alerting is a command that embeds alertFlags.
type alerting interface{ alerts() *alertFlags }

func (f *alertFlags) alerts() *alertFlags { return f }

// rereadFrom starts each reload from the command line and a blank command, so that
// flags still beat the file, and a key that was removed returns to its default.
func (f *alertFlags) rereadFrom(path string, command *kong.Context, blank func() alerting) {
	var inForce []any
	for _, flag := range command.Selected().Flags {
		inForce = append(inForce, flag.Target.Interface())
	}
	f.reread = func() (_ *alertFlags, needRestart []string, err error) {
		fresh := blank()
		parser, err := kong.New(&struct{}{}, command.Model.Vars(), kong.DynamicCommand(command.Selected().Name, "", "", fresh))
		if err != nil {
			return nil, nil, err
		}
		again, err := parser.Parse(command.Args)
		if err != nil {
			return nil, nil, err
		}
		if _, err := config.Load(path, again); err != nil {
			return nil, nil, err
		}
		for i, flag := range again.Selected().Flags {
			if !flag.Tag.Has("reloads") && !reflect.DeepEqual(flag.Target.Interface(), inForce[i]) {
				needRestart = append(needRestart, strings.ReplaceAll(flag.Name, "-", "_"))
			}
		}
		return fresh.alerts(), needRestart, nil
	}
}
