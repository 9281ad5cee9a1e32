package hub

const (
	// An error under skewS is left to the Combiner, which finds it more exactly from shared calls.
	skewS = 0.5
	// A clock is placed anew once doubtMessages in a row have spoken against its place, over some seconds. One alone may have
	// been held up. The server's is given longer, since a hub that is behind would blame it.
	doubtMessages, stationDoubtS, serverDoubtS = 8, 2, 60
)

// skew places a clock on the hub's time scale.
type skew struct {
	// AheadS is subtracted from the clock's times.
	AheadS float64
	doubts int
	sinceS float64
}

// bounds are the least and the most that a clock can be ahead, according to one message.
type bounds struct{ leastS, mostS float64 }

func (b bounds) missedByS(aheadS float64) float64 { return max(0, b.leastS-aheadS, aheadS-b.mostS) }

// place prefers what the wall clocks say, which is byWallS, since NTP is more exact than one message.
func (k *skew) place(b bounds, byWallS, measuredS float64) {
	if *k = (skew{AheadS: measuredS}); b.missedByS(byWallS) < skewS {
		k.AheadS = byWallS
	}
}

// review moves a clock that has drifted or jumped. A step of a wall clock changes only byWallS, and so moves nothing.
func (k *skew) review(b bounds, byWallS, nowS, doubtS float64) {
	// A wall clock is followed again if it fits better by betterS, and at once if the clock has stood still for pausedS.
	const betterS, pausedS = 0.1, 5
	missedS, wallMissedS := b.missedByS(k.AheadS), b.missedByS(byWallS)
	if missedS < skewS && !(wallMissedS+betterS < missedS) {
		k.doubts = 0
		return
	}
	if k.doubts++; k.doubts == 1 {
		k.sinceS = nowS
	}
	// A message cannot arrive before it is sent.
	if k.AheadS < b.leastS-skewS || missedS > pausedS && wallMissedS < skewS || k.doubts >= doubtMessages && nowS-k.sinceS >= doubtS {
		k.place(b, byWallS, b.leastS)
	}
}
