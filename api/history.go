package api

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/danielgtaylor/huma/v2"

	"sensed/internal/store/report"
	"sensed/radio/band"
)

// parseChannelHz returns the frequency that text names, in the present plan or not, or 0 for no text.
func parseChannelHz(text string) (float64, error) {
	if text == "" {
		return 0, nil
	}
	frequencyHz, err := band.ParseAnyChannel(text)
	if err != nil {
		return 0, huma.Error422UnprocessableEntity(fmt.Sprintf("channel %.40q is not a channel: give a name from /api/v1/channels", text))
	}
	return frequencyHz, nil
}

func errNoHistory() error {
	return huma.Error404NotFound("no history is kept: start sensed without --no-history, and with a --data-dir that it can write to")
}

func checkMinCN0(dbHz float64) error {
	if math.IsNaN(dbHz) || math.IsInf(dbHz, 0) {
		return huma.Error422UnprocessableEntity("min_cn0_dbhz is not a number: give a level such as 45")
	}
	return nil
}

type occupancyQuery struct {
	Period
	ColumnChoice
	Interval   string  `query:"interval" doc:"Whole minutes, such as 15m, 1h or 1d. By default it suits the period"`
	MinCN0DBHz float64 `query:"min_cn0_dbhz" doc:"Weaker signals count as idle, in dB-Hz"`
}

// Occupancy is a report whose channels may be in columns.
type Occupancy struct {
	report.Occupancy
	ChannelColumns
}

func (s *server) reportOccupancy(ctx context.Context, in *occupancyQuery) (*reply[Occupancy], error) {
	if s.History == nil {
		return nil, errNoHistory()
	}
	f, err := in.filter()
	if err != nil {
		return nil, err
	}
	q := report.OccupancyQuery{Since: f.Since, Until: f.Until, FrequencyHz: f.FrequencyHz, MinCN0DBHz: in.MinCN0DBHz}
	if err := checkMinCN0(q.MinCN0DBHz); err != nil {
		return nil, err
	}
	if in.Interval != "" {
		if q.Interval, err = report.ParseInterval(in.Interval); err != nil {
			return nil, huma.Error422UnprocessableEntity(err.Error())
		}
	}
	chosen, err := chooseColumns[report.ChannelUsage](in.ColumnChoice)
	if err != nil {
		return nil, err
	}
	found, err := s.History.Occupancy(ctx, q)
	if errors.Is(err, report.ErrTooManyIntervals) {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	} else if err != nil {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	var table ChannelColumns
	found.Channels, table = chosen.arrange(found.Channels)
	return &reply[Occupancy]{Occupancy{found, table}}, nil
}
