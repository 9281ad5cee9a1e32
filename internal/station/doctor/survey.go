package doctor

import (
	"fmt"
	"slices"

	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/internal/station/state"
	"sensed/radio"
)

// CenterHz is where a radio is checked if the user has not chosen a centre.
const CenterHz = 127e6

// SurveyCentersHz returns the centres at which a radio would hop over a range.
func SurveyCentersHz(over scan.Range, info radio.Info) (centersHz []float64, err error) {
	hops := scan.Plan(over, []radio.Info{info}, nil)[0]
	if len(hops) > station.MaxHops {
		return nil, fmt.Errorf("it would need %d hops, and %d is the most: narrow it, or raise --rate", len(hops), station.MaxHops)
	}
	for _, hop := range hops {
		centersHz = append(centersHz, hop.CenterHz)
	}
	// doctor checks a live radio at CenterHz, and would go on asking for a survey if that tuning had none.
	if info.Live && over.Contains(CenterHz) && !slices.Contains(centersHz, radio.OffChannel(CenterHz)) {
		centersHz = append(centersHz, CenterHz)
	}
	return centersHz, nil
}

// Survey listens at each of several tunings with the antenna off, and stores the lines of each for a station
// to ignore. It stores nothing unless all were heard well. path is the last file written.
func Survey(store state.Store, tunings int, listen func(tuning int) (station.Hearing, error)) (hearings []station.Hearing, path string, err error) {
	for i := range tunings {
		h, err := listen(i)
		if err == nil {
			err = checkSurvey(h)
		}
		if err != nil {
			return nil, "", err
		}
		hearings = append(hearings, h)
	}
	for _, h := range hearings {
		var linesHz []float64
		for _, line := range Lines(h) {
			linesHz = append(linesHz, line.FrequencyHz)
		}
		if path, err = store.SaveSurvey(h.Source, linesHz); err != nil {
			return nil, "", err
		}
	}
	return hearings, path, nil
}
