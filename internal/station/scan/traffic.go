package scan

import "math"

const (
	// What is heard counts only one to two epochs later. The bandit therefore does
	// not follow the exchange on air, which would make channels look busier than they are.
	epochS = 10
	// memoryS is the time over which old traffic fades by a factor of e.
	memoryS = 600
	// typicalCallS is how far back a visit sees: calls that began earlier are over.
	typicalCallS = 2.5
)

type callCount struct{ calls, exposedS float64 }

// traffic learns the rate of calls on one hop.
type traffic struct {
	learnt callCount
	// recent holds this epoch and the one before.
	recent [2]callCount
}

// expose adds the time in which a visit could have caught a call's start, given that it began waitedS after the one before.
func (t *traffic) expose(waitedS float64) {
	t.recent[0].exposedS += typicalCallS * math.Tanh(waitedS/typicalCallS)
}

func (t *traffic) endEpoch() {
	const kept = 1 - float64(epochS)/memoryS
	t.learnt = callCount{kept*t.learnt.calls + t.recent[1].calls, kept*t.learnt.exposedS + t.recent[1].exposedS}
	t.recent = [2]callCount{{}, t.recent[0]}
}

// banditIndex scores a hop that has waited for waitedS. The call rate is an upper confidence bound, so a
// little-known hop gets explored. Multiplying by the square of the wait makes visits proportional to the
// square root of the rate, which minimises the mean wait of calls and starves no hop.
func (t *traffic) banditIndex(waitedS float64) float64 {
	perS := (t.learnt.calls + math.Sqrt(t.learnt.calls) + 1) / (t.learnt.exposedS + epochS)
	return perS * waitedS * waitedS
}
