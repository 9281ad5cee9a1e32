package level

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

const (
	// dBuVPerDBm holds across 50 Ω.
	dBuVPerDBm = 106.99
	// A radio's gain varies with frequency, so a table holds only within this share beyond its ends. One in the middle of the airband holds for all of it.
	reach = 0.1
)

// Point says that at some gain and frequency, a carrier of FullScaleDBm at the radio's input would read 0 dBFS.
type Point struct {
	GainDB       float64 `json:"gain_db"`
	FrequencyHz  float64 `json:"frequency_hz"`
	FullScaleDBm float64 `json:"full_scale_dbm"`
}

// Table is a radio's calibration. The zero value is none.
type Table struct {
	Points      []Point `json:"points"`
	CableLossDB float64 `json:"cable_loss_db"`
	// AntennaFactorDBM is in dB/m, and nil if it is not known.
	AntennaFactorDBM *float64 `json:"antenna_factor_db_m"`
}

// Validate refuses figures that no radio has.
func (t *Table) Validate() error {
	for _, p := range t.Points {
		if err := p.validate(); err != nil {
			return err
		}
	}
	if !(math.Abs(t.CableLossDB) <= 60) || t.AntennaFactorDBM != nil && !(math.Abs(*t.AntennaFactorDBM) <= 60) {
		return errors.New("the cable loss or the antenna factor is out of range: give from -60 to 60 dB")
	}
	return nil
}

func (p Point) validate() error {
	switch {
	case !(p.GainDB >= -30 && p.GainDB <= 150):
		return errors.New("the gain is out of range: give from -30 to 150 dB")
	case !(p.FrequencyHz >= 100e3 && p.FrequencyHz <= 10e9):
		return errors.New("the frequency is out of range: write it like 127M")
	case !(p.FullScaleDBm >= -140 && p.FullScaleDBm <= 30):
		return errors.New("full scale would lie outside -140 to 30 dBm: check the signs of the levels")
	}
	return nil
}

// Scale reads the levels of one radio. It never changes, and a nil Scale is that of a source whose gain is not known.
type Scale struct {
	// ReferenceGainDB is the gain that levels in dBFS are referred to.
	ReferenceGainDB float64
	table           Table
	// curves has the points of each frequency by gain, and is ascending.
	curves [][]Point
}

// NewScale returns the scale for a table, which may be empty.
func NewScale(referenceGainDB float64, t Table) *Scale {
	s := &Scale{ReferenceGainDB: referenceGainDB, table: t}
	for _, p := range slices.SortedFunc(slices.Values(t.Points), func(a, b Point) int {
		return cmp.Or(cmp.Compare(a.FrequencyHz, b.FrequencyHz), cmp.Compare(a.GainDB, b.GainDB))
	}) {
		if n := len(s.curves); n == 0 || s.curves[n-1][0].FrequencyHz != p.FrequencyHz {
			s.curves = append(s.curves, nil)
		}
		s.curves[len(s.curves)-1] = append(s.curves[len(s.curves)-1], p)
	}
	return s
}

// ExcessDB returns how much higher levels read at a gain than at the reference. A table knows
// the true size of the radio's steps. Without one, their nominal size must do.
func (s *Scale) ExcessDB(gainDB, frequencyHz float64) float64 {
	switch {
	case s == nil:
		return 0
	case !s.covers(frequencyHz):
		return gainDB - s.ReferenceGainDB
	}
	return s.fullScaleDBm(s.ReferenceGainDB, frequencyHz) - s.fullScaleDBm(gainDB, frequencyHz)
}

// DBm returns the power at the antenna, for a level that is referred to the reference gain.
func (s *Scale) DBm(dbfs, frequencyHz float64) (dbm float64, known bool) {
	if s == nil || !s.covers(frequencyHz) {
		return 0, false
	}
	return dbfs + s.fullScaleDBm(s.ReferenceGainDB, frequencyHz) + s.table.CableLossDB, true
}

// DBuVM returns the field strength for such a level.
func (s *Scale) DBuVM(dbfs, frequencyHz float64) (dbuvm float64, known bool) {
	dbm, known := s.DBm(dbfs, frequencyHz)
	if !known || s.table.AntennaFactorDBM == nil {
		return 0, false
	}
	return dbm + dBuVPerDBm + *s.table.AntennaFactorDBM, true
}

func (s *Scale) covers(frequencyHz float64) bool {
	n := len(s.curves)
	return n > 0 && frequencyHz >= (1-reach)*s.curves[0][0].FrequencyHz && frequencyHz <= (1+reach)*s.curves[n-1][0].FrequencyHz
}

// fullScaleDBm interpolates in gain, and then in frequency.
func (s *Scale) fullScaleDBm(gainDB, frequencyHz float64) float64 {
	i, _ := slices.BinarySearchFunc(s.curves, frequencyHz, func(c []Point, hz float64) int { return cmp.Compare(c[0].FrequencyHz, hz) })
	low, high := s.curves[max(i-1, 0)], s.curves[min(i, len(s.curves)-1)]
	return between(frequencyHz, low[0].FrequencyHz, high[0].FrequencyHz, atGain(low, gainDB), atGain(high, gainDB))
}

// atGain goes on by nominal steps beyond the ends of a curve.
func atGain(curve []Point, gainDB float64) float64 {
	i, _ := slices.BinarySearchFunc(curve, gainDB, func(p Point, db float64) int { return cmp.Compare(p.GainDB, db) })
	low, high := curve[max(i-1, 0)], curve[min(i, len(curve)-1)]
	return between(gainDB, low.GainDB, high.GainDB, low.FullScaleDBm+low.GainDB, high.FullScaleDBm+high.GainDB) - gainDB
}

func between(x, lowX, highX, lowY, highY float64) float64 {
	if lowX == highX {
		return lowY
	}
	return lowY + (highY-lowY)*(x-lowX)/(highX-lowX)
}
