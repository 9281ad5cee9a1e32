package export

import (
	"fmt"
	"io"
	"math"
	"strings"

	"sensed/internal/cli/rows"
	"sensed/radio/band"
)

// chirpStep returns a tuning step that reaches a frequency, in kHz.
func chirpStep(frequencyHz float64) string {
	for _, stepHz := range []float64{5e3, 12.5e3, 6.25e3, 2.5e3, 1e3} {
		if math.Mod(frequencyHz, stepHz) == 0 {
			return fmt.Sprintf("%.2f", stepHz/1e3)
		}
	}
	return "5.00"
}

func writeCHIRP(w io.Writer, entries []entry) error {
	var columns []rows.Column
	for name := range strings.SplitSeq("Location,Name,Frequency,Duplex,Offset,Tone,rToneFreq,cToneFreq,DtcsCode,DtcsPolarity,Mode,TStep,Skip,Comment", ",") {
		columns = append(columns, rows.Column{Name: name})
	}
	out := rows.Flags{Format: "csv"}.NewWriter(w, columns...)
	for i, e := range entries {
		hz, step, skip := int64(e.FrequencyHz), chirpStep(e.FrequencyHz), ""
		if pastHz := hz % band.WideHz; pastHz != 0 && band.InAirband(e.FrequencyHz) {
			// CHIRP knows the 8.33 kHz raster only as multiples of 8,333 Hz past a 25 kHz centre, so 16,667 must be 16,666.
			hz, step = hz-pastHz%8333, "8.33"
		}
		if e.Priority {
			skip = "P"
		} else if e.unscannable {
			skip = "S"
		}
		// A duplex of "off" keeps a transceiver from transmitting. The tones are CHIRP's defaults, and unused. Many radios have no memory 0.
		err := out.Write(i+1, e.Title(), fmt.Sprintf("%d.%06d", hz/1e6, hz%1e6), "off", "0.000000", "", "88.5", "88.5", "023", "NN", e.mode().chirp, step, skip, e.origin())
		if err != nil {
			return err
		}
	}
	return out.Close()
}
