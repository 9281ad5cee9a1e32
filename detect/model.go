package detect

import (
	"slices"

	"sensed/model"
)

// ModelInForce returns the user's model, or else the built-in one that the detector uses. A classical detector has one too, to name kinds.
func (o Options) ModelInForce() (*model.File, error) {
	if o.Model != nil {
		return o.Model, nil
	} else if slices.Contains(networks, o.Detector) {
		return model.Embedded(o.Detector)
	}
	return model.Embedded(networks[0])
}
