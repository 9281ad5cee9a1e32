//go:build cgo

package soapy

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/internal/limits"
	"sensed/radio/internal/profile"
)

const (
	// pollTime is how often a waiting Read looks at its context.
	pollTime = 50 * time.Millisecond
	// A silence of stallTime is longer than the USB buffers hold, so samples were lost, though no driver reports it.
	stallTime = 500 * time.Millisecond
	// Small packets are joined into blocks of gatherS, since a USRP's can be only 15 µs long.
	gatherS = 0.005
)

type source struct {
	handle  handle
	device  Device
	profile profile.Profile
	details radio.Details
	info    radio.Info
	counter counter
	ppm     float64
	// lowHz and highHz bound the centre.
	lowHz, highHz float64
	// locks says that the driver tells when its oscillator has locked.
	locks bool
	// retuned makes the next packet a gap.
	retuned bool
	// fullScale is that of CS16 samples which must be widened to 16 bits, or 0.
	fullScale int32

	gainsDB []float64
	gainDB  float64

	// held is a packet that came after a gap while a block was being gathered.
	// Its samples are in spare.
	held  iq.Block
	spare []byte
	// silence is the time waited since the latest packet, up to the read that ended at polled.
	silence time.Duration
	polled  time.Time
}

func (r *source) Info() radio.Info { return r.info }

func (r *source) Details() radio.Details { return r.details }

func (r *source) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	size := r.info.Format.Size()
	switch buf = buf[:len(buf)/size*size]; {
	case len(buf) == 0:
		return iq.Block{}, io.ErrShortBuffer
	case r.handle.stream == nil:
		return iq.Block{}, os.ErrClosed
	}
	block := r.held
	block.Data = buf[:copy(buf, r.held.Data)]
	r.held = iq.Block{First: block.End(), Format: r.info.Format, Data: r.held.Data[len(block.Data):]}
	for enough := min(len(buf), size*int(gatherS*r.info.RateHz)); len(block.Data) < enough; {
		packet, err := r.readPacket(ctx, buf[len(block.Data):])
		switch gathered := len(block.Data); {
		case gathered == 0 && err != nil:
			return iq.Block{}, err
		case gathered == 0:
			block = packet
		case len(packet.Data) == 0:
			// An error that lasts is met again by the next Read.
			return block, nil
		case packet.Gap:
			r.spare = append(r.spare[:0], packet.Data...)
			r.held, r.held.Data = packet, r.spare
			return block, nil
		default:
			block.Data = buf[:gathered+len(packet.Data)]
		}
	}
	return block, nil
}

// readPacket returns no samples if none came within pollTime, or some were lost.
func (r *source) readPacket(ctx context.Context, buf []byte) (iq.Block, error) {
	if err := ctx.Err(); err != nil {
		return iq.Block{}, err
	}
	size := r.info.Format.Size()
	packet := iq.Block{Format: r.info.Format, Data: buf[:0]}
	n, timeNs, timed := r.handle.read(buf, len(buf)/size, pollTime)
	// The clock is read only once, since there can be 70,000 packets a second.
	now, before := time.Now(), r.polled
	r.polled = now
	switch {
	case n > 0:
		r.counter.stalled, r.silence = r.silence >= stallTime, 0
		packet.First, packet.Gap = r.counter.place(n, timeNs, timed, now)
		packet.Gap, r.retuned = packet.Gap || r.retuned, false
		packet.Data = buf[:n*size]
		if r.fullScale != 0 {
			widen(packet.Data, r.fullScale)
		}
	case n == readOverflow || n == readCorruption:
		r.counter.overflowed = true
	case n == readTimeout || n == 0:
		// Some drivers time out at once, which must not spin.
		time.Sleep(time.Millisecond)
		r.silence += min(now.Sub(before), pollTime)
	default:
		return iq.Block{}, fmt.Errorf("%s: the stream failed (%w): check the radio's cable and power", r.info.Name, statusError(n))
	}
	return packet, nil
}

// widen scales CS16 values from fullScale to 32768. The converter's limits
// become those of 16 bits, so that clipping still shows.
func widen(data []byte, fullScale int32) {
	factor := (1 << 23) / fullScale
	for ; len(data) >= 2; data = data[2:] {
		v := int32(int16(binary.LittleEndian.Uint16(data)))
		switch {
		case v >= fullScale-1:
			v = math.MaxInt16
		case v <= -fullScale:
			v = math.MinInt16
		default:
			v = v * factor >> 8
		}
		binary.LittleEndian.PutUint16(data, uint16(v))
	}
}

func (r *source) Close() error {
	if r.handle.device == nil {
		return nil
	}
	if r.handle.stream != nil && r.counter.next == 0 {
		// SoapyRTLSDR hangs if it is stopped before its thread has started to read.
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		r.Read(ctx, make([]byte, r.info.Format.Size()))
	}
	defer inUse.Delete(r.device.Args)
	return r.handle.close()
}

func (r *source) GainsDB() []float64 { return r.gainsDB }

func (r *source) GainDB() float64 { return r.gainDB }

func (r *source) SetGainDB(gainDB float64) error {
	if r.handle.device == nil {
		return os.ErrClosed
	}
	if err := r.setGain(gainDB); err != nil {
		return fmt.Errorf("%s: %w", r.info.Name, err)
	}
	return nil
}

func (r *source) setGain(gainDB float64) error {
	gainDB, err := limits.Gain(gainDB, r.gainsDB)
	if err != nil {
		return err
	}
	stages := map[string]float64{"": gainDB}
	if r.profile.Stages != nil {
		stages = r.profile.Stages(gainDB)
	}
	for stage, value := range stages {
		if err := r.handle.setGain(stage, value); err != nil {
			return fmt.Errorf("cannot set a gain of %v dB (%w): replug the radio, or choose another --gain", gainDB, err)
		}
	}
	r.gainDB = gainDB
	return nil
}
