package api

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/sync/semaphore"

	"sensed/internal/store/spectrogram"
	"sensed/radio/band"
)

const (
	// Views that are being made or sent may take viewsBytes together. Each takes its cells, and about viewWorkBytes to make.
	viewsBytes, viewWorkBytes = 5 << 20, 3 << 19
	// viewPatience is how long a request waits for its turn.
	viewPatience = 10 * time.Second
)

type spectrogramQuery struct {
	Period
	LowHz  string `query:"low_hz" doc:"By default the lowest that is stored in the period"`
	HighHz string `query:"high_hz" doc:"By default the highest that is stored in the period"`
	Times  int    `query:"times" default:"600" minimum:"1" maximum:"4096" doc:"The most rows wanted"`
	Bins   int    `query:"bins" default:"1500" minimum:"1" maximum:"16384" doc:"The most cells wanted in a row"`
	Reduce string `query:"reduce" default:"mean" enum:"mean,peak" doc:"Each cell's mean density, or its highest over 20 ms"`
}

// Extent is a period and a range of frequencies.
type Extent struct {
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
	LowHz  float64   `json:"low_hz"`
	HighHz float64   `json:"high_hz"`
}

func newExtent(e spectrogram.Extent) Extent {
	return Extent{e.Since, e.Until, milli(e.LowHz), milli(e.HighHz)}
}

// Spectrogram is a grid of densities. Its Extent is that of the cells' outer edges.
type Spectrogram struct {
	Simulated bool `json:"simulated"`
	Extent
	Times       int      `json:"times"`
	Bins        int      `json:"bins"`
	StepS       float64  `json:"step_s"`
	StepHz      float64  `json:"step_hz"`
	BaseDBFSHz  float64  `json:"base_dbfs_hz"`
	StepDB      float64  `json:"step_db"`
	DBmOffsetDB *float64 `json:"dbm_offset_db" doc:"Add it to a density for dBm/Hz; null unless all of the view was calibrated"`
	Stored      Extent   `json:"stored,omitzero" required:"false" doc:"The extent of everything stored; absent if nothing is"`
	// Levels must stay last, for writeSpectrogram.
	Levels []byte `json:"levels" nullable:"false" doc:"A byte for each cell, row by row, oldest first, frequency ascending. 0 is not observed; else the density is base_dbfs_hz + byte * step_db"`
}

func (s *server) addSpectrogram(rest huma.API, get huma.Operation) {
	schema := rest.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Spectrogram](), true, "")
	get.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{"application/json": {Schema: schema}}}}
	memory := semaphore.NewWeighted(viewsBytes)
	huma.Register(rest, get, func(ctx context.Context, in *spectrogramQuery) (*huma.StreamResponse, error) {
		return s.getSpectrogram(ctx, in, memory)
	})
}

func (s *server) getSpectrogram(ctx context.Context, in *spectrogramQuery, memory *semaphore.Weighted) (*huma.StreamResponse, error) {
	if s.Spectrogram == nil && s.Fleet != nil {
		return nil, huma.Error404NotFound("a hub keeps no spectrogram: ask one of its stations")
	} else if s.Spectrogram == nil {
		return nil, huma.Error404NotFound("no spectrogram is kept: start sensed without --no-history or --spectrogram-mb 0, and with a --data-dir that it can write to")
	}
	q, err := in.query()
	if err != nil {
		return nil, err
	}
	waiting, stopWaiting := context.WithTimeout(ctx, viewPatience)
	defer stopWaiting()
	held := int64(min(in.Times*in.Bins, spectrogram.MostViewCells) + viewWorkBytes)
	if memory.Acquire(waiting, held) != nil {
		return nil, huma.Error503ServiceUnavailable("too many views of the spectrogram are being read: try again")
	}
	// The request's context ends once the reply has been sent, or the client has gone.
	context.AfterFunc(ctx, func() { memory.Release(held) })
	v, err := s.Spectrogram.View(ctx, q, in.Times, in.Bins)
	if err != nil {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		reply.SetHeader("Content-Type", "application/json")
		reply.SetStatus(http.StatusOK)
		// An error means that the client has gone.
		_ = writeSpectrogram(reply.BodyWriter(), Spectrogram{
			v.Simulated, newExtent(v.Extent), v.Times, v.Bins, v.StepS, v.StepHz, v.BaseDBFSHz, spectrogram.StepDB, v.DBmOffsetDB, newExtent(v.Stored), v.Levels,
		})
	}}, nil
}

func (in *spectrogramQuery) query() (q spectrogram.Query, err error) {
	f, err := in.filter()
	if err != nil {
		return q, err
	}
	if q.Since, q.Until = f.Since, f.Until; in.Reduce == "peak" {
		q.Reduce = spectrogram.Peak
	}
	if err := cmp.Or(parseHzInto(&q.LowHz, "low_hz", in.LowHz), parseHzInto(&q.HighHz, "high_hz", in.HighHz)); err != nil {
		return q, err
	}
	switch {
	case f.FrequencyHz != 0 && in.LowHz+in.HighHz != "":
		err = huma.Error422UnprocessableEntity("channel sets the range: leave out either it, or low_hz and high_hz")
	case f.FrequencyHz != 0:
		q.Range = spectrogram.Around(f.FrequencyHz)
	case in.HighHz != "" && q.LowHz >= q.HighHz:
		err = huma.Error422UnprocessableEntity("low_hz is not below high_hz: give a range such as low_hz=127M&high_hz=128M")
	}
	return q, err
}

// parseHzInto reads a parameter that is a frequency, unless it is empty.
func parseHzInto(hz *float64, name, text string) error {
	if text == "" {
		return nil
	}
	parsed, err := band.ParseHz(text)
	if *hz = float64(parsed); err != nil {
		return huma.Error422UnprocessableEntity(name + ": " + err.Error())
	}
	return nil
}

// writeSpectrogram encodes the levels as it sends them. encoding/json would hold several copies of them.
func writeSpectrogram(w io.Writer, s Spectrogram) error {
	const end = `"}`
	levels := s.Levels
	s.Levels = []byte{}
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 32<<10)
	encoder := base64.NewEncoder(base64.StdEncoding, out)
	// A bufio.Writer keeps its first error for Flush.
	out.Write(bytes.TrimSuffix(text, []byte(end)))
	encoder.Write(levels)
	encoder.Close()
	out.WriteString(end + "\n")
	return out.Flush()
}
