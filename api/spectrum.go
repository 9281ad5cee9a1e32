package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/gorilla/websocket"

	"sensed/internal/spectrum"
	"sensed/internal/wire"
)

// spectrumTimeout is how long a request waits beyond the time that it averages.
const spectrumTimeout = 5 * time.Second

// Spectrum is the density over one range of frequencies, from one tuning.
type Spectrum struct {
	Radio         string     `json:"radio"`
	Method        string     `json:"method"`
	Channel       string     `json:"channel,omitempty" doc:"Absent for the span"`
	StartS        float64    `json:"start_s" doc:"Seconds from the first sample"`
	DurationS     float64    `json:"duration_s" doc:"The length that was averaged"`
	LowHz         float64    `json:"low_hz" doc:"The lower edge of the first point"`
	HighHz        float64    `json:"high_hz" doc:"The upper edge of the last point"`
	StepHz        float64    `json:"step_hz" doc:"Point k is centred on low_hz + (k + 0.5) * step_hz"`
	PSDDBFSHz     []*float64 `json:"psd_dbfs_hz" nullable:"false" doc:"Null where there is no power at all"`
	GainDB        *float64   `json:"gain_db" doc:"The radio's gain; null where it has none"`
	DBmOffsetDB   *float64   `json:"dbm_offset_db" doc:"Add it to psd_dbfs_hz for dBm/Hz; null without a calibration"`
	DBuVMOffsetDB *float64   `json:"dbuv_m_offset_db" doc:"Add it for dBµV/m in 1 Hz; null without a calibration and an antenna factor"`

	Packed *PackedLevels `json:"packed,omitempty" doc:"Only if asked for, in place of psd_dbfs_hz"`
}

type spectrumQuery struct {
	Channel  string  `query:"channel" doc:"A channel's name or frequency. Without it, the span"`
	Method   string  `query:"method" default:"welch" doc:"The span has only welch"`
	NFFT     int     `query:"nfft" enum:"16,32,64,128,256,512,1024,2048,4096" doc:"A channel's bins, and the samples in a block: 256 by default"`
	Order    int     `query:"order" minimum:"0" maximum:"64" doc:"Of an AR method. By default it is chosen for each block"`
	WidthHz  string  `query:"width_hz" doc:"Around a channel: one step of the plan by default"`
	LowHz    string  `query:"low_hz" doc:"Leave out what is lower"`
	HighHz   string  `query:"high_hz" doc:"Leave out what is higher"`
	Points   int     `query:"points" default:"4096" minimum:"1" maximum:"16384" doc:"Merge bins until there are at most this many"`
	Reduce   string  `query:"reduce" default:"mean" enum:"mean,peak" doc:"How bins are merged"`
	AverageS float64 `query:"average_s" default:"0.2" minimum:"0.04" maximum:"5" doc:"The length to average"`
	Packed   bool    `query:"packed" doc:"Give the levels in a byte each, and leave psd_dbfs_hz empty"`
}

func newSpectrum(v *spectrum.View, r spectrum.Result, packed bool) Spectrum {
	s := Spectrum{
		r.Radio, v.Method, v.Channel.Name, milli(r.StartS), milli(r.DurationS),
		milli(r.Hz(0) - r.StepHz/2), milli(r.Hz(len(r.Density)) - r.StepHz/2), r.StepHz, each(r.DB(), wire.Level),
		r.GainDB.Pointer(), r.DBmOffsetDB.Pointer(), r.DBuVMOffsetDB.Pointer(), nil,
	}
	if packed {
		s.PSDDBFSHz, s.Packed = []*float64{}, packLevels(s.PSDDBFSHz)
	}
	return s
}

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

func (s *server) addSpectrum(rest huma.API, get huma.Operation) {
	huma.Register(rest, get, s.getSpectrum)
	huma.Register(rest, huma.Operation{OperationID: "spectrum-stream", Method: http.MethodGet, Path: get.Path + "/stream", Hidden: true}, s.streamSpectra)
}

// openView returns a view, which must be closed, or an HTTP error.
func (s *server) openView(q *spectrumQuery) (v *spectrum.View, err error) {
	r := spectrum.Request{
		Method: q.Method, NFFT: q.NFFT, Order: q.Order, LowHz: math.Inf(-1), HighHz: math.Inf(1), AverageS: q.AverageS, Points: q.Points, Peak: q.Reduce == "peak",
	}
	if err := cmp.Or(parseHzInto(&r.LowHz, "low_hz", q.LowHz), parseHzInto(&r.HighHz, "high_hz", q.HighHz), parseHzInto(&r.WidthHz, "width_hz", q.WidthHz)); err != nil {
		return nil, err
	}
	if r.Channel, r.StepHz, err = s.findOptionalChannel(q.Channel); err != nil {
		return nil, err
	}
	if v, err = s.Spectra.Open(r); errors.Is(err, spectrum.ErrFull) {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	} else if err != nil {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	}
	return v, nil
}

func (s *server) getSpectrum(ctx context.Context, q *spectrumQuery) (*reply[spectrumList], error) {
	v, err := s.openView(q)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Duration((q.AverageS+s.Board.Status().Radios.RevisitS())*float64(time.Second))+spectrumTimeout)
	defer cancel()
	result, err := v.Next(ctx)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, huma.Error503ServiceUnavailable("no samples came for these frequencies: see the radios and their coverage in /api/v1/status")
	case errors.Is(err, spectrum.ErrTooShort):
		return nil, huma.Error422UnprocessableEntity(err.Error() + ": raise average_s, or lower the order")
	case err != nil:
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return &reply[spectrumList]{spectrumList{s.simulated, []Spectrum{newSpectrum(v, result, q.Packed)}}}, nil
}

func (s *server) streamSpectra(_ context.Context, q *spectrumQuery) (*huma.StreamResponse, error) {
	v, err := s.openView(q)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(request huma.Context) {
		defer v.Close()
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
			case <-s.Spectra.Stopping():
				time.AfterFunc(closeTimeout, drop)
			case <-ctx.Done():
			}
		}()
		// The connection has ended, so there is nobody to send an error to.
		_ = relay(ctx, conn, spectrumFeed(v, s.simulated, q.Packed))
	}}, nil
}

// spectrumFeed sends spectra as fast as the client takes them.
func spectrumFeed(v *spectrum.View, simulated, packed bool) feed {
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
			switch result, err := v.Next(ctx); {
			case ctx.Err() != nil || errors.Is(err, spectrum.ErrStopping):
				return ctx.Err()
			case err != nil:
				message = viewMessage{header{"error", seq}, simulated, err.Error(), nil}
			default:
				message = viewMessage{header{"spectrum", seq}, simulated, "", new(newSpectrum(v, result, packed))}
			}
		}
	}
}
