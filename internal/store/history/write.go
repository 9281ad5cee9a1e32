package history

import (
	"database/sql"
	"encoding/json"
	"slices"

	"sensed/detect/event"
	"sensed/radio/band"
)

// batch is what one transaction writes.
type batch struct {
	source       int64
	nowMS        int64
	channels     []band.Channel
	minutes      []draft
	ended, onAir []event.Transmission
	endedBefore  int
	alerts       []event.Alert
	mark         any
}

// transaction keeps its first error, and does nothing after it.
type transaction struct {
	tx  *sql.Tx
	err error
	// writtenMS is the odometer's reading: the daemon's total running time.
	writtenMS int64
}

func (t *transaction) exec(query string, args ...any) (changed int64) {
	if t.err != nil {
		return 0
	}
	var result sql.Result
	if result, t.err = t.tx.Exec(query, args...); t.err == nil {
		changed, t.err = result.RowsAffected()
	}
	return changed
}

func (t *transaction) queryInt(query string, args ...any) (n int64) {
	if t.err == nil {
		t.err = t.tx.QueryRow(query, args...).Scan(&n)
	}
	return n
}

func transact(db *sql.DB, do func(*transaction)) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	t := transaction{tx: tx}
	if do(&t); t.err != nil {
		return t.err
	}
	return tx.Commit()
}

func (s *Store) write(last bool) error {
	if err := s.connect(); err != nil {
		return err
	}
	var settings []byte
	if s.cfg.Settings != nil {
		var err error
		if settings, err = json.Marshal(s.cfg.Settings()); err != nil {
			return err
		}
	}
	s.mu.Lock()
	j := &s.journal
	b := s.marked
	if !s.cfg.Fused {
		b = j.batch()
		b.onAir, b.mark = j.callsOnAir(), s.marked.mark
	}
	b.source, b.alerts = j.source, slices.Clone(j.alerts)
	// An earlier write may have taken the first of them.
	b.ended = b.ended[min(len(b.ended), j.endedBefore-b.endedBefore):]
	endedTo := j.endedBefore + len(b.ended)
	before := j.status
	s.mu.Unlock()

	uptime, started := s.cfg.uptime(), len(b.channels) > 0
	err := transact(s.db, func(t *transaction) {
		// An analysis adds no age, as a daemon may be counting the same time.
		ranMS := int64(1)
		if !s.cfg.Import {
			ranMS = max(ranMS, (uptime - s.wroteAt).Milliseconds())
		}
		t.writtenMS = t.queryInt(`UPDATE odometer SET ms = ms + ? RETURNING ms`, ranMS)
		if !s.registered {
			s.register(t)
		}
		if started && string(settings) != s.settings {
			t.exec(`INSERT INTO settings (source, start_ms, json, written_ms) VALUES (?, ?, ?, ?)`, b.source, b.nowMS, string(settings), t.writtenMS)
		}
		t.storeChannels(s.named, b.channels, !s.cfg.Import)
		t.add(&b)
		if b.mark != nil {
			// A hub resumes its calls on air after a restart, so they are not stored as cut short.
			t.exec(`DELETE FROM on_air WHERE true`)
			t.setMark(b.mark)
		} else if !s.cfg.Import {
			t.exec(`DELETE FROM on_air WHERE true`)
			t.addTransmissions("on_air", b.source, b.onAir)
		} else if last {
			t.erase(`fingerprint = ? AND id != ?`, s.cfg.Fingerprint, b.source)
			t.exec(`UPDATE sources SET hidden = 0 WHERE id = ?`, b.source)
		}
	})
	if err != nil {
		// Try to free space by checkpointing the write-ahead log and pruning. Either may fail too.
		_, _ = s.db.Exec(`PRAGMA wal_checkpoint(PASSIVE)`)
		_ = s.prune(uptime)
		return err
	}
	s.registered, s.named, s.wroteAt = true, b.channels, uptime
	if started {
		s.settings = string(settings)
	}

	s.mu.Lock()
	for _, d := range b.minutes {
		d.of.written = d.version
	}
	j.forget()
	// Some of the batch may have been pushed out of the queue meanwhile.
	j.ended, j.endedBefore = slices.Clone(j.ended[max(0, endedTo-j.endedBefore):]), max(endedTo, j.endedBefore)
	j.alerts = slices.Clone(j.alerts[max(0, len(b.alerts)-int(j.status.DroppedAlerts-before.DroppedAlerts)):])
	s.mu.Unlock()
	return s.prune(uptime)
}

// register adds the source, and clears up after those before it.
func (s *Store) register(t *transaction) {
	if s.cfg.Import {
		t.erase(`fingerprint = ? AND hidden`, s.cfg.Fingerprint)
	} else {
		// A daemon that was killed may have left calls on air and active alerts.
		t.exec(`INSERT OR IGNORE INTO transmissions (` + transmissionColumns + `, written_ms) SELECT ` + transmissionColumns + `, written_ms FROM on_air`)
		t.exec(`UPDATE alerts SET json = json_set(json, '$.active', json('false')) WHERE json ->> 'active'`)
		t.erase(`fingerprint = ?`, s.cfg.Fingerprint)
	}
	t.exec(`INSERT OR REPLACE INTO sources VALUES (?, nullif(?, ''), ?)`, s.journal.source, s.cfg.Fingerprint, s.cfg.Import)
}

// erase removes the sources that meet a condition, and all that they wrote.
func (t *transaction) erase(condition string, args ...any) {
	if t.queryInt(`SELECT count(*) FROM sources WHERE `+condition, args...) == 0 {
		return
	}
	for _, table := range aging {
		t.exec(`DELETE FROM `+table+` WHERE source IN (SELECT id FROM sources WHERE `+condition+`)`, args...)
	}
	t.exec(`DELETE FROM sources WHERE `+condition, args...)
}

// storeChannels stores the channels' names and labels, if they have changed. Only
// with overrule does an unlisted channel lose a stored name or label.
func (t *transaction) storeChannels(before, channels []band.Channel, overrule bool) {
	if t.err != nil || slices.Equal(before, channels) {
		return
	}
	var insert *sql.Stmt
	if insert, t.err = t.tx.Prepare(`INSERT INTO channels VALUES (?, ?, ?) ON CONFLICT DO UPDATE
		SET name = excluded.name, label = excluded.label WHERE ? AND (name != excluded.name OR label != excluded.label)`); t.err != nil {
		return
	}
	defer insert.Close()
	for _, c := range channels {
		if _, t.err = insert.Exec(round(c.FrequencyHz), c.Name, c.Label, overrule || c.Label != "" || c.Listed); t.err != nil {
			return
		}
	}
}

func (t *transaction) add(b *batch) {
	for _, d := range b.minutes {
		t.exec(`INSERT INTO minutes (start_ms, source, part, data, written_ms) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET data = excluded.data`, d.StartMS, b.source, d.of.part, d.encode(), t.writtenMS)
	}
	t.addTransmissions("transmissions", b.source, b.ended)
	for _, a := range b.alerts {
		text, err := json.Marshal(a)
		if err != nil {
			continue // It has a date or a number that JSON cannot hold, and would block every later write.
		}
		t.exec(`INSERT INTO alerts (source, number, start_ms, json, written_ms) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET json = excluded.json`, b.source, a.ID, a.Start.UnixMilli(), string(text), t.writtenMS)
	}
}
