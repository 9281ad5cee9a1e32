package api

import (
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"sensed/detect/event"
)

func TestBriefCallsAreAPartOfTheWhole(t *testing.T) {
	f := serve(t, false)
	wholeConn, _ := f.dial("")
	briefConn, _, err := websocket.DefaultDialer.Dial("ws://"+f.addr+"/api/v1/stream?brief=true", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer briefConn.Close()
	_ = briefConn.SetReadDeadline(time.Now().Add(time.Minute))
	f.read(wholeConn)
	f.read(briefConn)
	call := event.Transmission{
		ID: 1, UID: "a", Channel: f.plan.Channels[0], Start: noon, StartS: 1, DurationS: 2, CN0DBHz: 50, OffsetHz: 30, Kind: "voice", Partial: true, Blocked: true,
	}
	f.update(event.Call{Transmission: call}, event.Call{Transmission: call, Ended: true})
	call.Withdrawn = true
	f.Board.Observe(&event.Update{Plan: f.plan, Ledger: f.ledger, Revisions: []event.Revision{{Transmission: call}}})

	for _, messageType := range []string{"start", "end", "revision"} {
		var whole, brief map[string]any
		if wholeConn.ReadJSON(&whole) != nil || briefConn.ReadJSON(&brief) != nil || brief["type"] != messageType {
			t.Fatalf("got %v, want a %s", brief, messageType)
		}
		for _, name := range []string{"id", "power_dbfs", "confidence", "evidence"} {
			if _, present := whole[name]; !present {
				t.Errorf("a whole %s has no %s", messageType, name)
			}
			delete(whole, name)
		}
		for name, value := range whole {
			if value == nil || value == false {
				delete(whole, name)
			}
		}
		if !reflect.DeepEqual(brief, whole) {
			t.Errorf("got %v, want %v", brief, whole)
		}
	}
	f.expectReply("stream?brief=very", http.StatusUnprocessableEntity, "neither true nor false")
}
