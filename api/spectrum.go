package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/gorilla/websocket"

	"sensed/dsp/psd"
)

// spectrumPatience is how long a request waits beyond the time that it averages.
const spectrumPatience = 5 * time.Second

type spectrumList struct {
	Simulated bool       `json:"simulated"`
	Spectra   []Spectrum `json:"spectra" nullable:"false"`
}

type viewMessage struct {
	header
	Simulated bool   `json:"simulated"`
	Error     string `json:"error,omitempty"`
	*Spectrum
}

func (b *Board) addSpectrum(rest huma.API, get huma.Operation) {
	huma.Register(rest, get, b.getSpectrum)
	huma.Register(rest, huma.Operation{OperationID: "spectrum-stream", Method: http.MethodGet, Path: get.Path + "/stream", Hidden: true}, b.streamSpectra)
}

// openView returns a view that has joined the spectra, or an HTTP error.
func (b *Board) openView(q *spectrumQuery) (*view, error) {
	v, err := b.newView(*q)
	if err != nil {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	}
	if !b.spectra.join(&v.capture) {
		return nil, huma.Error503ServiceUnavailable("too many spectrum clients: close one and try again")
	}
	return v, nil
}

func (b *Board) getSpectrum(ctx context.Context, q *spectrumQuery) (*reply[spectrumList], error) {
	v, err := b.openView(q)
	if err != nil {
		return nil, err
	}
	defer b.spectra.leave(&v.capture)
	var revisitS float64
	for _, r := range b.Status().Radios {
		revisitS = max(revisitS, r.RevisitS)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration((q.AverageS+revisitS)*float64(time.Second))+spectrumPatience)
	defer cancel()
	s, err := v.next(ctx)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, huma.Error503ServiceUnavailable("no samples came for these frequencies: see the radios and their coverage in /api/v1/status")
	case errors.Is(err, psd.ErrTooShort):
		return nil, huma.Error422UnprocessableEntity(err.Error() + ": raise average_s, or lower the order")
	case err != nil:
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return &reply[spectrumList]{spectrumList{b.simulated, []Spectrum{s}}}, nil
}

func (b *Board) streamSpectra(_ context.Context, q *spectrumQuery) (*huma.StreamResponse, error) {
	v, err := b.openView(q)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(request huma.Context) {
		defer b.spectra.leave(&v.capture)
		r, w := humago.Unwrap(request)
		// The default upgrader refuses a page from another origin.
		conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		ctx, drop := context.WithCancel(context.Background())
		defer drop()
		go func() {
			// A client that is slow to take its last spectrum must not hold up the exit.
			select {
			case <-v.spectra.stopping:
				time.AfterFunc(closeTimeout, drop)
			case <-ctx.Done():
			}
		}()
		// However the connection ends, there is nobody left to tell.
		_ = relay(ctx, conn, v.feed(b.simulated))
	}}, nil
}

// feed sends spectra as fast as the client takes them.
func (v *view) feed(simulated bool) feed {
	return func(ctx context.Context, send func([]byte) error) error {
		message := viewMessage{header: header{Type: "subscribed"}, Simulated: simulated}
		for seq := uint64(1); ; seq++ {
			text, err := json.Marshal(message)
			if err != nil {
				return err
			}
			if err := send(text); err != nil {
				return err
			}
			switch s, err := v.next(ctx); {
			case ctx.Err() != nil || errors.Is(err, errStopping):
				return ctx.Err()
			case err != nil:
				message = viewMessage{header{"error", seq}, simulated, err.Error(), nil}
			default:
				message = viewMessage{header{"spectrum", seq}, simulated, "", &s}
			}
		}
	}
}
