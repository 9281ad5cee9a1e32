package event

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sensed/radio/band"
)

// Covered holds the channels that a signal lay in, ascending. It is shared, so it is never changed in place. In JSON it is their names.
type Covered []band.Channel

func (c Covered) find(frequencyHz float64) (int, bool) {
	return slices.BinarySearchFunc(c, frequencyHz, func(c band.Channel, hz float64) int { return cmp.Compare(c.FrequencyHz, hz) })
}

// Has reports whether it holds the channel with a centre.
func (c Covered) Has(frequencyHz float64) bool {
	_, found := c.find(frequencyHz)
	return found
}

// With returns the union of the two.
func (c Covered) With(more Covered) Covered {
	if len(c) == 0 {
		return more
	}
	if !slices.ContainsFunc(more, func(m band.Channel) bool { return !c.Has(m.FrequencyHz) }) {
		return c
	}
	all := slices.Concat(c, more)
	slices.SortStableFunc(all, func(a, b band.Channel) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
	return slices.CompactFunc(all, func(a, b band.Channel) bool { return a.FrequencyHz == b.FrequencyHz })
}

// Protected returns those that a plan lists, and those of the emergency channel.
func (c Covered) Protected(plan *band.Plan) (protected Covered) {
	for _, covered := range c {
		if now := plan.Channels[plan.Nearest(covered.FrequencyHz)]; now.Listed || band.NearGuard(now.FrequencyHz) {
			protected = append(protected, now)
		}
	}
	return protected
}

// Names is never nil.
func (c Covered) Names() []string {
	names := make([]string, len(c))
	for i := range c {
		names[i] = c[i].Name
	}
	return names
}

// MarshalJSON implements json.Marshaler.
func (c Covered) MarshalJSON() ([]byte, error) { return json.Marshal(c.Names()) }

// UnmarshalJSON implements json.Unmarshaler.
func (c *Covered) UnmarshalJSON(text []byte) error {
	var names []string
	err := json.Unmarshal(text, &names)
	*c = nil
	for _, name := range names {
		frequencyHz, nameErr := band.ParseAnyChannel(name)
		*c, err = append(*c, band.Channel{Name: name, FrequencyHz: frequencyHz}), cmp.Or(err, nameErr)
	}
	return err
}

// String names the only channel, or the first and the last.
func (c Covered) String() string {
	if len(c) < 2 {
		return strings.Join(c.Names(), "")
	}
	return fmt.Sprintf("%s to %s (%d)", c[0].Name, c[len(c)-1].Name, len(c))
}
