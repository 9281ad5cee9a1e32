package board

import (
	"slices"

	"sensed/detect/event"
)

// These bound what is kept in memory once it has ended. Artefacts are counted by reason, so that a common one cannot push out a rare one.
const maxCalls, MaxArtefacts, maxAlerts, maxInterference = 10_000, 200, 1000, 1000

// calls holds the calls on air, and those that ended last.
type calls struct {
	onAir map[uint64]event.Transmission
	// ended holds call number n, counted from 0, at n%maxCalls.
	ended        []event.Transmission
	begun, added uint64
}

// update announces a start at once, but counts and keeps a call only once it can no longer be withdrawn.
func (cs *calls) update(u *event.Update, audience event.Observer) {
	for _, c := range u.Calls {
		if c.Resumed {
			cs.remove(c.UID)
		}
		if c.Begins() && !c.Resumed {
			cs.begun++
		} else if c.Completes() {
			cs.add(c.Transmission)
		}
		if _, announced := cs.onAir[c.ID]; c.Ended || !announced {
			audience.Observe(c)
		}
		if cs.onAir[c.ID] = c.Transmission; c.Ended {
			delete(cs.onAir, c.ID)
		}
	}
	for _, r := range u.Revisions {
		if t := cs.find(r.UID); t != nil {
			*t = r.Transmission
		}
		audience.Observe(r)
	}
	if u.Pulse == nil {
		return
	}
	for _, t := range u.Pulse.OnAir {
		if _, started := cs.onAir[t.ID]; started {
			cs.onAir[t.ID] = t
		}
	}
}

func (cs *calls) add(t event.Transmission) {
	if len(cs.ended) < maxCalls {
		cs.ended = append(cs.ended, t)
	} else {
		cs.ended[cs.added%maxCalls] = t
	}
	cs.added++
}

// find returns the ended call with a UID, or nil.
func (cs *calls) find(uid string) *event.Transmission {
	for n := cs.added; n > cs.forgotten(); n-- {
		if t := &cs.ended[(n-1)%maxCalls]; t.UID == uid {
			return t
		}
	}
	return nil
}

// remove leaves the call's place taken, so that cursors stay valid.
func (cs *calls) remove(uid string) {
	if t := cs.find(uid); t != nil {
		t.Withdrawn = true
	}
}

func (cs *calls) forgotten() uint64 { return cs.added - uint64(len(cs.ended)) }

func (cs *calls) page(f event.Filter) (page []event.Transmission, next uint64) {
	cursor := f.Cursor
	if cursor == 0 || cursor > cs.added {
		cursor = cs.added
	}
	for ; cursor > cs.forgotten(); cursor-- {
		if t := &cs.ended[(cursor-1)%maxCalls]; f.Picks(t) && !t.Withdrawn {
			if len(page) == f.Limit {
				return page, cursor
			}
			page = append(page, *t)
		}
	}
	return page, 0
}

// artefacts holds what is being rejected, and what was lately.
type artefacts struct {
	ongoing []event.Artefact
	// ended is oldest first.
	ended     map[event.Reason][]event.Artefact
	begun     map[event.Reason]uint64
	forgotten uint64
}

func newArtefacts() artefacts {
	return artefacts{ended: map[event.Reason][]event.Artefact{}, begun: map[event.Reason]uint64{}}
}

func (all *artefacts) update(u *event.Update, audience event.Observer) {
	all.ongoing = append(all.ongoing[:0], u.Ongoing...)
	for _, a := range u.Artefacts {
		if audience.Observe(a); a.Ongoing {
			all.begun[a.Reason]++
			continue
		}
		ended := all.ended[a.Reason]
		if len(ended) == MaxArtefacts {
			ended = ended[1:]
			all.forgotten++
		}
		all.ended[a.Reason] = append(ended, a)
	}
}

// alerts has both its lists oldest first.
type alerts struct {
	active, ended []event.Alert
	raised        map[string]uint64
	suppressed    uint64
}

func (l *alerts) set(a event.Alert) {
	if a.Active {
		l.raised[a.Kind]++
		l.active = append(l.active, a)
	} else {
		l.active = slices.DeleteFunc(l.active, func(other event.Alert) bool { return other.ID == a.ID })
		l.ended = append(l.ended[max(0, len(l.ended)+1-maxAlerts):], a)
	}
}

// interference has both its lists oldest first.
type interference struct {
	ongoing, ended []event.InterferenceEvent
	begun          map[event.Reason]uint64
}

func (l *interference) set(e event.InterferenceEvent) {
	if e.Ongoing {
		l.begun[e.Class]++
		l.ongoing = append(l.ongoing, e)
	} else {
		l.ongoing = slices.DeleteFunc(l.ongoing, func(other event.InterferenceEvent) bool { return other.ID == e.ID })
		l.ended = append(l.ended[max(0, len(l.ended)+1-maxInterference):], e)
	}
}
