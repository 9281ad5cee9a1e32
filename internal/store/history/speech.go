package history

import (
	"context"
	"database/sql"
)

// RecallSpeech passes add the centre of each channel that has a voice call in the history. It
// leaves out an earlier analysis of the same recording, which must not change the next one's result.
func (s *Store) RecallSpeech(ctx context.Context, add func(frequencyHz float64)) error {
	return s.readStored(func(r *Reader) error {
		return r.each(ctx, func(rows *sql.Rows) error {
			var frequencyHz float64
			if err := rows.Scan(&frequencyHz); err != nil {
				return explain(r.path, err)
			}
			add(frequencyHz)
			return nil
		}, `SELECT frequency_hz FROM channels WHERE EXISTS (SELECT 1 FROM transmissions
			WHERE frequency_hz = channels.frequency_hz AND kind = 'voice'
			AND source NOT IN (SELECT id FROM sources WHERE hidden OR fingerprint = ?))`, s.cfg.Fingerprint)
	})
}
