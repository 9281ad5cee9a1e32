package level

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// A carrier of -70 dBm read -31 dBFS at a gain of 30 dB, and -40 dBFS at 20 dB.
func Example() {
	points, _ := readPoints("gain_db,frequency_mhz,dbm,dbfs\n30,127,-70,-31\n20,127,-70,-40\n")
	s := NewScale(30, Table{Points: points, CableLossDB: 2, AntennaFactorDBM: new(10.0)})
	// A call reads -50 dBFS at 20 dB.
	referred := -50 - s.ExcessDB(20, 121.5e6)
	dbm, _ := s.DBm(referred, 121.5e6)
	dbuvm, _ := s.DBuVM(referred, 121.5e6)
	_, elsewhere := s.DBm(referred, 446e6)
	fmt.Printf("%.0f dBFS, %.0f dBm, %.0f dBµV/m, %v\n", referred, dbm, dbuvm, elsewhere)
	// Output: -41 dBFS, -78 dBm, 39 dBµV/m, false
}

func TestLevelsBetweenAndBeyondThePoints(t *testing.T) {
	table := Table{Points: []Point{{30, 120e6, -39}, {20, 120e6, -30}, {20, 130e6, -28}}}
	for _, c := range []struct{ gainDB, hz, want float64 }{{25, 120e6, -34.5}, {40, 120e6, -49}, {10, 118e6, -20}, {20, 125e6, -29}, {20, 136e6, -28}} {
		if got, known := NewScale(c.gainDB, table).DBm(0, c.hz); !known || math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	if _, known := NewScale(20, table).DBuVM(0, 120e6); known {
		t.Error("a field strength was guessed without an antenna factor")
	}
}

func TestTablesAsPeopleTypeThem(t *testing.T) {
	want := []Point{{29.7, 127.5e6, -38.5}}
	for _, text := range []string{
		"gain_db,frequency_mhz,dbm,dbfs\n29.7,127.5,-70,-31.5",
		"Bench, 3 May\r\n\r\nGain (dB);Frequency (MHz);dBm;dBFS;Note\r\n29,7;127,5;−70;-31,5;warm\r\n;;;;\r\n",
		"# generator\ndbfs\tdbm\tfrequency_hz\tgain\n-31.5 dBFS\t-70 dBm\t127500000\t29.7 dB\n",
	} {
		if got, err := readPoints(typography.Replace(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	const header = "gain_db,frequency_mhz,dbm,dbfs\n"
	for text, want := range map[string]string{
		"29.7,127.5,-70,-31.5": "headings", header: "no rows", header + "29,7,127,5,-70,-31,5": "line 2: it has more cells",
		header + "30,127,70,-31": "signs", header + "30,127,-70,31": "sign", header + "30,127,,-31": "dbm", header + "#N/A,127,-70,-31": "#N/A", header + "NaN,127,-70,-31": "gain",
		header + "30,127,-70,-31\n30,127,-70,-35": "line 3",
	} {
		if _, err := readPoints(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add("gain_db,frequency_mhz,dbm,dbfs\n29.7,127.5,-70,-31.5\n20,120,-70,-40")
	f.Fuzz(func(t *testing.T, text string) {
		if points, err := readPoints(text); err == nil {
			if dbm, known := NewScale(20, Table{Points: points}).DBm(0, points[0].FrequencyHz); !known || math.IsNaN(dbm) {
				t.Errorf("its own point gives %v, %v", dbm, known)
			}
		}
	})
}
