package api

import (
	"context"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/semaphore"

	"sensed/internal/store/evidence"
)

const (
	// mostBundles are sent at a time, as each holds a few megabytes. With two, one slow client keeps nobody waiting.
	mostBundles = 2
	// bundlePatience is how long a request waits for a place.
	bundlePatience = 10 * time.Second
)

// evidenceEndpoint serves bundles. anonymous keeps the station's name and position to itself, as no other endpoint gives them.
type evidenceEndpoint struct {
	*server
	rest      huma.API
	places    *semaphore.Weighted
	anonymous bool
}

func (s *server) addEvidence(rest huma.API, get huma.Operation, access Access) {
	get.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{
		"application/zip": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}}
	e := evidenceEndpoint{s, rest, semaphore.NewWeighted(mostBundles), access.Public && !access.Authenticates()}
	huma.Register(rest, get, e.get)
}

func (e evidenceEndpoint) get(_ context.Context, in *struct{ Period }) (*huma.StreamResponse, error) {
	f, err := in.filter()
	switch {
	case e.History == nil:
		return nil, errNoHistory()
	case err != nil:
		return nil, err
	case f.FrequencyHz == 0:
		return nil, huma.Error422UnprocessableEntity("channel is missing: give a name from /api/v1/channels")
	}
	q := evidence.Request{FrequencyHz: f.FrequencyHz, Since: f.Since, Until: f.Until, Anonymous: e.anonymous, Version: e.Version, Now: time.Now()}
	return &huma.StreamResponse{Body: func(reply huma.Context) { e.send(reply, q) }}, nil
}

func (e evidenceEndpoint) send(reply huma.Context, q evidence.Request) {
	r, w := humago.Unwrap(reply)
	// The server's limit on a whole reply would cut a large bundle short. Each write has its own.
	out := patientWriter{w, http.NewResponseController(w)}
	_ = out.control.SetWriteDeadline(time.Time{})
	// Errors in writing mean that the client has gone.
	refuse := func(status int, text string) { _ = huma.WriteErr(e.rest, reply, status, text) }
	defer out.allowWrite()

	waiting, stopWaiting := context.WithTimeout(r.Context(), bundlePatience)
	defer stopWaiting()
	if e.places.Acquire(waiting, 1) != nil {
		refuse(http.StatusServiceUnavailable, "other evidence is being sent: try again when it has ended")
		return
	}
	defer e.places.Release(1)
	bundle, err := evidence.Prepare(r.Context(), e.evidenceSources(), q)
	if errors.Is(err, evidence.ErrNotObserved) {
		refuse(http.StatusNotFound, err.Error())
		return
	} else if err != nil {
		refuse(http.StatusServiceUnavailable, err.Error())
		return
	}
	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": bundle.FileName()}))
	if r.Method == http.MethodHead {
		return
	}
	if err := bundle.Write(r.Context(), out); err != nil {
		if r.Context().Err() == nil {
			slog.Warn("an evidence bundle was cut short", "error", err)
		}
		// The connection is broken off, so that no client takes what it has for the whole.
		panic(http.ErrAbortHandler)
	}
}

func (s *server) evidenceSources() evidence.Sources {
	sources := evidence.Sources{
		History: s.History, TakeTurn: s.History.TakeTurn, Clips: s.Clips,
		Alerts: s.Board.Alerts(), Artefacts: s.recentArtefacts(), Interference: s.recentInterference(),
	}
	if s.Spectrogram != nil {
		sources.Spectrogram = s.Spectrogram.Reader
	}
	return sources
}

// patientWriter lets a reply take any time, while the client keeps reading.
type patientWriter struct {
	w       http.ResponseWriter
	control *http.ResponseController
}

// allowWrite can fail only on a connection that is closed, which the write then finds.
func (p patientWriter) allowWrite() { _ = p.control.SetWriteDeadline(time.Now().Add(replyTimeout)) }

func (p patientWriter) Write(data []byte) (int, error) {
	p.allowWrite()
	defer p.control.SetWriteDeadline(time.Time{})
	return p.w.Write(data)
}
