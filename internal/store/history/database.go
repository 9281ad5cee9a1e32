package history

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed migrations/*.sql
var migrations embed.FS

// schemaVersion is the number of the last migration.
const schemaVersion = 6

var (
	errNewer = errors.New("a newer sensed wrote it: upgrade sensed, or choose another directory")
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
	// The page cache is small, since the kernel has one too.
	query["_pragma"] = append([]string{"busy_timeout(20000)", "cache_size(-256)"}, query["_pragma"]...)
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String())
}

// openToRead changes nothing in the file. It also returns the version of its schema.
func openToRead(path string) (db *sql.DB, version int, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, 0, ErrEmpty
	}
	if db, err = connect(path, url.Values{"mode": {"ro"}}); err != nil {
		return nil, 0, err
	}
	db.SetMaxOpenConns(2)
	var versioned bool
	err = db.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE name = 'goose_db_version'`).Scan(&versioned)
	if versioned {
		err = db.QueryRow(`SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&version)
	}
	if err == nil && version > schemaVersion {
		err = errNewer
	} else if err == nil && version == 0 {
		err = ErrEmpty
	}
	if err != nil {
		db.Close()
		return nil, 0, err
	}
	return db, version, nil
}

// openToWrite creates or migrates the database.
func openToWrite(path string) (*sql.DB, error) {
	// Processes that start together must not migrate at the same time.
	migrating, err := lock(path+".lock", os.O_CREATE, 0)
	if err != nil {
		return nil, err
	}
	defer migrating.Close()
	probe, version, err := openToRead(path)
	if err == nil {
		probe.Close()
	} else if !errors.Is(err, ErrEmpty) {
		return nil, err
	}
	db, err := connect(path, url.Values{"_txlock": {"immediate"}, "_pragma": {
		"synchronous(FULL)", "journal_size_limit(1048576)", "wal_autocheckpoint(500)",
	}})
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if version < schemaVersion {
		err = migrate(db)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func migrate(db *sql.DB) error {
	// A commit writes whole pages, so small ones spare an SD card.
	if _, err := db.Exec(`PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(context.Background())
	return err
}

func corrupt(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && (e.Code()&0xff == sqlite3.SQLITE_CORRUPT || e.Code()&0xff == sqlite3.SQLITE_NOTADB)
}

// explain names the file, and a remedy where err has none.
func explain(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNewer), errors.Is(err, ErrEmpty), errors.Is(err, context.Canceled):
		return fmt.Errorf("%s: %w", path, err)
	case corrupt(err), errors.Is(err, errDamaged):
		return fmt.Errorf("%s: %w: move it away, and a new history is begun", path, err)
	}
	return fmt.Errorf("%s: %w: check that the disk has room, and that this user can write there", path, err)
}

// setAside renames a database and its log, and returns the new name.
func setAside(path string) (string, error) {
	aside := path + ".corrupt-" + time.Now().UTC().Format("20060102T150405.000Z")
	for _, suffix := range []string{"-shm", "-wal", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, nil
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
