package api

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"sensed/detect/event"
	"sensed/internal/fleet"
	"sensed/internal/wire"
	"sensed/radio/band"
)

type reply[T any] struct{ Body T }

type channelList struct {
	Simulated bool      `json:"simulated"`
	Channels  []Channel `json:"channels" nullable:"false"`
	ChannelColumns
	Plan string `json:"plan,omitempty" doc:"Only with columns. It changes when the channels' names or frequencies do"`
}

type transmissionQuery struct {
	Period
	Paging
	Kind       string  `query:"kind" enum:"voice,acars,vdl2,elt,carrier,fm,digital,unknown"`
	MinCN0DBHz float64 `query:"min_cn0_dbhz"`
	Blocked    string  `query:"blocked" enum:"true,false" doc:"Only the calls in which two transmitters were keyed at once, or only the others"`
	Limit      int     `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

type transmissionPage struct {
	Simulated     bool           `json:"simulated"`
	Transmissions []Transmission `json:"transmissions" nullable:"false"`
	NextPage
}

func (s *server) addREST(mux *http.ServeMux, access Access) {
	config := huma.DefaultConfig("sensed", "1")
	config.OpenAPIPath = "/api/v1/openapi"
	// The docs page loads from a CDN, and the hooks add schema links to replies.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	// A misspelt filter would otherwise return everything.
	config.RejectUnknownQueryParameters = true
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[event.Covered](), reflect.TypeFor[[]string]())
	rest := humago.New(mux, config)
	get := func(name, summary string) huma.Operation {
		return huma.Operation{OperationID: name, Method: http.MethodGet, Path: "/api/v1/" + name, Summary: summary}
	}
	huma.Register(rest, get("status", "Radios, coverage and settings"), func(context.Context, *struct{}) (*reply[Status], error) {
		return &reply[Status]{s.newStatus(s.Board.Status())}, nil
	})
	huma.Register(rest, get("channels", "Every channel of the plan"), s.listChannels)
	huma.Register(rest, get("search", "The channels that a name, frequency or label may mean, best first"), s.searchChannels)
	huma.Register(rest, get("transmissions", "Ended transmissions, newest first"), s.listTransmissions)
	huma.Register(rest, huma.Operation{OperationID: "transmission", Method: http.MethodGet, Path: "/api/v1/transmissions/{uid}", Summary: "One transmission, on air or ended"}, s.getTransmission)
	huma.Register(rest, get("occupancy", "Channel, resource and band occupancy, from history"), s.reportOccupancy)
	s.addDiscoveries(rest, get("discoveries", "The channels heard in a period, ranked"))
	huma.Register(rest, get("transmitters", "The ground transmitter of each listed or regular channel"), s.listTransmitters)
	huma.Register(rest, huma.Operation{OperationID: "transmitter-history", Method: http.MethodGet, Path: "/api/v1/transmitters/history", Summary: "One channel's ground transmitter and noise, by the minute"}, s.getTransmitterHistory)
	huma.Register(rest, get("artefacts", "What was rejected: ongoing, then ended, newest first"), s.listArtefacts)
	huma.Register(rest, get("interference", "Interference events: ongoing, then ended, newest first"), s.listInterference)
	huma.Register(rest, get("emitters", "Interference events, grouped by what made them"), s.listEmitters)
	huma.Register(rest, get("alerts", "Alerts: active, then cleared, newest first"), s.listAlerts)
	huma.Register(rest, get("clips", "Recordings of transmissions, newest first"), s.listClips)
	mux.HandleFunc("GET "+clipsPath+"{file}", s.serveClip)
	huma.Register(rest, get("stations", "A hub's stations and clusters; empty on a station"), s.listStations)
	huma.Register(rest, get("advice", "The best free channel, its backups, and why"), s.getAdvice)
	s.addSpectrogram(rest, get("spectrogram", "The stored spectrogram over a period and a range"))
	s.addEvidence(rest, get("evidence", "A zip of all that is stored about a channel in a period"), access)
	s.addAudio(rest, get("audio", "Live audio of a channel, or of whichever of several is busy"))
	s.addUsers(rest)
	s.addRetiring(rest)
	s.addSpectrum(rest, get("spectrum", "The spectrum of the span or of a channel, from the samples that come next"))
}

func (s *server) listChannels(_ context.Context, choice *ColumnChoice) (*reply[channelList], error) {
	chosen, err := chooseColumns[Channel](*choice)
	if err != nil {
		return nil, err
	}
	list := channelList{Simulated: s.simulated, Channels: each(s.Board.Snapshot().Channels, NewChannel)}
	if len(chosen) > 0 {
		list.Plan = planDigest(list.Channels)
	}
	list.Channels, list.ChannelColumns = chosen.arrange(list.Channels)
	return &reply[channelList]{list}, nil
}

func (s *server) listTransmissions(ctx context.Context, q *transmissionQuery) (*reply[transmissionPage], error) {
	if math.IsNaN(q.MinCN0DBHz) {
		return nil, huma.Error422UnprocessableEntity("min_cn0_dbhz is not a number: give a level such as 45")
	}
	f, err := q.filter()
	if err != nil {
		return nil, err
	}
	if f.Kind, f.MinCN0DBHz, f.Cursor, f.Limit = q.Kind, q.MinCN0DBHz, q.Cursor, q.Limit; q.Blocked != "" {
		f.Blocked = new(q.Blocked == "true")
	}
	var page []event.Transmission
	var next NextPage
	if s.History == nil {
		if _, _, err := s.findOptionalChannel(q.Channel); err != nil {
			return nil, err
		}
		page, next.NextCursor = s.Board.Transmissions(f)
	} else if page, next.NextCursor, err = s.History.Transmissions(ctx, f); err != nil {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return &reply[transmissionPage]{transmissionPage{s.simulated, each(page, wire.NewTransmission), next}}, nil
}

func (s *server) getTransmission(ctx context.Context, q *struct {
	UID string `path:"uid" maxLength:"64"`
}) (_ *reply[Transmission], err error) {
	t, found := s.Board.Transmission(q.UID)
	if !found && s.History != nil {
		if t, found, err = s.History.Transmission(ctx, q.UID); err != nil {
			return nil, huma.Error503ServiceUnavailable(err.Error())
		}
	}
	if !found || t.Withdrawn {
		return nil, huma.Error404NotFound("no call has this uid: it was withdrawn, or is no longer kept")
	}
	return &reply[Transmission]{wire.NewTransmission(t)}, nil
}

func (s *server) listStations(context.Context, *struct{}) (*reply[fleet.Fleet], error) {
	f := fleet.Fleet{Refused: map[string]uint64{}}
	if s.Fleet != nil {
		f = s.Fleet()
	}
	f.Simulated, f.Stations, f.Clusters = s.simulated, orEmpty(f.Stations), orEmpty(f.Clusters)
	return &reply[fleet.Fleet]{f}, nil
}

// findChannel returns the planned channel that text names, with the width of its step, or an HTTP error.
func (s *server) findChannel(text string) (_ band.Channel, widthHz float64, err error) {
	c, widthHz, found := s.Board.Find(text)
	if !found {
		err = huma.Error422UnprocessableEntity(fmt.Sprintf("channel %.40q is not in the plan: give a name from /api/v1/channels", text))
	}
	return c, widthHz, err
}

func (s *server) findOptionalChannel(text string) (_ band.Channel, widthHz float64, err error) {
	if text == "" {
		return band.Channel{}, 0, nil
	}
	return s.findChannel(text)
}
