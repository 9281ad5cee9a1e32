package api

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sensed/detect/event"
)

func (f *fixture) expectReply(path string, status int, part string) {
	f.Helper()
	if got, body := f.get("/api/v1/"+path, ""); got != status || !strings.Contains(body, part) {
		f.Errorf("%s gave %d %.300s, want %d with %s", path, got, body, status, part)
	}
}

func TestACallIsFetchedByItsUID(t *testing.T) {
	f := serve(t, false)
	conn, _ := f.dial("")
	f.read(conn)
	call := event.Transmission{ID: 1, UID: "a-1", Channel: f.plan.Channels[0], DurationS: 1}
	is := func(durationS float64) {
		t.Helper()
		f.expectReply("transmissions/a-1", http.StatusOK, fmt.Sprintf(`"duration_s":%g,`, durationS))
	}
	f.update(event.Call{Transmission: call})
	is(1)
	call.DurationS, call.Cut = 2, true
	f.update(event.Call{Transmission: call, Ended: true})
	f.call(0, event.Transmission{UID: "a-2", DurationS: 9})
	is(2)
	call.DurationS, call.Cut = 3, false
	f.update(event.Call{Transmission: call, Resumed: true}, event.Call{Transmission: call, Ended: true})
	is(3)
	if ids, _ := f.page(""); len(ids) != 2 {
		t.Errorf("a resumed call and another gave the rows %v", ids)
	}
	revise := func() {
		f.Board.Observe(&event.Update{Plan: f.plan, Ledger: f.ledger, Revisions: []event.Revision{{Transmission: call}}})
	}
	call.DurationS, call.Hearers = 4, []event.Hearer{{Station: "n", CN0DBHz: 41.5}, {Station: "s"}}
	revise()
	is(4)
	f.expectReply("transmissions/a-1", http.StatusOK, `"heard_by":["n","s"],"hearers":[{"station":"n","cn0_dbhz":41.5},{"station":"s","cn0_dbhz":null}]`)
	call.Withdrawn = true
	revise()
	f.expectReply("transmissions/a-1", http.StatusNotFound, "withdrawn")
	f.expectReply("transmissions/a-3", http.StatusNotFound, "no call has this uid")
	var types []string
	for range 8 {
		types = append(types, f.read(conn).Type)
	}
	if got := strings.Join(types, " "); got != "start end start end start end revision revision" {
		t.Errorf("the stream gave %s", got)
	}
}

func TestSearchAndAlertKinds(t *testing.T) {
	f := serve(t, false)
	f.expectReply("search?q=127.355", http.StatusOK, `"matches":[{"channel":"127.350","frequency_hz":127350000,"exact":true}]`)
	f.expectReply("search?q=tower", http.StatusOK, `"matches":[]`)
	f.expectReply("search", http.StatusUnprocessableEntity, "query.q")
	f.expectReply("alerts?kind=fire", http.StatusUnprocessableEntity, "stuck_microphone")
	for i, kind := range event.AlertKinds() {
		f.Board.Observe(event.Alert{ID: uint64(i), UID: kind, Kind: kind, Active: true})
		f.expectReply("alerts?kind="+kind, http.StatusOK, fmt.Sprintf(`"alerts":[{"id":%d,"uid":%[2]q,"kind":%[2]q`, i, kind))
	}
}
