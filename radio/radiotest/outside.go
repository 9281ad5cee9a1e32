package radiotest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Outside returns the path of a public file, which lies beside the project and not in it. Without it, the test is skipped.
func Outside(t testing.TB, name string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(here, "../../../../shared/data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("public test data is absent: %v", err)
	}
	return path
}

// SpeechRateHz is the rate of SpokenDigits.
const SpeechRateHz = 44100

// SpokenDigits joins recordings of real speech.
func SpokenDigits(t testing.TB, digits ...int) (audio []float32) {
	for _, digit := range digits {
		wav, err := os.ReadFile(Outside(t, fmt.Sprintf("voice/%d.wav", digit)))
		if err != nil {
			t.Fatal(err)
		}
		_, data, _ := bytes.Cut(wav, []byte("data"))
		for data = data[4:][:binary.LittleEndian.Uint32(data)]; len(data) > 1; data = data[2:] {
			audio = append(audio, float32(int16(binary.LittleEndian.Uint16(data))))
		}
	}
	return audio
}
