package station

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
)

// MaxHops bounds the memory of the sensors. One pass over more hops would also take far longer than most calls last.
const MaxHops = 64

// replan shares the band among the working radios, and returns an error if they cannot do
// all that was asked. It pauses them all, so that no channel ever has two owners.
func (s *Station) replan() (err error) {
	s.pause.Lock()
	defer s.pause.Unlock()
	var parked, roaming []*receiver
	for _, r := range s.receivers {
		switch {
		case !r.working:
		case r.hopper != nil:
			roaming = append(roaming, r)
		default:
			parked = append(parked, r)
		}
	}
	watched, err := s.park(parked)
	var radios []radio.Info
	for _, r := range roaming {
		radios = append(radios, r.info)
	}
	for i, hops := range scan.Plan(s.cfg.Range, radios, watched) {
		if len(hops) > MaxHops {
			err = cmp.Or(err, fmt.Errorf("%s would need %d hops, and %d is the most: narrow --range to a width of %v, or raise --rate",
				roaming[i].radio.Name, len(hops), MaxHops, band.Hz(float64(int((hops[MaxHops-1].HighHz-hops[0].LowHz)/1e5)-1)*1e5)))
			hops = hops[:MaxHops]
		}
		for j := range hops {
			hops[j].CenterHz = offGrid(s.cfg.Grid(), hops[j].CenterHz)
		}
		err = cmp.Or(err, roaming[i].hopper.assign(hops))
		for _, h := range hops {
			watched = append(watched, h.Range)
		}
	}
	s.merger.abandon(func(frequencyHz float64) bool {
		return slices.ContainsFunc(watched, func(r scan.Range) bool { return r.Contains(frequencyHz) })
	})
	return err
}

// park gives each parked radio its channels, and returns them. Two that overlap
// meet half-way, and one that lies within another stands by.
func (s *Station) park(parked []*receiver) (watched []scan.Range, err error) {
	slices.SortStableFunc(parked, func(a, b *receiver) int {
		x, y := usable(a.info), usable(b.info)
		return cmp.Or(cmp.Compare(x.LowHz, y.LowHz), cmp.Compare(y.HighHz, x.HighHz))
	})
	owned := make([]scan.Range, len(parked))
	last := -1
	for i, r := range parked {
		span := usable(r.info)
		if last >= 0 && span.HighHz <= owned[last].HighHz {
			owned[i] = scan.Range{LowHz: span.HighHz, HighHz: span.HighHz}
			continue
		}
		if last >= 0 && span.LowHz < owned[last].HighHz {
			span.LowHz = radio.Middle(max(span.LowHz, owned[last].LowHz), owned[last].HighHz)
			owned[last].HighHz = span.LowHz
		}
		owned[i], last = span, i
	}
	s.extendToEdges(parked, owned)
	for i, r := range parked {
		if len(s.receivers) > 1 {
			err = cmp.Or(err, r.setOwned(owned[i]))
		}
		if owned[i].HighHz > owned[i].LowHz {
			watched = append(watched, owned[i])
		}
	}
	return watched, err
}

// extendToEdges widens the parked radios' ranges, which are in ascending order, towards the edges of
// their spans where no other radio watches. Only listed channels and 121.5 MHz are heard there.
func (s *Station) extendToEdges(parked []*receiver, owned []scan.Range) {
	free := func(lowHz, highHz float64) bool {
		return !s.roams() || highHz <= s.cfg.Range.LowHz || lowHz >= s.cfg.Range.HighHz
	}
	takenHz := math.Inf(-1)
	for i, r := range parked {
		own, outer := &owned[i], around(r.info.CenterHz, r.info.Within(band.WatchedShare))
		if own.LowHz == own.HighHz {
			continue
		}
		for _, next := range owned[i+1:] {
			if next.LowHz < next.HighHz {
				outer.HighHz = min(outer.HighHz, next.LowHz)
			}
		}
		if lowHz := max(outer.LowHz, takenHz); free(lowHz, own.LowHz) {
			own.LowHz = lowHz
		}
		if free(own.HighHz, outer.HighHz) {
			own.HighHz = outer.HighHz
		}
		takenHz = own.HighHz
	}
}

// usable returns the channels that a parked radio can take over from the radios that hop.
func usable(info radio.Info) scan.Range {
	return around(info.CenterHz, info.WatchedHz(info.CenterHz-info.RateHz/2, info.CenterHz+info.RateHz/2))
}

// around returns the channels that lie, with their sidebands, in a width about a centre.
func around(centerHz, widthHz float64) scan.Range {
	halfHz := (widthHz - band.WideHz) / 2
	lowHz, highHz := centerHz-halfHz, centerHz+halfHz
	return scan.Range{LowHz: radio.Middle(lowHz, lowHz), HighHz: radio.Middle(highHz, highHz)}
}

// Unwatched returns the channels that no radio is to watch. It may be called before Run.
func (s *Station) Unwatched(channels []band.Channel) []band.Channel {
	s.pause.Lock()
	defer s.pause.Unlock()
	return slices.DeleteFunc(slices.Clone(channels), func(c band.Channel) bool { return s.watches(c.FrequencyHz) })
}

// CenterFor returns a centre from which one radio would hear every call on some channels, if there is
// one and the station does not hear them all already. It may be called before Run.
func (s *Station) CenterFor(channels []band.Channel) (centerHz float64, found bool) {
	// The radio is tuned up to half a channel from what it is given.
	const roundHz, slackHz = 1e3, band.NarrowHz
	// Beside the airband's, a list's other channels count only if they are watched.
	if slices.ContainsFunc(channels, func(c band.Channel) bool { return band.InAirband(c.FrequencyHz) }) {
		s.pause.Lock()
		channels = slices.DeleteFunc(slices.Clone(channels), func(c band.Channel) bool { return !band.InAirband(c.FrequencyHz) && !s.watches(c.FrequencyHz) })
		s.pause.Unlock()
	}
	if len(channels) == 0 {
		return 0, false
	}
	byFrequency := func(a, b band.Channel) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) }
	lowHz, highHz := slices.MinFunc(channels, byFrequency).FrequencyHz, slices.MaxFunc(channels, byFrequency).FrequencyHz
	centerHz = roundHz * math.Round((lowHz+highHz)/2/roundHz)
	unwatched := len(s.Unwatched(channels)) > 0
	s.pause.Lock()
	defer s.pause.Unlock()
	return centerHz, slices.ContainsFunc(s.receivers, func(r *receiver) bool {
		hopsOver := r.hopper != nil && r.hopper.moves() && slices.ContainsFunc(channels, func(c band.Channel) bool { return r.hopper.covers(c.FrequencyHz) })
		return r.info.Live && (unwatched || hopsOver) && r.info.Covers(centerHz, lowHz-slackHz, highHz+slackHz)
	})
}

func (s *Station) watches(frequencyHz float64) bool {
	return slices.ContainsFunc(s.receivers, func(r *receiver) bool {
		if r.cfg.Roams {
			return s.cfg.Range.Contains(frequencyHz)
		}
		return r.radio.State == event.RadioDown || math.Abs(frequencyHz-r.info.CenterHz) <= r.info.Within(band.WatchedShare)/2
	})
}
