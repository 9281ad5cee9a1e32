package api

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"sensed/internal/fleet"
)

func TestRetiringAStation(t *testing.T) {
	answers := map[string]error{"north mast/2": nil, "online": fleet.ErrOnline, "nobody": fleet.ErrNoStation, "late": errors.New("the hub has stopped")}
	station, hub := newTestServer(t), newTestServer(t)
	hub.Retire = func(_ context.Context, name string) error {
		err, known := answers[name]
		if !known {
			t.Errorf("the hub was asked to retire %q", name)
		}
		return err
	}
	for _, c := range []struct {
		server *server
		name   string
		want   int
	}{
		{hub, "north%20mast%2F2", http.StatusNoContent}, {hub, "online", http.StatusConflict}, {hub, "nobody", http.StatusNotFound},
		{hub, "late", http.StatusServiceUnavailable}, {station, "online", http.StatusNotFound},
	} {
		mux, reply := http.NewServeMux(), httptest.NewRecorder()
		c.server.addREST(mux, Access{})
		mux.ServeHTTP(reply, httptest.NewRequest(http.MethodDelete, "/api/v1/stations/"+c.name, nil))
		if reply.Code != c.want {
			t.Errorf("%s gave %d %s, want %d", c.name, reply.Code, reply.Body, c.want)
		}
	}
}
