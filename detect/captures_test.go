package detect_test

import (
	"math"
	"testing"

	"sensed/detect"
	"sensed/radio"
	"sensed/radio/iqfile"
	"sensed/radio/radiotest"
)

func openCapture(t *testing.T, name string, settings radio.Settings) *iqfile.File {
	t.Helper()
	file, err := iqfile.Open(radiotest.Outside(t, "iq/"+name), settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestAnnotatedBurstsOfARealBeacon(t *testing.T) {
	file := openCapture(t, "V16-beacon-NB-IoT-uplink.sigmf-meta", radio.Settings{})
	o, rateHz := listen(t, file, detect.Options{}), file.Info().RateHz
	for _, a := range file.Annotations() {
		startS, endS := float64(a.First)/rateHz, float64(a.First+a.Samples)/rateHz
		if endS-startS < 0.02 {
			continue
		}
		overlapping := 0
		for _, c := range o.calls {
			if c.StartS < endS && c.StartS+c.DurationS > startS {
				overlapping++
				if hz := c.Channel.FrequencyHz + c.OffsetHz; hz < a.LowHz || hz > a.HighHz {
					t.Errorf("the burst at %.3f s was reported as %+v", startS, c)
				}
			}
		}
		if overlapping != 1 {
			t.Errorf("the burst at %.3f s was reported %d times", startS, overlapping)
		}
	}
}

func TestRealDongleGivesItsBurstAndNoSpur(t *testing.T) {
	o := listen(t, openCapture(t, "rtlsdr_868.950M_1M6_samples2.cu8", radio.Settings{}), detect.Options{})
	second := 0
	for _, c := range o.calls {
		if math.Abs(c.StartS-0.456) < 0.02 {
			second++
		} else if math.Abs(c.StartS-0.239) > 0.02 {
			t.Errorf("phantom %+v", c)
		}
	}
	if second != 1 {
		t.Errorf("the burst at 0.456 s was reported %d times", second)
	}
}

func TestVDL2RecordingGivesOneBurst(t *testing.T) {
	o := listen(t, openCapture(t, "vdl2_model_16b_1050kHz.wav", radio.Settings{CenterHz: 136.975e6, RateHz: 1.05e6}), detect.Options{})
	if len(o.calls) != 1 {
		t.Fatalf("got %+v", o.calls)
	}
	if c := o.calls[0]; c.Channel.Name != "136.975" || math.Abs(c.StartS-0.112) > 0.02 || math.Abs(c.DurationS-0.135) > 0.03 {
		t.Errorf("got %+v", c)
	}
}
