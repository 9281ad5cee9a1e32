package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// rig plays a live station with clocks of its own, and writes only when told to.
type rig struct {
	testing.TB
	*Store
	plan    *band.Plan
	ledger  []event.Tally
	step    time.Duration
	elapsed time.Duration
	lastID  uint64
	onAir   map[int]event.Transmission
	events  []event.Call
	health  []error
	// uneven gives the channels as many different observed times as a hopping radio does.
	uneven bool
}

func newRig(t testing.TB, cfg Config) *rig {
	t.Helper()
	r := &rig{TB: t, onAir: map[int]event.Transmission{}}
	r.plan, _ = band.NewPlan(120e6, 121e6, 0, nil)
	r.ledger = make([]event.Tally, len(r.plan.Channels))
	cfg.wall, cfg.uptime = r.now, func() time.Duration { return r.elapsed }
	cfg.Health = func(err error) { r.health = append(r.health, err) }
	cfg.Settings = func() any { return map[string]string{"detector": "carrier"} }
	var err error
	if r.Store, err = Open(cfg); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.release)
	return r
}

func (r *rig) now() time.Time { return noon.Add(r.step + r.elapsed) }

func (r *rig) keyUp(i int) {
	r.lastID++
	c := r.plan.Channels[i]
	r.onAir[i] = event.Transmission{
		ID: r.lastID, UID: fmt.Sprintf("%x-%d", r.journal.source, r.lastID), Channel: band.Channel{Name: c.Name, FrequencyHz: c.FrequencyHz}, StartS: r.elapsed.Seconds(), Start: r.now(),
		CN0DBHz: 50.5, PowerDBFS: -31.3, BandwidthHz: 6100, Depth: 0.85, HasDepth: true, GainDB: event.Decibels(0, true), PowerDBm: event.Decibels(-90, true), OffsetHz: 12.3, Confidence: 0.9991, Kind: "voice", Significant: true, Evidence: event.Evidence{1.5},
	}
	r.events = append(r.events, event.Call{Transmission: r.onAir[i]})
}

func (r *rig) keyDown(i int) event.Transmission {
	t := r.onAir[i]
	t.DurationS = r.elapsed.Seconds() - t.StartS
	delete(r.onAir, i)
	r.events = append(r.events, event.Call{Transmission: t, Ended: true})
	r.listen(0)
	return t
}

func (r *rig) listen(d time.Duration) {
	r.elapsed += d
	for i := range r.ledger {
		r.ledger[i] = event.Tally{ObservedS: d.Seconds()}
		if r.uneven {
			r.ledger[i].ObservedS *= 1 - float64(i/12%2)/2
		}
	}
	for i := range r.onAir {
		r.ledger[i].BusyS = d.Seconds()
	}
	r.Observe(&event.Update{ElapsedS: r.elapsed.Seconds(), Plan: r.plan, Ledger: r.ledger, Calls: r.events})
	r.events = nil
}

func (r *rig) call(i int, d time.Duration) event.Transmission {
	r.keyUp(i)
	r.listen(d)
	return r.keyDown(i)
}

func (r *rig) save() {
	r.Helper()
	if err := r.Flush(); err != nil {
		r.Fatal(err)
	}
}

// contents is what a history says of channel 0, and its transmissions.
type contents struct {
	observedMS int64
	busyMS     []int64
	calls      []event.Transmission
}

func readAll(t testing.TB, r *Reader) (c contents) {
	t.Helper()
	err := r.Minutes(context.Background(), time.Time{}, time.Time{}, func(m *Minute) error {
		for _, run := range m.Runs {
			if run.First == 0 {
				c.observedMS += run.ObservedMS
			}
		}
		for _, s := range m.Signals {
			if s.Key == 0 {
				c.busyMS = append(c.busyMS, s.BusyMS)
			}
		}
		return nil
	})
	if err == nil {
		c.calls, _, err = r.Transmissions(context.Background(), event.Filter{Limit: 1e6})
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func onDisk(t testing.TB, dir string) contents {
	t.Helper()
	r, err := OpenReader(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	return readAll(t, r)
}

func TestBusyTimeIsSplitAtMinutes(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir})
	r.listen(50 * time.Second)
	r.keyUp(0)
	r.listen(75 * time.Second)
	heard := r.onAir[0]
	heard.Hearers = []event.Hearer{{Station: "north", CN0DBHz: 50.5}, {Station: "south"}}
	r.onAir[0] = heard
	want := r.keyDown(0)
	r.save()
	if got := onDisk(t, dir); got.observedMS != 125_000 || !slices.Equal(got.busyMS, []int64{10_000, 60_000, 5000}) || !reflect.DeepEqual(got.calls, []event.Transmission{want}) {
		t.Errorf("got %+v, want the call %+v", got, want)
	}
}

func TestACallOnAirOutlastsACrash(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir})
	r.keyUp(0)
	r.Observe(event.Alert{ID: 1, Kind: event.AlertOverload, Start: noon, Active: true, Message: "first"})
	r.Observe(event.Alert{ID: 1, Kind: event.AlertOverload, Start: noon, Active: true, Message: "second"})
	for range 5 {
		r.listen(writeEvery)
		r.save()
	}
	r.release()
	next := newRig(t, Config{Dir: dir})
	next.save()
	next.save()
	if got := onDisk(t, dir); len(got.calls) != 1 || !got.calls[0].Cut || got.calls[0].DurationS != 30 || !slices.Equal(got.busyMS, []int64{30_000}) {
		t.Errorf("got %+v", got)
	}
	if alerts, err := next.reader.Alerts(t.Context(), event.Filter{Limit: 9}); err != nil || len(alerts) != 1 || alerts[0].Active || alerts[0].Message != "second" {
		t.Errorf("alerts are %+v, %v", alerts, err)
	}
}

func TestPagesJoinDiskAndMemory(t *testing.T) {
	r := newRig(t, Config{Dir: t.TempDir()})
	var want []event.Transmission
	for i := range 30 {
		if call := r.call(i%2, time.Second); i%2 == 0 && i >= 4 {
			want = slices.Insert(want, 0, call)
		}
		if i == 17 {
			r.save()
		}
	}
	var got []event.Transmission
	for f := (event.Filter{FrequencyHz: 118e6, Kind: "Voice", MinCN0DBHz: 50, Since: noon.Add(4 * time.Second), Limit: 4}); ; {
		page, next, err := r.Transmissions(t.Context(), f)
		if got, f.Cursor = append(got, page...), next; err != nil {
			t.Fatal(err)
		} else if next == 0 {
			break
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	_ = r.Read(func(view *Reader) error {
		if got := readAll(t, view).observedMS; got != 30_000 {
			t.Errorf("%d ms were observed", got)
		}
		return nil
	})
}

func TestOnlyRunningTimeMakesHistoryOld(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir, MaxAge: time.Hour})
	for _, step := range []time.Duration{0, 150 * 24 * time.Hour, -5 * time.Second} {
		r.step += step
		r.call(0, 10*time.Minute)
		r.save()
	}
	r.release()
	r = newRig(t, Config{Dir: dir, MaxAge: time.Hour})
	r.step = 300 * 24 * time.Hour
	r.save()
	if got := onDisk(t, dir); len(got.calls) != 3 || got.observedMS != 30*60_000 {
		t.Fatalf("after the steps: %+v", got)
	}
	r.elapsed += 45 * time.Minute
	r.save()
	if got := onDisk(t, dir); len(got.calls) != 2 || got.observedMS != 20*60_000 {
		t.Errorf("after 75 minutes of running: %+v", got)
	}
}

func TestTheOldestGoWhenTheFileIsTooLarge(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir, MaxBytes: 300e3})
	var last event.Transmission
	for i := range 2000 {
		if last = r.call(0, time.Second); i%50 == 49 {
			r.save()
		}
	}
	// Pruning stops early on a slow machine, and goes on at the next write.
	r.save()
	r.release()
	stat, _ := os.Stat(Path(dir, false))
	got := onDisk(t, dir).calls
	if stat.Size() > 300e3 || len(got) < 100 || got[0].ID != last.ID || got[len(got)-1].ID != last.ID-uint64(len(got))+1 {
		t.Errorf("%d bytes hold %d calls", stat.Size(), len(got))
	}
}

func TestWritingResumesAfterAFullDisk(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir})
	r.call(0, time.Second)
	r.save()
	limit := func(pages int) {
		if _, err := r.db.Exec(fmt.Sprintf("PRAGMA max_page_count = %d", pages)); err != nil {
			t.Fatal(err)
		}
	}
	limit(1)
	for range 200 {
		r.call(0, time.Second)
	}
	if first, second := r.Flush(), r.Flush(); first == nil || second == nil || r.Status().FailedWrites != 2 {
		t.Fatal("the disk was not full")
	}
	limit(1e6)
	r.save()
	if got := onDisk(t, dir); len(got.calls) != 201 || got.observedMS != 201_000 || len(r.health) != 2 || r.health[0] == nil || r.health[1] != nil {
		t.Errorf("%d calls in %d ms, and health %v", len(got.calls), got.observedMS, r.health)
	}
}

func TestReadersNeverHoldUpAWrite(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir})
	r.save()
	// These stand for the daily check and a long report. A write that waited for them would hang.
	for range r.reader.db.Stats().MaxOpenConnections {
		busy, err := r.reader.db.Conn(t.Context())
		must(t, err)
		defer busy.Close()
	}
	r.call(0, time.Second)
	if r.save(); len(onDisk(t, dir).calls) != 1 {
		t.Error("the call was not written")
	}
}

func TestTheQueueIsBounded(t *testing.T) {
	r := newRig(t, Config{Dir: t.TempDir()})
	r.plan.Channels, r.ledger = r.plan.Channels[:1], r.ledger[:1]
	for range 6000 {
		r.call(0, 10*time.Second)
	}
	if s := r.Status(); s.DroppedTransmissions != 6000-maxEnded || math.Abs(float64(s.DroppedMinutes)-(1000-maxMinutes)) > 1 {
		t.Errorf("%+v", s)
	}
}

func TestANewerSchemaIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir})
	r.save()
	if _, err := r.db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (?, 1)`, schemaVersion+1); err != nil {
		t.Fatal(err)
	}
	r.release()
	before, _ := os.ReadFile(Path(dir, false))
	_, daemonErr := Open(Config{Dir: dir})
	_, importErr := Open(Config{Dir: dir, Import: true})
	_, readErr := OpenReader(dir, false)
	after, _ := os.ReadFile(Path(dir, false))
	if !errors.Is(daemonErr, errNewer) || !errors.Is(importErr, errNewer) || !errors.Is(readErr, errNewer) || !bytes.Equal(before, after) {
		t.Error(daemonErr, importErr, readErr, len(before), len(after))
	}
}

func TestAFileThatIsNoDatabaseIsSetAside(t *testing.T) {
	content := bytes.Repeat([]byte("not a database "), 999)
	dir := image{main: content}.restore(t)
	r := newRig(t, Config{Dir: dir})
	r.call(0, time.Second)
	r.save()
	if kept, _ := os.ReadFile(filepath.Join(dir, r.Status().Damage.KeptAs)); !bytes.Equal(kept, content) || len(onDisk(t, dir).calls) != 1 {
		t.Error("the old file changed, or the new one lacks the call")
	}
}

func TestAReplayReplacesAResultOnlyOnceItIsComplete(t *testing.T) {
	dir := t.TempDir()
	for i, run := range []struct {
		calls, want int
		complete    bool
	}{{1, 1, false}, {3, 3, true}, {2, 3, false}, {4, 4, true}} {
		r := newRig(t, Config{Dir: dir, Fingerprint: "same", Origin: noon})
		for range run.calls {
			r.call(0, time.Second)
			r.save()
		}
		if served, _, err := r.Transmissions(t.Context(), event.Filter{Limit: 99}); len(served) != run.calls {
			t.Errorf("run %d serves %d calls: %v", i, len(served), err)
		}
		if _, err := Open(Config{Dir: dir, Import: true, Fingerprint: "same"}); err == nil {
			t.Error("an analysis began during the replay")
		}
		if run.complete {
			r.Complete()
		}
		must(t, r.Close(true))
		if got := onDisk(t, dir); len(got.calls) != run.want || got.observedMS != int64(run.want)*1000 || r.Replaced() != run.complete {
			t.Errorf("run %d: %+v", i, got)
		}
	}
}

func TestALabelLastsUntilAListGivesAnother(t *testing.T) {
	dir := t.TempDir()
	for _, run := range []struct {
		given band.Channel
		want  string
	}{
		{band.Channel{Name: "118.005", Label: "Tower", Listed: true}, "118.005 Tower"}, {band.Channel{Name: "118.000"}, "118.005 Tower"},
		{band.Channel{Name: "118.000", Listed: true}, "118.000 Tower"}, {band.Channel{Name: "118.000", Label: "Ground", Listed: true}, "118.000 Ground"},
	} {
		r := newRig(t, Config{Dir: dir})
		r.plan.Channels[0], r.plan.Channels[0].FrequencyHz = run.given, 118e6
		r.listen(time.Second)
		check := func(view *Reader) error {
			channels, err := view.Channels(t.Context())
			if got := channels[0].Name + " " + channels[0].Label; got != run.want {
				t.Errorf("%+v gives %q", run.given, got)
			}
			return err
		}
		must(t, r.Read(check))
		must(t, r.Close(true))
		stored, err := OpenReader(dir, false)
		must(t, err)
		must(t, cmp.Or(stored.Read(check), stored.Close()))
	}
}

func TestARecordingCountsOnce(t *testing.T) {
	dir := t.TempDir()
	for i, run := range []struct {
		calls, want int
		whole       bool
	}{{1, 0, false}, {3, 3, true}, {2, 3, false}, {4, 4, true}} {
		r := newRig(t, Config{Dir: dir, Import: true, Fingerprint: "same", Origin: noon})
		for range run.calls {
			r.call(0, time.Second)
			r.save()
		}
		if err := r.Close(run.whole); err != nil {
			t.Fatal(err)
		}
		if got := onDisk(t, dir); len(got.calls) != run.want || got.observedMS != int64(run.want)*1000 {
			t.Errorf("run %d: %+v", i, got)
		}
	}
}

// testdata holds the same few minutes in each schema. The files are never made
// again, and a new schema must add its own.
func TestEveryVersionStillOpens(t *testing.T) {
	skipBulk(t)
	for version := 1; version <= schemaVersion; version++ {
		t.Run(strconv.Itoa(version), func(t *testing.T) { openFixture(t, version) })
	}
}

func openFixture(t *testing.T, version int) {
	content, err := os.ReadFile("testdata/v" + strconv.Itoa(version) + ".db")
	must(t, err)
	dir := image{main: content}.restore(t)
	got := onDisk(t, dir)
	if got.observedMS != 125_000 || !slices.Equal(got.busyMS, []int64{10_000, 60_000, 5000}) || len(got.calls) != 1 ||
		got.calls[0].Name != "118.000" || got.calls[0].Evidence[0] != 1.5 || !got.calls[0].Start.Equal(noon.Add(50*time.Second)) {
		t.Fatalf("%+v", got)
	}
	if c := got.calls[0]; slices.Equal(c.HeardBy(), []string{"north", "south"}) != (version >= 2) || c.Simulated != (version >= 3) ||
		(c.BandwidthHz == 6100 && c.Depth == 0.85) != (version >= 4) || c.HasDepth != (version >= 4) || c.GainDB.Known != (version >= 5) ||
		(c.PowerDBm.Value == -88.5 && c.FieldDBuVM.Value == 27.5) != (version >= 5) || c.PowerDBFS != -31.3 ||
		(c.UID == "h1-1" && c.Hearers[1].CN0DBHz == 41.5) != (version >= 6) || (c.SteadyS != 0) != (version >= 2) || (c.Sender == "ground") != (version >= 7) {
		t.Errorf("the later columns gave %+v", c)
	}
	if !bytes.Equal(capture(t, dir).main, content) {
		t.Error("reading changed the file")
	}
	headless := slices.Concat(make([]byte, pageBytes), content[pageBytes:])
	if salvaged := onDisk(t, image{main: headless}.restore(t)); !reflect.DeepEqual(salvaged, got) {
		t.Errorf("without its first page: %+v", salvaged)
	}
	r := newRig(t, Config{Dir: dir})
	r.call(0, time.Second)
	r.save()
	if must(t, r.check(t.Context())); r.mends > 0 {
		t.Error("it was taken for damaged")
	}
	if c, found, err := r.Transmission(t.Context(), got.calls[0].UID); !found || !reflect.DeepEqual(c, got.calls[0]) {
		t.Errorf("by its uid: %+v, %v", c, err)
	}
	if n := len(onDisk(t, dir).calls); n != 2 {
		t.Errorf("%d calls after adding one", n)
	}
}

// BenchmarkBusyDay counts the bytes written in a day of 20,000 calls on 200
// channels, with three broadcasts, 2,280 channels unevenly observed, and old rows expiring. An artefact ends
// with each call, 200 go on all day, and a channel is jammed for three hours.
func BenchmarkBusyDay(b *testing.B) {
	written := func(field string) float64 {
		text, err := os.ReadFile("/proc/self/io")
		if err != nil {
			b.Skip("this system does not count a process's writes")
		}
		n, _ := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + field + `: (\d+)`).FindSubmatch(text)[1]), 64)
		return n / 1e6
	}
	for b.Loop() {
		r, random := newRig(b, Config{Dir: b.TempDir(), MaxAge: 12 * time.Hour}), rand.New(rand.NewPCG(1, 2))
		r.uneven = true
		passed, stored := written("wchar"), written("write_bytes")
		for i := range 3 {
			r.keyUp(2200 + i)
		}
		const calls, length = 20_000, 24 * time.Hour / 20_000
		due := writeEvery
		spurs := make([]event.Artefact, 200)
		for i := range calls {
			r.call(random.IntN(200)*11, length)
			at, nowS := random.IntN(2000), r.elapsed.Seconds()
			for k := range spurs {
				spurs[k] = event.Artefact{ID: uint64(k), Reason: event.SteadyCarrier, Start: noon, DurationS: nowS, Ongoing: true, Covered: r.plan.Channels[k : k+1]}
			}
			ended := event.Artefact{ID: uint64(1000 + i), Reason: event.Reasons()[i%8], Start: r.now(), DurationS: 2, Covered: r.plan.Channels[at : at+1]}
			r.Observe(&event.Update{Plan: r.plan, ElapsedS: nowS, Ongoing: spurs, Artefacts: []event.Artefact{ended}})
			if nowS < 3*3600 {
				r.Observe(event.OngoingInterference{{ID: 1, UID: "i1", Class: event.Interference, Start: noon, DurationS: nowS, LostS: nowS, Ongoing: true, Covered: r.plan.Channels[:24]}})
			}
			for ; due <= r.elapsed; due += writeEvery {
				r.save()
			}
		}
		b.ReportMetric(written("wchar")-passed, "MB-passed/day")
		b.ReportMetric(written("write_bytes")-stored, "MB-to-disk/day")
		b.ReportMetric(2*float64(r.Status().SizeBytes)/1e6, "MB-kept/day")
	}
}

// skipBulk leaves a test out of the short run, in which the race detector makes SQLite many times slower.
func skipBulk(t *testing.T) {
	if testing.Short() {
		t.Skip("it is mostly SQLite's work")
	}
}
