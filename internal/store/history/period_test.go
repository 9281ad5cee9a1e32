package history

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

// past is a made-up history. One channel has a third of the calls, and some kinds and channels are rare or absent.
type past struct {
	calls     []event.Transmission
	alerts    []event.Alert
	artefacts []event.Artefact
	events    []event.InterferenceEvent
}

var benchDays = flag.Int("days", 365, "the length of BenchmarkYear's history")

// pastDay returns so many calls, a tenth as many artefacts, and a fiftieth as many alerts and events.
func pastDay(day, calls int, channels []band.Channel) (p past) {
	random := rand.New(rand.NewPCG(16, uint64(day)))
	for i := range calls {
		id, start := uint64(day*calls+i+1), noon.Add(time.Duration((float64(day)+float64(i)/float64(calls))*24*float64(time.Hour))).Truncate(time.Millisecond)
		at, kind := 3*int(200*math.Pow(random.Float64(), 5)), event.KindVoice
		if at == 3 {
			kind = event.KindACARS
		} else if random.IntN(10) == 0 {
			kind = event.KindUnknown
		} else if id == 500 {
			kind = event.KindELT
		}
		p.calls = append(p.calls, event.Transmission{
			ID: id, UID: fmt.Sprint("c", id), Channel: channels[at], Start: start, DurationS: 3, Kind: kind, Blocked: random.IntN(200) == 0, CN0DBHz: event.Round(50+8*random.NormFloat64(), 10),
		})
		lengthS, covered := math.Round(math.Exp(5+3*random.NormFloat64())), event.Covered(channels[at:at+1])
		lengthS = min(lengthS, 1e6)
		switch random.IntN(8) {
		case 0:
			covered = channels[at : at+2+random.IntN(24)]
		case 1:
			covered = event.Covered{channels[at], channels[at+6]}
		case 2:
			covered = nil
		}
		if i%10 == 0 {
			p.artefacts = append(p.artefacts, event.Artefact{ID: id, Run: 1, Reason: event.Reasons()[random.IntN(6)], Start: start, DurationS: lengthS, Covered: covered})
		}
		if i%50 == 0 {
			p.events = append(p.events, event.InterferenceEvent{ID: id, UID: fmt.Sprint("i", id), Class: event.Classes()[random.IntN(3)], Start: start, DurationS: lengthS, Covered: covered})
			p.alerts = append(p.alerts, event.Alert{
				ID: id, UID: fmt.Sprint("w", id), Kind: event.AlertKinds()[random.IntN(5)], FrequencyHz: channels[at].FrequencyHz, Start: start, End: start.Add(time.Duration(lengthS) * time.Second),
			})
		}
	}
	return p
}

// storePast writes some days, and returns them if they are few.
func storePast(t testing.TB, days, callsPerDay int) (r *rig, all past) {
	r = newRig(t, Config{Dir: t.TempDir()})
	r.save()
	for day := range days {
		p := pastDay(day, callsPerDay, r.plan.Channels)
		b := batch{source: r.journal.source, ended: p.calls, alerts: p.alerts}
		for _, a := range p.artefacts {
			b.artefacts = append(b.artefacts, newArtefactRow(a))
		}
		for _, e := range p.events {
			b.artefacts = append(b.artefacts, newEventRow(e))
		}
		must(t, transact(r.db, func(t *transaction) { t.add(&b) }))
		if days < 10 {
			all = past{append(all.calls, p.calls...), append(all.alerts, p.alerts...), append(all.artefacts, p.artefacts...), append(all.events, p.events...)}
		}
	}
	return r, all
}

// allPages follows the cursors, and returns the UIDs.
func allPages(t *testing.T, f event.Filter, read func(event.Filter) ([]string, uint64, error)) (uids []string) {
	for more := true; more; more = f.Cursor != 0 {
		page, next, err := read(f)
		if must(t, err); next != 0 && len(page) != f.Limit {
			t.Fatalf("%+v gives a page of %d", f, len(page))
		}
		uids, f.Cursor = append(uids, page...), next
	}
	if !f.OldestFirst {
		slices.Reverse(uids)
	}
	return uids
}

func recordUIDs[R event.Record](read func(context.Context, event.Filter) ([]R, error)) func(event.Filter) ([]string, uint64, error) {
	return func(f event.Filter) (uids []string, next uint64, err error) {
		found, err := read(context.Background(), f)
		page, next := event.Page(f, found)
		for _, r := range page {
			uids = append(uids, r.Extent().UID)
		}
		return uids, next, err
	}
}

func checkRecords[R event.Record](t *testing.T, f event.Filter, all []R, read func(context.Context, event.Filter) ([]R, error)) int {
	var want []string
	for _, r := range all {
		e := r.Extent()
		if (f.Since.IsZero() || !e.End.Before(f.Since)) && (f.Until.IsZero() || e.Start.Before(f.Until)) && (f.Kind == "" || f.Kind == e.Kind) &&
			(f.FrequencyHz == 0 || slices.ContainsFunc(e.Covered, func(c band.Channel) bool { return c.FrequencyHz == f.FrequencyHz })) {
			want = append(want, e.UID)
		}
	}
	if got := allPages(t, f, recordUIDs(read)); !slices.Equal(got, want) {
		t.Errorf("%+v gives %v, want %v", f, got, want)
	}
	return len(want)
}

func TestEveryFilterPagesThroughWhatItPicks(t *testing.T) {
	skipBulk(t)
	r, all := storePast(t, 4, 1500)
	random, found := rand.New(rand.NewPCG(1, 16)), [4]int{}
	for range 60 {
		f := event.Filter{Limit: 5 + random.IntN(200), OldestFirst: random.IntN(2) == 0}
		if random.IntN(3) > 0 {
			f.Since = noon.Add(time.Duration(random.IntN(96*60)) * time.Minute)
		}
		if random.IntN(3) > 0 {
			f.Until = noon.Add(max(0, f.Since.Sub(noon)) + time.Duration(1+random.IntN(30*60))*time.Minute)
		}
		if random.IntN(2) == 0 {
			f.FrequencyHz = r.plan.Channels[random.IntN(7)].FrequencyHz
		}
		with := func(kind string) event.Filter {
			narrowed := f
			narrowed.Kind = []string{"", kind}[random.IntN(2)]
			return narrowed
		}
		found[0] += checkRecords(t, with(event.AlertKinds()[1]), all.alerts, r.reader.Alerts)
		found[1] += checkRecords(t, with(string(event.Reasons()[1])), all.artefacts, r.reader.Artefacts)
		found[2] += checkRecords(t, with(string(event.Classes()[1])), all.events, r.reader.Interference)

		f = with(string(event.Kinds()[random.IntN(6)]))
		f.Blocked, f.MinCN0DBHz = []*bool{nil, nil, new(true), new(false)}[random.IntN(4)], []float64{0, 0, 55.5, 70}[random.IntN(4)]
		var want []string
		for _, c := range all.calls {
			if f.Picks(&c) {
				want = append(want, c.UID)
			}
		}
		if got := allPages(t, f, func(f event.Filter) (uids []string, next uint64, err error) {
			page, next, err := r.Transmissions(t.Context(), f)
			for _, c := range page {
				uids = append(uids, c.UID)
			}
			return uids, next, err
		}); !slices.Equal(got, want) {
			t.Errorf("%+v gives %d calls, want %d", f, len(got), len(want))
		}
		found[3] += len(want)
	}
	if slices.Min(found[:]) < 100 {
		t.Errorf("only %v were compared", found)
	}
}

// BenchmarkYear times the first page of every combination of filters, on 365 days of 10,000 calls, 1,000 artefacts, 200 alerts
// and 200 interference events. It reports the slowest of each list, alone and beside a query that reads every call.
func BenchmarkYear(b *testing.B) {
	r, _ := storePast(b, *benchDays, 10_000)
	var filters []event.Filter
	for _, period := range [][2]time.Time{{}, {noon.AddDate(0, 0, 30), noon.AddDate(0, 0, 31)}, {{}, noon.AddDate(0, 6, 0)}} {
		for _, channel := range []int{-1, 0, 3, 300, 2000} {
			f := event.Filter{Since: period[0], Until: period[1], Limit: 100}
			if channel >= 0 {
				f.FrequencyHz = r.plan.Channels[channel].FrequencyHz
			}
			filters = append(filters, f)
		}
	}
	slowest := func(name string, kinds []string, read func(event.Filter) error, more ...event.Filter) {
		var worst time.Duration
		var culprit event.Filter
		for _, f := range filters {
			for _, f.Kind = range kinds {
				for _, m := range append(more, event.Filter{}) {
					f.MinCN0DBHz, f.Blocked = m.MinCN0DBHz, m.Blocked
					began := time.Now()
					if must(b, read(f)); time.Since(began) > worst {
						worst, culprit = time.Since(began), f
					}
				}
			}
		}
		b.ReportMetric(worst.Seconds()*1e3, "worst-ms-"+name)
		b.Logf("%s: %v for %+v", name, worst, culprit)
	}
	calls := func(f event.Filter) error { _, _, err := r.Transmissions(b.Context(), f); return err }
	records := func(read func(event.Filter) ([]string, uint64, error)) func(event.Filter) error {
		return func(f event.Filter) error { _, _, err := read(f); return err }
	}
	for b.Loop() {
		slowest("calls", []string{"", "voice", "acars", "elt", "vdl2"}, calls, event.Filter{Blocked: new(true)}, event.Filter{Blocked: new(false)},
			event.Filter{MinCN0DBHz: 60}, event.Filter{MinCN0DBHz: 75}, event.Filter{MinCN0DBHz: 80}, event.Filter{MinCN0DBHz: 84}, event.Filter{MinCN0DBHz: 99}, event.Filter{MinCN0DBHz: 66, Blocked: new(true)})
		slowest("alerts", []string{"", event.AlertKinds()[0], event.AlertRadioDown}, records(recordUIDs(r.reader.Alerts)))
		slowest("artefacts", []string{"", string(event.Reasons()[0]), string(event.Ignored)}, records(recordUIDs(r.reader.Artefacts)))
		slowest("interference", []string{"", string(event.Interference), string(event.Sweep)}, records(recordUIDs(r.reader.Interference)))

		ctx, stop := context.WithCancel(b.Context())
		checked := make(chan error)
		go func() { checked <- r.check(ctx) }()
		slowest("calls-beside-a-check", []string{"", "elt"}, calls)
		stop()
		<-checked
	}
}
