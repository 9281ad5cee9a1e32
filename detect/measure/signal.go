package measure

import (
	"math"

	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
)

type (
	bins   = spectrogram.Bins
	slices = spectrogram.Slices
)

// Attention says how much work a signal gets.
type Attention uint8

// Close follows its carrier and listens without a break, and Occasional listens a fifth of the time.
// The other two make it part of the background, and follow only its power. Probing listens all the same.
const (
	Close Attention = iota
	Occasional
	Probing
	Asleep
)

// Dormant reports whether it is part of the background.
func (s *Signal) Dormant() bool { return s.Attention >= Probing }

// Signal is one emitter, from the time that it is found until it has gone.
type Signal struct {
	// ID rises with each signal of a Meter.
	ID uint64
	// Found is how the search saw it.
	Found search.Finding
	// Line says that it is a carrier, not a region of energy.
	Line bool
	// Hz is its present distance above the centre, and Bins those that it is measured in.
	Hz   float64
	Bins bins
	// LevelHz is its recent strength, and FoundHz that which it was found at.
	LevelHz, FoundHz float64
	// It has been heard from StartAt to EndAt, which are StartS and EndS in the stream.
	StartAt, EndAt float64
	StartS, EndS   float64
	// Missing says that it is not heard now, and Gone that it has ended.
	Missing, Gone bool
	// Repeat says that it went because it was only another look at an older signal.
	Repeat bool
	// Partial says that the radio was tuned elsewhere during it or just before it.
	Partial bool
	// Stirred says that a sleeping line has grown sidebands. Its reader clears it.
	Stirred   bool
	Attention Attention

	Edges      Edges
	Steadiness Steadiness
	Modulation Modulation
	CloseIn    CloseIn
	Texture    Texture
	Churn      Churn
	// Rival is a second carrier in its channel, once one has been seen twice.
	Rival Rival

	// dropped says that it is only remembered.
	dropped  bool
	presence presence
	company  Company
	// carrier is nil for a region, and while it sleeps.
	carrier *carrier
	watch   watch
	// profile is a line's smoothed excess in the bins around middle.
	profile [5]float64
	middle  int
	// base is the background that it was found on, in each of the bins around foundBin, or in a region's.
	base     [5]float32
	foundBin int
	// before is the excess that the bins of its sidebands held just before it came.
	before [channelBins + 1]float32
	// UnderHz is the strength of an older line so close that its power counts with this one's.
	UnderHz float64
	// seen sums the slices up to its latest presence, and pending those since.
	seen, pending sums
	// listenedTo is the first frame that no segment has begun at, and listenAt the slice of the next look.
	listenedTo, listenAt int64
}

// sums add up a signal's slices.
type sums struct{ slices, cn0Hz, squares, fullScale, hz float64 }

func (a *sums) add(b sums) {
	*a = sums{a.slices + b.slices, a.cn0Hz + b.cn0Hz, a.squares + b.squares, a.fullScale + b.fullScale, a.hz + b.hz}
}

// heardSlices allows for its first and last slices, which are partly empty.
func (s *Signal) heardSlices() float64 {
	if !s.Missing && !s.Gone {
		return max(s.seen.slices-(s.StartAt-math.Floor(s.StartAt)), 0.5)
	}
	return max(min(s.EndAt-s.StartAt, s.seen.slices), s.seen.slices-2, 0.5)
}

// CN0Hz returns its mean strength. Where noise or a neighbour has spoiled that, it is the strength that it was found at.
func (s *Signal) CN0Hz() float64 {
	if mean := s.seen.cn0Hz / s.heardSlices(); mean > leastCN0Hz {
		return mean
	}
	return s.FoundHz
}

// leastCN0Hz, 10 dB-Hz, is far less than anything is found at.
const leastCN0Hz = 10

// PowerDBFS returns its mean power.
func (s *Signal) PowerDBFS() float64 {
	return dsp.DB(s.CN0Hz() * s.seen.fullScale / max(s.seen.slices, 1))
}

// MeanHz returns its mean distance above the centre.
func (s *Signal) MeanHz() float64 {
	if s.seen.slices == 0 {
		return s.Hz
	}
	return s.seen.hz / s.seen.slices
}

// Waver returns the deviation of its power from slice to slice, as a share of the mean.
func (s *Signal) Waver() float64 {
	mean := s.seen.cn0Hz / max(s.seen.slices, 1)
	return math.Sqrt(max(0, s.seen.squares/max(s.seen.slices, 1)-mean*mean)) / max(mean, leastCN0Hz)
}

// DurationS includes any time that the radio was away.
func (s *Signal) DurationS() float64 { return s.EndS - s.StartS }

// Locked reports whether its frequency is known to a few hertz.
func (s *Signal) Locked() bool {
	if s.carrier != nil {
		return s.carrier.locked
	}
	return s.watch.locked
}

// BeginAt drops its past before a time, which is startS in the stream.
func (s *Signal) BeginAt(at, startS float64) {
	if at > s.StartAt {
		s.StartAt, s.StartS = at, startS
		s.EndAt, s.EndS = max(s.EndAt, at), max(s.EndS, startS)
		n := max(s.seen.slices, 1) / max(s.EndAt-s.StartAt, 1)
		if n > 1 {
			s.seen = sums{s.seen.slices / n, s.seen.cn0Hz / n, s.seen.squares / n, s.seen.fullScale / n, s.seen.hz / n}
		}
	}
}

// Edges describes how a signal came and went. Each figure is a share of its own level.
type Edges struct {
	// Unseen says that it came up while the radio was away, or under another signal.
	Unseen bool
	// Lead is the level in its bins just before it, and Rise its level just after it began.
	Lead, Rise float64
	// Moved is how far the bins beside it fell as it began, as they do when a line wanders in.
	Moved float64
	// CoherentLead is the level at its very frequency just before it.
	CoherentLead float64
	// Fall is its level just before it went, and Tail that in and beside its bins just after.
	Fall, Tail float64
	// Gathered is the broad energy that vanished as it began, and Spread that which appeared as it went.
	Gathered, Spread Trade
}

// Trade is the power that passes between a line and its surroundings, within a channel and within a broadcast's width.
// FM and FSK have a constant power, which gathers in one line whenever their modulation pauses.
type Trade struct{ Near, Far float64 }
