package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"sensed/detect/event"
	"sensed/radio/band"
)

const (
	// eventPrefix begins the kind of an interference event.
	eventPrefix = "event "
	// A noisy site makes an artefact each second, which would push the calls out of the history. After a first rationBurst of
	// a kind, one in each rationEvery is stored. Those on a protected channel have a ration of their own.
	rationEvery, rationBurst = 3 * time.Minute, 600
	// What goes on is stored once it has lasted firstAfterS, and again whenever it has grown by the factor regrowth.
	// An event that hides a channel or touches a protected one is stored at once, and at least every urgentEveryS.
	firstAfterS, regrowth, urgentEveryS = 30, 1.25, 60
	// The rest are written in batches, to spare the disk: after a first batchBurst, one in each batchEvery.
	batchEvery, batchBurst = 5 * time.Minute, 10
	// maxArtefacts bounds those that wait to be written.
	maxArtefacts = 5000
)

// storedArtefact is the JSON of an artefact.
type storedArtefact struct {
	ID          uint64        `json:"id"`
	Run         uint64        `json:"run"`
	Reason      event.Reason  `json:"reason"`
	Channel     string        `json:"channel,omitempty"`
	FrequencyHz float64       `json:"frequency_hz,omitempty"`
	WidthHz     float64       `json:"width_hz,omitempty"`
	CN0DBHz     float64       `json:"cn0_dbhz,omitempty"`
	Covered     event.Covered `json:"covered_channels,omitempty"`
	StartS      float64       `json:"start_s"`
	DurationS   float64       `json:"duration_s"`
	Start       time.Time     `json:"start"`
	Count       int           `json:"count"`
	Surveyed    bool          `json:"surveyed,omitempty"`
	Keyed       bool          `json:"keyed,omitempty"`
	AtEdge      bool          `json:"at_edge,omitempty"`
	Ongoing     bool          `json:"ongoing,omitempty"`
	Simulated   bool          `json:"simulated,omitempty"`
}

func (a *storedArtefact) artefact() event.Artefact {
	return event.Artefact{
		ID: a.ID, Run: a.Run, Reason: a.Reason, Channel: band.Channel{Name: a.Channel}, FrequencyHz: a.FrequencyHz, WidthHz: a.WidthHz, CN0DBHz: a.CN0DBHz, Covered: a.Covered,
		StartS: a.StartS, DurationS: a.DurationS, Start: a.Start, Count: a.Count, Surveyed: a.Surveyed, Keyed: a.Keyed, AtEdge: a.AtEdge, Ongoing: a.Ongoing, Simulated: a.Simulated,
	}
}

// artefactRow is an artefact or an interference event that waits to be written.
type artefactRow struct {
	event.Extent
	json any
}

func newArtefactRow(a event.Artefact) *artefactRow {
	return &artefactRow{a.Extent(), storedArtefact{
		a.ID, a.Run, a.Reason, a.Channel.Name, a.FrequencyHz, a.WidthHz, a.CN0DBHz, a.Covered, a.StartS, a.DurationS, a.Start, a.Count, a.Surveyed, a.Keyed, a.AtEdge, a.Ongoing, a.Simulated,
	}}
}

func newEventRow(e event.InterferenceEvent) *artefactRow {
	row := &artefactRow{e.Extent(), e}
	row.Kind = eventPrefix + row.Kind
	return row
}

type ration struct {
	kind      string
	protected bool
}

// artefactQueue chooses which artefacts and interference events are written, and when.
type artefactQueue struct {
	// waiting holds the latest state of each by its UID. urgent says that one of them should not wait for a batch.
	waiting map[string]*artefactRow
	urgent  bool
	// storedS holds the length at which each that goes on was last queued.
	storedS map[artefactKey]float64
	rations map[ration]*rate.Limiter
	batches *rate.Limiter
}

type artefactKey struct {
	id      uint64
	isEvent bool
}

func newArtefactQueue() artefactQueue {
	return artefactQueue{
		waiting: map[string]*artefactRow{}, storedS: map[artefactKey]float64{}, rations: map[ration]*rate.Limiter{}, batches: rate.NewLimiter(rate.Every(batchEvery), batchBurst),
	}
}

// streamTime is the clock of the rations.
func (j *journal) streamTime() time.Time { return time.UnixMilli(round(j.elapsedS * 1e3)) }

// due reports whether something is to be stored as it stands. protected is asked only the first time.
func (j *journal) due(key artefactKey, kind string, lengthS float64, ongoing, urgent bool, protected func() bool) bool {
	q := &j.artefacts
	lastS, stored := q.storedS[key]
	dueS := max(firstAfterS, regrowth*lastS)
	if urgent {
		dueS = min(regrowth*lastS, lastS+urgentEveryS)
	}
	if ongoing && (lengthS < dueS || stored && lengthS == lastS) {
		return false
	}
	if !stored {
		r := ration{kind, urgent || protected()}
		if q.rations[r] == nil {
			q.rations[r] = rate.NewLimiter(rate.Every(rationEvery), rationBurst)
		}
		// One that goes on is tried again, and an urgent event is never left out.
		if len(q.waiting) >= maxArtefacts || !q.rations[r].AllowN(j.streamTime(), 1) && !urgent {
			if !ongoing {
				j.status.DroppedArtefacts++
			}
			return false
		}
	}
	if q.storedS[key], q.urgent = lengthS, q.urgent || urgent; !ongoing {
		delete(q.storedS, key)
	}
	return true
}

func (j *journal) addArtefacts(u *event.Update) {
	for _, list := range [][]event.Artefact{u.Artefacts, u.Ongoing} {
		for i := range list {
			a := &list[i]
			if !j.due(artefactKey{id: a.ID}, string(a.Reason), a.DurationS, a.Ongoing, false, func() bool { return len(a.Covered.Protected(u.Plan)) > 0 }) {
				continue
			}
			dated := *a
			dated.Run, dated.Start = cmp.Or(a.Run, uint64(j.source)), j.dateOf(a.Start, a.StartS)
			row := newArtefactRow(dated)
			j.artefacts.waiting[row.UID] = row
		}
	}
}

func (j *journal) addInterference(events ...event.InterferenceEvent) {
	for _, e := range events {
		if j.due(artefactKey{e.ID, true}, eventPrefix+string(e.Class), e.DurationS, e.Ongoing, e.LostS > 0 || e.Touches.Name != "", func() bool { return false }) {
			e.Start = j.dateOf(e.Start, e.StartS)
			j.artefacts.waiting[e.UID] = newEventRow(e)
		}
	}
}

// artefactsToWrite returns those that wait, if it is time for them or this write is the last.
func (j *journal) artefactsToWrite(last bool) []*artefactRow {
	q := &j.artefacts
	if len(q.waiting) == 0 || !last && !q.urgent && len(q.waiting) <= maxArtefacts/5 && !q.batches.AllowN(j.streamTime(), 1) {
		return nil
	}
	// Until they are written, each write tries again.
	q.urgent = true
	return slices.SortedFunc(maps.Values(q.waiting), func(a, b *artefactRow) int { return cmp.Compare(a.Place(), b.Place()) })
}

// forget drops the rows that were written, unless they have changed since.
func (q *artefactQueue) forget(written []*artefactRow) {
	for _, row := range written {
		if q.waiting[row.UID] == row {
			delete(q.waiting, row.UID)
		}
	}
	q.urgent = q.urgent && len(q.waiting) > 0
}

func (t *transaction) addArtefact(source int64, row *artefactRow) {
	text, err := json.Marshal(row.json)
	if err != nil {
		return // It has a date or a number that JSON cannot hold, and would block every later write.
	}
	var lowHz, highHz int64
	var channelsHz strings.Builder
	if n := len(row.Covered); n > 0 {
		lowHz, highHz = round(row.Covered[0].FrequencyHz), round(row.Covered[n-1].FrequencyHz)
	}
	for i := 0; lowHz < highHz && i < len(row.Covered); i++ {
		fmt.Fprintf(&channelsHz, " %d ", round(row.Covered[i].FrequencyHz))
	}
	endMS := row.End.UnixMilli()
	if row.Open {
		endMS = farMS
	}
	t.put("artefacts", `(kind, place, end_ms, low_hz, high_hz, channels_hz, json) =
		(excluded.kind, excluded.place, excluded.end_ms, excluded.low_hz, excluded.high_hz, excluded.channels_hz, excluded.json)`,
		source, row.UID, row.Kind, row.Place(), endMS, lowHz, highHz, channelsHz.String(), string(text))
}

// endArtefacts ends those that other sources have left going on, where they were last stored.
func (t *transaction) endArtefacts(own int64) {
	const end, ended = `(place >> 11) + CAST(1000 * (json ->> 'duration_s') AS INTEGER)`, `json_set(json, '$.ongoing', json('false'))`
	t.exec(`UPDATE artefacts INDEXED BY long_artefacts SET end_ms = `+end+`, json = `+ended+`,
		checksum = checksum(source, uid, kind, place, `+end+`, low_hz, high_hz, channels_hz, `+ended+`)
		WHERE end_ms = ? AND end_ms - (place >> 11) > 3600000 AND source != ? AND `+tables()["artefacts"].sound, farMS, own)
}
