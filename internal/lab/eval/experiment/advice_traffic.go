package experiment

import (
	"math"
	"math/rand/v2"

	"sensed/detect/event"
	"sensed/fusion/advice"
)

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

// talker is one channel's traffic: exchanges of three calls on average, each of about 4 s.
type talker struct {
	perS float64
	// The present or next call runs from startS to endS.
	startS, endS, redrawAtS float64
	onAir, began, heard     bool
}

func (t *talker) step(nowS float64, traffic adviceTraffic, random *rand.Rand) {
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
func (t *talker) schedule(startS float64, random *rand.Rand) {
	t.startS, t.endS, t.heard = startS, startS+adviceStepS+2*random.ExpFloat64(), random.Float64() < 0.95
}

// observation is what a station reports of the step. A call that it misses leaves no trace.
func (t *talker) observation() advice.Observation {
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
