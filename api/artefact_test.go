package api

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sensed/detect/event"
)

func TestArtefactsAreBoundedByReason(t *testing.T) {
	b := NewBoard(Settings{}, false)
	get := func(path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler(b, Access{Public: true}).ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		return w
	}
	spur := Artefact{ID: 1, Reason: "steady_carrier", Ongoing: true}
	b.UpdateArtefacts([]Artefact{spur, {ID: 2, Reason: "image", Ongoing: true}, {ID: 2, Reason: "image"}}, []Artefact{spur})
	for id := range uint64(maxArtefacts + 5) {
		b.UpdateArtefacts([]Artefact{{ID: 3 + id, Reason: "blip", Ongoing: true}, {ID: 3 + id, Reason: "blip"}}, []Artefact{spur})
	}
	for query, want := range map[string]struct {
		n           int
		first, last uint64
	}{"limit=5000": {maxArtefacts + 2, 1, 2}, "limit=1": {2, 1, maxArtefacts + 7}, "reason=image": {1, 2, 2}} {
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
		`sensed_artefacts_total{reason="blip"} 205`, `sensed_artefacts_total{reason="dc"} 0`,
		`sensed_artefacts_ongoing{reason="steady_carrier"} 1`, "sensed_artefacts_forgotten_total 5",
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
