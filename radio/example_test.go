package radio_test

import (
	"fmt"

	"sensed/dsp/iq"
	"sensed/radio"
)

// A reader that falls behind loses the newest samples, and learns of the loss from the next block.
func ExampleRing() {
	// Each of the two slots holds 10 ms of 8-bit IQ at 2.4 MS/s.
	const samples = 24_000
	info := radio.Info{Format: iq.CU8, CenterHz: 127e6, RateHz: 2.4e6}
	data := make([]byte, samples*info.Format.Size())
	ring := radio.NewRing(2, len(data))
	put := func(first int64) {
		if dropped := ring.Put(info, iq.Block{First: first, Format: info.Format, Data: data}); dropped > 0 {
			fmt.Println("dropped", dropped, "samples")
		}
	}
	drain := func() {
		for _, block, ok := ring.Next(); ok; _, block, ok = ring.Next() {
			fmt.Printf("read %d to %d, gap %v\n", block.First, block.End(), block.Gap)
		}
	}

	put(0)
	put(24_000)
	put(48_000)
	drain()
	put(72_000)
	drain()
	// Output:
	// dropped 24000 samples
	// read 0 to 24000, gap false
	// read 24000 to 48000, gap false
	// read 72000 to 96000, gap true
}
