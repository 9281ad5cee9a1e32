package iqfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/level"
)

const (
	maxCenterHz = 1e12
	// clockSlack is how far a capture's time may stray from the sample count
	// before samples are taken to be missing.
	clockSlack = 100 * time.Millisecond
)

// tune settles the rate, and each segment's centre and time, from the
// settings, the header and the name, in that order.
func (f *File) tune(name string, s radio.Settings) error {
	f.segments = slices.DeleteFunc(f.segments, func(seg segment) bool { return seg.samples <= 0 })
	if len(f.segments) == 0 {
		return errors.New("the file ends before its first sample: record or copy it again")
	}
	head := f.segments[0]
	f.statedCenterHz = head.centerHz
	named := readName(name, cmp.Or(s.CenterHz, head.centerHz), cmp.Or(s.RateHz, f.rateHz))
	if named.audio && f.maybeAudio {
		return errors.New("_AF in the name marks demodulated audio, not IQ: record the baseband instead")
	}
	rateHz, err := f.settleRate(named, s)
	if err != nil {
		return err
	}
	centerHz, err := f.settleCenter(named, s)
	if err != nil {
		return err
	}

	previous := segment{centerHz: centerHz, start: named.start}
	for i := range f.segments {
		seg := &f.segments[i]
		if seg.centerHz == 0 {
			seg.centerHz = previous.centerHz
		} else if head.centerHz != 0 {
			// A corrected centre shifts every capture equally, which preserves the steps between them.
			seg.centerHz += centerHz - head.centerHz
		}
		if !(seg.centerHz > 0 && seg.centerHz < maxCenterHz) {
			return fmt.Errorf("a centre frequency of %g Hz is impossible: correct the header or set --center", seg.centerHz)
		}
		seg.start = previous.start
		if !seg.at.IsZero() {
			seg.start = seg.at.Add(-duration(seg.first, rateHz))
		}
		if i > 0 {
			seg.gap = seg.centerHz != previous.centerHz || seg.first != previous.first+previous.samples ||
				!previous.start.IsZero() && seg.start.Sub(previous.start).Abs() > clockSlack
			if !seg.gap {
				seg.start = previous.start
			}
		}
		previous = *seg
	}
	f.info.Format, f.info.RateHz, f.info.Simulated = f.encoding.format, rateHz, f.simulated
	f.info.CenterHz, f.info.Start = centerHz, f.segments[0].start
	// No radio's filter leaves under a tenth of its span.
	if f.passbandHz >= rateHz/10 && f.passbandHz < rateHz {
		f.info.PassbandHz = f.passbandHz
	}
	if f.gainDB != nil {
		f.info.Gain = radio.Gain{DB: *f.gainDB, Scale: level.NewScale(*f.gainDB, level.Table{})}
	}
	f.info.Samples = previous.first + previous.samples
	return nil
}

func (f *File) settleRate(named nameFacts, s radio.Settings) (float64, error) {
	rateHz, source := s.RateHz, "--rate"
	switch {
	case rateHz != 0:
	case f.rateErr != nil:
		return 0, f.rateErr
	case f.rateHz != 0:
		rateHz, source = f.rateHz, "the header"
		// At 48 kS/s, sound and IQ are both common. Only IQ has a centre, which settleCenter asks for.
		if f.maybeAudio && rateHz < radio.MinRateHz {
			return 0, fmt.Errorf("a stereo WAV at a sample rate of %g Hz is audio, not IQ: record the baseband or, if this is IQ, set its true rate with --rate", rateHz)
		}
	case len(named.ratesHz) == 0:
		return 0, errors.New("the recording does not state its sample rate: set it with --rate, like --rate 2.4M")
	case len(named.ratesHz) > 1:
		return 0, fmt.Errorf("the name gives two sample rates, %v and %v: choose with --rate",
			band.Hz(named.ratesHz[0]), band.Hz(named.ratesHz[1]))
	default:
		rateHz, source = named.ratesHz[0], "the name"
	}
	if !(rateHz >= radio.MinRateHz && rateHz <= radio.MaxRateHz) {
		return 0, fmt.Errorf("%s gives a sample rate of %.9g Hz, which is out of range: set --rate between %v and %v",
			source, rateHz, band.Hz(radio.MinRateHz), band.Hz(radio.MaxRateHz))
	}
	return rateHz, nil
}

func (f *File) settleCenter(named nameFacts, s radio.Settings) (float64, error) {
	switch centerHz := cmp.Or(s.CenterHz, f.segments[0].centerHz); {
	case centerHz > 0 && centerHz < 1e3:
		return 0, fmt.Errorf("a centre frequency of %g Hz looks like MHz without the unit: set --center %gM", centerHz, centerHz)
	case centerHz != 0:
		return centerHz, nil
	case len(named.centersHz) == 1:
		return named.centersHz[0], nil
	case len(named.centersHz) > 1:
		return 0, fmt.Errorf("the name gives two centre frequencies, %v and %v: choose with --center",
			band.Hz(named.centersHz[0]), band.Hz(named.centersHz[1]))
	case f.maybeAudio:
		return 0, errors.New("the recording does not state its centre frequency: if it is IQ and not audio, set it with --center, like --center 127M")
	}
	return 0, errors.New("the recording does not state its centre frequency: set it with --center, like --center 127M")
}

func duration(samples int64, rateHz float64) time.Duration {
	return time.Duration(float64(samples) / rateHz * float64(time.Second))
}
