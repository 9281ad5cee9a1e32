package evidence

import (
	"bytes"
	"context"
	"encoding/base64"
	"html/template"
	"io"
	"runtime/debug"
	"time"

	"sensed/internal/store/spectrogram"
	"sensed/radio/band"
)

const (
	// The spectrogram reaches a neighbouring 25 kHz channel or a quarter beyond the interference, but no further than a dongle's span,
	// at which the channel is still 14 pixels wide.
	leastMarginHz, marginShare, mostReachHz = band.WideHz, 0.25, 1.2e6
	// mostCSVCells make about 25 MB of text, which a spreadsheet can open. They hold 18 hours of seconds around one channel.
	mostCSVCells = 3_000_000
	// fineBinHz is the narrowest that is stored.
	fineBinHz = band.NarrowHz / 5
)

// picture is a PNG that the summary holds too.
type picture struct {
	File   string
	Source template.URL
}

// spectra describes the spectrogram. A picture is nil where nothing was observed.
type spectra struct {
	Mean, Peak, CloseUp *picture
	Unit                string
	Damaged             int
}

func (b *Bundle) addSpectrogram(ctx context.Context, a *archive) (err error) {
	if b.sources.Spectrogram == nil {
		return nil
	}
	s, reach := &b.Spectra, b.Interference.reach
	marginHz := max(leastMarginHz, marginShare*(reach.HighHz-reach.LowHz))
	q := spectrogram.Query{Since: later(b.Start, b.first), Until: earlier(b.End, b.end)}
	q.LowHz, q.HighHz = max(reach.LowHz-marginHz, b.FrequencyHz-mostReachHz, 1), min(reach.HighHz+marginHz, b.FrequencyHz+mostReachHz)
	title := "Spectrogram around " + b.Channel.Name
	if s.Mean, err = b.addPicture(ctx, a, "spectrogram.png", title, q); s.Mean == nil {
		return err
	}
	peak := q
	peak.Reduce = spectrogram.Peak
	if s.Peak, err = b.addPicture(ctx, a, "spectrogram-peak.png", title, peak); err != nil {
		return err
	}
	if closeUp, worthIt := b.closeUp(q); worthIt {
		if s.CloseUp, err = b.addPicture(ctx, a, "spectrogram-event.png", "The worst interference on "+b.Channel.Name, closeUp); err != nil {
			return err
		}
	}
	rows := int(mostCSVCells * fineBinHz / (q.HighHz - q.LowHz))
	q.Interval = stepFor(q.Since, q.Until, rows, time.Second, 10*time.Second, time.Minute, 10*time.Minute, time.Hour, 6*time.Hour, day)
	return a.add("spectrogram.csv", func(w io.Writer) error {
		found, err := b.sources.Spectrogram.WriteCSV(ctx, w, q)
		s.Unit, s.Damaged = found.Unit(), max(s.Damaged, found.Damaged)
		return err
	})
}

// closeUp narrows a query to the worst event, with some time before and after. That is worth a picture if it enlarges the event fourfold.
func (b *Bundle) closeUp(whole spectrogram.Query) (q spectrogram.Query, worthIt bool) {
	if b.Interference.Worst == nil {
		return q, false
	}
	e := b.Interference.Worst.Extent()
	around := max(30*time.Second, e.End.Sub(e.Start)/4)
	q = whole
	q.Since, q.Until = later(whole.Since, e.Start.Add(-around)), earlier(whole.Until, e.End.Add(around))
	return q, q.Since.Before(q.Until) && 4*secondsFrom(q.Since, q.Until) <= secondsFrom(whole.Since, whole.Until)
}

// addPicture draws in its turn, so that only one canvas is in memory at a time.
func (b *Bundle) addPicture(ctx context.Context, a *archive, name, title string, q spectrogram.Query) (*picture, error) {
	var png bytes.Buffer
	err := b.inTurn(ctx, func() error {
		// A canvas takes 6 MB. Left to the collector, it would lie beside the last one and beside the garbage of the rows.
		debug.FreeOSMemory()
		found, err := b.sources.Spectrogram.WritePNG(ctx, &png, q, title)
		b.Spectra.Damaged = max(b.Spectra.Damaged, found.Damaged)
		return err
	})
	if err != nil || png.Len() == 0 {
		return nil, err
	}
	p := &picture{name, template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png.Bytes()))}
	if err := a.copy(name, &png); err != nil {
		return nil, err
	}
	return p, nil
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
