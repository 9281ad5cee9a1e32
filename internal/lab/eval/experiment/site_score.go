package experiment

import (
	"fmt"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/internal/lab/eval"
	"sensed/radio/band"
)

const (
	// leastKindDBHz is the level from which a call's kind must be right.
	leastKindDBHz = 45
	// mostOccupancyError is how far a channel's occupancy may be from the truth before that is listed as a mistake.
	mostOccupancyError = 0.01
	// leastObservedShare of a site must be observed on a channel for its occupancy there to be judged.
	// Over a few seconds, the timing of one edge would be most of the error.
	leastObservedShare = 0.5
)

type mistakeClass string

const (
	missedCall     mistakeClass = "missed"
	splitCall      mistakeClass = "split"
	phantomCall    mistakeClass = "phantom"
	falseBeacon    mistakeClass = "false_beacon"
	wrongKind      mistakeClass = "wrong_kind"
	wronglyBlocked mistakeClass = "wrongly_blocked"
	withdrawnStart mistakeClass = "withdrawn"
	wrongOccupancy mistakeClass = "occupancy"
)

// mistake is about a true call, or else about a report or a channel.
type mistake struct {
	class mistakeClass
	eval.Event
	note string
}

// siteScore is what one detector made of one site, or of several.
type siteScore struct {
	once, kinds eval.Share
	mistakes    []mistake
	// occupancyErrors has one for each channel of each site that was busy or was said to be.
	occupancyErrors []float64
	// places pools each channel with those at the same distance from the centre at other sites.
	places map[int]pooledError
	// callS is the length of all calls, and observedCallS the part of it in which their channels were observed.
	callS, observedCallS float64
}

// pooledError adds up the sizes of errors in busy time, so that those of opposite sign do not cancel.
type pooledError struct{ errorS, observedS float64 }

// scoreCalls matches a recorder's reports to the true calls, and lists the mistakes.
func (s *siteScore) scoreCalls(calls []eval.Event, l *recorder) {
	events := eventsOf(l.reports)
	match := eval.Match(calls, events)
	// Two calls that overlap on one channel are rightly reported as one that is blocked.
	overlapped := func(i int) bool {
		return slices.ContainsFunc(calls[:i], calls[i].Meets) || slices.ContainsFunc(calls[i+1:], calls[i].Meets)
	}
	for i, call := range calls {
		own := match.Reports[i]
		inBlocked := len(own) == 0 && overlapped(i) && slices.ContainsFunc(l.reports, func(r report) bool { return r.blocked && call.Meets(r.Event) })
		s.once.Add(len(own) == 1 || inBlocked)
		switch {
		case inBlocked:
		case len(own) == 0 && slices.ContainsFunc(events, call.Meets):
			s.addMistake(missedCall, call, "merged with another call")
		case len(own) == 0:
			s.addMistake(missedCall, call, "")
		case len(own) > 1:
			s.addMistake(splitCall, call, fmt.Sprintf("%d reports", len(own)))
		}
		if len(own) > 0 && call.CN0DBHz >= leastKindDBHz {
			kind := events[match.Longest(i, events)].Kind
			if s.kinds.Add(kind == call.Kind); kind != call.Kind {
				s.addMistake(wrongKind, call, "reported as "+kind)
			}
		}
		for _, place := range own {
			r := l.reports[place]
			if r.Kind == string(event.KindELT) && call.Kind != r.Kind {
				s.addMistake(falseBeacon, r.Event, "really "+call.Kind)
			}
			if r.blocked && !overlapped(i) {
				s.addMistake(wronglyBlocked, r.Event, "")
			}
		}
	}
	for _, place := range match.Phantoms {
		r := l.reports[place]
		s.addMistake(phantomCall, r.Event, "")
		if r.Kind == string(event.KindELT) {
			s.addMistake(falseBeacon, r.Event, "a phantom")
		}
	}
	for _, r := range l.withdrawn {
		s.addMistake(withdrawnStart, r.Event, "")
	}
}

func (s *siteScore) addMistake(class mistakeClass, about eval.Event, note string) {
	s.mistakes = append(s.mistakes, mistake{class, about, note})
}

// scoreOccupancy takes the channels of one site.
func (s *siteScore) scoreOccupancy(channels []channelBusyTime, centerHz, siteS float64) {
	for _, o := range channels {
		s.pool(int(math.Round((o.frequencyHz-centerHz)/band.NarrowHz)), pooledError{o.errorS(), o.observedS})
		// The many channels that are rightly idle would hide the errors of the rest.
		if o.observedS < leastObservedShare*siteS || o.busyS == 0 && o.trueBusyS == 0 {
			continue
		}
		s.occupancyErrors = append(s.occupancyErrors, o.errorS()/o.observedS)
		if o.errorS()/o.observedS > mostOccupancyError {
			note := fmt.Sprintf("%.3f, and really %.3f", o.busyS/o.observedS, o.trueBusyS/o.observedS)
			s.addMistake(wrongOccupancy, eval.Event{FrequencyHz: o.frequencyHz, DurationS: siteS, CN0DBHz: math.NaN()}, note)
		}
	}
}

func (s *siteScore) pool(place int, more pooledError) {
	if s.places == nil {
		s.places = map[int]pooledError{}
	}
	sum := s.places[place]
	s.places[place] = pooledError{sum.errorS + more.errorS, sum.observedS + more.observedS}
}

// worstPooledError returns the largest occupancy error at any distance from the centre that was observed for long enough.
func (s *siteScore) worstPooledError(totalS float64) float64 {
	var errors []float64
	for _, sum := range s.places {
		if sum.observedS >= leastObservedShare*totalS {
			errors = append(errors, sum.errorS/sum.observedS)
		}
	}
	return quantile(errors, 1)
}

func (s *siteScore) add(more *siteScore) {
	s.once = eval.Share{Hits: s.once.Hits + more.once.Hits, Trials: s.once.Trials + more.once.Trials}
	s.kinds = eval.Share{Hits: s.kinds.Hits + more.kinds.Hits, Trials: s.kinds.Trials + more.kinds.Trials}
	s.mistakes = append(s.mistakes, more.mistakes...)
	s.occupancyErrors = append(s.occupancyErrors, more.occupancyErrors...)
	s.callS, s.observedCallS = s.callS+more.callS, s.observedCallS+more.observedCallS
	for place, sum := range more.places {
		s.pool(place, sum)
	}
}

func (s *siteScore) count(class mistakeClass) (count int) {
	for _, m := range s.mistakes {
		if m.class == class {
			count++
		}
	}
	return count
}
