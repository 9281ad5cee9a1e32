package band_test

import (
	"fmt"

	"sensed/radio/band"
)

// On the 8.33 kHz raster a channel's name is not its frequency, and two names can share one frequency.
func ExampleParseChannel() {
	for _, text := range []string{"118.000", "118.005", "118.010", "132.8333M"} {
		channel, err := band.ParseChannel(text)
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s is channel %s at %.0f Hz\n", text, channel.Name, channel.FrequencyHz)
	}
	// Output:
	// 118.000 is channel 118.000 at 118000000 Hz
	// 118.005 is channel 118.005 at 118000000 Hz
	// 118.010 is channel 118.010 at 118008333 Hz
	// 132.8333M is channel 132.835 at 132833333 Hz
}
