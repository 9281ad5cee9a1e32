package api

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
)

// Evidence holds the features on which a transmission was declared. In JSON it
// is an object by feature name.
type Evidence event.Evidence

// MarshalJSON keeps the features' order, and gives null for one that is not finite.
func (e Evidence) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, name := range event.EvidenceNames() {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(strconv.AppendQuote(text, name), ':')
		if v := float64(e[i]); math.IsNaN(v) || math.IsInf(v, 0) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, milli(v), 'f', -1, 64)
		}
	}
	return append(text, '}'), nil
}

// UnmarshalJSON ignores features that it does not know.
func (e *Evidence) UnmarshalJSON(text []byte) error {
	var byName map[string]float32
	err := json.Unmarshal(text, &byName)
	for i, name := range event.EvidenceNames() {
		e[i] = byName[name]
	}
	return err
}

// Schema implements huma.SchemaProvider.
func (Evidence) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	for _, name := range event.EvidenceNames() {
		schema.Properties[name] = &huma.Schema{Type: huma.TypeNumber, Nullable: true}
	}
	return schema
}
