// Package doctor turns a few seconds of listening, a station.Hearing, into checks that say what to change
// in a set-up. It also makes the antenna-off survey, which finds the radio's own spurs.
package doctor
