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
		adviser      = advice.NewAdviser(plan)
		air, dice    = rand.New(rand.NewPCG(seed, 2*day)), rand.New(rand.NewPCG(seed, 2*day+1))
		talkers      [adviceChannels]talker
		observations [adviceChannels]advice.Observation
		busyAtS      [adviceChannels]float64
		idle         []int
	)
	for k := range users {
		users[k].channel = -1
	}
	for nowS := 0.0; nowS < adviceDayS; nowS += adviceStepS {
		idle = idle[:0]
		longest := -1
		for i := range talkers {
			talkers[i].step(nowS, traffic, air)
			if observations[i] = talkers[i].observation(); observations[i].State == event.Busy {
				busyAtS[i] = nowS
			} else if idle = append(idle, i); longest < 0 || busyAtS[i] < busyAtS[longest] {
				longest = i
			}
		}
		adviser.Observe(nowS, observations[:])
		for k := range users {
			u, next := &users[k], -1
			u.suffer(talkers[:])
			if k == byAdvice {
				if i, ok := adviser.Advised(); ok {
					next = i
				}
			} else if u.channel >= 0 && observations[u.channel].State == event.Idle {
				continue
			} else if next = longest; k == byChance && len(idle) > 0 {
				next = idle[dice.IntN(len(idle))]
			}
			u.move(next, talkers[:])
		}
	}
	return users
}

// suffer scores a step. Delay is time with no channel, or under a call that was not detected.
func (s *secondary) suffer(talkers []talker) {
	if s.channel < 0 {
		s.delayS += adviceStepS
		return
	}
	s.servedS += adviceStepS
	t := &talkers[s.channel]
	if t.began {
		s.collisions++
	}
	if t.onAir && !t.heard {
		s.delayS += adviceStepS
	}
}

func (s *secondary) move(to int, talkers []talker) {
	if to != s.channel && to >= 0 && s.servedS > 0 {
		s.handoffs++
		s.delayS += advice.SwitchS
		if talkers[to].onAir {
			s.collisions++
		}
	}
	s.channel = to
}
