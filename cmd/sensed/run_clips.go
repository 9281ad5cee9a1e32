package main

import (
	"errors"
	"fmt"
	"strings"

	"sensed/internal/cli/config"
	"sensed/internal/store/clip"
	"sensed/radio/band"
)

// clipFlags say what is recorded.
type clipFlags struct {
	Clips         []string  `placeholder:"WHAT" help:"Record clips of alerts, listed channels, all channels or named ones, as in alerts,listed,121.500. Off by default, as recording is restricted in some countries."`
	ClipAudioOnly bool      `help:"Save routine clips without their IQ, at a twentieth of the size. Alerts and emergencies keep theirs."`
	ClipQuota     clipQuota `default:"500" placeholder:"MB" help:"Disk space for clips; the oldest make room, routine ones first (default: ${default})."`
}

// clipQuota is in megabytes.
type clipQuota float64

func (q *clipQuota) UnmarshalText(text []byte) error {
	return parseWithin((*float64)(q), text, "mb", "megabytes", clip.LeastQuotaBytes/1e6, 1e6)
}

// clips converts the flags. It returns nil if they ask for none.
func (f *clipFlags) clips(live, hasList bool) (*clip.Config, error) {
	c, asked := &clip.Config{Live: live, AudioOnly: f.ClipAudioOnly}, false
	words := map[string]*bool{"alerts": &c.Alerts, "listed": &c.Listed, "all": &c.All}
	for _, what := range f.Clips {
		if what = strings.TrimSpace(what); what == "" {
			continue
		}
		if asked = true; words[strings.ToLower(what)] != nil {
			*words[strings.ToLower(what)] = true
			continue
		}
		channel, err := band.ParseListItem(what)
		if err != nil {
			return nil, config.Bad("clips", fmt.Errorf("%w, or alerts, listed or all", err))
		}
		c.Channels = append(c.Channels, channel)
	}
	switch {
	case c.Listed && !hasList:
		return nil, config.Bad("clips", errors.New("no channel is listed: give a list with --channels, or name the channels here"))
	case !asked && c.AudioOnly:
		return nil, config.Bad("clip-audio-only", errors.New("no clips are recorded: say which with --clips, or leave it out"))
	case !asked:
		return nil, nil
	}
	return c, nil
}
