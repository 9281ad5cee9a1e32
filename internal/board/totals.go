package board

import "sensed/internal/occupancy"

// Totals sum all the channels since the start, also those that a list has displaced. None ever falls.
type Totals struct {
	BusyS, ObservedS, JammedS float64
	// Resource counts each channel alike, in seconds. Band counts each by its width, in hertz times seconds.
	Resource, Band Use
}

// Use includes the time between a hopping radio's visits, as a report does, since busy channels are visited more often.
type Use struct{ Busy, Watched float64 }

func (t *Totals) addUse(s occupancy.Sum, widthHz float64) {
	busyS, watchedS := max(0, s.BusyS+s.UnseenBusyS), max(0, s.ObservedS+s.UnseenS)
	t.Resource = Use{t.Resource.Busy + busyS, t.Resource.Watched + watchedS}
	t.Band = Use{t.Band.Busy + busyS*widthHz, t.Band.Watched + watchedS*widthHz}
}

func (t *Totals) addTime(c *channel) {
	t.BusyS, t.ObservedS, t.JammedS = t.BusyS+c.BusyS, t.ObservedS+c.ObservedS, t.JammedS+c.JammedS
}

func (cs *channels) sum() Totals {
	totals := cs.totals
	for _, c := range cs.all {
		totals.addTime(c)
	}
	return totals
}
