package api

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"sensed/radio/band"
)

type reply[T any] struct{ Body T }

type channelList struct {
	Simulated bool      `json:"simulated"`
	Channels  []Channel `json:"channels" nullable:"false"`
}

type transmissionQuery struct {
	Channel    string    `query:"channel" doc:"A channel's name or frequency"`
	Kind       string    `query:"kind" enum:"voice,acars,vdl2,elt,carrier,unknown"`
	Since      time.Time `query:"since" doc:"Started at or after this RFC 3339 time"`
	Until      time.Time `query:"until" doc:"Started before this RFC 3339 time"`
	MinCN0DBHz float64   `query:"min_cn0_dbhz"`
	Limit      int       `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor     uint64    `query:"cursor" doc:"The next_cursor of the page before"`
}

type transmissionPage struct {
	Simulated     bool           `json:"simulated"`
	Transmissions []Transmission `json:"transmissions" nullable:"false"`
	NextCursor    uint64         `json:"next_cursor,omitempty" doc:"Absent on the last page"`
}

func addREST(mux *http.ServeMux, b *Board) {
	config := huma.DefaultConfig("sensed", "1")
	config.OpenAPIPath = "/api/v1/openapi"
	// The docs page loads from a CDN, and the hooks add schema links to replies.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	// A misspelt filter would otherwise return everything.
	config.RejectUnknownQueryParameters = true
	rest := humago.New(mux, config)
	get := func(name, summary string) huma.Operation {
		return huma.Operation{OperationID: name, Method: http.MethodGet, Path: "/api/v1/" + name, Summary: summary}
	}
	huma.Register(rest, get("status", "Radios, coverage and settings"), func(context.Context, *struct{}) (*reply[Status], error) {
		return &reply[Status]{b.Status()}, nil
	})
	huma.Register(rest, get("channels", "Every channel of the plan"), func(context.Context, *struct{}) (*reply[channelList], error) {
		return &reply[channelList]{channelList{b.simulated, b.Channels()}}, nil
	})
	huma.Register(rest, get("transmissions", "Ended transmissions, newest first"), b.listTransmissions)
	huma.Register(rest, get("occupancy", "Channel, resource and band occupancy, from history"), b.reportOccupancy)
	huma.Register(rest, get("artefacts", "What was rejected: ongoing, then ended, newest first"), b.listArtefacts)
	b.addAlerts(rest, get("alerts", "Alerts: active, then cleared, newest first"))
	b.addClips(mux, rest, get("clips", "Recordings of transmissions, newest first"))
	b.addStations(rest, get("stations", "A hub's stations and clusters; empty on a station"))
	b.addAdvice(rest, get("advice", "The best free channel, its backups, and why"))
	b.addSpectrum(rest, get("spectrum", "The spectrum of the span or of a channel, from the samples that come next"))
}

func (b *Board) listTransmissions(ctx context.Context, q *transmissionQuery) (*reply[transmissionPage], error) {
	if math.IsNaN(q.MinCN0DBHz) {
		return nil, huma.Error422UnprocessableEntity("min_cn0_dbhz is not a number: give a level such as 45")
	}
	if !q.Until.IsZero() && q.Until.Before(q.Since) {
		return nil, huma.Error422UnprocessableEntity("until is before since: swap them")
	}
	f := TransmissionFilter{Kind: q.Kind, Since: q.Since, Until: q.Until, MinCN0DBHz: q.MinCN0DBHz, Cursor: q.Cursor, Limit: q.Limit}
	if b.history.History != nil {
		return b.pastTransmissions(ctx, q.Channel, f)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if q.Channel != "" {
		c := b.find(q.Channel)
		if c == nil {
			return nil, huma.Error422UnprocessableEntity(notInPlan(q.Channel).Error())
		}
		f.FrequencyHz = c.FrequencyHz
	}
	page, next := b.recent.page(f)
	return &reply[transmissionPage]{transmissionPage{b.simulated, page, next}}, nil
}

// find returns the channel with a name or a frequency, or nil.
func (b *Board) find(text string) *channel {
	if named, err := band.ParseChannel(text); err == nil {
		return b.byHz[named.FrequencyHz]
	}
	// Outside the airband, a name is a frequency in MHz.
	for _, spelling := range []string{text, strings.TrimSpace(text) + "M"} {
		if hz, err := band.ParseHz(spelling); err == nil && b.byHz[float64(hz)] != nil {
			return b.byHz[float64(hz)]
		}
	}
	return nil
}

func notInPlan(text string) error {
	return fmt.Errorf("channel %.40q is not in the plan: give a name from /api/v1/channels", text)
}
