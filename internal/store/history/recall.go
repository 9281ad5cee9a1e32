package history

import (
	"context"
	"database/sql"
	"encoding/json"

	"sensed/detect/event"
)

func (t *transaction) setMark(mark any) {
	text, err := json.Marshal(mark)
	if t.err == nil {
		t.err = err
	}
	t.put("mark", `json = excluded.json`, string(text))
}

// Mark reads the event.Update.Mark that was written last. Without one, it leaves into unchanged.
func (s *Store) Mark(ctx context.Context, into any) error {
	return s.Read(func(r *Reader) error {
		return r.each(ctx, func(rows *sql.Rows) error {
			var text []byte
			if err := rows.Scan(&text); err != nil {
				return err
			}
			return json.Unmarshal(text, into)
		}, `SELECT json FROM mark WHERE `+r.sound("mark"))
	})
}

// RecallSpeech passes add the centre of each channel that has a voice call in the history. It
// leaves out an earlier analysis of the same recording, which must not change the next one's result.
func (s *Store) RecallSpeech(ctx context.Context, add func(frequencyHz float64)) error {
	return s.Read(func(r *Reader) error {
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

// RecallFused returns the written calls of a channel that lie at least partly between two times on a hub's own scale.
func (s *Store) RecallFused(ctx context.Context, frequencyHz, fromS, toS float64) (calls []event.Transmission, err error) {
	// A channel's calls seldom overlap, so one that began before the period is among the last few that did.
	const channel, before = `frequency_hz = ?1 AND steady_ms IS NOT NULL`, `4`
	err = s.Read(func(r *Reader) error {
		calls = nil
		rows, err := r.stored(ctx, "transmissions", channel+` AND steady_ms <= ?3 AND steady_ms + duration_s * 1000 >= ?2 AND steady_ms >= coalesce(
			(SELECT min(steady_ms) FROM (SELECT steady_ms FROM transmissions WHERE `+channel+` AND steady_ms < ?2 ORDER BY steady_ms DESC LIMIT `+before+`)), ?2)`, "",
			round(frequencyHz), round(fromS*1e3), round(toS*1e3))
		for _, t := range rows {
			calls = append(calls, t.Transmission)
		}
		return err
	})
	return calls, err
}
