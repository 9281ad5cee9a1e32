package history

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// schemaVersion is the number of the last migration. Migrations only add, so a table's older columns are its first.
const schemaVersion = 7

// pageBytes is small because a commit writes whole pages, which wears an SD card.
const pageBytes = 2048

func migrate(db *sql.DB, version int) error {
	if _, err := db.Exec(fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL`, pageBytes)); err != nil {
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
	_, err = provider.UpTo(context.Background(), int64(version))
	return err
}

// column is a row of SQLite's table_info. Its fallback is the default value, in SQL.
type column struct {
	name, kind, fallback string
	required, key        bool
}

// layout holds the columns of each table and index.
type layout map[string][]column

func readLayout(tx *sql.Tx) (layout, error) {
	rows, err := tx.Query(`SELECT s.name, c.name, c.type, coalesce(c.dflt_value, 'NULL'), c."notnull", c.pk > 0
		FROM sqlite_schema s, pragma_table_info(s.name) c WHERE s.type = 'table' AND s.name NOT LIKE 'goose%'
		UNION ALL SELECT s.name, coalesce(c.name, ''), '', '', 0, 0 FROM sqlite_schema s, pragma_index_info(s.name) c WHERE s.type = 'index'`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	l := layout{}
	for rows.Next() {
		var of string
		var c column
		if err := rows.Scan(&of, &c.name, &c.kind, &c.fallback, &c.required, &c.key); err != nil {
			return nil, err
		}
		l[of] = append(l[of], c)
	}
	return l, rows.Err()
}

// layouts gives what the migrations make of an empty database, by version.
var layouts = func() (all [schemaVersion + 1]func() layout) {
	for version := range all {
		all[version] = sync.OnceValue(func() (l layout) {
			db, err := sql.Open("sqlite", ":memory:")
			if err == nil {
				defer db.Close()
				db.SetMaxOpenConns(1)
				err = migrate(db, version)
			}
			if err == nil {
				err = transact(db, func(t *transaction) { l, t.err = readLayout(t.tx) })
			}
			if err != nil {
				panic(err) // The migrations are built in, and touch no disk here.
			}
			return l
		})
	}
	return all
}()

// table holds the SQL that is made from a table's columns.
type table struct {
	name    string
	columns []column
	// guarded lists the columns that the checksum covers: all but an id or written_ms that only says how old a row is.
	guarded []string
	// complete is the condition that a row lacks no value, and sound that it is undamaged.
	complete, sound string
	insert          string
}

// tableNames is in the order in which a salvaged row is offered to the tables.
var tableNames = []string{"transmissions", "minutes", "alerts", "settings", "channels", "mark", "sources", "odometer", "damage", "on_air", "artefacts", "health"}

var tables = sync.OnceValue(func() map[string]*table {
	storedAs := map[string]string{"INTEGER": `'integer'`, "REAL": `'real', 'integer'`, "TEXT": `'text'`, "BLOB": `'blob'`}
	all := map[string]*table{}
	for _, name := range tableNames {
		// on_air was made without the constraints of transmissions.
		like := strings.Replace(name, "on_air", "transmissions", 1)
		t := &table{name: name, columns: layouts[schemaVersion]()[like]}
		var typed, present []string
		for _, c := range t.columns {
			if c.name != "checksum" && c.name != "written_ms" && (c.name != "id" || name == "sources") {
				t.guarded = append(t.guarded, c.name)
			}
			if c.required {
				typed, present = append(typed, fmt.Sprintf(`typeof(%s) IN (%s)`, c.name, storedAs[c.kind])), append(present, c.name+` IS NOT NULL`)
			} else if !c.key {
				typed = append(typed, fmt.Sprintf(`typeof(%s) IN (%s, 'null')`, c.name, storedAs[c.kind]))
			}
		}
		t.complete = strings.Join(present, " AND ")
		t.sound = fmt.Sprintf(`iif(%s, iif(checksum IS NULL, %s, checksum = %s), false)`, strings.Join(typed, " AND "), plausible[like], t.checksum())
		t.insert, all[name] = t.insertion(), t
	}
	return all
})

func (t *table) checksum() string { return `checksum(` + strings.Join(t.guarded, ", ") + `)` }

// placeholders returns a row of parameters that bear the names of columns.
func placeholders(names []string) string {
	return `(SELECT ? AS ` + strings.Join(names, ", ? AS ") + `)`
}

// upgraded returns a query that gives today's columns for rows that have only the first n.
func (t *table) upgraded(n int, from string) string {
	var list []string
	for i, c := range t.columns {
		switch {
		case i < n:
			list = append(list, c.name)
		case c.name == "steady_ms" && slices.Contains(t.names(n), "heard_by"):
			list = append(list, `iif(heard_by != '', start_ms, NULL) AS steady_ms`)
		default:
			list = append(list, c.fallback+` AS `+c.name)
		}
	}
	return `SELECT ` + strings.Join(list, ", ") + ` FROM ` + from
}

func (t *table) names(n int) (names []string) {
	for _, c := range t.columns[:n] {
		names = append(names, c.name)
	}
	return names
}

// upgrade returns the WITH clause under which a query sees an older schema as today's. It needs no writing.
func upgrade(version int) string {
	if version == schemaVersion {
		return ""
	}
	var views []string
	for _, name := range tableNames {
		n, from := len(layouts[version]()[name]), `main.`+name
		if n == 0 {
			from = `(SELECT 1 WHERE false)`
		}
		views = append(views, name+` AS NOT MATERIALIZED (`+tables()[name].upgraded(n, from)+`)`)
	}
	return `WITH ` + strings.Join(views, ", ") + ` `
}
