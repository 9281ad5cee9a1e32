// Package alert raises and clears alerts, so that an operator need not watch every call.
//
// An Engine observes a board's updates, radios and storage faults. It sends back each event.Alert,
// and an event.Cause for each call that is worth a clip.
//
// A cause asserts its alert for as long as it holds, and the alert clears a little after the last
// assertion, so a cause that comes and goes gives one alert. Time is the stream's, except that it
// follows the clock while no radio is up.
package alert
