package search

import (
	"sensed/detect/event"
	"sensed/detect/spectrogram"
	"sensed/dsp"
	"sensed/radio/band"
)

// evidence measures a finding whose slices are in the view.
func (s *Search) evidence(f *Finding) (out event.Evidence) {
	g, limit, peak := s.gram, s.background.limit, s.gram.Nearest(f.Hz)
	expected := spectrogram.Average(limit, f.Bins) * f.Flank
	last := func(seconds float64) float64 {
		over := sliceSpan{Lo: max(f.Since, g.Now-g.SlicesIn(seconds)+1), Hi: g.Now}
		return spectrogram.Sigmas(g.Mean(over, f.Bins), expected, g.Looks(over), f.Bins)
	}
	highestDB := func(bin, reach int) float64 { return dsp.DB(s.highest(spectrogram.Around(bin, reach)) + 1) }

	// A carrier between two bins shows better in their sum.
	pair := f.Bins
	if f.Line && g.Bin(f.Hz) < float64(pair.Lo) {
		pair.Lo--
	} else if f.Line {
		pair.Hi++
	}
	reach, channel := g.BinsIn(SidebandHz), g.BinsIn(band.NarrowHz)
	below, above := s.view.Over(bins{Lo: peak - reach, Hi: peak - 2}), s.view.Over(bins{Lo: peak + 2, Hi: peak + reach})
	for i, v := range [event.EvidenceCount]float64{
		event.BestSigmas: f.Sigmas, event.ShortSigmas: last(0.08), event.MediumSigmas: last(0.5), event.LongSigmas: last(2),
		event.PairSigmas:    spectrogram.Sigmas(s.view.Over(pair), spectrogram.Average(limit, pair)*f.Flank, s.background.effectiveLooks(s.view.Looks, peak), pair),
		event.ChannelSigmas: f.ChannelSigmas,
		event.LengthS:       float64(f.Slices.Len()) * g.SliceS,
		event.WidthHz:       f.WidthHz,
		event.OffsetHz:      s.OffsetHz(f.Hz),
		event.Symmetry:      min(below, above) / max(below, above, 1e-9),
		event.FlankDB:       dsp.DB(f.Flank),
		event.NeighbourDB:   max(highestDB(peak-channel, 2), highestDB(peak+channel, 2)),
		event.MirrorDB:      highestDB(g.Bins-peak, 1),
		event.RiseDB:        dsp.DB(g.Floor.Rise()),
	} {
		out[i] = float32(v)
	}
	return out
}

// DescribeZoomed fills f for a line at hz that is so close to a known one that only a zoom FFT resolved it.
func (s *Search) DescribeZoomed(hz, cn0Hz float64, over sliceSpan, f *Finding) {
	peak := s.gram.Nearest(hz)
	s.view.Show(over)
	power := cn0Hz / s.gram.BinHz
	*f = Finding{
		Line: true, Bins: bins{Lo: peak, Hi: peak}, Channel: s.Channels[s.channelAt(peak)], Hz: hz, Slices: over, Since: over.Lo,
		Density: power / dsp.HannNoiseBins, Power: power, Flank: s.lineFlank(peak),
	}
	f.Contrast = 1 + f.Density/f.Flank
	f.Sigmas = spectrogram.Sigmas(f.Contrast, 1, s.view.Looks, f.Bins)
	f.ChannelSigmas = spectrogram.Sigmas(1+power/float64(f.Channel.Len()), 1, s.view.Looks, f.Channel)
	f.Arrival = Arrival{Keyed: true, RiseSigmas: f.Sigmas}
	f.Evidence = s.evidence(f)
}
