package detect

import "sensed/detect/event"

// These are the event types, by their short names.
type (
	Sink         = event.Observer
	State        = event.State
	Transmission = event.Transmission
	Tally        = event.Tally
	Status       = event.Status
	Kind         = event.Kind
	Reason       = event.Reason
	Artefact     = event.Artefact
	Hint         = event.Hint
	Evidence     = event.Evidence
)

// These are the event constants, by their short names.
const (
	Unknown                   = event.Unknown
	Idle                      = event.Idle
	Busy                      = event.Busy
	KindVoice                 = event.KindVoice
	KindACARS                 = event.KindACARS
	KindVDL2                  = event.KindVDL2
	KindELT                   = event.KindELT
	KindCarrier               = event.KindCarrier
	KindUnknown               = event.KindUnknown
	SteadyCarrier             = event.SteadyCarrier
	SteadyNoise               = event.SteadyNoise
	DC                        = event.DC
	Image                     = event.Image
	Intermodulation           = event.Intermodulation
	Overload                  = event.Overload
	Sideband                  = event.Sideband
	Splatter                  = event.Splatter
	Blip                      = event.Blip
	Impulse                   = event.Impulse
	Interference              = event.Interference
	HintSigmas                = event.HintSigmas
	HintStepS                 = event.HintStepS
	ReferenceSpanHz           = event.ReferenceSpanHz
	DefaultFalseAlarmsPerHour = event.DefaultFalseAlarmsPerHour
)
