package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/psd"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/config"
	"sensed/internal/cli/rows"
	"sensed/internal/spectrum"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

const (
	spanBins, channelBins = 4096, 256
	// plotPoints is about the width of a plot in pixels.
	plotPoints = 1024
)

type spectrumCmd struct {
	File    string      `arg:"" help:"A recording: SigMF, .wav, .sdriq, GQRX .raw, .cu8, .cs8, .cs16 or .cf32."`
	Method  []string    `placeholder:"NAME" default:"welch" help:"One or more of ${spectrum_methods}, or all (default: ${default})."`
	NFFT    *int        `name:"nfft" placeholder:"N" help:"Bins (default: 4096, or 256 for a channel)."`
	Samples *int        `placeholder:"N" help:"Samples in each block that is averaged (default: --nfft; for AR methods, no fewer than its default)."`
	Order   int         `placeholder:"P" help:"Order of the AR methods (default: chosen for each block)."`
	Channel string      `placeholder:"NAME" help:"Only this channel or frequency, such as 132.835 (default: the whole span)."`
	Width   band.Hz     `placeholder:"F" help:"Width around --channel (default: 8.333k in the airband, 25k elsewhere)."`
	From    offsetFlag  `placeholder:"SECONDS" help:"Start, from the first sample, like 1.5 or 5m."`
	To      *offsetFlag `placeholder:"SECONDS" help:"End (default: that of the recording)."`
	recordingFlags
	Plot string     `type:"path" placeholder:"FILE" help:"Draw to a .png or .svg file instead of printing rows."`
	Rows rows.Flags `embed:""`
}

func (c *spectrumCmd) Run(ctx context.Context) error {
	m, err := c.measurement()
	if err != nil {
		return err
	}
	var plot outputFile
	format := chart.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Plot), ".")))
	if c.Plot != "" {
		if format != chart.PNG && format != chart.SVG {
			return config.Bad("plot", fmt.Errorf("%s is not the name of an image: end it in .png or .svg", c.Plot))
		}
		if plot, err = createOutput("plot", c.Plot); err != nil {
			return err
		}
		defer plot.Cleanup()
	}
	file, err := iqfile.Open(c.File, c.settings())
	if err != nil {
		return err
	}
	defer file.Close()
	advance, clearBar := sampleBar("averaging", file.Info().Samples)
	traces, err := m.Measure(ctx, progressSource{file, advance})
	clearBar()
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%s: interrupted, so there is no spectrum", c.File)
	} else if err != nil {
		return err
	}
	if c.Plot == "" {
		return c.print(m.Methods, traces)
	}
	if err := c.chart(m.Methods, traces, file.Info().Simulated).Write(plot, format); err != nil {
		return err
	}
	return plot.finish()
}

// measurement checks the flags and converts them.
func (c *spectrumCmd) measurement() (*spectrum.Measurement, error) {
	m := &spectrum.Measurement{Order: c.Order, Bins: spanBins, FromS: float64(c.From), ToS: math.Inf(1)}
	for _, text := range c.Method {
		named := psd.Methods()
		if !strings.EqualFold(strings.TrimSpace(text), "all") {
			method, err := psd.ParseMethod(text)
			if err != nil {
				return nil, config.Bad("method", err)
			}
			named = []string{method}
		}
		m.Methods = append(m.Methods, slices.DeleteFunc(named, func(method string) bool { return slices.Contains(m.Methods, method) })...)
	}
	if len(m.Methods) == 0 {
		return nil, config.Bad("method", fmt.Errorf("it is empty: give one of %s", strings.Join(psd.Methods(), ", ")))
	}
	if c.Channel != "" {
		var err error
		if m.ChannelHz, err = band.ParseAnyChannel(c.Channel); err != nil {
			return nil, config.Bad("channel", err)
		}
		m.Bins, m.WidthHz = channelBins, cmp.Or(float64(c.Width), band.Grid{}.StepHz(m.ChannelHz))
		if m.WidthHz < 100 {
			return nil, config.Bad("width", fmt.Errorf("%v Hz is too narrow: give at least 100, such as 25k", c.Width))
		}
	} else if c.Width != 0 {
		return nil, config.Bad("width", errors.New("the span has its own width: add --channel"))
	}
	m.ARSamples = m.Bins
	for flag, n := range map[string]*int{"nfft": c.NFFT, "samples": c.Samples} {
		if n != nil && (*n < psd.MinSamples || *n > psd.MaxSamples) {
			return nil, config.Bad(flag, fmt.Errorf("%d is out of range: give from %d to %d", *n, psd.MinSamples, psd.MaxSamples))
		}
	}
	m.Bins = *cmp.Or(c.NFFT, &m.Bins)
	m.Samples, m.ARSamples = *cmp.Or(c.Samples, &m.Bins), *cmp.Or(c.Samples, new(max(m.Bins, m.ARSamples)))
	if c.To != nil {
		if m.ToS = float64(*c.To); m.ToS <= m.FromS {
			return nil, config.Bad("to", fmt.Errorf("%g s is not after --from: give a later time", m.ToS))
		}
	}
	return m, nil
}

// densityDB returns NaN for silence, which rows and charts leave out.
func densityDB(density float64) float64 {
	if db := dsp.DB(density); event.IsLevel(db) {
		return db
	}
	return math.NaN()
}

func (c *spectrumCmd) print(methods []string, traces []psd.Trace) error {
	columns := []rows.Column{{Name: "frequency_hz", Decimals: 3}, {Name: "psd_dbfs_hz", Decimals: 3}, {Name: "method"}}
	if len(methods) == 1 {
		columns = columns[:2]
	}
	out := c.Rows.NewWriter(os.Stdout, columns...)
	for i, trace := range traces {
		for k, density := range trace.Density {
			if err := out.Write([]any{trace.Hz(k), densityDB(density), methods[i]}[:len(columns)]...); err != nil {
				return err
			}
		}
	}
	return out.Close()
}

func (c *spectrumCmd) chart(methods []string, traces []psd.Trace, simulated bool) chart.Chart {
	plot := chart.Chart{
		Title: strings.ToValidUTF8(filepath.Base(c.File), "?"),
		X:     chart.Axis{Label: "Frequency (MHz)"}, Y: chart.Axis{Label: "Density (dBFS/Hz)"},
	}
	if simulated {
		plot.Title += " (simulated)"
	}
	for i, trace := range traces {
		series := chart.Series{Name: methods[i], Plain: true}
		trace = trace.Reduce(plotPoints, true)
		for k, density := range trace.Density {
			series.Points = append(series.Points, chart.Point{X: trace.Hz(k) / 1e6, Y: densityDB(density)})
		}
		plot.Series = append(plot.Series, series)
	}
	return plot
}
