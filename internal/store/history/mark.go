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
