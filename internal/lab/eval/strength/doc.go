// Package strength measures the C/N0 of annotated signals from a recording's samples. It uses no stage of detection,
// so it also gives the level of a call that every detector missed.
//
// As everywhere in sensed, C is the power of the carrier, or of the whole signal where there is no carrier.
package strength
