package evidence

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"sensed/internal/store/history"
	"sensed/internal/store/setup"
)

// mostSpellBytes of stored set-ups are kept. They hold about 2,000, or 33 hours of an aircraft in flight.
const mostSpellBytes = 1 << 20

// spell is a time in which the station's set-up stayed the same. Setup is nil if it was not stored.
type spell struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	*setup.Setup
	// NotRecorded names what is absent because it was never stored, and Withheld what is absent on purpose.
	NotRecorded []string `json:"not_recorded,omitempty"`
	Withheld    []string `json:"withheld,omitempty"`
}

func newSpell(stored history.Spell, anonymous bool) spell {
	s := spell{Since: stored.Since, Until: stored.Until}
	if json.Unmarshal([]byte(stored.JSON), &s.Setup) != nil {
		s.Setup = nil
	}
	switch {
	case s.Setup == nil:
		s.NotRecorded = []string{"version", "station", "position", "settings", "gain", "frequency_calibration", "level_calibration"}
	case s.Version == "" && s.IsHub():
		s.NotRecorded = []string{"version"}
	case s.Version == "":
		s.NotRecorded = []string{"version", "station", "position", "auto_gain", "reference_gain_db", "frequency_calibration", "level_calibration"}
	case anonymous && !s.IsHub():
		s.Station, s.Position, s.PositionFrom, s.Withheld = "", nil, "", []string{"station", "position"}
	}
	return s
}

func (s spell) IsHub() bool { return s.Setup != nil && len(s.Radios) == 0 }

// IsEarly reports whether the first release wrote it, which stored no interference, artefacts or transmitter health.
func (s spell) IsEarly() bool { return s.Setup != nil && s.Version == "" }

// station holds the spells of the period, oldest first. LeftOut counts those that there was no room for.
type station struct {
	Spells  []spell
	LeftOut int
	// These say whether any spell is a hub's, whether any is early, and whether all are.
	Hub, SomeEarly, AllEarly bool
}

// addStation must follow every other read of the history, since any of them may have met damage.
func (b *Bundle) addStation(ctx context.Context, a *archive) error {
	s := &b.Station
	err := b.read(ctx, func(r *history.Reader) (err error) {
		if b.Damage, err = r.Damage(ctx); err != nil {
			return err
		}
		*s = station{AllEarly: true}
		keptBytes := 0
		return r.Spells(ctx, b.filter.Since, b.filter.Until, func(stored history.Spell) {
			found := newSpell(stored, b.Anonymous)
			s.Hub, s.SomeEarly, s.AllEarly = s.Hub || found.IsHub(), s.SomeEarly || found.IsEarly(), s.AllEarly && found.IsEarly()
			if keptBytes += len(stored.JSON); keptBytes > mostSpellBytes {
				s.LeftOut++
			} else {
				s.Spells = append(s.Spells, found)
			}
		})
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(s.Spells, func(a, b spell) int { return a.Since.Compare(b.Since) })
	return a.add("station.json", func(w io.Writer) error {
		out := json.NewEncoder(w)
		out.SetIndent("", " ")
		return out.Encode(struct {
			Channel     string          `json:"channel"`
			Label       string          `json:"label,omitempty"`
			FrequencyHz float64         `json:"frequency_hz"`
			Since       time.Time       `json:"since"`
			Until       time.Time       `json:"until"`
			Simulated   bool            `json:"simulated"`
			Made        time.Time       `json:"made"`
			MadeBy      string          `json:"made_by"`
			Damage      *history.Damage `json:"damage,omitempty"`
			Spells      []spell         `json:"setups"`
			LeftOut     int             `json:"setups_left_out,omitempty"`
		}{b.Channel.Name, b.Channel.Label, b.FrequencyHz, b.Start, b.End, b.Simulated, b.Now.UTC().Truncate(time.Second), "sensed " + b.Version, b.Damage, s.Spells, s.LeftOut})
	})
}
