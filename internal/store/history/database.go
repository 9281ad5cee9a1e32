package history

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"sensed/internal/store/carve"
)

var (
	errNewer = errors.New("a newer sensed wrote it: upgrade sensed, or choose another directory")
	errMoved = errors.New("it was salvaged during the analysis: analyse the recording again")
	// ErrEmpty says that nothing was ever written.
	ErrEmpty = errors.New("it holds no history: fill it with sensed run or sensed analyze --data-dir")
)

// Path returns the database in dir. Simulated signals have one of their own.
func Path(dir string, simulated bool) string {
	if simulated {
		return filepath.Join(dir, "history-simulated.db")
	}
	return filepath.Join(dir, "history.db")
}

func connect(path string, query url.Values) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// The page cache is small, since the kernel has one too. The driver runs pragmas
	// in the order of their text, and "main." puts this one, which reads the file, after locking_mode.
	query["_pragma"] = append([]string{"busy_timeout(20000)", "main.cache_size(-256)"}, query["_pragma"]...)
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String())
}

// openToRead changes nothing in the file, and needs no room or right to write.
func openToRead(path string) (r *Reader, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrEmpty
	}
	if carve.LogIsBroken(path, pageBytes) {
		return nil, fmt.Errorf("%w: its write-ahead log has a bad frame", errDamaged)
	}
	// SQLite indexes the log in a shared file. A running writer has made that, so where it
	// cannot be made there is none, and the index can be kept in memory, or done without.
	ways := []url.Values{{}, {"readonly_shm": {"1"}}, {"immutable": {"1"}}}
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		ways[2] = url.Values{"vfs": {"unix-none"}, "_pragma": {"locking_mode(EXCLUSIVE)"}}
	}
	for _, way := range ways {
		way.Set("mode", "ro")
		r = &Reader{path: path}
		if r.db, err = connect(path, way); err != nil {
			return nil, err
		}
		// Slow queries take turns, so the others always find a connection.
		r.db.SetMaxOpenConns(4)
		if err = transact(r.db, func(t *transaction) { r.version = t.inspect() }); err == nil {
			return r, nil
		}
		if r.Close(); hasCode(err, sqlite3.SQLITE_ERROR) {
			// The queries are right, so it is the header or the schema that is not.
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		} else if !hasCode(err, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL) {
			break
		}
	}
	return nil, err
}

// inspect returns the version of the schema, having made sure that the tables are those of that version.
func (t *transaction) inspect() (version int) {
	var steps int
	if t.queryInt(`SELECT count(*) FROM sqlite_schema WHERE name = 'goose_db_version'`) > 0 {
		t.scan([]any{&version, &steps}, `SELECT coalesce(max(CAST(version_id AS INTEGER)), 0), count(DISTINCT version_id) - 1 FROM goose_db_version`)
	}
	// A file in which no migration has ended has a few pages at most.
	const fewPages = 8
	switch {
	case version == 0 && t.queryInt(`PRAGMA page_count`) <= fewPages:
		t.err = cmp.Or(t.err, ErrEmpty)
	case t.err != nil:
	case version < 1 || version != steps:
		t.err = fmt.Errorf("%w: its version cannot be read", errDamaged)
	case version > schemaVersion:
		t.err = errNewer
	// With a later "write version" in byte 18 of the header, SQLite would never write again.
	case t.queryInt(`SELECT substr(data, 19, 1) > x'02' FROM sqlite_dbpage WHERE pgno = 1`) > 0:
		t.err = fmt.Errorf("%w: its header has changed", errDamaged)
	case t.err == nil:
		var found layout
		found, t.err = readLayout(t.tx)
		for name, columns := range layouts[version]() {
			if t.err == nil && !slices.Equal(found[name], columns) {
				t.err = fmt.Errorf("%w: the schema of %s has changed", errDamaged, name)
			}
		}
	}
	return version
}

// openToWrite creates or migrates the database.
func openToWrite(path string) (*sql.DB, error) {
	// Processes that start together must not migrate at the same time.
	migrating, err := lock(path+".lock", os.O_CREATE, 0)
	if err != nil {
		return nil, err
	}
	defer migrating.Close()
	if err := finishSalvage(path); err != nil {
		return nil, err
	}
	var version int
	if probe, err := openToRead(path); err == nil {
		version = probe.version
		probe.Close()
	} else if !errors.Is(err, ErrEmpty) {
		return nil, err
	}
	// A checkpoint writes each changed page once, so a long log spares the disk.
	db, err := connect(path, url.Values{"_txlock": {"immediate"}, "_pragma": {
		"synchronous(FULL)", "journal_size_limit(8500000)", "wal_autocheckpoint(4000)",
	}})
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if version < schemaVersion {
		err = migrate(db, schemaVersion)
	} else {
		// SQLite opens nothing until it is asked.
		err = transact(db, func(*transaction) {})
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// hasCode reports whether err is SQLite's, with one of some primary codes.
func hasCode(err error, codes ...int) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(codes, e.Code()&0xff)
}

const damageRemedy = ": restart the daemon with room for a copy of it, and it is salvaged"

// explain names the file, and a remedy where err has none.
func explain(path string, err error) error {
	switch {
	case err == nil || strings.HasPrefix(err.Error(), path+": "):
		return err
	case errors.Is(err, errNewer), errors.Is(err, ErrEmpty), errors.Is(err, errMoved), errors.Is(err, context.Canceled):
		return fmt.Errorf("%s: %w", path, err)
	case damaged(err):
		return fmt.Errorf("%s: %w%s", path, err, damageRemedy)
	}
	return fmt.Errorf("%s: %w: check that the disk has room, and that this user can read and write there", path, err)
}

// lock holds a file or directory until it is closed, or the process dies.
func lock(path string, create, nonBlocking int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|create, 0o600)
	if err != nil {
		return nil, err
	}
	for err = syscall.EINTR; err == syscall.EINTR; {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|nonBlocking)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// ErrTaken is wrapped by LockDir when the directory has been claimed.
var ErrTaken = errors.New("another sensed daemon uses")

// LockDir claims dir for one daemon, until the result is closed.
func LockDir(dir string) (*os.File, error) {
	file, err := lock(dir, 0, syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("%w %s: stop it, or choose another directory", ErrTaken, dir)
	}
	return file, err
}
