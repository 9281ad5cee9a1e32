package experiment

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"sensed/detect/event"
	"sensed/fusion/advice"
	"sensed/internal/cli/rows"
	"sensed/radio/band"
)

const (
	adviceChannels = 24
	adviceDayS     = 24 * 3600
)

// The ways to choose a channel. The baselines stay where they are until they hear a call.
const (
	byAdvice = iota
	byLongestIdle
	byChance
	chooserCount
)

var chooserNames = [chooserCount]string{"advice", "longest idle", "random"}

// secondary is a user who is always on the air, on channel unless that is -1.
type secondary struct {
	channel                               int
	collisions, handoffs, servedS, delayS float64
}

// compareAdvice compares the daemon's adviser with simpler choices, all hearing the same days of traffic.
func compareAdvice(ctx context.Context, c Config) (Result, error) {
	days := max(c.scaled(8), 2)
	users := make([][chooserCount]secondary, len(adviceTraffics)*days)
	err := inParallel(ctx, len(users), func(_ context.Context, i int) error {
		users[i] = adviceDay(adviceTraffics[i/days], c.Seed, uint64(i%days))
		c.advance(1 / float64(len(users)))
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	table := &Table{Name: "advice", Title: "Advice against other choices, per hour. low and high bound the collisions more than advice had on the same days", Columns: []rows.Column{
		{Name: "traffic"}, {Name: "choice"}, {Name: "collisions", Decimals: 2}, {Name: "low", Decimals: 2}, {Name: "high", Decimals: 2},
		{Name: "handoffs", Decimals: 2}, {Name: "delay_s", Decimals: 2}, {Name: "served_share", Decimals: 4},
	}}
	// Collisions count against the time on a channel, so that offering nothing gains nothing.
	perHour := func(s secondary) float64 { return 3600 * s.collisions / s.servedS }
	for k, traffic := range adviceTraffics {
		for chooser, name := range chooserNames {
			var collisions, handoffs, delayS, served float64
			var excess []float64
			for _, day := range users[k*days : (k+1)*days] {
				s, n := day[chooser], float64(days)
				collisions, served = collisions+perHour(s)/n, served+s.servedS/adviceDayS/n
				handoffs, delayS = handoffs+s.handoffs*3600/adviceDayS/n, delayS+s.delayS*3600/adviceDayS/n
				excess = append(excess, perHour(s)-perHour(day[byAdvice]))
			}
			mean, sd := stat.MeanStdDev(excess, nil)
			half := distuv.StudentsT{Sigma: sd / math.Sqrt(float64(days)), Nu: float64(days - 1)}.Quantile(0.975)
			if chooser == byAdvice {
				half = math.NaN()
			}
			table.add(traffic.name, name, collisions, mean-half, mean+half, handoffs, delayS, served)
		}
	}
	return Result{Tables: []*Table{table}}, nil
}

// adviceDay plays a day from a cold start, on channels too far apart to disturb each other.
func adviceDay(traffic adviceTraffic, seed, day uint64) (users [chooserCount]secondary) {
	plan := &band.Plan{}
	for i := range adviceChannels {
		plan.Channels = append(plan.Channels, band.Channel{FrequencyHz: 127e6 + float64(i)*2*band.WideHz})
	}
	var (
		adviser                 = advice.NewAdviser(plan)
		trafficRand, choiceRand = rand.New(rand.NewPCG(seed, 2*day)), rand.New(rand.NewPCG(seed, 2*day+1))
		channels                [adviceChannels]channelTraffic
		observations            [adviceChannels]advice.Observation
		busyAtS                 [adviceChannels]float64
		idle                    []int
	)
	for k := range users {
		users[k].channel = -1
	}
	for nowS := 0.0; nowS < adviceDayS; nowS += adviceStepS {
		idle = idle[:0]
		longest := -1
		for i := range channels {
			channels[i].step(nowS, traffic, trafficRand)
			if observations[i] = channels[i].observation(); observations[i].State == event.Busy {
				busyAtS[i] = nowS
			} else if idle = append(idle, i); longest < 0 || busyAtS[i] < busyAtS[longest] {
				longest = i
			}
		}
		adviser.Observe(nowS, observations[:])
		for k := range users {
			u, next := &users[k], -1
			u.scoreStep(channels[:])
			if k == byAdvice {
				if i, ok := adviser.Advised(); ok {
					next = i
				}
			} else if u.channel >= 0 && observations[u.channel].State == event.Idle {
				continue
			} else if next = longest; k == byChance && len(idle) > 0 {
				next = idle[choiceRand.IntN(len(idle))]
			}
			u.move(next, channels[:])
		}
	}
	return users
}

// scoreStep counts one step's collisions and delay. Delay is time with no channel, or under an undetected call.
func (s *secondary) scoreStep(channels []channelTraffic) {
	if s.channel < 0 {
		s.delayS += adviceStepS
		return
	}
	s.servedS += adviceStepS
	t := &channels[s.channel]
	if t.began {
		s.collisions++
	}
	if t.onAir && !t.heard {
		s.delayS += adviceStepS
	}
}

func (s *secondary) move(to int, channels []channelTraffic) {
	if to != s.channel && to >= 0 && s.servedS > 0 {
		s.handoffs++
		s.delayS += advice.SwitchS
		if channels[to].onAir {
			s.collisions++
		}
	}
	s.channel = to
}

// adviceStepS is the resolution of the traffic.
const adviceStepS = 2

// adviceTraffic says how often each 25 kHz channel has an exchange of calls.
type adviceTraffic struct {
	name string
	// unusedShare of the channels are silent. The others' rates are log-uniform from 0.5 to 60 an hour.
	unusedShare float64
	// redrawS is the mean time for which a channel keeps its rate.
	redrawS float64
}

// Shifting rates and silent channels both suit the longest-idle rule.
var adviceTraffics = []adviceTraffic{{"steady", 0, math.Inf(1)}, {"shifting", 0, 6 * 3600}, {"sparse", 0.25, math.Inf(1)}}

// channelTraffic is one channel's traffic: exchanges of three calls on average, each of about 4 s.
type channelTraffic struct {
	perS float64
	// The present or next call runs from startS to endS.
	startS, endS, redrawAtS float64
	onAir, began, heard     bool
}

func (t *channelTraffic) step(nowS float64, traffic adviceTraffic, random *rand.Rand) {
	if nowS >= t.endS && t.onAir && random.Float64() < 2.0/3 {
		t.schedule(nowS+adviceStepS+2*random.ExpFloat64(), random)
	} else if redraw := nowS >= t.redrawAtS; nowS >= t.endS || redraw && !t.onAir {
		if redraw {
			t.perS, t.redrawAtS = 0.5*math.Pow(120, random.Float64())/3600, nowS+traffic.redrawS*random.ExpFloat64()
			if random.Float64() < traffic.unusedShare {
				t.perS = 0
			}
		}
		t.schedule(nowS+adviceStepS+random.ExpFloat64()/t.perS, random)
	}
	t.began = !t.onAir && nowS >= t.startS
	t.onAir = nowS >= t.startS
}

// schedule sets the next call. One in twenty is too weak to be detected.
func (t *channelTraffic) schedule(startS float64, random *rand.Rand) {
	t.startS, t.endS, t.heard = startS, startS+adviceStepS+2*random.ExpFloat64(), random.Float64() < 0.95
}

// observation is what a station reports of the step. A call that it misses leaves no trace.
func (t *channelTraffic) observation() advice.Observation {
	if !t.onAir || !t.heard {
		return quietStep
	}
	o := advice.Observation{State: event.Busy, ObservedS: adviceStepS, LocalBusyS: adviceStepS, BusyS: adviceStepS, LevelS: 10 * adviceStepS}
	if t.began {
		o.Calls = 1
	}
	return o
}

var quietStep = advice.Observation{State: event.Idle, ObservedS: adviceStepS, LocalBusyS: 0.01 * adviceStepS, LevelS: adviceStepS}
