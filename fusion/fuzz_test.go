package fusion

import (
	"strings"
	"testing"

	"sensed/radio/band"
)

func FuzzPlaces(f *testing.F) {
	f.Add("51.47, -0.45,25")
	f.Add("118.700,51.47,-0.45,40,46")
	f.Fuzz(func(t *testing.T, text string) {
		var p Position
		var known Transmitter
		positionErr, transmitterErr := p.UnmarshalText([]byte(text)), known.UnmarshalText([]byte(text))
		if positionErr == nil && !p.Valid() || transmitterErr == nil && !(known.Valid() && band.InAirband(known.FrequencyHz) && known.RangeM >= 0) {
			t.Errorf("accepted %+v and %+v", p, known)
		}
		for _, err := range []error{positionErr, transmitterErr} {
			if err != nil && strings.ContainsAny(err.Error(), "\r\n") {
				t.Errorf("not one line: %q", err)
			}
		}
	})
}
