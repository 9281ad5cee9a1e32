package history

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"time"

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

// Each call that is added to transmissions rewrites a page of every index, which is most of what history writes. A busy station therefore
// holds up to mostHeld ended calls for holdFor among those of on_air, where they are as safe, and then adds them together.
const holdFor, mostHeld = time.Minute, 16

// mayHold leaves out calls that were cut, since in on_air that marks those which have not ended.
func (s *Store) mayHold(ended []event.Transmission, uptime time.Duration) bool {
	return !s.cfg.Fused && !s.cfg.Import && uptime-s.indexedAt < holdFor && len(ended) <= mostHeld &&
		!slices.ContainsFunc(ended, func(t event.Transmission) bool { return t.Cut })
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
	last, uptime := complete || s.open.Err() != nil, s.cfg.uptime()
	s.mu.Lock()
	j := &s.journal
	b := s.marked
	if !s.cfg.Fused {
		b = j.batch()
		b.onAir = j.callsOnAir()
	}
	b.source, b.alerts, b.artefacts = j.source, slices.Clone(j.alerts), j.artefactsToWrite(last)
	b.health = j.healthToWrite(last)
	// An earlier write may have taken the first of them.
	b.ended = b.ended[min(len(b.ended), j.endedBefore-b.endedBefore):]
	if !last && s.mayHold(b.ended, uptime) {
		b.onAir, b.ended = append(b.onAir, b.ended...), nil
	}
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
	// The odometer has a page of its own, which is not worth writing every time.
	started, aging := len(b.channels) > 0, last || s.cfg.Import || uptime-s.agedAt >= holdFor
	err := transact(s.db, func(t *transaction) {
		// An analysis adds no age, as a daemon may be counting the same time.
		ranMS := int64(1)
		if !s.cfg.Import {
			ranMS = max(ranMS, (uptime - s.agedAt).Milliseconds())
		}
		// A damaged odometer could make the whole history seem old.
		if !t.scan([]any{&t.writtenMS}, `SELECT ms + ? FROM odometer WHERE `+tables()["odometer"].sound, ranMS) {
			t.err = cmp.Or(t.err, errDamaged)
		}
		if aging {
			t.exec(`UPDATE odometer SET ms = ?1, checksum = checksum(?1)`, t.writtenMS)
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
	if s.registered, s.named = true, b.channels; aging {
		s.agedAt = uptime
	}
	if len(b.ended) > 0 {
		s.indexedAt = uptime
	}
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
