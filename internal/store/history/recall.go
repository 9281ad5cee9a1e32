package history

import (
	"context"
	"database/sql"
	"encoding/json"
)

func (t *transaction) setMark(mark any) {
	text, err := json.Marshal(mark)
	if t.err == nil {
		t.err = err
	}
	t.exec(`INSERT OR REPLACE INTO mark VALUES (1, ?)`, string(text))
}

// Mark reads the event.Update.Mark that was written last. Without one, it leaves into unchanged.
func (s *Store) Mark(ctx context.Context, into any) error {
	return s.readStored(func(r *Reader) error {
		return r.each(ctx, func(rows *sql.Rows) error {
			var text []byte
			if err := rows.Scan(&text); err != nil {
				return err
			}
			return json.Unmarshal(text, into)
		}, `SELECT json FROM mark`)
	})
}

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
