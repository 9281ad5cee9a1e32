package api

import (
	"context"
	"errors"
	"mime"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"sensed/internal/export"
	"sensed/internal/store/report"
)

// DiscoveryFilters are a part of both queries for the channels heard.
type DiscoveryFilters struct {
	Period
	Kind       string  `query:"kind" enum:"voice,acars,vdl2,elt,carrier,fm,digital,unknown" doc:"Only the channels of this kind"`
	MinCalls   int     `query:"min_calls" minimum:"0" doc:"Only the channels with this many calls or more"`
	MinCN0DBHz float64 `query:"min_cn0_dbhz" doc:"Weaker calls are not counted"`
}

// ExportFormat is a file that the channels can be downloaded as.
type ExportFormat struct {
	Format  string `json:"format" doc:"For /api/v1/discoveries/export"`
	Program string `json:"program"`
}

type discoveryList struct {
	Simulated bool               `json:"simulated"`
	Channels  []report.Discovery `json:"channels" nullable:"false" doc:"By busy time, the most first"`
	Exports   []ExportFormat     `json:"exports" nullable:"false"`
}

type exportQuery struct {
	DiscoveryFilters
	Format string `query:"format" default:"csv" doc:"csv, chirp, gqrx, sdrpp, sdrsharp or rtl-airband"`
}

type download struct {
	ContentType        string `header:"Content-Type"`
	ContentDisposition string `header:"Content-Disposition"`
	Body               []byte
}

func (s *server) addDiscoveries(rest huma.API, get huma.Operation) {
	file := huma.Operation{
		OperationID: "discoveries-export", Method: http.MethodGet, Path: get.Path + "/export", Summary: "The channels heard, as a file for another program",
		Responses: map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{}}},
	}
	for _, f := range export.Formats() {
		file.Responses["200"].Content[f.MediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	huma.Register(rest, get, s.listDiscoveries)
	huma.Register(rest, file, s.exportDiscoveries)
}

func (s *server) discover(ctx context.Context, in *DiscoveryFilters) ([]report.Discovery, error) {
	if s.History == nil {
		return nil, errNoHistory()
	}
	f, err := in.filter()
	if err != nil {
		return nil, err
	} else if err := checkMinCN0(in.MinCN0DBHz); err != nil {
		return nil, err
	}
	found, err := s.History.Discoveries(ctx, report.DiscoveryQuery{
		Since: f.Since, Until: f.Until, FrequencyHz: f.FrequencyHz, MinCN0DBHz: in.MinCN0DBHz, MinCalls: in.MinCalls, Kind: in.Kind,
	})
	if err != nil {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return found, nil
}

func (s *server) listDiscoveries(ctx context.Context, in *DiscoveryFilters) (*reply[discoveryList], error) {
	found, err := s.discover(ctx, in)
	if err != nil {
		return nil, err
	}
	formats := each(export.Formats(), func(f export.Format) ExportFormat { return ExportFormat{f.Name, f.Program} })
	return &reply[discoveryList]{discoveryList{s.simulated, found, formats}}, nil
}

func (s *server) exportDiscoveries(ctx context.Context, in *exportQuery) (*download, error) {
	format, err := export.Find(in.Format)
	if err != nil {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	}
	found, err := s.discover(ctx, &in.DiscoveryFilters)
	if err != nil {
		return nil, err
	}
	file, err := format.Discoveries(found)
	if errors.Is(err, export.ErrEmpty) {
		return nil, huma.Error404NotFound(err.Error())
	} else if err != nil {
		return nil, err
	}
	return &download{format.MediaType + "; charset=utf-8", mime.FormatMediaType("attachment", map[string]string{"filename": format.FileName(s.simulated)}), file}, nil
}
