package main

import (
	"errors"
	"fmt"
	"math"
	"net"
	"strings"

	"sensed/fusion"
	"sensed/internal/cli/config"
	"sensed/internal/daemon"
	"sensed/internal/fleet/link"
	"sensed/internal/fleet/uplink"
)

const passwordVariable = "SENSED_HUB_PASSWORD"

// accessFlags are the credentials of a station, or of a hub that joins a cluster.
type accessFlags struct {
	PasswordFile string `type:"path" placeholder:"FILE" help:"File that holds the password for NATS (default: the variable SENSED_HUB_PASSWORD)."`
	CA           string `name:"ca" type:"path" placeholder:"FILE" help:"Demand TLS, and trust the certificates in this PEM file (default: the system's, for tls:// URLs)."`
}

// access checks the flags, and the URLs that were given for flag.
func (f *accessFlags) access(flag, urls, user string, privateNetwork bool) (a link.Access, err error) {
	if a.URLs, err = link.ParseURLs(urls); err != nil {
		return a, config.Bad(flag, err)
	}
	a.User, a.PrivateNetwork = user, privateNetwork
	if a.Password, err = readSecret("password-file", f.PasswordFile, passwordVariable, "password"); err != nil {
		return a, err
	}
	for _, u := range a.URLs {
		if a.Password == "" && !link.IsLoopback(u.Hostname()) {
			return a, config.Bad(flag, fmt.Errorf("%s is another machine, so a password is needed: give --password-file, or set %s", u.Hostname(), passwordVariable))
		}
		if a.NeedsTLS(u) && u.Scheme != "tls" && f.CA == "" {
			return a, config.Bad(flag, fmt.Errorf("the password would cross the network in clear: write tls://%s, or %s", u.Host, link.PrivateRemedy))
		}
	}
	a.Roots, err = readRoots("ca", f.CA)
	return a, err
}

// uplinkFlags make the daemon a station of a network.
type uplinkFlags struct {
	Hub     string `placeholder:"URL" help:"Send to this hub, such as tls://hub.example:4222, or to a cluster's servers, with commas between."`
	Station string `placeholder:"NAME" help:"This station's name, at a hub, in notifications and in evidence."`
	accessFlags
	Position    string  `placeholder:"LAT,LON,ALT" help:"Where the station is, in degrees and metres above sea level, for a hub and for evidence."`
	GPSD        string  `name:"gpsd" placeholder:"ADDR" help:"Take the position from gpsd, such as localhost:2947."`
	ClockOffset float64 `placeholder:"S" help:"Seconds to add to the times sent to the hub, for a clock that is known to be out."`
	SpoolMB     float64 `name:"spool-mb" default:"200" placeholder:"N" help:"Megabytes of reports to keep while cut off; the oldest make room (default: ${default})."`
}

// site converts the flags that need no hub.
func (f *uplinkFlags) site() (daemon.Site, error) {
	s := daemon.Site{Name: strings.TrimSpace(f.Station), GPSD: f.GPSD}
	if err := link.CheckName(s.Name); err != nil && f.Station != "" {
		return s, config.Bad("station", err)
	}
	if f.Position != "" && f.GPSD != "" {
		return s, config.Bad("position", errors.New("--gpsd gives the position too: leave one out"))
	}
	if f.Position != "" {
		s.Position = &fusion.Position{}
		if err := s.Position.UnmarshalText([]byte(f.Position)); err != nil {
			return s, config.Bad("position", err)
		}
	}
	if _, _, err := net.SplitHostPort(f.GPSD); err != nil && f.GPSD != "" {
		return s, config.Bad("gpsd", fmt.Errorf("%w: write it like localhost:2947", err))
	}
	return s, nil
}

// config converts the flags. It returns nil if there is no hub.
func (f *uplinkFlags) config(speed speed, privateNetwork bool) (cfg *uplink.Config, err error) {
	if f.Hub == "" {
		if f.accessFlags != (accessFlags{}) || f.ClockOffset != 0 {
			err = config.Bad("hub", errors.New("--password-file, --ca and --clock-offset are for a hub: give its URL, or leave them out"))
		}
		return nil, err
	}
	name := strings.TrimSpace(f.Station)
	if err := link.CheckName(name); err != nil {
		return cfg, config.Bad("station", err)
	}
	switch {
	case speed != 1:
		return cfg, config.Bad("speed", errors.New("a hub fuses in real time: leave it out, or use sensed fuse"))
	case !(f.SpoolMB >= 1 && f.SpoolMB <= 10_000):
		return cfg, config.Bad("spool-mb", fmt.Errorf("%g is out of range: give 1 to 10000", f.SpoolMB))
	case !(math.Abs(f.ClockOffset) <= 86400):
		return cfg, config.Bad("clock-offset", fmt.Errorf("%g is out of range: give up to 86400 seconds either way, or set the clock", f.ClockOffset))
	}
	cfg = &uplink.Config{MaxBytes: int64(f.SpoolMB * 1e6), ClockOffsetS: f.ClockOffset}
	cfg.Access, err = f.access("hub", f.Hub, name, privateNetwork)
	return cfg, err
}
