package sim

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
	"testing"
)

func TestFrequencySettlesAndSwings(t *testing.T) {
	x := alone(t, 1.5, 0, Signal{Kind: Carrier, StartS: 0.1, Motion: Motion{SettleHz: 50, SettleS: 0.2}})
	near(t, "the error after one time constant", meanHz(during(x, 0.29, 0.31)), 50/math.E, 0.2)
	near(t, "the error at last", meanHz(during(x, 1.4, 1.5)), 0, 0.2)
	swing := discriminate(alone(t, 2, 0, Signal{Kind: Carrier, Motion: Motion{SwingHz: 30, SwingS: 1}}))
	near(t, "the swing", 2*cmplx.Abs(line(swing, 1/testRateHz)), 30, 0.2)
}

func TestEchoAndPropeller(t *testing.T) {
	x := alone(t, 1, 0, Signal{Kind: Carrier, Fading: Fading{Echo: 0.9, EchoHz: -8}})
	near(t, "the echo", lineDB(x, -8)-lineDB(x, 0), 2*db(0.9), 0.05)
	near(t, "the mean power", db(power(x)/loudPower), 0, 0.05)
	x = alone(t, 1, 0, Signal{Kind: Carrier, Fading: Fading{Propeller: 0.2, PropellerHz: 70}})
	near(t, "a blade's sideband", lineDB(x, 70)-lineDB(x, 0), 2*db(0.2*0.75/2), 0.05)
}

func TestIncidentalModulationFollowsTheAudio(t *testing.T) {
	x := alone(t, 1, 0, Signal{Kind: ELT, Depth: 0.5, Motion: Motion{IncidentalHz: 400}})
	near(t, "the rms deviation", math.Sqrt(power(discriminate(x))), 400*0.5/math.Sqrt2, 3)
	x = alone(t, 1, 0, Signal{Kind: ELT, Depth: 0.5, Motion: Motion{IncidentalRad: 0.2}})
	carrier, squares := line(x, 0), 0.0
	for _, v := range x {
		squares += math.Pow(cmplx.Phase(complex128(v)/carrier), 2) / float64(len(x))
	}
	near(t, "the rms phase", math.Sqrt(squares), 0.2*0.5/math.Sqrt2, 0.005)
}

func TestHissGoesOnThroughPauses(t *testing.T) {
	for _, hiss := range []float64{0, 0.2} {
		audio := envelope(alone(t, 4, 0, Signal{Depth: 0.5, Talker: Talker{Hiss: hiss}, Pauses: []Pause{{3, 1}, {0, 1}}}))
		near(t, "the rms in the first pause", math.Sqrt(power(during(audio, 0, 1))), 0.5*hiss, 0.006)
		near(t, "the rms in the last", math.Sqrt(power(during(audio, 3, 4))), 0.5*hiss, 0.006)
		near(t, "the rms of speech", math.Sqrt(power(during(audio, 1, 3))), 0.2, 0.08)
	}
}

func TestTalkersDiffer(t *testing.T) {
	speak := func(talker Talker, tiltDB float64) []complex64 {
		return envelope(alone(t, 3, 0, Signal{Talker: talker, TiltDB: tiltDB}))
	}
	treble := func(audio []complex64) float64 {
		s := welch(audio, 4096)
		return db(s.power(1800, 2800) / s.power(300, 800))
	}
	plain := speak(Talker{Pace: 1}, 0)
	below(t, "the treble with a falling tilt", treble(speak(Talker{Pace: 1}, -5))-treble(plain), -4)
	below(t, "the treble in a narrow band", treble(speak(Talker{HighHz: 1500}, 0))-treble(plain), -10)
	// Speech that is hardly compressed reaches the same peaks with less power.
	peak := func(audio []complex64) (most float64) {
		for _, x := range during(audio, 0.1, 2.9) {
			most = max(most, math.Abs(float64(real(x))))
		}
		return most
	}
	gentle := speak(Talker{Pace: 1, DriveDB: -18}, 0)
	below(t, "the power with little compression", db(power(gentle)/power(plain)), -1)
	near(t, "its peak, as a share of the usual", peak(gentle)/peak(plain), 1, 0.15)
	// A high voice has no harmonic below its pitch, where a low one has two.
	bass := func(pitchHz float64) float64 {
		return db(welch(speak(Talker{PitchHz: pitchHz, LowHz: 50}, 0), 16384).power(60, 170))
	}
	below(t, "the bass of a high voice", bass(260)-bass(85), -10)
}

// The receiver here knows only ARINC 618: a tone of 1,200 Hz marks a change of bit.
func TestACARSBlockDecodes(t *testing.T) {
	const characters, preKeyBits = 60, 120
	durationS := (preKeyBits + 8*characters + 0.5) / acarsBaud
	audio := newACARS(Signal{DurationS: durationS, Frame: Frame{PreKeyS: (preKeyBits + 0.1) / acarsBaud}}, 1.0/(32*acarsBaud), newRand(5))
	block, bit := make([]byte, characters), byte(1)
	for n := -preKeyBits; n < 8*characters; n++ {
		sum := 0.0
		for range 32 {
			sum += audio.next()
		}
		// A whole cycle sums to 0, and a half to 20.
		if math.Abs(sum) > 10 {
			bit ^= 1
		}
		if n >= 0 {
			block[n/8] |= bit << (n % 8)
		} else if bit != 1 {
			t.Fatal("the pre-key is not a steady tone")
		}
	}
	if !slices.Equal(block[:5], []byte{0xab, 0x2a, 0x16, 0x16, 0x01}) || block[17] != 0x02 || block[characters-4] != 0x83 || block[characters-1] != 0x7f {
		t.Fatalf("the framing is wrong: % x", block)
	}
	// The checksum leaves no remainder by x¹⁶ + x¹² + x⁵ + 1.
	remainder := uint32(0)
	for i, char := range block[5 : characters-1] {
		if i < characters-8 && bits.OnesCount8(char)%2 == 0 {
			t.Errorf("character %d has even parity", i)
		}
		for n := range 8 {
			if remainder = remainder<<1 | uint32(char>>n&1); remainder>>16 == 1 {
				remainder ^= 0x11021
			}
		}
	}
	if remainder != 0 {
		t.Errorf("the checksum leaves %#x", remainder)
	}
}

func TestACARSTilt(t *testing.T) {
	for tiltDB, wantDB := range map[float64]float64{6: 0, -6: -6} {
		audio := envelope(alone(t, 0.2, 0, Signal{Kind: ACARS, Depth: 0.35, TiltDB: tiltDB, Frame: Frame{PreKeyS: 0.15}}))
		near(t, "the pre-key tone", lineDB(during(audio, 0.02, 0.12), 2400), 2*db(0.35/2)+wantDB, 0.7)
	}
}

func TestACARSIsBareAtEachEnd(t *testing.T) {
	audio := envelope(alone(t, 0.5, 0, Signal{Kind: ACARS, DurationS: 0.5, Depth: 0.6, Frame: Frame{PreKeyS: 0.15, BareS: 0.1}}))
	toneDB := lineDB(during(audio, 0.12, 0.22), 2400)
	near(t, "the pre-key tone", toneDB, 2*db(0.6/2), 0.7)
	for _, fromS := range []float64{0.02, 0.42} {
		if got := lineDB(during(audio, fromS, fromS+0.06), 2400); got > toneDB-30 {
			t.Errorf("from %g s the tone is at %.0f dB", fromS, got)
		}
	}
}

func TestBeaconSettings(t *testing.T) {
	b := Beacon{LowHz: 500, HighHz: 1300, SweepsPerS: 2, Upward: true, Duty: 0.4}
	x := alone(t, 1, 0, Signal{Kind: ELT, Depth: 0.9, Beacon: b})
	near(t, "the carrier", lineDB(x, 0), db(loudPower), 0.05)
	audio := envelope(x)
	for fromS, wantHz := range map[float64]float64{0.05: 660, 0.35: 1140, 0.55: 660} {
		var cycles, high float64
		part := during(audio, fromS, fromS+0.1)
		for i, v := range part[1:] {
			if real(v) > 0.225 {
				if high++; real(part[i]) <= 0.225 {
					cycles++
				}
			}
		}
		near(t, "the tone", cycles*10, wantHz, 25)
		near(t, "the duty", high/float64(len(part)), 0.4, 0.02)
	}
}
