package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"sensed/internal/fleet"
)

type stationPath struct {
	Name string `path:"name"`
}

func (s *server) addRetiring(rest huma.API) {
	huma.Register(rest, huma.Operation{
		OperationID: "retire-station", Method: http.MethodDelete, Path: "/api/v1/stations/{name}", Summary: "Make a hub forget a station that is offline",
	}, s.retireStation)
}

func (s *server) retireStation(ctx context.Context, in *stationPath) (*struct{}, error) {
	err := fleet.ErrNoStation
	if s.Retire != nil {
		err = s.Retire(ctx, in.Name)
	}
	switch {
	case errors.Is(err, fleet.ErrNoStation):
		return nil, huma.Error404NotFound(err.Error())
	case errors.Is(err, fleet.ErrOnline):
		return nil, huma.Error409Conflict(err.Error())
	case err != nil:
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return nil, nil
}
