package hub

import (
	"cmp"
	"maps"
	"slices"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/fusion/cluster"
	"sensed/internal/fleet"
	"sensed/radio/band"
)

const (
	// clusterEveryS is longer than a hopping radio leaves a channel.
	clusterEveryS, firstClusterS = 10, 2
	// A station is offline after onlineS of silence, and raises an alert after absentS, which allows for its restart.
	onlineS, absentS = 5, 30
)

// What a station found on a channel.
const (
	observed = 1 << iota
	called
)

type clustering struct {
	clusterer  cluster.Clusterer
	clusterAtS float64
	clusters   []cluster.Cluster
	heads      map[string]string
}

// noteChannels keeps what clustering needs of a report.
func (h *Hub) noteChannels(r *fusion.Report) {
	plan, found := h.cfg.Fusion.Plan, h.members[r.Station].channels
	if r.AgeS > onlineS {
		return
	}
	for _, span := range r.Spans {
		for i := plan.Nearest(span.LowHz); i < len(found) && plan.Channels[i].FrequencyHz <= span.HighHz+1; i++ {
			if plan.Channels[i].FrequencyHz >= span.LowHz-1 {
				found[i] |= observed
			}
		}
	}
	for i := range r.Calls {
		if call := &r.Calls[i]; !call.Withdrawn {
			found[plan.Nearest(call.Channel.FrequencyHz)] |= called
		}
	}
}

// noteFused marks a call's channel at its hearers, some of which may have sent only hints.
func (h *Hub) noteFused(e *fusion.Call) {
	for _, hearer := range e.Hearers {
		if s := h.members[hearer.Station]; s != nil {
			s.channels[e.Index] |= called
		}
	}
}

func (h *Hub) online(s *member) bool { return s.messages > 0 && h.steadyS()-s.SeenS < onlineS }

// recluster keeps the clusters current, and tells the Combiner.
func (h *Hub) recluster() {
	if h.clusterAtS = cmp.Or(h.clusterAtS, h.nowS+firstClusterS); h.nowS < h.clusterAtS {
		return
	}
	h.clusterAtS = h.nowS + clusterEveryS
	var nodes []cluster.Node
	for _, s := range h.combiner.Stations() {
		node, watched, channels := cluster.Node{Name: s.Name}, 0, h.members[s.Name].channels
		for i, found := range channels {
			if watched += int(found & observed); found == observed {
				node.Free = append(node.Free, i)
			}
		}
		if clear(channels); watched == 0 || s.Health != fusion.Healthy {
			continue
		}
		// Levels cannot be compared between receivers, so a station is rated by the share of the agreed calls that it heard.
		node.Capacity, node.Quality = float64(s.Heard+1)/float64(s.Agreed+1), float64(len(node.Free))/float64(watched)
		if node.Located = s.Position != nil; node.Located {
			node.LatitudeDeg, node.LongitudeDeg = s.Position.LatitudeDeg, s.Position.LongitudeDeg
		}
		nodes = append(nodes, node)
	}
	numbers := map[string]int{}
	h.clusters, h.heads = h.clusterer.Update(nodes), map[string]string{}
	for number, c := range h.clusters {
		for _, name := range c.Members {
			numbers[name], h.heads[name] = number, c.Head
		}
	}
	h.combiner.SetClusters(numbers)
}

// describeCluster leaves out the channels that a member has heard in use since the cluster was formed, or can no longer vouch for.
func (h *Hub) describeCluster(c cluster.Cluster) fleet.Cluster {
	free := slices.Clone(c.CommonChannels)
	for _, name := range c.Members {
		if s := h.members[name]; s != nil && h.online(s) {
			free = slices.DeleteFunc(free, func(i int) bool { return s.channels[i]&called != 0 })
		} else {
			free = nil
		}
	}
	names := make([]string, len(free))
	for i, place := range free {
		names[i] = h.cfg.Fusion.Plan.Channels[place].Name
	}
	return fleet.Cluster{Head: c.Head, Members: c.Members, CommonChannels: names}
}

// publishFleet publishes the stations as they are now.
func (h *Hub) publishFleet() {
	if !h.scale.Unsure {
		h.voteOnDates()
	}
	nowS, absent := h.steadyS(), event.Offline{}
	view := &fleet.Fleet{Rule: cmp.Or(h.cfg.Fusion.Rule, fusion.Rules()[0]), Refused: maps.Clone(h.refused)}
	for _, c := range h.clusters {
		view.Clusters = append(view.Clusters, h.describeCluster(c))
	}
	view.DroppedHints = uint64(h.combiner.DroppedHints())
	radio := event.Radio{Name: radioName, State: event.RadioStarting, CenterHz: (h.lowHz + h.highHz) / 2, RateHz: h.highHz - h.lowHz}
	var hopped []fusion.Span
	hopped, h.revisitS = h.combiner.Hopped()
	for _, span := range hopped {
		radio.Hopping.Spans = append(radio.Hopping.Spans, band.Range{LowHz: span.LowHz, HighHz: span.HighHz + 1})
	}
	radio.RevisitS = h.revisitS
	if h.nowS != 0 {
		radio.State, radio.Reason = event.RadioDown, "no station is reporting"
		view.DelayS = event.Round(max(0, nowS-h.nowS), 1e3)
	}
	for _, s := range h.combiner.Stations() {
		m := h.members[s.Name]
		row := fleet.Station{
			Name: s.Name, Online: h.online(m), Health: string(s.Health), Reason: s.Reason, Simulated: m.Simulated,
			ClockOffsetS: event.Round(m.WallS-h.scale.DateS+s.ClockOffsetS, 1e3), Group: s.Group, Redundant: s.RedundantWith != "", Cluster: h.heads[s.Name],
			LastSeen: h.date(m.SeenS), Messages: m.messages, Bytes: m.bytes, Missed: m.Missed, Calls: m.calls,
		}
		if row.LastSeen.After(radio.LastSample) {
			radio.LastSample = row.LastSeen
		}
		// No station could report while the hub was stopped.
		if nowS-m.SeenS > absentS && (nowS-h.startedS > absentS || h.resumedS-m.SeenS > absentS) {
			absent[s.Name] = row.LastSeen
		}
		if row.Redundant && row.Reason == "" {
			row.Reason = "it tells the same as " + s.RedundantWith
		}
		if p := s.Position; p != nil {
			row.Position = &fleet.Position{LatDeg: p.LatitudeDeg, LonDeg: p.LongitudeDeg, AltM: p.AltitudeM}
		}
		if view.Stations = append(view.Stations, row); row.Online && h.originS != 0 {
			radio.State, radio.Reason = event.RadioUp, ""
		}
	}
	h.fleet.Store(view)
	h.cfg.Board.Observe(radio)
	h.cfg.Board.Observe(absent)
}
