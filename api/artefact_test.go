package api

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sensed/detect/event"
	"sensed/internal/board"
)

func TestArtefactsAreBoundedByReason(t *testing.T) {
	f := serve(t, false)
	update := func(changed, ongoing []event.Artefact) {
		f.Board.Observe(&event.Update{Plan: f.plan, Ledger: f.ledger, Artefacts: changed, Ongoing: ongoing})
	}
	get := func(path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		f.handler(Access{Public: true}).ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		return w
	}
	spur := event.Artefact{ID: 1, Reason: "steady_carrier", Ongoing: true}
	update([]event.Artefact{spur, {ID: 2, Reason: "image", Ongoing: true}, {ID: 2, Reason: "image"}}, []event.Artefact{spur})
	for id := range uint64(board.MaxArtefacts + 5) {
		update([]event.Artefact{{ID: 3 + id, Reason: "blip", Ongoing: true}, {ID: 3 + id, Reason: "blip"}}, []event.Artefact{spur})
	}
	for query, want := range map[string]struct {
		n           int
		first, last uint64
	}{"limit=5000": {board.MaxArtefacts + 2, 1, 2}, "limit=1": {2, 1, board.MaxArtefacts + 7}, "reason=image": {1, 2, 2}} {
		var reply artefactList
		err := json.Unmarshal(get("/api/v1/artefacts?"+query).Body.Bytes(), &reply)
		if got := reply.Artefacts; err != nil || len(got) != want.n || got[0].ID != want.first || got[len(got)-1].ID != want.last {
			t.Errorf("%s: %v, got %+v, want %+v", query, err, got, want)
		}
	}
	if code := get("/api/v1/artefacts?reason=ghost").Code; code != http.StatusUnprocessableEntity {
		t.Errorf("an unknown reason gave %d", code)
	}
	metrics := get("/metrics").Body.String()
	for _, want := range []string{
		`sensed_artefacts_total{reason="blip",simulated="true"} 205`, `sensed_artefacts_total{reason="dc",simulated="true"} 0`,
		`sensed_artefacts_ongoing{reason="steady_carrier",simulated="true"} 1`, `sensed_artefacts_forgotten_total{simulated="true"} 5`,
	} {
		if !strings.Contains(metrics, want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

func TestEvidenceIsAnObjectByName(t *testing.T) {
	text, err := json.Marshal(Evidence{7.25, float32(math.Inf(1))})
	var got map[string]any
	if err != nil || json.Unmarshal(text, &got) != nil {
		t.Fatalf("%v: %s", err, text)
	}
	if names := event.EvidenceNames(); len(got) != len(names) || got[names[0]] != 7.25 || got[names[1]] != nil {
		t.Errorf("got %s", text)
	}
}
