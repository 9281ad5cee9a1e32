package doctor

import (
	"fmt"

	"sensed/detect/event"
	"sensed/internal/station"
)

// Antenna checks that the antenna is on the port in use. listen hears another port for a moment, at the same gain.
func Antenna(h station.Hearing, listen func(port string) (station.Hearing, error)) Check {
	// The sky and a town raise the noise at VHF by more than louderDB. Two open ports differ by less.
	// A port's switch lets the other's signals through at least isolationDB down.
	const louderDB, isolationDB = 3, 25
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
		if here, there := strongestDBHz(h), strongestDBHz(other); there > here+isolationDB {
			return found(Fail, advice, "%s hears signals that %s, which is in use, hears faintly or not at all", port, h.Details.Port)
		} else if h.NoiseDBFS != 0 && other.NoiseDBFS != 0 && other.NoiseDBFS > h.NoiseDBFS+louderDB {
			return found(Fail, advice, "%s hears %.0f dB more noise than %s, which is in use", port, other.NoiseDBFS-h.NoiseDBFS, h.Details.Port)
		}
	}
	if strongestDBHz(h) > 0 {
		return found(OK, "", "signals come in on %s", h.Details.Port)
	}
	return found(Unknown, "check that the antenna is on "+h.Details.Port, "no port hears a signal")
}

// strongestDBHz returns the strength of the strongest call, or 0.
func strongestDBHz(h station.Hearing) (dbhz float64) {
	for _, t := range h.Transmissions {
		if isModulated(t) {
			dbhz = max(dbhz, t.CN0DBHz)
		}
	}
	return dbhz
}

func isModulated(t event.Transmission) bool { return t.Significant && !bare(t) }
