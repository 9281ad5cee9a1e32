package history

import (
	"context"
	"database/sql"

	"sensed/detect/event"
)

// RecallLatest returns each channel's last calls in earlier runs, oldest first, with their frequency, length, Cut and
// Significant. StartS counts from the start of this run, so it is negative unless the clock has been set back.
// A recording is given only what came before it, and nothing of an earlier analysis of itself.
func (s *Store) RecallLatest(ctx context.Context, perChannel int) (calls []event.Transmission, err error) {
	start := s.cfg.Origin
	if start.IsZero() {
		start = s.cfg.wall()
	}
	before := int64(1) << 62
	if s.cfg.Fingerprint != "" {
		before = start.UnixMilli() << tieBits
	}
	const (
		columns = `start_ms, duration_s, cut, clear`
		earlier = `place < ?1 AND source != ?2 AND source NOT IN (SELECT id FROM sources WHERE hidden OR fingerprint = ?3)`
	)
	// A daemon that was killed has left its last calls in on_air.
	err = s.Read(func(r *Reader) error {
		calls = nil
		return r.each(ctx, func(rows *sql.Rows) error {
			var t event.Transmission
			var startMS int64
			if err := rows.Scan(&t.FrequencyHz, &startMS, &t.DurationS, &t.Cut, &t.Significant); err != nil {
				return explain(r.path, err)
			}
			t.StartS = float64(startMS-start.UnixMilli()) / 1e3
			calls = append(calls, t)
			return nil
		}, `SELECT c.frequency_hz, `+columns+` FROM channels c CROSS JOIN transmissions WHERE id IN
				(SELECT id FROM transmissions WHERE frequency_hz = c.frequency_hz AND `+earlier+` AND `+r.sound("transmissions")+` ORDER BY place DESC LIMIT ?4)
			UNION ALL SELECT frequency_hz, `+columns+` FROM on_air WHERE `+earlier+` AND `+r.sound("on_air")+` ORDER BY start_ms`,
			before, s.journal.source, s.cfg.Fingerprint, perChannel)
	})
	return calls, err
}
