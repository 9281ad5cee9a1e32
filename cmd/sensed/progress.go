package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// newBar returns a progress bar, or nil unless standard error is a terminal.
// A bar that cannot be drawn is no reason to stop, so its errors are ignored.
func newBar(description string, steps int64) *progressbar.ProgressBar {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return progressbar.NewOptions64(steps,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(description),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	)
}

// sampleBar draws progress through a stream, if standard error is a terminal.
func sampleBar(description string, samples int64) (advance func(position int64), clearBar func()) {
	bar := newBar(description, samples)
	if bar == nil {
		return func(int64) {}, func() {}
	}
	return func(position int64) { _ = bar.Set64(position) }, func() { _ = bar.Finish() }
}
