package history

import (
	"database/sql"
	"fmt"
	"slices"
)

// register adds the source, and clears up after those before it. It runs again after a salvage.
func (s *Store) register(t *transaction) {
	own, fingerprint := s.journal.source, s.cfg.Fingerprint
	if !s.cfg.Import {
		// A daemon that was killed may have left calls on air, active alerts and artefacts that go on.
		const columns, cleared = transmissionColumns + `, written_ms, checksum`, `json_set(json, '$.active', json('false'))`
		t.exec(`INSERT OR IGNORE INTO transmissions (`+columns+`) SELECT `+columns+` FROM on_air WHERE source != ?`, own)
		t.exec(`UPDATE alerts SET json = `+cleared+`, checksum = checksum(source, number, start_ms, `+cleared+`)
			WHERE source != ? AND iif(`+tables()["alerts"].sound+`, json ->> 'active', false)`, own)
		t.endArtefacts(own)
	}
	if s.replaced.Load() {
		// Another analysis of the recording may have begun since.
		return
	}
	t.erase(`fingerprint = ? AND hidden AND id != ?`, fingerprint, own)
	s.replaces = t.queryInt(`SELECT count(*) FROM sources WHERE fingerprint = ? AND id != ?`, fingerprint, own) > 0
	t.putSource(own, fingerprint, s.cfg.Import || s.replaces)
}

func (t *transaction) putSource(id int64, fingerprint string, hidden bool) {
	t.put("sources", `fingerprint = excluded.fingerprint, hidden = excluded.hidden`, id, sql.Null[string]{V: fingerprint, Valid: fingerprint != ""}, hidden)
}

// Complete says that a recording has been played to its end. The next write makes its result replace any earlier one.
func (s *Store) Complete() {
	s.complete.Store(true)
	s.wake()
}

// Replaced reports, after Close, whether a recording's result took the place of an earlier one.
func (s *Store) Replaced() bool { return s.replaces && s.replaced.Load() }

// replace makes a recording's result the one in force.
func (s *Store) replace(t *transaction) {
	t.erase(`fingerprint = ? AND id != ?`, s.cfg.Fingerprint, s.journal.source)
	t.putSource(s.journal.source, s.cfg.Fingerprint, false)
}

// erase removes the sources that meet a condition, and all that they wrote.
func (t *transaction) erase(condition string, args ...any) {
	if t.queryInt(`SELECT count(*) FROM sources WHERE `+condition, args...) == 0 {
		return
	}
	for _, table := range append(slices.Clip(sourced), "on_air") {
		t.exec(`DELETE FROM `+table+` WHERE source IN (SELECT id FROM sources WHERE `+condition+`)`, args...)
	}
	t.exec(`DELETE FROM sources WHERE `+condition, args...)
}

// visible is the condition that leaves out the results that are not complete. A
// daemon that plays a recording sees its own result, in place of the earlier one.
func (r *Reader) visible() string { return `source NOT IN (` + r.invisible() + `)` }

func (r *Reader) invisible() string {
	return fmt.Sprintf(`SELECT id FROM sources WHERE %s AND id != %d AND (hidden OR hex(fingerprint) = nullif('%X', ''))`, r.sound("sources"), r.unwritten.source, r.playing)
}
