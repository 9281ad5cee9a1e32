package fusion

import "cmp"

// voters counts the stations that heard a track, or would have.
func (c *Combiner) voters(t *track) (n int) {
	if t.countedS == c.nowS && t.counted > 0 {
		return t.counted
	}
	for _, s := range c.stations {
		if !s.distrusted() && t.has(s) || s.health == Healthy && c.listened(s, t.channel, t.fromS, t.toS) {
			n++
		}
	}
	t.counted, t.countedS = n, c.nowS
	return n
}

// passesRule reports whether the fusion rule accepts a track as a transmission.
func (c *Combiner) passesRule(t *track) bool {
	if t.hinted != nil {
		return true
	}
	votes, doubt := 0, 1.0
	for s := range t.heard {
		if !s.distrusted() {
			votes++
		}
	}
	for _, p := range t.calls {
		if p.Significant && !p.station.distrusted() {
			doubt = 0
		}
		doubt = min(doubt, 1-p.Confidence)
	}
	switch {
	case votes == 0:
		return false
	case c.config.Rule == "or" || c.poolsHints() && (doubt == 0 || votes > 1):
		return true
	case c.reportedToS < t.fromS+ReportS || c.awaited(t.fromS+ReportS, t.changedS):
		// Who was listening is not known yet.
		return false
	}
	n := c.voters(t)
	switch c.config.Rule {
	case "and":
		return votes >= n
	case "k-of-n":
		return votes >= min(cmp.Or(c.config.K, n/2+1), n)
	}
	// Half of the false-alarm budget is for pooled hints. The listening stations share the other half for lone calls.
	return n == 1 || callsPerHour*doubt/(1-doubt)*float64(n) <= c.config.FalseAlarmsPerHour/2
}

// callsPerHour is the prior rate of faint calls, which converts between a confidence and a rate of false alarms.
const callsPerHour = 10
