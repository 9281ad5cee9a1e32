package history

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sensed/detect/event"
)

var (
	damageCalls = flag.Int("damage.calls", 600, "calls in the history that is damaged, at 8,640 a day")
	damageSeeds = flag.Int("damage.seeds", 2, "trials of each kind of damage")
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// image is a database and its log, as a power cut would leave them.
type image struct{ main, log []byte }

func capture(t testing.TB, dir string) (im image) {
	var err error
	im.main, err = os.ReadFile(Path(dir, false))
	must(t, err)
	im.log, _ = os.ReadFile(Path(dir, false) + "-wal") // There may be none.
	return im
}

func (im image) restore(t testing.TB) (dir string) {
	dir = t.TempDir()
	must(t, os.WriteFile(Path(dir, false), im.main, 0o600))
	if im.log != nil {
		must(t, os.WriteFile(Path(dir, false)+"-wal", im.log, 0o600))
	}
	return dir
}

// record is a row's values, and the pages that hold them.
type record struct {
	text  string
	pages []int
}

// records reads each table with SQLite, whose dbstat also says where each row lies.
func records(t testing.TB, dir string) (all []record, pagesOf map[string][]int) {
	r, err := openToRead(Path(dir, false))
	must(t, err)
	defer r.Close()
	pagesOf = map[string][]int{}
	for _, name := range []string{"transmissions", "minutes", "alerts", "settings", "channels", "mark", "sources"} {
		first := len(all)
		rows, err := r.db.Query(`SELECT concat_ws('|', '` + name + `', quote(` + strings.Join(tables()[name].guarded, `), quote(`) + `)) FROM ` + name + ` ORDER BY rowid`)
		for must(t, err); rows.Next(); {
			all = append(all, record{})
			must(t, rows.Scan(&all[len(all)-1].text))
		}
		must(t, rows.Err())
		rows, err = r.db.Query(`SELECT path, pageno, pagetype, ncell FROM dbstat WHERE name = ? ORDER BY path`, name)
		for leaf := first; err == nil && rows.Next(); {
			var path, kind string
			var page, cells, cell int
			must(t, rows.Scan(&path, &page, &kind, &cells))
			switch pagesOf[kind] = append(pagesOf[kind], page); kind {
			case "leaf":
				for leaf = first; first < leaf+cells; first++ {
					all[first].pages = []int{page}
				}
			case "overflow":
				_, err = fmt.Sscanf(path[strings.LastIndex(path, "/"):], "/%x+", &cell)
				all[leaf+cell].pages = append(all[leaf+cell].pages, page)
			}
		}
		must(t, err)
	}
	rows, err := r.db.Query(`SELECT pageno FROM dbstat WHERE name IN (SELECT name FROM sqlite_schema WHERE type = 'index')`)
	for must(t, err); rows.Next(); {
		var page int
		must(t, rows.Scan(&page))
		pagesOf["index"] = append(pagesOf["index"], page)
	}
	return all, pagesOf
}

// busyHistory has rows of every kind, some too long for a page, and the free pages of an analysis that was erased.
func busyHistory(t testing.TB, calls int) (closed, cut image) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	r := newRig(t, Config{Dir: dir})
	r.journal.source = 1 << 45
	r.keyUp(2000)
	play := func(r *rig, n, perWrite int) {
		for i := range n {
			r.call(random.IntN(200)*3, 10*time.Second)
			if i%100 == 0 {
				r.Observe(event.Alert{ID: r.lastID, Start: r.now(), Message: strings.Repeat("long ", random.IntN(1000))})
			}
			if i%perWrite == perWrite-1 {
				r.save()
			}
		}
	}
	play(r, calls-60, 180)
	erased := newRig(t, Config{Dir: dir, Import: true, Fingerprint: "f", Origin: noon})
	erased.journal.source = 1 << 46
	play(erased, 300, 100)
	must(t, erased.Close(false))
	must(t, transact(r.db, func(t *transaction) { t.erase(`hidden`); t.setMark(7) }))
	_, err := r.db.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
	must(t, err)
	play(r, 60, 10)
	cut = capture(t, dir)
	r.release()
	return capture(t, dir), cut
}

func TestDamageCostsOnlyTheRecordsOnTheDamagedPages(t *testing.T) {
	skipBulk(t)
	closed, cut := busyHistory(t, *damageCalls)
	want, pagesOf := records(t, closed.restore(t))
	count := len(closed.main) / pageBytes
	t.Logf("%d records on %d pages", len(want), count)
	zero := func(page []byte, _ *rand.Rand) { clear(page) }
	garble := func(page []byte, random *rand.Rand) {
		for i := range page {
			page[i] = byte(random.Uint32())
		}
	}
	flip := func(within int) func([]byte, *rand.Rand) {
		return func(page []byte, random *rand.Rand) { page[random.IntN(within)] ^= 1 << random.IntN(8) }
	}
	span := func(from, to int) (pages []int) {
		for ; from <= to; from++ {
			pages = append(pages, from)
		}
		return pages
	}
	every := span(1, count)
	for k, kind := range []struct {
		name  string
		among []int
		n     int
		spoil func([]byte, *rand.Rand)
	}{
		{"zeroed", every, 3, zero}, {"garbage", every, 3, garble}, {"bits", every, 20, flip(pageBytes)}, {"page headers", every, 3, flip(16)},
		{"interior", pagesOf["internal"], 20, zero}, {"index", pagesOf["index"], 3, garble}, {"overflow", pagesOf["overflow"], 1, garble},
		{"file header", span(1, 1), 1, flip(100)}, {"first 64 kB", span(1, 32), 32, zero}, {"truncated", every, 1, nil}, {"log", every, 0, nil},
	} {
		for seed := range *damageSeeds {
			t.Run(fmt.Sprint(kind.name, "/", seed), func(t *testing.T) {
				random, hit := rand.New(rand.NewPCG(uint64(seed), uint64(k))), map[int]bool{}
				im := image{main: slices.Clone(closed.main)}
				if (k+seed)%2 == 1 || kind.name == "log" {
					im = image{slices.Clone(cut.main), slices.Clone(cut.log)}
				}
				for _, i := range random.Perm(len(kind.among))[:min(kind.n, len(kind.among))] {
					if page := kind.among[i]; kind.spoil == nil {
						im.main = im.main[:min(len(im.main), max(1, page-1)*pageBytes+random.IntN(pageBytes))]
						for _, page := range span(page, count) {
							hit[page] = true
						}
					} else if hit[page] = true; page*pageBytes <= len(im.main) {
						kind.spoil(im.main[(page-1)*pageBytes:][:pageBytes], random)
					}
				}
				if kind.name == "log" {
					// Damage to the last two transactions cannot be told from a power cut.
					const frameBytes = 24 + pageBytes
					frame := im.log[32+random.IntN(len(im.log)/frameBytes/2)*frameBytes:][:frameBytes]
					hit[int(binary.BigEndian.Uint32(frame))] = true
					garble(frame[24:], random)
				}
				checkSalvage(t, im, want, hit)
			})
		}
	}
}

func checkSalvage(t *testing.T, im image, want []record, hit map[int]bool) {
	dir := im.restore(t)
	reader, err := OpenReader(dir, false)
	must(t, err)
	var reported, kept int
	must(t, reader.Minutes(t.Context(), time.Time{}, time.Time{}, func(*Minute) error { reported++; return nil }))
	reader.Close()

	// The daemon writes without a source of its own here, which would add records.
	began := time.Now()
	r := newRig(t, Config{Dir: dir})
	must(t, r.mending(r.connect))
	must(t, r.check(t.Context()))
	took := time.Since(began)
	must(t, r.Read(func(view *Reader) error {
		return cmp.Or(view.ask(t.Context(), `integrity_check`), view.checkRows(t.Context(), tableNames...))
	}))
	got, _ := records(t, dir)
	found, lost := map[string]bool{}, map[string]int64{}
	for _, g := range got {
		found[g.text] = true
	}
	var exposed int
	for _, w := range want {
		table, _, _ := strings.Cut(w.text, "|")
		onHit := slices.ContainsFunc(w.pages, func(page int) bool { return hit[page] })
		if onHit {
			exposed++
		}
		if !found[w.text] && !onHit {
			t.Fatalf("lost from the sound pages %v, where %v were hit: %.200s", w.pages, slices.Sorted(maps.Keys(hit)), w.text)
		} else if !found[w.text] {
			lost[table]++
		} else if table == "minutes" {
			kept++
		}
		delete(found, w.text)
	}
	for text := range found {
		// In place of a page that the log has lost, the one before it is read.
		if im.log == nil || strings.HasPrefix(text, "transmissions") || !strings.Contains(text, fmt.Sprint(int64(1<<45))) {
			t.Fatalf("this was deleted, or never stored: %.200s", text)
		}
		if strings.HasPrefix(text, "minutes") {
			kept++
		}
	}
	r.save()
	d := r.Status().Damage
	if reported != kept || d.LostCalls > lost["transmissions"] || d.LostMinutes > lost["minutes"] || len(lost) > 0 && d.Found.IsZero() {
		t.Errorf("a report read %d of %d minutes, and %+v was counted of %v", reported, kept, d, lost)
	}
	t.Logf("%d records lay on %d pages; lost %v, counted %d calls and %d minutes, in %v", exposed, len(hit), lost, d.LostCalls, d.LostMinutes, took.Round(time.Millisecond))
}

// spoiled returns a history of 30 calls in 5 minutes and the mark 7, to which some SQL was done.
func spoiled(t *testing.T, query string) (dir string) {
	dir = t.TempDir()
	r := newRig(t, Config{Dir: dir})
	for range 30 {
		r.call(0, 10*time.Second)
	}
	r.save()
	must(t, transact(r.db, func(t *transaction) { t.setMark(7) }))
	r.release()
	db, err := connect(Path(dir, false), url.Values{})
	must(t, err)
	defer db.Close()
	_, err = db.Exec(query)
	must(t, err)
	return dir
}

const badRecords = `UPDATE transmissions SET duration_s = 11 WHERE id IN (3, 4); UPDATE minutes SET data = substr(data, 1, 5), checksum = NULL WHERE id = 2`

func TestBadRecordsAreCountedAndToldUntilTheOriginalIsRemoved(t *testing.T) {
	dir := spoiled(t, badRecords)
	original := capture(t, dir).main
	var told []string
	r := newRig(t, Config{Dir: dir, Damaged: func(text string) { told = append(told, text) }})
	calls, _, err := r.Transmissions(t.Context(), event.Filter{Limit: 99})
	var mark int
	must(t, cmp.Or(err, r.Mark(t.Context(), &mark)))
	r.save()
	d := r.Status().Damage
	if len(calls) != 28 || mark != 7 || d.LostCalls != 2 || d.LostMinutes != 1 || onDisk(t, dir).observedMS != 240_000 {
		t.Errorf("%d calls, the mark %d, and %+v", len(calls), mark, d)
	}
	if kept, _ := os.ReadFile(filepath.Join(dir, d.KeptAs)); !bytes.Equal(kept, original) {
		t.Error("the original was not kept as it was")
	}
	must(t, os.Remove(filepath.Join(dir, d.KeptAs)))
	r.save()
	if r.save(); !slices.Equal(told, []string{d.String(), ""}) {
		t.Errorf("told %q", told)
	}
}

func TestBadRecordsAreSkippedWhereThereIsNoRoomToSalvage(t *testing.T) {
	dir := spoiled(t, badRecords)
	obstacle := Path(dir, false) + salvagedSuffix
	must(t, os.MkdirAll(filepath.Join(obstacle, "x"), 0o700))
	r := newRig(t, Config{Dir: dir})
	r.step = time.Hour
	for _, want := range []int{29, 30} {
		r.call(0, time.Minute)
		r.save()
		must(t, r.check(t.Context()))
		r.save()
		calls, _, err := r.Transmissions(t.Context(), event.Filter{Limit: 99})
		if d := r.Status().Damage; err != nil || len(calls) != want || d.LostCalls != 2 || d.LostMinutes != 1 || (d.KeptAs != "") != (want == 30) {
			t.Errorf("%d calls and %+v: %v", len(calls), d, err)
		}
		must(t, os.RemoveAll(obstacle))
		r.elapsed += retrySalvageAfter
	}
}

func TestNoLossIsClaimedWhereOnlyAnIndexWasDamaged(t *testing.T) {
	var log bytes.Buffer
	r := newRig(t, Config{Dir: spoiled(t, `DROP INDEX minutes_by_time`), Log: slog.New(slog.NewTextHandler(&log, nil))})
	r.save()
	if told := log.String(); !strings.Contains(told, r.Status().Damage.KeptAs) || strings.Contains(told, "lost") {
		t.Error(told)
	}
}

func TestAnIndexEntryThatIsFoundTwiceIsNoLostRecord(t *testing.T) {
	dir := spoiled(t, `SELECT 1`)
	im := capture(t, dir)
	_, pagesOf := records(t, dir)
	for _, page := range pagesOf["index"] {
		im.main = append(im.main, im.main[(page-1)*pageBytes:][:pageBytes]...)
	}
	r := newRig(t, Config{Dir: im.restore(t)})
	r.mend(errDamaged)
	r.save()
	if d := r.Status().Damage; d.KeptAs == "" || d.LostCalls != 0 || d.LostMinutes != 0 {
		t.Errorf("%+v", d)
	}
}

func TestDamageToOneRowSparesTheRest(t *testing.T) {
	skipBulk(t)
	for _, query := range []string{
		`UPDATE odometer SET ms = ms | 1 << 40`, `DELETE FROM odometer`, `UPDATE sources SET hidden = 1`,
		`UPDATE goose_db_version SET version_id = 70 WHERE version_id = 6`, `ALTER TABLE minutes RENAME part TO pbrt`,
		`INSERT INTO alerts VALUES (1, 1, 1, 1, '{"active":trxe}', 1, NULL)`,
	} {
		dir := spoiled(t, query)
		r := newRig(t, Config{Dir: dir, MaxAge: time.Hour})
		r.save()
		must(t, r.check(t.Context()))
		if r.save(); len(onDisk(t, dir).calls) != 30 || r.Status().Damage.KeptAs == "" {
			t.Errorf("%s: %d calls, and %+v", query, len(onDisk(t, dir).calls), r.Status().Damage)
		}
	}
}

func TestACallOnAirDuringASalvageEndsWhole(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{Dir: dir})
	r.keyUp(0)
	r.listen(time.Second)
	r.save()
	r.mend(errDamaged)
	r.save()
	r.listen(time.Second)
	r.keyDown(0)
	r.save()
	if got := onDisk(t, dir).calls; len(got) != 1 || got[0].Cut || got[0].DurationS != 2 {
		t.Errorf("%+v", got)
	}
}

func TestASalvageOutlastsAPowerCutBetweenItsRenames(t *testing.T) {
	dir := spoiled(t, `SELECT 1`)
	must(t, os.Rename(Path(dir, false), Path(dir, false)+salvagedSuffix))
	var mark int
	if must(t, newRig(t, Config{Dir: dir}).Mark(t.Context(), &mark)); mark != 7 {
		t.Errorf("the mark is %d", mark)
	}
}

func TestAnAnalysisIsNotLostInADamagedFile(t *testing.T) {
	skipBulk(t)
	dir := spoiled(t, `DROP INDEX minutes_by_time`)
	cfg := Config{Dir: dir, Import: true, Fingerprint: "f", Origin: noon}
	daemon, err := LockDir(dir)
	must(t, err)
	if _, err := Open(cfg); !damaged(err) {
		t.Errorf("beside a daemon: %v", err)
	}
	daemon.Close()
	r := newRig(t, cfg)
	r.call(0, time.Second)
	must(t, salvageInPlace(Path(dir, false), noon.Add(time.Hour)))
	if err := r.Close(true); !errors.Is(err, errMoved) || len(onDisk(t, dir).calls) != 30 {
		t.Errorf("after the file was replaced: %v", err)
	}
}
