package inject

import (
	"math"
	"math/rand/v2"
	"slices"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const (
	// Calls that are on together lie apartHz from each other, as in the simulated experiments, and start apartS from
	// each other, since lines that come up at once are rightly taken for a comb.
	apartHz, apartS = band.WideHz - 100, 0.06
	// A scene must have noise. Its own lies quietDB below the recording's, and at most twice that, as its levels have a limit.
	quietDB, sceneNoiseDBFS = 40, -100
	// A pass in which no place is free may be followed by one whose starts miss the recording's own signals.
	mostEmptyPasses = 20
)

// Request says which calls to place.
type Request struct {
	// Calls are drawn evenly from LevelsDBHz.
	Calls      int
	LevelsDBHz []float64
	// ChannelsHz are those that are watched, ascending.
	ChannelsHz []float64
	// Avoid lists the signals that the recording is known to have.
	Avoid []eval.Event
}

// Pass is the calls of one playing of the recording.
type Pass struct {
	// Calls are in the recording's time.
	Calls  []eval.Event
	scenes []scene
}

// scene holds the calls of one round. It begins at position first, and gain brings it to the recording's scale.
type scene struct {
	sim.Scene
	first int64
	gain  float32
}

// Draw returns as many passes as the calls need, or none if there is no place for one. Places counts the different
// channels and rounds among them, each of which has noise of its own.
func (s *Survey) Draw(rng *rand.Rand, want Request) (passes []Pass, places int) {
	type place struct {
		first     int64
		channelHz float64
	}
	used, deck := map[place]bool{}, []int{}
	for placed, empty := 0, 0; placed < want.Calls && empty < mostEmptyPasses; {
		var pass Pass
		var before []sim.Signal
		for _, r := range s.rounds {
			most := min((want.Calls+len(s.rounds)-1)/len(s.rounds), want.Calls-placed)
			signals, densities := s.place(rng, r, most, before, want)
			if before = signals; len(signals) == 0 {
				continue
			}
			quiet := max(slices.Min(densities), slices.Max(densities)/dsp.FromDB(quietDB)) / dsp.FromDB(quietDB)
			for i := range signals {
				if len(deck) == 0 {
					deck = rng.Perm(len(want.LevelsDBHz))
				}
				call := s.event(r, signals[i].FrequencyHz, signals[i].StartS)
				call.CN0DBHz, deck = want.LevelsDBHz[deck[0]], deck[1:]
				signals[i].CN0DBHz = call.CN0DBHz + dsp.DB(densities[i]/quiet)
				pass.Calls, used[place{r.first, call.FrequencyHz}] = append(pass.Calls, call), true
			}
			placed += len(signals)
			pass.scenes = append(pass.scenes, scene{sim.Scene{
				Seed: rng.Uint64(), CenterHz: r.centerHz, RateHz: s.rateHz, DurationS: float64(s.window) / s.rateHz,
				Format: iq.CF32, NoiseDBFS: sceneNoiseDBFS, Signals: signals,
			}, r.first, float32(math.Sqrt(quiet * s.rateHz / dsp.FromDB(sceneNoiseDBFS)))})
		}
		if empty++; len(pass.Calls) > 0 {
			passes, empty = append(passes, pass), 0
		}
	}
	return passes, len(used)
}

// event is the time and channel of a call that begins startS into a round.
func (s *Survey) event(r *round, channelHz, startS float64) eval.Event {
	return eval.Event{
		FrequencyHz: channelHz, ToleranceHz: band.NarrowHz / 2, StartS: float64(r.first)/s.rateHz + startS, DurationS: s.CallS,
		Kind: string(sim.Voice),
	}
}

// place draws the channels and starts of up to most calls in a round, and returns the noise density at each. It keeps
// off the channels of the round before, so that no call follows another.
func (s *Survey) place(rng *rand.Rand, r *round, most int, before []sim.Signal, want Request) (signals []sim.Signal, densities []float64) {
	channelsHz := slices.DeleteFunc(slices.Clone(want.ChannelsHz), func(hz float64) bool {
		return math.Abs(hz-r.centerHz) > band.WatchedShare*s.rateHz/2
	})
	if len(channelsHz) == 0 {
		return nil, nil
	}
	lowHz, highHz := channelsHz[0]-band.NarrowHz/2, channelsHz[len(channelsHz)-1]+band.NarrowHz/2
	starts, shift := rng.Perm(max(1, int(s.jitterS/apartS))), 1-rng.Float64()
	for _, i := range rng.Perm(len(channelsHz)) {
		if len(signals) == min(most, len(starts)) {
			break
		}
		hz, startS := channelsHz[i], (float64(starts[len(signals)])+shift)*s.jitterS/float64(len(starts))
		call := s.event(r, hz, startS)
		// A call at another's mirror frequency could be taken for its image.
		crowds := func(other sim.Signal) bool {
			return math.Abs(other.FrequencyHz-hz) < apartHz || math.Abs(other.FrequencyHz+hz-2*r.centerHz) < band.NarrowHz/2
		}
		if slices.ContainsFunc(signals, crowds) || slices.ContainsFunc(before, func(other sim.Signal) bool { return other.FrequencyHz == hz }) ||
			slices.ContainsFunc(want.Avoid, func(own eval.Event) bool { return own.Meets(call) }) {
			continue
		}
		if density, ok := s.noise(r, startS, hz, lowHz, highHz); ok {
			voice := eval.Voice(rng, hz)
			voice.StartS, voice.DurationS = startS, s.CallS
			signals, densities = append(signals, voice), append(densities, density)
		}
	}
	return signals, densities
}
