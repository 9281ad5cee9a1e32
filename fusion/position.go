package fusion

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"sensed/radio/band"
)

const (
	// EarthRadiusM is the mean radius.
	EarthRadiusM = 6371e3
	// leastAntennaM is the height given to an antenna at sea level.
	leastAntennaM = 2
)

// Position is a place on or above the Earth. Altitude is above sea level.
type Position struct{ LatitudeDeg, LongitudeDeg, AltitudeM float64 }

// Valid reports whether a station could be there.
func (p Position) Valid() bool {
	return math.Abs(p.LatitudeDeg) <= 90 && math.Abs(p.LongitudeDeg) <= 180 && p.AltitudeM >= -500 && p.AltitudeM <= 50e3
}

// MarshalText writes what UnmarshalText reads.
func (p Position) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%v,%v,%v", p.LatitudeDeg, p.LongitudeDeg, p.AltitudeM), nil
}

// UnmarshalText reads LATITUDE,LONGITUDE[,ALTITUDE] in degrees and metres.
func (p *Position) UnmarshalText(text []byte) error {
	v, ok := parseNumbers(strings.Split(string(text), ","))
	if v = append(v, 0); ok && (len(v) == 3 || len(v) == 4) {
		if *p = (Position{v[0], v[1], v[2]}); p.Valid() {
			return nil
		}
	}
	return fmt.Errorf("%q is not a position: write latitude, longitude and metres above sea level, as in 51.47,-0.45,25", text)
}

func parseNumbers(fields []string) (numbers []float64, ok bool) {
	for _, field := range fields {
		v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, v)
	}
	return numbers, true
}

// DistanceM returns the distance to q, over the ground and in height together.
func (p Position) DistanceM(q Position) float64 {
	const radian = math.Pi / 180
	north, east := math.Sin((q.LatitudeDeg-p.LatitudeDeg)*radian/2), math.Sin((q.LongitudeDeg-p.LongitudeDeg)*radian/2)
	haversine := north*north + math.Cos(p.LatitudeDeg*radian)*math.Cos(q.LatitudeDeg*radian)*east*east
	return math.Hypot(2*EarthRadiusM*math.Asin(math.Sqrt(min(haversine, 1))), q.AltitudeM-p.AltitudeM)
}

// HorizonM returns the longest line of sight to q, over a smooth Earth of 4/3 its radius.
func (p Position) HorizonM(q Position) float64 {
	reach := func(heightM float64) float64 {
		return math.Sqrt(2 * 4 / 3.0 * EarthRadiusM * max(heightM, leastAntennaM))
	}
	return reach(p.AltitudeM) + reach(q.AltitudeM)
}

// Transmitter is a known user of a channel.
type Transmitter struct {
	FrequencyHz float64
	Position
	// RangeM is the radius of its coverage. Zero leaves only the radio horizon.
	RangeM float64
}

// UnmarshalText reads CHANNEL,LATITUDE,LONGITUDE,ALTITUDE[,RANGE] in degrees, metres and kilometres.
func (t *Transmitter) UnmarshalText(text []byte) error {
	fields := strings.Split(string(text), ",")
	v, ok := parseNumbers(fields[1:])
	if v = append(v, 0); !ok || len(v) < 4 || len(v) > 5 || !(Position{v[0], v[1], v[2]}).Valid() || !(v[3] >= 0 && v[3] <= 2000) {
		return fmt.Errorf("%q is not a transmitter: write channel, latitude, longitude, metres above sea level and, if known, range in km, as in 118.700,51.47,-0.45,40,46", text)
	}
	channel, err := band.ParseChannel(strings.TrimSpace(fields[0]))
	*t = Transmitter{channel.FrequencyHz, Position{v[0], v[1], v[2]}, v[3] * 1e3}
	return err
}

// covers reports whether a station at p is in range and above the radio horizon.
func (t Transmitter) covers(p Position) bool {
	distanceM := t.DistanceM(p)
	return distanceM <= t.HorizonM(p) && (t.RangeM == 0 || distanceM <= t.RangeM)
}

// Hypothesis is one of the four cases of Eappen, Shankar and Nilavalan (2021).
type Hypothesis uint8

// Only B0 is a spectrum opportunity. Under B2 and B3 the station hears noise either way, so the channel reads unknown.
const (
	B0 Hypothesis = iota // covered, idle
	B1                   // covered, active
	B2                   // not covered, idle
	B3                   // not covered, active
)

func (h Hypothesis) String() string { return "B" + strconv.Itoa(int(h)) }

// Hypothesis returns the case that holds for a station at p.
func (t Transmitter) Hypothesis(p Position, active bool) Hypothesis {
	h := B2
	if t.covers(p) {
		h = B0
	}
	if active {
		h++
	}
	return h
}
