package history

import (
	"database/sql"
	"errors"
	"slices"
	"strings"
)

// transaction keeps its first error, and does nothing after it.
type transaction struct {
	tx  *sql.Tx
	err error
	// writtenMS is the odometer's reading: the daemon's total running time.
	writtenMS int64
	prepared  map[string]*sql.Stmt
}

func transact(db *sql.DB, do func(*transaction)) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	t := transaction{tx: tx, prepared: map[string]*sql.Stmt{}}
	if do(&t); t.err != nil {
		return t.err
	}
	return tx.Commit()
}

// prepare returns nil after an error. The statement lasts as long as the transaction.
func (t *transaction) prepare(query string) *sql.Stmt {
	if t.err == nil && t.prepared[query] == nil {
		t.prepared[query], t.err = t.tx.Prepare(query)
	}
	if t.err != nil {
		return nil
	}
	return t.prepared[query]
}

func (t *transaction) exec(query string, args ...any) (changed int64) {
	if statement := t.prepare(query); statement != nil {
		var result sql.Result
		if result, t.err = statement.Exec(args...); t.err == nil {
			changed, t.err = result.RowsAffected()
		}
	}
	return changed
}

// scan reads a query's first row, and reports whether it has one.
func (t *transaction) scan(into []any, query string, args ...any) bool {
	if statement := t.prepare(query); statement != nil {
		if t.err = statement.QueryRow(args...).Scan(into...); errors.Is(t.err, sql.ErrNoRows) {
			t.err = nil
			return false
		}
	}
	return t.err == nil
}

func (t *transaction) queryInt(query string, args ...any) (n int64) {
	t.scan([]any{&n}, query, args...)
	return n
}

// put stores the values of a table's guarded columns, with their checksum. If the row
// is there already, it makes the assignments in update. A row with NaN for a value is left out.
func (t *transaction) put(name, update string, values ...any) {
	query := tables()[name].insert
	if update != "" {
		query += ` ON CONFLICT DO UPDATE SET checksum = excluded.checksum, ` + update
	}
	t.exec(query, append(values, t.writtenMS)...)
}

// insertion returns put's statement.
func (t *table) insertion() string {
	into := append(slices.Clone(t.guarded), "checksum")
	if slices.Contains(t.names(len(t.columns)), "written_ms") {
		into = append(into, "written_ms")
	}
	from := strings.Join(into, ", ")
	// The mark has one row. The rows of on_air have an id, by which a salvage knows them.
	if t.name == "mark" || t.name == "on_air" {
		into, from = append(into, "id"), from+", 1"
	}
	return `INSERT OR IGNORE INTO ` + t.name + ` (` + strings.Join(into, ", ") + `) SELECT ` + from +
		` FROM (SELECT *, ` + t.checksum() + ` AS checksum FROM ` + placeholders(append(slices.Clone(t.guarded), "written_ms")) + `) WHERE ` + t.complete
}
