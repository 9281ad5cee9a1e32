package api

import "sensed/internal/notify"

var (
	notifyFailing   = describe("notify_failing", "1 while the receiver cannot be reached, or does not take alerts.", "receiver")
	notifyFailures  = describe("notify_failures_total", "Tries to notify the receiver that failed.", "receiver")
	notifyQueued    = describe("notify_queued", "Notifications that wait for the receiver.", "receiver", "record")
	notifyDelivered = describe("notify_delivered_total", "Notifications that the receiver acknowledged.", "receiver", "record")
	notifyDropped   = describe("notify_dropped_total", "Notifications that the receiver refused, or that a full queue pushed out.", "receiver", "record")
)

func (s *server) deliveries() []notify.Delivery {
	if s.Deliveries == nil {
		return nil
	}
	return s.Deliveries()
}

func (s *server) collectDeliveries(counter, gauge addMetric) {
	for _, d := range s.deliveries() {
		gauge(notifyFailing, bit(d.Failing), d.Receiver)
		counter(notifyFailures, float64(d.Failures), d.Receiver)
		for record, n := range map[string]notify.Counts{"alert": d.Alerts, "transmission": d.Calls} {
			gauge(notifyQueued, float64(n.Queued), d.Receiver, record)
			counter(notifyDelivered, float64(n.Delivered), d.Receiver, record)
			counter(notifyDropped, float64(n.Dropped), d.Receiver, record)
		}
	}
}
