package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// tellSystemd reports that the daemon is ready, and until stop is called feeds the
// watchdog whenever it responds. Outside systemd it does nothing.
func tellSystemd(ctx context.Context, responds func(context.Context) bool, log *slog.Logger) (stop func()) {
	notify := func(state string) {
		if _, err := systemd.SdNotify(false, state); err != nil {
			log.Warn("systemd was not told", "state", state, "error", err)
		}
	}
	timeout, err := systemd.SdWatchdogEnabled(false)
	if err != nil {
		log.Warn("systemd's watchdog will not be fed", "error", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	var telling sync.WaitGroup
	telling.Go(func() {
		notify(systemd.SdNotifyReady)
		// With no watchdog, the timeout is 0 and there are no ticks.
		for tick := time.Tick(timeout / 4); ; {
			select {
			case <-tick:
				if responds(ctx) {
					notify(systemd.SdNotifyWatchdog)
				}
			case <-ctx.Done():
				notify(systemd.SdNotifyStopping)
				return
			}
		}
	})
	return func() {
		cancel()
		telling.Wait()
	}
}
