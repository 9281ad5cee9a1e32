package transmitter_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/internal/lab/eval"
	"sensed/radio/sim"
)

var firstSeed = flag.Uint64("first-seed", 7000, "the first of BenchmarkSenders' sites")

// The kinds of channel.
const (
	plain        = "plain"
	fadingGround = "fading ground"
	climax       = "offset carriers"
	standby      = "standby takes over"
	circling     = "one aircraft circles"
	parked       = "one aircraft is parked"
	aircraftOnly = "aircraft only"
)

var kinds = []string{plain, fadingGround, climax, standby, circling, parked, aircraftOnly}

// turn is a call, with who really sent it.
type turn struct {
	sim.Signal
	sender event.Sender
}

// airfield draws the traffic of a site.
type airfield struct {
	*rand.Rand
	// lengthS is the median length of a call, and gapS the mean pause between exchanges.
	lengthS, gapS float64
}

func (a airfield) between(low, high float64) float64 { return low + (high-low)*a.Float64() }

// aircraft has a good crystal four times in ten, and then lies about as near the centre as the ground does.
func (a airfield) aircraft() sim.Signal {
	s := sim.Signal{
		OffsetHz: a.NormFloat64() * 400, DriftHzPerS: a.NormFloat64() * 1.5, CN0DBHz: a.between(40, 72), Depth: a.between(0.5, 0.95),
		Fading: sim.Fading{DopplerHz: a.between(0.2, 4), RicianK: a.between(4, 20)},
	}
	if a.IntN(10) < 4 {
		s.OffsetHz = a.NormFloat64() * 80
	}
	return s
}

func (a airfield) ground(kind string) sim.Signal {
	s := sim.Signal{OffsetHz: a.NormFloat64() * 80, CN0DBHz: a.between(44, 70), Motion: sim.Motion{SettleHz: a.NormFloat64() * 8}}
	switch kind {
	case fadingGround:
		s.Fading = sim.Fading{DopplerHz: a.between(0.1, 1), RicianK: a.between(8, 30)}
	case climax:
		s.CarriersHz = [][]float64{{-5000, 5000}, {-7300, 0, 7300}, {-7500, -2500, 2500, 7500}}[a.IntN(3)]
	}
	return s
}

// exchanges draws a channel's traffic. Each exchange is two to four turns between the ground and one aircraft.
func (a airfield) exchanges(kind string, frequencyHz, durationS float64) (all [][]turn) {
	ground, spare, resident := a.ground(kind), a.ground(kind), a.aircraft()
	spare.CN0DBHz = ground.CN0DBHz + a.between(-4, 4)
	switchS, stayFromS := a.between(0.3, 0.7)*durationS, a.between(0, 0.5)*durationS
	for nowS := a.between(1, 5); nowS < durationS-30; nowS += a.gapS * a.ExpFloat64() {
		if kind == standby && nowS > switchS {
			ground = spare
		}
		aircraft := a.aircraft()
		if stays := nowS > stayFromS && nowS < stayFromS+durationS/3 && a.IntN(3) > 0; stays && kind == parked {
			aircraft = resident
			aircraft.Fading, aircraft.DriftHzPerS = sim.Fading{}, 0
		} else if stays && kind == circling {
			// 100 knots give 22 Hz, and a circuit takes four minutes.
			sin, cos := math.Sincos(2 * math.Pi * nowS / 240)
			aircraft = resident
			aircraft.OffsetHz, aircraft.DriftHzPerS, aircraft.CN0DBHz = resident.OffsetHz+22*sin, 0.6*cos, max(42, resident.CN0DBHz+3*cos)
		}
		var turns []turn
		for n, groundsTurn := 2+a.IntN(3), a.IntN(2) == 0; n > 0; n, groundsTurn = n-1, !groundsTurn {
			t := turn{aircraft, event.Aircraft}
			if groundsTurn {
				t = turn{ground, event.Ground}
			}
			t.FrequencyHz, t.StartS, t.DurationS = frequencyHz, nowS, min(max(a.lengthS*math.Exp(0.4*a.NormFloat64()), 0.7), 6)
			nowS += t.DurationS + a.between(0.3, 1.2)
			if aircraft.OffsetHz += aircraft.DriftHzPerS * (nowS - t.StartS); kind != aircraftOnly || !groundsTurn {
				turns = append(turns, t)
			}
		}
		all = append(all, turns)
	}
	return all
}

// score counts exchanges. One is right if each of its calls that was heard has the right sender, so an unknown is a miss.
type score struct {
	right eval.Share
	// Of the misses, learning came before the channel's first right exchange, and wrong had a wrong sender.
	learning, wrong int
	// unheard counts the exchanges of which the detector missed a call.
	unheard int
	// Of the calls, labelled have a sender, and untrue one who did not speak in them.
	labelled eval.Share
	untrue   int
}

func (t turn) in(c *event.Transmission) bool {
	overlapS := min(c.StartS+c.DurationS, t.StartS+t.DurationS) - max(c.StartS, t.StartS)
	return math.Abs(c.FrequencyHz-t.FrequencyHz) < 12e3 && overlapS >= 0 && overlapS >= min(c.DurationS, t.DurationS)/2
}

// add scores one channel's exchanges.
func (s *score) add(exchanges [][]turn, calls []event.Transmission) {
	learned := false
	spoke := map[*event.Transmission][]event.Sender{}
	for _, turns := range exchanges {
		heard, right, wrong := 0, true, false
		for _, t := range turns {
			found := 0
			for i := range calls {
				if c := &calls[i]; t.in(c) {
					found, spoke[c] = 1, append(spoke[c], t.sender)
					right, wrong = right && c.Sender == t.sender, wrong || c.Sender != t.sender && c.Sender != ""
				}
			}
			heard += found
		}
		if heard < len(turns) {
			s.unheard++
		}
		if heard == 0 {
			continue
		}
		if s.right.Add(right); !right && !learned {
			s.learning++
		}
		if learned = learned || right; wrong {
			s.wrong++
		}
	}
	for c, senders := range spoke {
		if s.labelled.Add(c.Sender != ""); c.Sender != "" && !slices.Contains(senders, c.Sender) {
			s.untrue++
		}
	}
}

func (s *score) String() string {
	share := s.right.Wilson()
	return fmt.Sprintf("%d of %d exchanges right: %.1f%% (%.1f to %.1f); %d missed while learning, %d with a wrong sender, %d not wholly heard; %d of %d calls labelled, %d untruly",
		s.right.Hits, s.right.Trials, 100*share.Value, 100*share.Low, 100*share.High, s.learning, s.wrong, s.unheard, s.labelled.Hits, s.labelled.Trials, s.untrue)
}

// scores holds one for each kind of channel, and one for them all.
type scores struct {
	all    score
	byKind map[string]*score
	// alerts are all false, since nothing is at fault.
	alerts []event.Alert
}

func (s *scores) add(kind string, exchanges [][]turn, calls []event.Transmission) {
	if s.byKind == nil {
		s.byKind = map[string]*score{}
	}
	s.byKind[kind] = cmp.Or(s.byKind[kind], &score{})
	s.byKind[kind].add(exchanges, calls)
	s.all.add(exchanges, calls)
}

// playAirfield scores a channel of each of some kinds, 25 kHz apart. The receiver's crystal is off and drifts by up to
// 3 ppm, and its gain and noise step.
func (s *scores) playAirfield(t testing.TB, a airfield, scene sim.Scene, kinds ...string) {
	scene.NoiseDBFS, scene.Receiver.PPM, scene.Receiver.PPMPerS = -36, a.between(-3, 3), a.between(-3, 3)/scene.DurationS
	for range 3 {
		atS, db := a.between(0, scene.DurationS-60), a.between(-9, 3)
		scene.Receiver.GainSteps = append(scene.Receiver.GainSteps, sim.Step{AtS: atS, DB: db}, sim.Step{AtS: atS + 50, DB: -db})
	}
	scene.Receiver.NoiseSteps = []sim.Step{{AtS: a.between(0, scene.DurationS), DB: a.between(-4, 4)}}
	var traffic [][][]turn
	for i, kind := range kinds {
		traffic = append(traffic, a.exchanges(kind, 127e6+25e3*float64(i-len(kinds)/2), scene.DurationS))
		for _, t := range slices.Concat(traffic[i]...) {
			scene.Signals = append(scene.Signals, t.Signal)
		}
	}
	o := trial{Scene: scene}.play(t)
	for i, kind := range kinds {
		s.add(kind, traffic[i], o.calls)
	}
	s.alerts = append(s.alerts, o.raised...)
}

// playTraffic scores the simulator's own traffic, in which only the ground holds its frequency. A pause longer than a reply's ends an exchange.
func (s *scores) playTraffic(t testing.TB, seed uint64) {
	const longestReplyS = 1.4
	scene, channelsHz := airOf(3600), []float64{atisHz, towerHz, volmetHz}
	scene.Seed, scene.Traffic = seed, []sim.Traffic{{ChannelsHz: channelsHz, GapS: 12, MinCN0DBHz: 42, MaxCN0DBHz: 66, Fading: sim.Fading{DopplerHz: 2, RicianK: 12}}}
	o := trial{Scene: scene}.play(t)
	for _, hz := range channelsHz {
		var exchanges [][]turn
		endS := math.Inf(-1)
		for _, signal := range o.truth {
			if signal.FrequencyHz != hz {
				continue
			} else if signal.StartS-endS > longestReplyS {
				exchanges = append(exchanges, nil)
			}
			t := turn{signal, event.Aircraft}
			if endS = signal.StartS + signal.DurationS; signal.DriftHzPerS == 0 {
				t.sender = event.Ground
			}
			exchanges[len(exchanges)-1] = append(exchanges[len(exchanges)-1], t)
		}
		s.add(plain, exchanges, o.calls)
	}
	s.alerts = append(s.alerts, o.raised...)
}

// The tracker was developed on seeds below 10, with longer calls and pauses.
func TestGroundAndAircraftAreToldApart(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays twenty minutes")
	}
	t.Parallel()
	var s scores
	scene := airOf(1200)
	scene.Seed = 4100
	s.playAirfield(t, airfield{rand.New(rand.NewPCG(scene.Seed, 1)), 1, 1.5}, scene, parked, standby, circling)
	if t.Log(&s.all); s.all.right.Wilson().Value < 0.95 || s.all.right.Trials < 400 || len(s.alerts) > 0 {
		t.Errorf("want 95%% right, and no alerts: %+v", s.alerts)
	}
}

// BenchmarkSenders plays half an hour at each airfield, with a channel of every kind, and an hour of the simulator's traffic.
func BenchmarkSenders(b *testing.B) {
	airfields := func(scene sim.Scene) func(*testing.B, *scores, uint64) {
		return func(b *testing.B, s *scores, seed uint64) {
			a := airfield{Rand: rand.New(rand.NewPCG(seed, 1))}
			scene.Seed, scene.DurationS, a.lengthS, a.gapS = seed, 1800, a.between(1.5, 3), a.between(2, 10)
			s.playAirfield(b, a, scene, kinds...)
		}
	}
	for _, c := range []struct {
		name  string
		sites uint64
		play  func(*testing.B, *scores, uint64)
	}{
		{"airfields", 5, airfields(sim.Scene{CenterHz: 127.0125e6, RateHz: 256e3})},
		{"traffic", 2, func(b *testing.B, s *scores, seed uint64) { s.playTraffic(b, seed) }},
		{"hopping", 2, airfields(sim.Scene{CenterHz: 127e6, RateHz: 100e3, LowHz: 126.9e6, HighHz: 127.1e6, Receiver: sim.Receiver{RetuneS: 0.05}})},
	} {
		b.Run(c.name, func(b *testing.B) {
			var s scores
			for site := range c.sites {
				c.play(b, &s, *firstSeed+site)
			}
			for _, kind := range slices.Sorted(maps.Keys(s.byKind)) {
				fmt.Printf("%-24s%v\n", kind, s.byKind[kind])
			}
			fmt.Printf("%-24s%v\nalerts: %+v\n", "all", &s.all, s.alerts)
			b.ReportMetric(100*s.all.right.Wilson().Value, "%right")
		})
	}
}
