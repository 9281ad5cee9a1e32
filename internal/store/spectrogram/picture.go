package spectrogram

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"sensed/internal/cli/chart"
)

// WritePNG draws what a query finds, with labelled axes and a colour scale. It writes nothing unless something was observed.
func (r *Reader) WritePNG(ctx context.Context, w io.Writer, q Query, title string) (Found, error) {
	v, err := r.View(ctx, q, chart.WaterfallRows, chart.WaterfallColumns)
	if err != nil {
		return Found{}, err
	}
	if !v.Observed {
		return v.Found, nil
	}
	if v.Simulated {
		title += " (simulated)"
	}
	baseDB, figure := v.BaseDBFSHz+v.offsetDB(), [...]string{Mean: "Mean", Peak: "Peak"}[v.Reduce]
	lowest, highest := v.colourRange()
	return v.Found, chart.Waterfall{
		Title: title, Subtitle: fmt.Sprintf("%v, in cells of %s by %.4g kHz", v.Extent, lengthText(v.StepS), v.StepHz/1e3),
		X:     chart.Axis{Label: "Frequency (MHz)", Min: v.LowHz / 1e6, Max: v.HighHz / 1e6},
		Scale: chart.Axis{Label: fmt.Sprintf("%s density (%s)", figure, v.Unit()), Min: baseDB + lowest*StepDB, Max: baseDB + highest*StepDB},
		Since: v.Since, Until: v.Until, Cells: v.Levels, Columns: v.Bins, Base: baseDB, Step: StepDB, Blank: "Not observed",
	}.WritePNG(w)
}

// StepToDraw returns the Config.Step with which a recording of some length fills a picture best.
func StepToDraw(lengthS float64) time.Duration {
	// The shortest holds two slices, so that no row is left empty.
	for _, step := range []time.Duration{50 * time.Millisecond, 100 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond} {
		if lengthS < step.Seconds()*chart.WaterfallRows {
			return step
		}
	}
	return time.Second
}

// colourRange returns the bytes at the two ends of the colours: just under the noise, and at the strongest cell.
func (v *View) colourRange() (lowest, highest float64) {
	// A narrower range would make noise look like signals. A wider one would lose weak calls in the noise's colour.
	const noiseShare, belowNoise, narrowest, widest = 0.05, 1 / StepDB, 20 / StepDB, 60 / StepDB
	var counts [math.MaxUint8 + 1]int
	for _, cell := range v.Levels {
		counts[cell]++
	}
	observed, below := len(v.Levels)-counts[0], 0
	for cell := 1; cell < len(counts); cell++ {
		if float64(below) <= noiseShare*float64(observed) {
			lowest = float64(cell) - belowNoise
		}
		if below += counts[cell]; counts[cell] > 0 {
			highest = float64(cell)
		}
	}
	return lowest, max(lowest+narrowest, min(highest, lowest+widest))
}

func lengthText(s float64) string {
	switch {
	case s >= 2*time.Hour.Seconds():
		return fmt.Sprintf("%.4g h", s/time.Hour.Seconds())
	case s >= 2*time.Minute.Seconds():
		return fmt.Sprintf("%.4g min", s/time.Minute.Seconds())
	}
	return fmt.Sprintf("%.4g s", s)
}
