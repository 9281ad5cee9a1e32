package alert

import (
	"strings"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

func TestAnOfflineStationAlertsUntilItReturns(t *testing.T) {
	d, last := newDesk(t), time.Date(2026, 6, 1, 14, 0, 0, 0, time.FixedZone("", 7200))
	d.board.Observe(event.Offline{"north": last})
	d.expect(t, "with one offline", 1, 1)
	if a := d.board.Alerts()[0]; a.Kind != event.AlertStationOffline || a.Radio != "north" || !strings.HasSuffix(a.Message, "since 2026-06-01T12:00:00Z") {
		t.Errorf("got %+v", a)
	}
	d.pass(100, 0)
	d.board.Observe(event.Offline{"north": last, "south": last})
	d.expect(t, "with two", 2, 2)
	d.board.Observe(event.Offline{"south": last})
	if d.expect(t, "after one has reported", 1, 2); d.board.Alerts()[0].Radio != "south" {
		t.Error("the wrong alert cleared")
	}
	d.board.Observe(event.Offline{})
	d.pass(1, 0)
	d.expect(t, "after the other is retired", 0, 2)
}

func TestAnEmergencyFromABacklogSaysThatItIsOver(t *testing.T) {
	d := newDesk(t)
	d.pass(200, 0)
	d.call(event.Transmission{ID: 1, Channel: band.Channel{FrequencyHz: band.GuardHz}, StartS: 47, DurationS: 3, Significant: true})
	if d.expect(t, "after the call", 1, 1); !strings.Contains(d.board.Alerts()[0].Message, "ended 150 s earlier") {
		t.Errorf("got %+v", d.board.Alerts())
	}
}

func TestAFaintEmergencyAlertsOnceALateReportMakesItClear(t *testing.T) {
	d, call := newDesk(t), event.Transmission{ID: 1, Channel: band.Channel{FrequencyHz: band.GuardHz}, DurationS: 3}
	d.call(call)
	d.pass(100, 0)
	call.Significant = true
	d.send(event.Update{Revisions: []event.Revision{{Transmission: call, MadeClear: true}}})
	d.expect(t, "after the clear report", 1, 1)
	d.pass(100, 0)
	d.send(event.Update{Revisions: []event.Revision{{Transmission: call}}})
	d.expect(t, "after a further hearer", 0, 1)
}
