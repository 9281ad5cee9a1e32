package main

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/rogpeppe/go-internal/testscript"

	"sensed/api"
	"sensed/dsp"
	"sensed/dsp/psd"
)

type spectrumRow struct {
	FrequencyHz float64 `json:"frequency_hz"`
	PSDDBFSHz   float64 `json:"psd_dbfs_hz"`
}

func TestSpectrumScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "spectrum"),
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"carriers": scriptCarriers, "power": scriptPower},
	})
}

// scriptPower checks the power that the CSV on standard output has in a range.
//
//	power LOW_HZ HIGH_HZ DBFS TOLERANCE_DB
func scriptPower(ts *testscript.TestScript, _ bool, args []string) {
	want := scriptNumbers(ts, args)
	var sum float64
	var hz []float64
	for _, line := range strings.Fields(ts.ReadFile("stdout"))[1:] {
		row := scriptNumbers(ts, strings.Split(line, ","))
		if hz = append(hz, row[0]); row[0] >= want[0] && row[0] <= want[1] {
			sum += dsp.FromDB(row[1])
		}
	}
	if got := dsp.DB(sum * (hz[1] - hz[0])); !slices.IsSorted(hz) || math.Abs(got-want[2]) > want[3] {
		ts.Fatalf("the power is %.2f dBFS, or the rows do not ascend", got)
	}
}

func TestWelchMatchesSciPyOnARealCapture(t *testing.T) {
	const python, capture = "/usr/bin/python3", "../../../shared/data/iq/V16-beacon-NB-IoT-uplink.sigmf-meta"
	if _, err := os.Stat(capture); err != nil {
		t.Skipf("public test data is absent: %v", err)
	}
	if err := exec.Command(python, "-c", "import scipy").Run(); err != nil {
		t.Skipf("SciPy is absent: %v", err)
	}
	for _, nfft := range []string{"1024", "999"} {
		out, err := exec.Command(python, "testdata/spectrum/welch.py", capture, nfft).Output()
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Fields(string(out))
		got, ok := jsonRows[spectrumRow](t, nil, "spectrum", capture, "--method", "welch", "--nfft", nfft)
		if !ok || strconv.Itoa(len(got)) != nfft || len(want) != 2*len(got) {
			t.Fatalf("%d rows, and SciPy has %d", len(got), len(want)/2)
		}
		var worstDB float64
		for k, row := range got {
			hz, _ := strconv.ParseFloat(want[2*k], 64)
			db, _ := strconv.ParseFloat(want[2*k+1], 64)
			if worstDB = max(worstDB, math.Abs(row.PSDDBFSHz-db)); !(worstDB < 0.01) || math.Abs(row.FrequencyHz-hz) > 0.01 {
				t.Fatalf("row %d is %+v, and SciPy has %v Hz and %v dB", k, row, hz, db)
			}
		}
		t.Logf("%s bins: at most %.4f dB apart", nfft, worstDB)
	}
}

func TestDaemonServesSpectra(t *testing.T) {
	const carrierHz = 127.05e6
	d := startDaemon(t, nil, "run", "--radio", sceneRadio(t, `
duration_s = 600
[[signal]]
kind = "carrier"
frequency = "127.05M"
duration_s = 600
cn0_dbhz = 55
`))
	check := func(name string, s api.Spectrum) {
		t.Helper()
		var carrier float64
		var levels []float64
		for k, db := range s.PSDDBFSHz {
			if levels = append(levels, *db); math.Abs(s.LowHz+(float64(k)+0.5)*s.StepHz-carrierHz) < 1500 {
				carrier += dsp.FromDB(*db) * s.StepHz
			}
		}
		floorDB := slices.Sorted(slices.Values(levels))[len(s.PSDDBFSHz)/4]
		if cn0 := dsp.DB(carrier) - floorDB; math.Abs(cn0-55) > 3 {
			t.Errorf("%s: C/N0 is %.1f dB-Hz", name, cn0)
		}
	}
	queries := []string{"", "low_hz=127.02M&high_hz=127.08M&points=100"}
	for _, method := range psd.Methods() {
		queries = append(queries, "channel=127.050&method="+method)
	}
	for _, query := range queries {
		var reply struct{ Spectra []api.Spectrum }
		d.getJSON("/api/v1/spectrum?"+query, &reply)
		check(query, reply.Spectra[0])
	}

	conn, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(d.url, "http")+"/api/v1/spectrum/stream?channel=127.050&method=rvnn", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for _, want := range []string{"subscribed", "spectrum", "spectrum"} {
		var m struct {
			Type string
			api.Spectrum
		}
		if err := conn.ReadJSON(&m); err != nil || m.Type != want {
			t.Fatalf("got %q and %v, want %s", m.Type, err, want)
		} else if want == "spectrum" {
			check("stream", m.Spectrum)
		}
	}
	d.stop()
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
	if !websocket.IsCloseError(err, websocket.CloseGoingAway) {
		t.Errorf("the stream ended with %v", err)
	}
}
