package station

import (
	"math"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
)

// Follower is told what a hub needs beyond the board's updates. Times are the
// station's. It is called on the radios' goroutines, and must not wait.
type Follower interface {
	Hint(event.Hint)
	// Reached follows the board's update, at least once in each fusion.ReportS. Only a live radio gives now.
	Reached(nowS float64, now time.Time)
}

// followerHint returns what a sensor tells its hints to, or nil.
func (p *pipeline) followerHint() func(event.Hint) {
	if p.opts.Follower == nil {
		return p.opts.Hint
	}
	return func(h event.Hint) {
		h.EndS = p.stationS(p.originAt(h.EndS), h.EndS)
		p.opts.Follower.Hint(h)
	}
}

// followerDue reports whether a new stretch has begun since the follower was last told.
func (p *pipeline) followerDue() bool {
	return p.opts.Follower != nil && math.Floor(p.stationS(p.originAt(p.nowS), p.nowS)/fusion.ReportS) != math.Floor(p.followedS/fusion.ReportS)
}

func (p *pipeline) tellFollower() {
	if p.opts.Follower == nil {
		return
	}
	var now time.Time
	origin := p.originAt(p.nowS)
	if p.anchor != nil {
		now = p.utc(origin, p.nowS)
	}
	p.followedS = p.stationS(origin, p.nowS)
	p.opts.Follower.Reached(p.followedS, now)
}
