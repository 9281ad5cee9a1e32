package history

import (
	"cmp"
	"encoding/json"
	"os"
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
	artefacts    []*artefactRow
	health       []healthRow
	mark         any
}

func (s *Store) write() error {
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
	// This is read first, so that the batch holds the recording's end.
	complete := s.complete.Load()
	s.mu.Lock()
	j := &s.journal
	b := s.marked
	if !s.cfg.Fused {
		b = j.batch()
		b.onAir = j.callsOnAir()
	}
	b.source, b.alerts, b.artefacts = j.source, slices.Clone(j.alerts), j.artefactsToWrite(complete || s.open.Err() != nil)
	b.health = j.healthToWrite(complete || s.open.Err() != nil)
	// An earlier write may have taken the first of them.
	b.ended = b.ended[min(len(b.ended), j.endedBefore-b.endedBefore):]
	endedTo := j.endedBefore + len(b.ended)
	before := j.status
	s.mu.Unlock()

	replacing := complete && !s.replaced.Load() && s.cfg.Fingerprint != "" && before.DroppedMinutes+before.DroppedTransmissions == 0
	if replacing && s.cfg.Import {
		// No salvage may move the file while the result is put in force.
		held, err := lock(s.path+".lock", os.O_CREATE, 0)
		if err != nil {
			return err
		}
		defer held.Close()
		if now, err := os.Stat(s.path); err != nil || !os.SameFile(now, s.file) {
			return errMoved
		}
	}
	uptime, started := s.cfg.uptime(), len(b.channels) > 0
	err := transact(s.db, func(t *transaction) {
		// An analysis adds no age, as a daemon may be counting the same time.
		ranMS := int64(1)
		if !s.cfg.Import {
			ranMS = max(ranMS, (uptime - s.wroteAt).Milliseconds())
		}
		// A damaged odometer could make the whole history seem old.
		if !t.scan([]any{&t.writtenMS}, `UPDATE odometer SET ms = ms + ?1, checksum = checksum(ms + ?1) WHERE `+tables()["odometer"].sound+` RETURNING ms`, ranMS) {
			t.err = cmp.Or(t.err, errDamaged)
		}
		if !s.registered {
			s.register(t)
		}
		if started && string(settings) != s.settings {
			t.put("settings", "", b.source, b.nowMS, string(settings))
		}
		t.storeChannels(s.named, b.channels, s.cfg.Import)
		t.add(&b)
		if b.mark != nil {
			// A hub resumes its calls on air after a restart, so they are not stored as cut short.
			t.exec(`DELETE FROM on_air WHERE true`)
			t.setMark(b.mark)
		} else if !s.cfg.Import {
			t.exec(`DELETE FROM on_air WHERE true`)
			t.addTransmissions("on_air", b.source, b.onAir)
		}
		if replacing {
			s.replace(t)
		}
	})
	if damaged(err) {
		return err
	} else if err != nil {
		// Try to free space by checkpointing the write-ahead log and pruning. Either may fail too.
		_, _ = s.db.Exec(`PRAGMA wal_checkpoint(PASSIVE)`)
		_ = s.prune(uptime)
		return err
	}
	s.registered, s.named, s.wroteAt = true, b.channels, uptime
	if started {
		s.settings = string(settings)
	}
	if replacing {
		s.replaced.Store(true)
		if s.unlock(); s.replaces {
			s.cfg.Log.Info("this replay has replaced the recording's earlier result in the history")
		}
	}

	s.mu.Lock()
	for _, d := range b.minutes {
		d.of.written = d.version
	}
	j.forget()
	j.artefacts.forget(b.artefacts)
	j.health.forget(b.health)
	// Some of the batch may have been pushed out of the queue meanwhile.
	j.ended, j.endedBefore = slices.Clone(j.ended[max(0, endedTo-j.endedBefore):]), max(endedTo, j.endedBefore)
	j.alerts = slices.Clone(j.alerts[max(0, len(b.alerts)-int(j.status.DroppedAlerts-before.DroppedAlerts)):])
	s.mu.Unlock()
	return s.prune(uptime)
}

func (t *transaction) add(b *batch) {
	for _, d := range b.minutes {
		t.put("minutes", `data = excluded.data`, d.StartMS, b.source, d.of.part, d.encode())
	}
	t.addTransmissions("transmissions", b.source, b.ended)
	for _, row := range b.artefacts {
		t.addArtefact(b.source, row)
	}
	for _, row := range b.health {
		t.put("health", "", b.source, row.startMS, row.data)
	}
	for _, a := range b.alerts {
		text, err := json.Marshal(a)
		if err != nil {
			continue // It has a date or a number that JSON cannot hold, and would block every later write.
		}
		t.put("alerts", `start_ms = excluded.start_ms, json = excluded.json`, b.source, a.ID, a.Start.UnixMilli(), string(text))
	}
}
