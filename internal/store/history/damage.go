package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// checkEvery finds damage that no query has met, at the price of reading the whole file.
	checkEvery = 24 * time.Hour
	// retrySalvageAfter keeps a salvage that lacks room from filling the disk again at every write.
	retrySalvageAfter = time.Hour
)

var errDamaged = errors.New("the history is damaged")

// damaged also knows errDamaged by its text, which is all that SQLite passes on from a function.
func damaged(err error) bool {
	return err != nil && (hasCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) || strings.Contains(err.Error(), errDamaged.Error()))
}

// Damage is what a history has lost to damaged pages and records.
type Damage struct {
	Found       time.Time `json:"found" doc:"When damage was last found"`
	LostCalls   int64     `json:"lost_calls" doc:"The least that were lost. Their minutes still count them"`
	LostMinutes int64     `json:"lost_minutes" doc:"The least that were lost. They count as not observed"`
	KeptAs      string    `json:"kept_as,omitempty" doc:"The damaged file's name in the data directory; absent until it has been replaced"`
}

func (d *Damage) String() string {
	text := "The history was found damaged on " + d.Found.UTC().Format(time.DateOnly)
	if d.LostCalls+d.LostMinutes > 0 {
		text += fmt.Sprintf(", and has lost at least %d of its calls and %d of its minutes", d.LostCalls, d.LostMinutes)
	}
	if d.KeptAs == "" {
		return text + ". What is damaged is left out. The daemon mends the file, given room for a copy"
	}
	return text + ". Its sound records were salvaged, and the damaged file was kept as " + d.KeptAs
}

// Damage sums up all that was found while the stored history was written. It is nil if that is none.
func (r *Reader) Damage(ctx context.Context) (*Damage, error) {
	var d Damage
	err := r.each(ctx, func(rows *sql.Rows) error {
		var foundMS, calls, minutes int64
		err := rows.Scan(&foundMS, &calls, &minutes, &d.KeptAs)
		d.Found, d.LostCalls, d.LostMinutes = time.UnixMilli(foundMS).UTC(), d.LostCalls+calls, d.LostMinutes+minutes
		return err
	}, `SELECT found_ms, lost_calls, lost_minutes, kept_as FROM damage WHERE `+r.sound("damage")+` ORDER BY id`)
	if u := r.unmended; u != nil {
		d = Damage{Found: u.Found, LostCalls: d.LostCalls + u.LostCalls, LostMinutes: d.LostMinutes + u.LostMinutes}
	}
	if d.Found.IsZero() {
		return nil, err
	}
	return &d, err
}

// sound is a condition on a table's rows. A damaged one fails the query, so that
// the history is salvaged and the row is counted. If that has been tried in vain, it is skipped.
func (r *Reader) sound(table string) string {
	if r.unmended != nil {
		return tables()[table].sound
	}
	return `iif(` + tables()[table].sound + `, true, fail_as_damaged())`
}

// ask runs one of SQLite's own checks, and wraps errDamaged if it fails.
func (r *Reader) ask(ctx context.Context, pragma string) error {
	if r.db == nil {
		return nil
	}
	var verdict string
	if err := r.db.QueryRowContext(ctx, `PRAGMA `+pragma).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %.200q", errDamaged, strings.TrimPrefix(verdict, "*** in database main ***\n"))
}

// checkRows reads all of some tables.
func (r *Reader) checkRows(ctx context.Context, names ...string) error {
	for _, name := range names {
		if err := r.each(ctx, func(*sql.Rows) error { return nil }, `SELECT count(*) FROM `+name+` WHERE `+r.sound(name)); err != nil {
			return err
		}
	}
	return nil
}

// check reads every page, index and row, and salvages the history if one is damaged.
func (s *Store) check(ctx context.Context) error {
	return s.Read(func(r *Reader) error {
		if s.reader == nil {
			return nil // A check would hold up the writer, which has yet to open the file.
		}
		if r.unmended != nil {
			return errDamaged // There may be room for a salvage by now.
		}
		if err := r.ask(ctx, `integrity_check(1)`); err != nil {
			return err
		}
		return r.checkRows(ctx, tableNames...)
	})
}

// mend salvages the history. If it cannot, the damaged file is used as far as it goes. The caller holds s.writing.
func (s *Store) mend(cause error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.unmended != nil && s.cfg.uptime()-s.mendedAt < retrySalvageAfter {
		return
	}
	if s.cfg.Import {
		// A daemon would go on writing to the damaged file.
		held, err := LockDir(s.cfg.Dir)
		if err != nil {
			return
		}
		defer held.Close()
	}
	s.cfg.Log.Warn("the history is damaged, and is being salvaged", "error", strings.TrimSuffix(cause.Error(), damageRemedy))
	s.disconnect()
	s.mends, s.mendedAt, s.unmended = s.mends+1, s.cfg.uptime(), nil
	err := salvageInPlace(s.path, s.cfg.wall())
	s.checked, s.disorder = err == nil, nil
	if err == nil {
		return
	}
	s.cfg.Log.Error("the history cannot be salvaged, so its damaged records are skipped", "error", explain(s.path, err))
	s.unmended = &Damage{Found: s.cfg.wall().UTC()}
	if r, err := openToRead(s.path); err == nil {
		defer r.Close()
		for name, lost := range map[string]*int64{"transmissions": &s.unmended.LostCalls, "minutes": &s.unmended.LostMinutes} {
			// A damaged page ends the count early.
			_ = r.each(context.Background(), func(*sql.Rows) error { *lost++; return nil }, `SELECT 1 FROM `+name+` WHERE NOT `+tables()[name].sound)
		}
	}
}

// tellDamage passes on the history's damage for as long as the damaged file is there. The caller holds s.writing.
func (s *Store) tellDamage() {
	d := s.unmended
	if s.db != nil {
		// The readers' connections may all be busy for minutes, so this uses the writer's.
		view := Reader{db: s.db, path: s.path, version: schemaVersion, unmended: d}
		d, _ = view.Damage(context.Background()) // The daily check meets the same fault.
	}
	s.mu.Lock()
	if s.damage = (Damage{}); d != nil {
		s.damage = *d
	}
	s.mu.Unlock()
	var text string
	if d != nil {
		if _, err := os.Stat(filepath.Join(s.cfg.Dir, d.KeptAs)); err == nil {
			text = d.String()
		}
	}
	if text != "" && text != s.toldDamage {
		s.cfg.Log.Warn("the history has been damaged", "detail", text)
	}
	if s.cfg.Damaged != nil && (text != "" || s.toldDamage != "") {
		s.cfg.Damaged(text)
	}
	s.toldDamage = text
}
