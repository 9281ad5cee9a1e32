package am

import (
	"math"
	"math/cmplx"
	"slices"

	"sensed/dsp"
)

const (
	// RateHz is the rate of the sound.
	RateHz = 8000
	// LeastRateHz is the slowest IQ that holds both sidebands of speech, with room for a filter's edges.
	LeastRateHz = 9000
	// HeldS is the most that Process holds back.
	HeldS = float64(frameSamples+(reachBlocks+1)*blockSamples+taps) / LeastRateHz

	// fullDepth is the share of full scale that 100% modulation gives.
	fullDepth = 0.8
	// The carrier is measured at the edges of blocks of about 3 ms, and smoothed over reachBlocks to each side.
	blockSamples, reachBlocks = 32, 2
)

// smoothing is a Hann window. It passes the carrier's flutter up to about 50 Hz, and nothing of speech.
var smoothing = [2*reachBlocks + 1]float32{1, 3, 4, 3, 1}

// Demodulator takes IQ at LeastRateHz or a little more. Sample k of its sound lies k/RateHz after the first sample of
// the IQ, and does not depend on how that is cut. It serves one goroutine at a time.
type Demodulator struct {
	// CarrierHz says where the carrier is, to within a few hundred hertz. It may change between calls.
	CarrierHz float64
	// Envelope detects as an ordinary receiver does, and notches nothing. It is for signals that have no steady carrier.
	Envelope bool

	rateHz  float64
	lines   *lineFinder
	notches notches
	voice   *voiceFilter

	// frame gathers the input.
	frame []complex64
	// phase is that of the oscillator that moves the carrier to zero, by mixHz.
	phase complex128
	mixHz float64
	// mixed holds the whole blocks that await detection. edges has one for the start of each and one for the end of the
	// last, after reachBlocks earlier ones.
	mixed []complex64
	edges []edge
}

// edge is the signal summed under a triangle that reaches one block to each side, and the weight of that sum.
type edge struct {
	sum    complex64
	weight float32
}

// New returns a Demodulator for IQ at rateHz.
func New(rateHz float64) *Demodulator {
	d := &Demodulator{rateHz: rateHz, lines: newLineFinder(rateHz), voice: newVoiceFilter(rateHz), frame: make([]complex64, 0, frameSamples)}
	d.Reset()
	return d
}

// Reset drops what is held back. The next samples start a new stream.
func (d *Demodulator) Reset() {
	d.frame, d.mixed, d.notches, d.phase = d.frame[:0], d.mixed[:0], d.notches[:0], 1
	d.edges = append(d.edges[:0], make([]edge, reachBlocks+1)...)
	d.lines.noise = 0
	d.voice.reset()
}

// Process appends the sound of the next samples to dst. Full scale is 1, which a peak may pass.
func (d *Demodulator) Process(dst []float32, x []complex64) []float32 {
	for len(x) > 0 {
		n := min(len(x), frameSamples-len(d.frame))
		if d.frame, x = append(d.frame, x[:n]...), x[n:]; len(d.frame) == frameSamples {
			d.takeFrame()
			d.detect()
			dst = d.voice.drain(dst)
		}
	}
	return dst
}

// Flush ends a stream: it appends to dst what was held back, but for the last part of a block.
func (d *Demodulator) Flush(dst []float32) []float32 {
	d.takeFrame()
	d.edges = append(d.edges, make([]edge, reachBlocks+1)...)
	d.detect()
	dst = d.voice.finish(dst)
	d.Reset()
	return dst
}

// takeFrame clears the frame of whistles, and moves its carrier to zero.
func (d *Demodulator) takeFrame() {
	if d.Envelope {
		for i, x := range d.frame {
			d.frame[i] = complex(sqrt(dsp.Power32(x)), 0)
		}
	}
	// The end of a stream is too short to be measured, so the last whole frame stands for it.
	if len(d.frame) == frameSamples || len(d.mixed) == 0 {
		d.lines.measure(d.frame)
		if d.mixHz = 0; !d.Envelope {
			d.mixHz = d.lines.carrierHz(d.CarrierHz)
			d.notches.follow(d.lines.whistlesHz(d.mixHz))
		}
	}
	d.notches.filter(d.frame, d.rateHz)
	d.mix(d.frame)
	d.frame = d.frame[:0]
}

func (d *Demodulator) mix(x []complex64) {
	var turns [blockSamples]complex64
	step, blockStep := cmplx.Rect(1, -2*math.Pi*d.mixHz/d.rateHz), complex128(1)
	for i := range turns {
		turns[i], blockStep = complex64(blockStep), blockStep*step
	}
	for ; len(x) >= blockSamples; x = x[blockSamples:] {
		d.mixed = slices.Grow(d.mixed, blockSamples)[:len(d.mixed)+blockSamples]
		in, out, phase := (*[blockSamples]complex64)(x), (*[blockSamples]complex64)(d.mixed[len(d.mixed)-blockSamples:]), complex64(d.phase)
		// A sum of running sums weighs the samples by a falling ramp.
		var sum, falling complex64
		for i := range in {
			z := dsp.Times(in[i], dsp.Times(turns[i], phase))
			out[i], sum = z, sum+z
			falling += sum
		}
		const fallingWeight = (blockSamples + 1) / 2.0
		falling = dsp.Scaled(falling, 1.0/blockSamples)
		start := &d.edges[len(d.edges)-1]
		start.sum, start.weight = start.sum+falling, start.weight+fallingWeight
		d.edges = append(d.edges, edge{sum - falling, blockSamples - fallingWeight})
		d.phase *= blockStep
	}
}

// detect passes to the voice filter every block whose carrier is known at both ends.
func (d *Demodulator) detect() {
	blocks := min(len(d.mixed)/blockSamples, len(d.edges)-len(smoothing)-1)
	if blocks <= 0 {
		return
	}
	sound := d.voice.extend(blocks * blockSamples)
	carrier, gain := d.reference(d.edges)
	for b := range blocks {
		nextCarrier, nextGain := d.reference(d.edges[b+1:])
		carrierStep, gainStep := dsp.Scaled(nextCarrier-carrier, 1.0/blockSamples), dsp.Scaled(nextGain-gain, 1.0/blockSamples)
		in, out := (*[blockSamples]complex64)(d.mixed[b*blockSamples:]), (*[blockSamples]float32)(sound[b*blockSamples:])
		for i, z := range in {
			z -= carrier
			out[i] = real(z)*real(gain) + imag(z)*imag(gain)
			carrier, gain = carrier+carrierStep, gain+gainStep
		}
		carrier, gain = nextCarrier, nextGain
	}
	d.mixed, d.edges = slices.Delete(d.mixed, 0, blocks*blockSamples), slices.Delete(d.edges, 0, blocks)
}

// reference returns the carrier in the middle of the first edges, and the gain there, which has the carrier's phase.
func (d *Demodulator) reference(edges []edge) (carrier, gain complex64) {
	const (
		// The gain stops rising where the noise would pass a third of the level of full modulation, at about 48 dB-Hz.
		noiseHeadroom = 9
		// The sound is muted where the carrier has under these shares of the noise's power, which is at 28 dB-Hz, or of its
		// own smoothed power, which is at key-up and key-down. That leaves neither a click nor a burst of noise.
		leastOverNoise, leastOverSmoothed = 0.1, 0.2
	)
	var weight float32
	for i, w := range smoothing {
		carrier, weight = carrier+dsp.Scaled(edges[i].sum, w), weight+w*edges[i].weight
	}
	carrier = dsp.Scaled(carrier, 1/weight)
	power, noise := dsp.Power32(carrier), d.lines.noise
	least := min(dsp.Power32(edges[0].sum), dsp.Power32(edges[2*reachBlocks].sum)) / (blockSamples * blockSamples)
	if !(least > 0 && power > 0) {
		return carrier, 0
	}
	lack := max(leastOverNoise*noise, leastOverSmoothed*power) / least
	return carrier, dsp.Scaled(carrier, fullDepth/((1+lack*lack)*sqrt(power)*sqrt(power+noiseHeadroom*noise)))
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
