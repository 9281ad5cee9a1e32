package evidence

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"sensed/detect/event"
	"sensed/internal/listing"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
)

// figure is one thing that is measured of the ground transmitter or its channel.
type figure struct {
	Name, Unit string
	of         func(*event.Figures) event.Optional
	// A figure with a leastSpan is drawn, on a scale of at least that, so that small changes do not look large.
	leastSpan float64
	values    []float64
	slots     []extremes
}

func newFigures() []*figure {
	return []*figure{
		{Name: "Level", Unit: "dB-Hz", leastSpan: 20, of: func(f *event.Figures) event.Optional { return f.CN0DBHz }},
		{Name: "Power in the receiver", Unit: "dBFS", of: func(f *event.Figures) event.Optional { return f.PowerDBFS }},
		{Name: "Power at the antenna", Unit: "dBm", of: func(f *event.Figures) event.Optional { return f.PowerDBm }},
		{Name: "Frequency error", Unit: "Hz", leastSpan: 400, of: func(f *event.Figures) event.Optional { return f.OffsetHz }},
		{Name: "Depth of modulation", Unit: "%", of: func(f *event.Figures) event.Optional {
			return event.Optional{Value: 100 * f.Depth.Value, Known: f.Depth.Known}
		}},
		{Name: "Noise in the channel", Unit: "dBFS/Hz", leastSpan: 20, of: func(f *event.Figures) event.Optional { return f.NoiseDBFSHz }},
	}
}

// Spread returns the lowest, the median and the highest.
func (f *figure) Spread() [3]float64 {
	slices.Sort(f.values)
	return [3]float64{f.values[0], f.values[len(f.values)/2], f.values[len(f.values)-1]}
}

// health holds the figures that were measured at all. Heard says that some are a transmitter's, and not only the noise.
type health struct {
	Figures []*figure
	Heard   bool
}

func (b *Bundle) addHealth(ctx context.Context, a *archive) error {
	var text *bytes.Buffer
	err := b.read(ctx, func(r *history.Reader) (writeErr error) {
		text, b.Health = &bytes.Buffer{}, health{Figures: newFigures()}
		out := asCSV.NewWriter(text, listing.TransmitterColumns...)
		err := report.TransmitterSteps(ctx, r, b.filter, b.step, func(p report.TransmitterPoint) {
			writeErr = cmp.Or(writeErr, out.Write(listing.TransmitterRow(p, b.Channel, b.Simulated)...))
			b.Health.Heard = b.Health.Heard || p.CN0DBHz.Known
			for _, f := range b.Health.Figures {
				if v := f.of(&p.Figures); v.Known {
					f.values, f.slots = append(f.values, v.Value), b.Timeline.addValue(f.slots, p.Start, v.Value)
				}
			}
		})
		return cmp.Or(err, writeErr, out.Close())
	})
	if err != nil {
		return err
	}
	b.Health.Figures = slices.DeleteFunc(b.Health.Figures, func(f *figure) bool { return len(f.values) == 0 })
	return a.copy("transmitter.csv", text)
}
