package history

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"sensed/radio/band"
)

// relabel returns what history keeps of a channel. A label lasts until a list gives another, so that
// a run without the list leaves the older reports as they were. So does the name that came with it.
func relabel(stored, now band.Channel, imported bool) band.Channel {
	if stored.Name != "" && !now.Listed && now.Label == "" && (imported || stored.Label != "") {
		return stored
	}
	return band.Channel{FrequencyHz: now.FrequencyHz, Name: now.Name, Label: cmp.Or(now.Label, stored.Label)}
}

// storeChannels stores the channels' names and labels, if they have changed.
func (t *transaction) storeChannels(before, channels []band.Channel, imported bool) {
	if slices.Equal(before, channels) {
		return
	}
	for _, c := range channels {
		var stored band.Channel
		t.scan([]any{&stored.Name, &stored.Label}, `SELECT name, label FROM channels WHERE frequency_hz = ?`, round(c.FrequencyHz))
		if kept := relabel(stored, c, imported); kept.Name != stored.Name || kept.Label != stored.Label {
			t.put("channels", `name = excluded.name, label = excluded.label`, round(c.FrequencyHz), kept.Name, kept.Label)
		}
	}
}

// Channels returns the latest name and label of every channel.
func (r *Reader) Channels(ctx context.Context) (map[Key]band.Channel, error) {
	channels := map[Key]band.Channel{}
	err := r.each(ctx, func(rows *sql.Rows) error {
		var c band.Channel
		err := rows.Scan(&c.FrequencyHz, &c.Name, &c.Label)
		channels[KeyOf(c.FrequencyHz)] = c
		return err
	}, `SELECT frequency_hz, name, label FROM channels WHERE `+r.sound("channels"))
	for _, c := range r.unwritten.channels {
		channels[KeyOf(c.FrequencyHz)] = relabel(channels[KeyOf(c.FrequencyHz)], c, false)
	}
	return channels, err
}
