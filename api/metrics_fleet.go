package api

var (
	stationUp       = describe("hub_station_up", "1 while the station's messages arrive.", "station")
	stationHealth   = describe("hub_station_health", "1, with the station's health.", "station", "health")
	stationOffset   = describe("hub_station_clock_offset_seconds", "How far the station's clock is ahead.", "station")
	stationLastSeen = describe("hub_station_last_seen_timestamp_seconds", "When the station's last message came.", "station")
	stationMessages = describe("hub_station_messages_total", "Messages accepted from the station.", "station")
	stationBytes    = describe("hub_station_bytes_total", "Size of those messages.", "station")
	stationMissed   = describe("hub_station_missed_messages_total", "Messages that the station made and that never came.", "station")
	stationCalls    = describe("hub_station_transmissions_total", "Fused transmissions that the station heard.", "station")
	hubRefused      = describe("hub_refused_messages_total", "Messages refused, by reason.", "reason")
	hubDroppedHints = describe("hub_dropped_hints_total", "Hints for which the hub had no room.")
	hubDelay        = describe("hub_delay_seconds", "How far the fused picture is behind the clock.")
	clusterMembers  = describe("hub_cluster_members", "Stations in the cluster.", "head")
	clusterChannels = describe("hub_cluster_common_channels", "Channels that are free at every member.", "head")

	uplinkUp      = describe("uplink_up", "1 while the hub takes this station's messages.")
	uplinkSent    = describe("uplink_messages_total", "Messages that the hub has acknowledged.")
	uplinkBytes   = describe("uplink_bytes_total", "Size of those messages.")
	uplinkDropped = describe("uplink_dropped_messages_total", "Messages lost to a full or failing spool.")
	uplinkWaiting = describe("uplink_spool_messages", "Messages waiting for the hub.")
	uplinkSpool   = describe("uplink_spool_bytes", "Size of those messages.")
)

func (s *server) collectFleet(counter, gauge addMetric) {
	if s.Uplink != nil {
		u := s.Uplink()
		gauge(uplinkUp, bit(u.Connected))
		counter(uplinkSent, float64(u.Sent))
		counter(uplinkBytes, float64(u.SentBytes))
		counter(uplinkDropped, float64(u.Dropped))
		gauge(uplinkWaiting, float64(u.Waiting))
		gauge(uplinkSpool, float64(u.WaitingBytes))
	}
	if s.Fleet == nil {
		return
	}
	fleet := s.Fleet()
	for _, s := range fleet.Stations {
		gauge(stationUp, bit(s.Online), s.Name)
		gauge(stationHealth, 1, s.Name, s.Health)
		gauge(stationOffset, s.ClockOffsetS, s.Name)
		gauge(stationLastSeen, float64(s.LastSeen.UnixMilli())/1e3, s.Name)
		counter(stationMessages, float64(s.Messages), s.Name)
		counter(stationBytes, float64(s.Bytes), s.Name)
		counter(stationMissed, float64(s.Missed), s.Name)
		counter(stationCalls, float64(s.Calls), s.Name)
	}
	for _, c := range fleet.Clusters {
		gauge(clusterMembers, float64(len(c.Members)), c.Head)
		gauge(clusterChannels, float64(len(c.CommonChannels)), c.Head)
	}
	for reason, n := range fleet.Refused {
		counter(hubRefused, float64(n), reason)
	}
	counter(hubDroppedHints, float64(fleet.DroppedHints))
	gauge(hubDelay, fleet.DelayS)
}
