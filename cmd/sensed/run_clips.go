package main

import (
	"fmt"
	"strings"

	"sensed/internal/cli/config"
	"sensed/internal/store/clip"
	"sensed/radio/band"
)

// clipFlags say what is recorded.
type clipFlags struct {
	Clips     []string  `placeholder:"WHAT" help:"Record clips of alerts, of channels, or both: alerts,121.500. Off by default, as recording is restricted in some countries."`
	ClipQuota clipQuota `default:"500" placeholder:"MB" help:"Disk space for clips; the oldest make room, emergencies last (default: ${default})."`
}

// clipQuota is in megabytes.
type clipQuota float64

func (q *clipQuota) UnmarshalText(text []byte) error {
	return parseWithin((*float64)(q), text, "mb", "megabytes", clip.LeastQuotaBytes/1e6, 1e6)
}

// clips converts the flags. It returns nil if they ask for none.
func (f *clipFlags) clips(live bool) (*clip.Config, error) {
	c := &clip.Config{Live: live}
	for _, what := range f.Clips {
		if what = strings.TrimSpace(what); strings.EqualFold(what, "alerts") {
			c.Alerts = true
		} else if what != "" {
			channel, err := band.ParseListItem(what)
			if err != nil {
				return nil, config.Bad("clips", fmt.Errorf("%w, or alerts", err))
			}
			c.Channels = append(c.Channels, channel)
		}
	}
	if !c.Alerts && len(c.Channels) == 0 {
		return nil, nil
	}
	return c, nil
}
