package history

import (
	"fmt"
	"slices"
	"time"
)

const (
	pruneEvery = 5 * time.Minute
	// pruneRows bounds what one transaction deletes from a table, and so the room that its log needs.
	pruneRows = 500
	// pruneFor bounds the time for which pruning holds up writing. It goes on after the next write.
	pruneFor = time.Second
)

// expiring lists the tables whose rows expire. In each, the lowest IDs are the oldest.
var expiring = append(slices.Clip(sourced), "damage")

// sourced lists the tables whose rows belong to a source.
var sourced = []string{"minutes", "transmissions", "alerts", "settings", "artefacts", "health"}

// prune deletes what is too old, and then the oldest rows while the file is too large. Age is measured by the
// odometer, a table that counts the daemon's running time, so that a step of the clock makes nothing old.
func (s *Store) prune(uptime time.Duration) error {
	for began, more := time.Now(), true; more && time.Since(began) < pruneFor; {
		err := transact(s.db, func(t *transaction) {
			sizeBytes := t.queryInt(`PRAGMA page_count`) * pageBytes
			s.mu.Lock()
			s.journal.status.SizeBytes = sizeBytes
			s.mu.Unlock()
			var deleted int64
			switch {
			case s.cfg.MaxBytes > 0 && sizeBytes > s.cfg.MaxBytes:
				if sizeBytes-t.queryInt(`PRAGMA freelist_count`)*pageBytes > s.cfg.MaxBytes {
					deleted = t.expire(t.oldestCutoffMS())
				}
				t.exec(`PRAGMA incremental_vacuum(1000)`)
				deleted += sizeBytes - t.queryInt(`PRAGMA page_count`)*pageBytes
			case s.cfg.MaxAge > 0 && uptime-s.prunedAt >= pruneEvery:
				if deleted = t.expire(t.queryInt(`SELECT ms FROM odometer`) - s.cfg.MaxAge.Milliseconds()); deleted == 0 {
					s.prunedAt = uptime
				}
			}
			more = deleted > 0
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// oldestCutoffMS returns a reading of the odometer up to which a few rows were written.
func (t *transaction) oldestCutoffMS() int64 {
	cutoffMS := int64(farMS)
	for _, table := range expiring {
		cutoffMS = t.queryInt(fmt.Sprintf(`SELECT min(?1, coalesce((SELECT written_ms FROM %s ORDER BY id LIMIT 1 OFFSET %d), ?1))`, table, pruneRows/5), cutoffMS)
	}
	return cutoffMS
}

// expire deletes some of the rows written up to cutoffMS. Settings stay while they describe any minute.
func (t *transaction) expire(cutoffMS int64) (deleted int64) {
	for _, table := range expiring {
		query := fmt.Sprintf(`DELETE FROM %s WHERE id IN (SELECT id FROM %[1]s ORDER BY id LIMIT %d) AND written_ms <= ?1`, table, pruneRows)
		if table == "settings" {
			query += ` AND (id NOT IN (SELECT max(id) FROM settings WHERE written_ms <= ?1 GROUP BY source)
				OR source NOT IN (SELECT source FROM minutes))`
		}
		deleted += t.exec(query, cutoffMS)
	}
	t.exec(`DELETE FROM zones WHERE zone < (SELECT min(place) >> ? FROM transmissions)`, zoneBits)
	return deleted
}
