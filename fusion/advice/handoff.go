package advice

import "math"

// Load is the traffic on a channel, as a pre-emptive priority queue.
type Load struct {
	// PrimaryPerS and SecondaryPerS are arrival rates.
	PrimaryPerS, SecondaryPerS float64
	// CallS and SessionS are the mean lengths of a primary's call and a secondary's session.
	CallS, SessionS float64
}

// HandoffDelayS returns the mean time that one session loses to all its
// handoffs, each of which takes switchS. It is infinite on a saturated channel.
func (l Load) HandoffDelayS(switchS float64) float64 {
	rho := l.PrimaryPerS * l.CallS
	if rho >= 1 {
		return math.Inf(1)
	}
	return l.PrimaryPerS * l.SessionS * (switchS + l.CallS*(rho+l.SecondaryPerS*l.SessionS)/(1-rho))
}
