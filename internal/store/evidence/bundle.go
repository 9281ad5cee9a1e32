package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"sensed/detect/event"
	"sensed/internal/store/clip"
	"sensed/internal/store/history"
	"sensed/internal/store/spectrogram"
	"sensed/radio/band"
)

// Sources are what a bundle is made from. Only History is required.
type Sources struct {
	History interface {
		Read(func(*history.Reader) error) error
	}
	// TakeTurn precedes each read of the history, and each picture.
	TakeTurn    func(context.Context) (done func(), err error)
	Spectrogram *spectrogram.Reader
	Clips       *clip.Store
	// A daemon has these in memory, and may not have written them yet.
	Alerts       []event.Alert
	Artefacts    []event.Artefact
	Interference []event.InterferenceEvent
}

// Request asks for a bundle.
type Request struct {
	FrequencyHz float64
	// The period is widened to whole minutes. A zero end is that of the history.
	Since, Until time.Time
	// Anonymous leaves out the station's name and position.
	Anonymous bool
	// Version is that of the sensed which makes the bundle, at the time Now.
	Version string
	Now     time.Time
}

// ErrNotObserved is wrapped by Prepare if there is nothing to tell.
var ErrNotObserved = errors.New("nothing was observed")

// Bundle can be written once.
type Bundle struct {
	sources Sources
	// filter picks the channel and the period.
	filter event.Filter
	// first and end bound the minutes of the period in which the station listened. The rows of occupancy and health are step apart.
	first, end time.Time
	step       time.Duration
	// occupancyCSV waits from Prepare to Write.
	occupancyCSV []byte
	summary
}

// Prepare reads how the channel was used in the period.
func Prepare(ctx context.Context, sources Sources, q Request) (*Bundle, error) {
	b := &Bundle{sources: sources, summary: summary{Request: q}}
	err := b.read(ctx, func(r *history.Reader) error {
		oldest, newest, err := r.Extent(ctx, time.Time{}, time.Time{})
		if err != nil {
			return err
		}
		since, until := q.Since.Truncate(time.Minute), minuteAfter(q.Until)
		// Time that has yet to come must not count as not observed.
		if until.After(q.Now) && until.After(newest) {
			until = time.Time{}
		}
		first, last, err := r.Extent(ctx, since, until)
		if err != nil {
			return err
		}
		channels, err := r.Channels(ctx)
		if err != nil {
			return err
		}
		b.Channel = cmp.Or(channels[history.KeyOf(q.FrequencyHz)], band.Channel{Name: fmt.Sprintf("%.3f", q.FrequencyHz/1e6), FrequencyHz: q.FrequencyHz})
		switch {
		case oldest.IsZero():
			return fmt.Errorf("%w yet: try again once the station has listened", ErrNotObserved)
		case first.IsZero():
			return fmt.Errorf("%w in that period: the history runs from %s to %s UTC", ErrNotObserved, oldest.Format(flagLayout), newest.Add(time.Minute).Format(flagLayout))
		}
		b.first, b.end, b.Simulated = first, last.Add(time.Minute), r.Simulated()
		return b.readOccupancy(ctx, r, since, until)
	})
	if err != nil {
		return nil, err
	}
	b.filter = event.Filter{FrequencyHz: q.FrequencyHz, Since: b.Start.Truncate(time.Minute), Until: minuteAfter(b.End), OldestFirst: true}
	return b, nil
}

// flagLayout writes a time as --since takes it.
const flagLayout = "2006-01-02T15:04"

// minuteAfter rounds a time up to a whole minute. The zero time stays as it is.
func minuteAfter(t time.Time) time.Time { return t.Add(time.Minute - 1).Truncate(time.Minute) }

// FileName is a name for the zip.
func (b *Bundle) FileName() string {
	const layout = "20060102T1504Z"
	name := fmt.Sprintf("evidence_%s_%s_%s", b.Channel.Name, b.filter.Since.Format(layout), b.filter.Until.Format(layout))
	if b.Simulated {
		name += "_simulated"
	}
	return name + ".zip"
}

// Write sends the zip to w. After an error, what was sent cannot be opened.
func (b *Bundle) Write(ctx context.Context, w io.Writer) error {
	a := newArchive(w, b.Now)
	// The interference says which alerts, clips and frequencies belong to the channel, so it comes before those.
	for _, add := range []func(context.Context, *archive) error{
		b.addOccupancy, b.addCalls, b.addInterference, b.addArtefacts, b.addAlerts, b.addHealth, b.addStation, b.addSpectrogram, b.addClips, b.addSummary,
	} {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := add(ctx, a); err != nil {
			return err
		}
	}
	return a.close()
}

// read may call do twice, if the history proves to be damaged. do must write nothing to the archive.
func (b *Bundle) read(ctx context.Context, do func(*history.Reader) error) error {
	return b.inTurn(ctx, func() error { return b.sources.History.Read(do) })
}

func (b *Bundle) inTurn(ctx context.Context, do func() error) error {
	if b.sources.TakeTurn != nil {
		done, err := b.sources.TakeTurn(ctx)
		if err != nil {
			return err
		}
		defer done()
	}
	return do()
}
