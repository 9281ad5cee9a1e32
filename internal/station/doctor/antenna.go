package doctor

import (
	"fmt"
	"slices"

	"sensed/detect/event"
	"sensed/internal/station"
)

// Antenna checks that the antenna is on the port in use. listen hears another port for a moment, at the same gain.
func Antenna(h station.Hearing, listen func(port string) (station.Hearing, error)) Check {
	// The sky and a town raise the noise at VHF by more than louderDB. Two open ports differ by less.
	const louderDB = 3
	if len(h.Details.Ports) < 2 {
		return found(OK, "", "there is one port")
	}
	for _, port := range h.Details.Ports {
		if port == h.Details.Port {
			continue
		}
		other, err := listen(port)
		if err != nil {
			return found(Unknown, "", "%s could not be tried: %v", port, err)
		}
		advice := fmt.Sprintf("move the antenna to %s, or set --antenna %s", h.Details.Port, port)
		if h.NoiseDBFS == 0 || other.NoiseDBFS == 0 {
			continue
		}
		// The ports are heard at different times, and a strong call leaks across their switch, so calls alone prove nothing.
		switch moreDB := other.NoiseDBFS - h.NoiseDBFS; {
		case moreDB > louderDB:
			return found(Fail, advice, "%s hears %.0f dB more noise than %s, which is in use", port, moreDB, h.Details.Port)
		case moreDB > -louderDB && hearsCalls(other) && !hearsCalls(h):
			return found(Warn, "listen for longer, or "+advice, "%s heard a call, and %s, which is in use, heard none", port, h.Details.Port)
		}
	}
	if hearsCalls(h) {
		return found(OK, "", "signals come in on %s", h.Details.Port)
	}
	return found(Unknown, "check that the antenna is on "+h.Details.Port, "it has heard no call, and no port has more noise")
}

func hearsCalls(h station.Hearing) bool { return slices.ContainsFunc(h.Transmissions, isModulated) }

func isModulated(t event.Transmission) bool { return t.Significant && !bare(t) }
