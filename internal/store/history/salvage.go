package history

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sensed/internal/store/carve"
)

// salvagedSuffix names the new file until it takes the place of the damaged one.
const salvagedSuffix = ".salvaged"

// salvageInPlace replaces a damaged database by its sound records, and keeps it beside them. Nothing in this process may have it open.
func salvageInPlace(path string, now time.Time) error {
	held, err := lock(path+".lock", os.O_CREATE, 0)
	if err != nil {
		return err
	}
	defer held.Close()
	fresh, aside := path+salvagedSuffix, path+".corrupt-"+now.UTC().Format("20060102T150405.000Z")
	clean := func() {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			os.Remove(fresh + suffix)
		}
	}
	clean()
	db, err := connect(fresh, url.Values{"_pragma": {"synchronous(FULL)"}})
	if err == nil {
		err = salvage(db, path, Damage{Found: now, KeptAs: filepath.Base(aside)})
		err = cmp.Or(err, db.Close())
	}
	if err == nil {
		err = os.Rename(path, aside)
	}
	if err != nil {
		clean()
		return err
	}
	for _, suffix := range []string{"-wal", "-shm"} {
		_ = os.Rename(path+suffix, aside+suffix) // There may be none.
	}
	return finishSalvage(path)
}

// finishSalvage puts a salvaged file in the place that the damaged one has left, also if a power cut came in between.
func finishSalvage(path string) error {
	_, damagedErr := os.Stat(path)
	if _, err := os.Stat(path + salvagedSuffix); err != nil || !errors.Is(damagedErr, fs.ErrNotExist) {
		return nil
	}
	os.Remove(path + "-wal")
	return os.Rename(path+salvagedSuffix, path)
}

// salvageCopy returns the sound records in a database that lasts until it is closed. It is in memory if the temporary directory has no room.
func salvageCopy(path string) (db *sql.DB, err error) {
	for _, name := range []string{"", ":memory:"} {
		if db, err = sql.Open("sqlite", name); err != nil {
			return nil, err
		}
		if err = salvage(db, path, Damage{Found: time.Now()}); err == nil {
			return db, nil
		}
		db.Close()
	}
	return nil, err
}

// salvage fills an empty database with the sound records of the one at path, and a note of what was lost.
func salvage(db *sql.DB, path string, d Damage) error {
	db.SetMaxOpenConns(1)
	if err := migrate(db, schemaVersion); err != nil {
		return err
	}
	// The new file is of no use until it is whole, so it needs no log, which would double the room that it takes.
	if _, err := db.Exec(`PRAGMA journal_mode = OFF; PRAGMA cache_size = -4000`); err != nil {
		return err
	}
	err := transact(db, func(t *transaction) {
		t.exec(`DELETE FROM odometer WHERE true`)
		var indexed census
		err := carve.Records(path, pageBytes, indexed.add, t.restorer())
		t.err = cmp.Or(t.err, err)
		t.writtenMS = t.queryInt(`SELECT coalesce((SELECT max(ms) FROM odometer), (SELECT written_ms FROM minutes ORDER BY id DESC LIMIT 1), 0)`)
		t.exec(`DELETE FROM odometer WHERE true`)
		t.put("odometer", "", t.writtenMS)
		lostCalls := max(distinct(indexed.callsByTime), distinct(indexed.callsByChannel)) - t.queryInt(`SELECT count(*) FROM transmissions`)
		lostMinutes := distinct(indexed.minutes) - t.queryInt(`SELECT count(*) FROM minutes`)
		t.put("damage", "", d.Found.UnixMilli(), max(0, lostCalls), max(0, lostMinutes), d.KeptAs)
	})
	if err == nil {
		_, err = db.Exec(`PRAGMA journal_mode = WAL`)
	}
	return err
}

// census holds the row IDs in three indexes. They lie on other pages than the rows, and so tell how many those were.
type census struct{ minutes, callsByTime, callsByChannel []int64 }

// add knows an index by its columns, of which the last is the row's ID. Only that of minutes has four. Of those with three,
// one has a place and a random source, and one a frequency and a place. In the others, the second column is
// too small for either: it is an alert's number, or a time in ms.
func (c *census) add(entry []any) {
	const leastPlace, leastSource = 1 << 44, 1 << 20
	integer := func(i int) int64 { v, _ := entry[i].(int64); return v }
	switch {
	case len(entry) == 4 && !slices.ContainsFunc(entry, func(v any) bool { _, whole := v.(int64); return !whole }):
		c.minutes = append(c.minutes, integer(3))
	case len(entry) == 3 && integer(0) > leastPlace && integer(1) > leastSource:
		c.callsByTime = append(c.callsByTime, integer(2))
	// Since schema 7, the index by channel has three more columns.
	case (len(entry) == 3 || len(entry) == 6) && integer(0) > 0 && integer(1) > leastPlace:
		c.callsByChannel = append(c.callsByChannel, integer(len(entry)-1))
	}
}

// distinct counts each ID once. Where the log has lost a page, an older one stands in, whose entries may have moved to another since.
func distinct(ids []int64) int64 {
	slices.Sort(ids)
	return int64(len(slices.Compact(ids)))
}

// restorer returns a function that stores a row in the table that it is sound for, if any.
// The row's page cannot tell which that is, since the pages above it may be the damaged ones.
func (t *transaction) restorer() func(id int64, values []any) error {
	type shape struct {
		*table
		columns int
	}
	inserts := map[shape]string{}
	return func(id int64, values []any) error {
		for _, name := range tableNames {
			s, row := shape{tables()[name], len(values)}, values
			if s.columns > len(s.table.columns) {
				continue
			}
			// A key is stored as null. on_air has none, so its rows differ in that from the calls that have ended.
			key := s.table.columns[0]
			if (key.key && name != "on_air") != (values[0] == nil) {
				continue
			}
			// Other IDs are given anew, since a damaged one could displace a sound row.
			if key.key && (s.guarded[0] == key.name || name == "mark") {
				row = slices.Concat([]any{id}, values[1:])
			}
			if inserts[s] == "" {
				inserts[s] = `INSERT OR IGNORE INTO ` + name + ` SELECT * FROM (` + s.upgraded(s.columns, placeholders(s.names(s.columns))) + `) WHERE ` + s.sound
			}
			if t.exec(inserts[s], row...) > 0 {
				break
			}
		}
		return t.err
	}
}
