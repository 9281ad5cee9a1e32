package event

// Reading holds the figures of a call's carrier over some time. Nothing in detection depends on them. Of an
// offset-carrier network, it has the level of the strongest carrier and the frequency of the lowest.
type Reading struct {
	// Radio is the name of the one that heard it, and ChannelHz the centre of its channel.
	Radio     string
	ChannelHz float64
	// HeardS is the time that the figures rest on. It is 0 where there is no reading, as for a signal with no carrier.
	HeardS float64
	// AgeS is how long the call has lasted, and Keyed says that its key-up was seen.
	AgeS    float64
	Keyed   bool
	Network bool
	// Visit says that the radio hops. It joins the calls that it finds on successive visits, so they may not be one transmitter's.
	Visit bool

	CN0DBHz float64
	// PowerDBFS is referred to ReferenceGainDB. It may read low unless Trusted, as in Transmission.
	PowerDBFS, ReferenceGainDB float64
	Trusted                    bool
	PowerDBm                   Optional

	// RawOffsetHz is its distance above ChannelHz as the radio measures it. Adding CorrectionHz takes out the receiver's known error.
	RawOffsetHz, CorrectionHz float64
	// DriftHzPerS is the slope of a line through its frequencies, and ScatterHz their rms distance from that line.
	DriftHzPerS, ScatterHz float64

	Audio Audio
	// Depth is the peak depth of AM, from 0 to 1.
	Depth Optional
}

// Audio sums the AM power in the speech band over segments of about 27 ms, as a share of the carrier's power. A tone of
// depth m gives m²/2 in each. Variance is what noise gives the sum.
type Audio struct{ Segments, Sum, Variance float64 }

// Add takes in more segments.
func (a *Audio) Add(more Audio) {
	*a = Audio{a.Segments + more.Segments, a.Sum + more.Sum, a.Variance + more.Variance}
}

// Exceeds reports whether the mean power is above a level, and is too much to be noise.
func (a Audio) Exceeds(power float64) bool {
	// Noise passes sigmas about once in three million readings, or 20 days of a broadcast.
	const sigmas = 5
	return a.Sum > power*a.Segments && a.Sum*a.Sum > sigmas*sigmas*a.Variance
}

// Readings is what one tuning has measured in the last half second, or in a hopping radio's visit.
type Readings struct {
	// Carriers are those of its confirmed calls on air.
	Carriers []Reading
	// NoiseDBFSHz returns the noise density in a channel at the reference gain, with any wide interference. It is not
	// known in another tuning's channels, nor while the samples clip or the gain changes.
	NoiseDBFSHz func(channelHz float64) Optional
}
