package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"

	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/listing"
	"sensed/internal/store/clip"
)

const clipFolder = "clips/"

var clipListing = listing.Listing[clip.Clip]{
	Columns: []rows.Column{
		{Name: "start"}, {Name: "channel"}, {Name: "frequency_hz"}, {Name: "duration_s", Decimals: 3}, {Name: "key_up_s", Decimals: 3}, {Name: "reason"},
		{Name: "cause_uid"}, {Name: "gain_db", Decimals: 1}, {Name: "simulated"}, {Name: "audio"}, {Name: "sigmf"},
	},
	Row: func(c clip.Clip) []any {
		return []any{c.Start, c.Channel, c.FrequencyHz, c.DurationS, c.KeyUpS, c.Reason, c.CauseUID, c.GainDB, c.Simulated, audioFile(c), samplesFile(c)}
	},
}

func audioFile(c clip.Clip) string { return clipFolder + c.ID + clip.AudioExt }

// samplesFile is empty for a clip that is audio only.
func samplesFile(c clip.Clip) string {
	if c.AudioOnly {
		return ""
	}
	return clipFolder + c.ID + clip.SigMFExt
}

// clips has those in the bundle, oldest first. Gone counts those that were deleted before they could be added.
type clips struct {
	All, Shown []clip.Clip
	Gone       int
}

// Of returns the first clip of a call or an event, or nil.
func (c clips) Of(uid string) *clip.Clip {
	if i := slices.IndexFunc(c.All, func(c clip.Clip) bool { return uid != "" && c.CauseUID == uid }); i >= 0 {
		return &c.All[i]
	}
	return nil
}

func byStart(a, b clip.Clip) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.ID, b.ID)) }

// chooseClips returns those of the channel and period, and those of the interference that covered it, wherever they were cut.
func (b *Bundle) chooseClips() []clip.Clip {
	own, _ := b.sources.Clips.Page(b.pagesOf(math.MaxInt), "")
	isOwn := map[string]bool{}
	for _, c := range own {
		isOwn[c.ID] = true
	}
	chosen := slices.DeleteFunc(b.sources.Clips.Clips(), func(c clip.Clip) bool {
		return c.Simulated != b.Simulated || !isOwn[c.ID] && !b.Interference.has(c.CauseUID)
	})
	slices.SortFunc(chosen, byStart)
	return chosen
}

func (b *Bundle) addClips(ctx context.Context, a *archive) error {
	if b.sources.Clips == nil {
		return nil
	}
	for _, c := range b.chooseClips() {
		if err := ctx.Err(); err != nil {
			return err
		}
		added, err := b.addClip(a, c)
		if err != nil {
			return err
		} else if !added {
			b.Clips.Gone++
			continue
		}
		b.Clips.All = append(b.Clips.All, c)
		// A clip that an alert asked for says more than one of the many on a chosen channel.
		alerted := func(c clip.Clip) bool { return slices.Contains(event.AlertKinds(), c.Reason) }
		b.Clips.Shown = keepFirst(b.Clips.Shown, c, func(a, b clip.Clip) bool { return alerted(a) && !alerted(b) })
	}
	if len(b.Clips.All) == 0 {
		return nil
	}
	slices.SortFunc(b.Clips.Shown, byStart)
	return a.add("clips.csv", func(w io.Writer) error { return clipListing.Print(w, "csv", b.Clips.All) })
}

// addClip opens all of its files before it adds any, since a daemon may evict the clip at any time.
func (b *Bundle) addClip(a *archive, c clip.Clip) (added bool, err error) {
	exts := []string{clip.AudioExt}
	if !c.AudioOnly {
		exts = append(exts, clip.SigMFExt)
	}
	files := make([]*os.File, len(exts))
	for i, ext := range exts {
		if files[i], err = b.sources.Clips.Open(c.ID, ext); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		} else if err != nil {
			return false, fmt.Errorf("a clip cannot be read: %w: check that this user may read it", err)
		}
		defer files[i].Close()
	}
	for i, ext := range exts {
		if err := a.copy(clipFolder+c.ID+ext, files[i]); err != nil {
			return false, err
		}
	}
	return true, nil
}
