package sim

import (
	"errors"
	"io"
	"strings"
	"testing"
)

// A scene is refused in one line, or else it plays.
func FuzzScene(f *testing.F) {
	const head = "center = '127M'\nrate = '48k'\n"
	for _, text := range []string{
		head + "duration_s = 1\nformat = 'cs16'\n[[signal]]\nkind = 'acars'\nfrequency = '127.01M'\ncn0_dbhz = 50\nramp_s = 0.1\ncarriers_hz = [1, 2]\nfading = {doppler_hz = 2}",
		head + "[[traffic]]\nchannels = ['127M']\ngap_s = 1\nmin_cn0_dbhz = 40\nmax_cn0_dbhz = 50\n[[traffic]]\ngap_s = 0.1\nmin_cn0_dbhz = 40\nmax_cn0_dbhz = 50",
		head + "[receiver]\nppm = 3\nimpulses = {per_s = 9}\n[[receiver.loss]]\nsamples = 9\nevery_s = 1\n[[receiver.hump]]\ncenter = '127M'\nwidth = '20k'",
		head + "[[interferer]]\nkind = 'supply'\nfrequency = '127M'\ncn0_dbhz = 50\ncount = 3\nspacing_hz = 9e3\nburst_s = 0.01\nperiod_s = 0.02\nwander_hz = 9\nwander_s = 1",
		head + "interferer = [{kind = 'sweep', frequency = '127M', cn0_dbhz = 50}, {kind = 'digital', frequency = '127M', cn0_dbhz = 50}]\n[receiver]\nalias_db = 9\nkurtosis = 9\ndead = [{only_q = true}]",
		"low = 118e6\nhigh = '120M'\nrate = 1e5",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		scene, err := parse(text)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("not one line: %q", err)
			}
			return
		}
		source, err := New(scene)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := source.Read(t.Context(), make([]byte, 4096)); err != nil && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	})
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, open := range []string{"[", "{a=", "[{a="} {
		if _, err := parse([]byte("seed = " + strings.Repeat(open, maxFileBytes/len(open)))); err == nil || len(err.Error()) > 300 {
			t.Errorf("%s: %.400v", open, err)
		}
	}
}

func TestCostlyScenesAreRefused(t *testing.T) {
	for _, text := range []string{
		"signal = [" + strings.Repeat("{},", maxTables+1) + "]", strings.Repeat("[[signal]]\n", maxTables+1),
		strings.Repeat("a.", maxKeyParts) + "a = 1", strings.Repeat("a = 1\n", maxKeys+1), "receiver = {" + strings.Repeat("a = 1,", maxKeys) + "a = 1}",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), "the scene has over") {
			t.Errorf("%.30s: %.300v", text, err)
		}
	}
	signal := "[[signal]]\nfrequency = 127e6\ncn0_dbhz = 50\n"
	if scene, err := parse([]byte("center = 127e6\n" + strings.Repeat(signal, 1000))); err != nil || len(scene.Signals) != 1000 {
		t.Errorf("a long scene gave %v", err)
	}
}
