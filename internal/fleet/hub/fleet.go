package hub

import (
	"cmp"
	"maps"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/fusion/cluster"
	"sensed/internal/fleet"
	"sensed/radio/band"
)

const (
	// clusterEveryS is longer than a hopping radio leaves a channel.
	clusterEveryS, firstClusterS = 10, 2
	onlineS                      = 5
)

// What a station found on a channel.
const (
	observed = 1 << iota
	called
)

type clustering struct {
	clusterer  cluster.Clusterer
	clusterAtS float64
	clusters   []fleet.Cluster
	heads      map[string]string
}

// noteChannels keeps what clustering needs of a report.
func (h *Hub) noteChannels(r *fusion.Report) {
	plan, found := h.cfg.Fusion.Plan, h.members[r.Station].channels
	for _, span := range r.Spans {
		for i := plan.Nearest(span.LowHz); i < len(found) && plan.Channels[i].FrequencyHz <= span.HighHz+1; i++ {
			if plan.Channels[i].FrequencyHz >= span.LowHz-1 {
				found[i] |= observed
			}
		}
	}
	for i := range r.Calls {
		if call := &r.Calls[i]; !call.Provisional && !call.Withdrawn {
			found[plan.Nearest(call.Channel.FrequencyHz)] |= called
		}
	}
}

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
	h.clusters, h.heads = nil, map[string]string{}
	for number, c := range h.clusterer.Update(nodes) {
		names := make([]string, len(c.CommonChannels))
		for i, place := range c.CommonChannels {
			names[i] = h.cfg.Fusion.Plan.Channels[place].Name
		}
		for _, name := range c.Members {
			numbers[name], h.heads[name] = number, c.Head
		}
		h.clusters = append(h.clusters, fleet.Cluster{Head: c.Head, Members: c.Members, CommonChannels: names})
	}
	h.combiner.SetClusters(numbers)
}

// publishFleet publishes the stations as they are now, with the stream's clock at streamS.
func (h *Hub) publishFleet(streamS float64) {
	view := &fleet.Fleet{Rule: cmp.Or(h.cfg.Fusion.Rule, fusion.Rules()[0]), Clusters: h.clusters, Refused: maps.Clone(h.refused)}
	view.DroppedHints = uint64(h.combiner.DroppedHints())
	radio := event.Radio{Name: radioName, State: event.RadioStarting, CenterHz: (h.lowHz + h.highHz) / 2, RateHz: h.highHz - h.lowHz}
	var hopped []fusion.Span
	hopped, h.revisitS = h.combiner.Hopped()
	for _, span := range hopped {
		radio.Hopping.Spans = append(radio.Hopping.Spans, band.Range{LowHz: span.LowHz, HighHz: span.HighHz + 1})
	}
	radio.RevisitS = h.revisitS
	if h.originS != 0 {
		radio.State, radio.Reason, radio.LastSample = event.RadioDown, "no station is reporting", timeOf(h.stampS)
		view.DelayS = event.Round(max(0, unixS(time.Now())-h.nowS), 1e3)
	}
	for _, s := range h.combiner.Stations() {
		m := h.members[s.Name]
		row := fleet.Station{
			Name: s.Name, Online: streamS-m.SeenS < onlineS, Health: string(s.Health), Reason: s.Reason, Simulated: m.simulated,
			ClockOffsetS: event.Round(m.AheadS+s.ClockOffsetS, 1e3), Group: s.Group, Redundant: s.RedundantWith != "", Cluster: h.heads[s.Name],
			LastSeen: timeOf(m.SeenS), Messages: m.messages, Bytes: m.bytes, Missed: m.missed, Calls: m.calls,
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
}
