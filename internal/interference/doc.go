// Package interference turns what detection rejects into events that a person can use.
//
// A Tracker takes a station's updates. It sets aside the receiver's own faults and what is too faint to matter, and joins the
// other artefacts that lie in one place into an event.InterferenceEvent, through their pauses. It also watches the noise of
// each span, since a signal that fills one is taken for the floor and leaves no artefact. It goes by the stream's time.
//
// Emitters groups the events of a period by frequency and width, and counts when each group recurs.
package interference
