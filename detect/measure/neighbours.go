package measure

import (
	"math"

	"sensed/detect/spectrogram"
	"sensed/dsp"
	"sensed/radio/band"
)

// Neighbours says how a signal stands to the others.
type Neighbours struct {
	// Near and Anywhere are the strongest other signal's power over its own: within two channels, and in the span.
	Near, Anywhere float64
	// Trigger is that of the strongest which came up with it, and Release that of the strongest which went with it.
	Trigger, Release float64
	// Twin is the power across the strongest near carrier from it, over its own.
	Twin float64
	// Shade is the level of wide interference over it, and Host the power of the region that it lies in over its own.
	Shade, Host float64
	// Surround is the new power in a channel's width around it, over its own. A tone of FSK holds a small part of that.
	Surround float64
	// Clutter is the number of dormant signals in each 250 kHz of the span.
	Clutter float64
	Company
	// OldTeeth is the most dormant lines of about its strength that lie at one spacing from it, whenever they came.
	OldTeeth int
	// Network is set if it is one of an offset-carrier network, whose channel is centred on NetworkHz.
	Network   bool
	NetworkHz float64
}

// Company describes the lines that came up with a signal, as they were when the most of them were known.
type Company struct {
	// Companions counts them, and Cluster those within two channels.
	Companions, Cluster int
	// Teeth is the most that lie at one spacing from it. OnRaster says that this is a spacing of channels.
	Teeth    int
	OnRaster bool
	// Astray is the share that are far from any channel's centre, Alike the share that drift as it does, and Bare the share without AM.
	Astray, Alike, Bare float64
}

// CameWith reports whether two signals began together, as far as their strengths let that be told.
func (m *Meter) CameWith(a, b *Signal) bool {
	return math.Abs(a.StartAt-b.StartAt) <= m.edgeSlack(a, b)
}

// edgeSlack is the error, in slices, of setting an edge of one signal beside another's.
func (m *Meter) edgeSlack(a, b *Signal) float64 {
	return 1.2 + float64(m.edgeSlices(min(a.Found.Density, b.Found.Density))-2)/2
}

// nearest collects the lines that are nearest to one frequency, from lines that come in order of frequency.
type nearest struct {
	lines [24]*Signal
	count int
}

func (n *nearest) add(other *Signal, hz float64) {
	if n.count < len(n.lines) {
		n.lines[n.count] = other
		n.count++
	} else if hz-n.lines[0].Hz > other.Hz-hz {
		n.lines[copy(n.lines[:], n.lines[1:])] = other
	}
}

// Neighbours measures a signal's neighbours now.
func (m *Meter) Neighbours(s *Signal) (n Neighbours) {
	// The teeth of one comb differ by up to toothRange. A line under plainHz, 30 dB-Hz, is not placed finely enough.
	const nearHz, astrayHz, toothRange, plainHz = 2.2 * band.NarrowHz, 900, 10, 1000
	var companions, dormant nearest
	var near *Signal
	level := s.CN0Hz()
	for _, other := range m.Signals {
		if other == s || other.EndAt < s.StartAt-1 {
			continue
		}
		if other.Dormant() && !other.Gone {
			n.Clutter += 250e3 / m.gram.RateHz
		}
		ratio, close := other.LevelHz/level, math.Abs(other.Hz-s.Hz) < nearHz
		if n.Anywhere = max(n.Anywhere, ratio); close && ratio > n.Near {
			n.Near, near = ratio, other
		}
		if !other.Line && other.Bins.Widen(other.Bins.Len()/4).Overlaps(s.Bins) {
			n.Host = max(n.Host, ratio)
		}
		if s.Missing && other.Missing && math.Abs(other.EndAt-s.EndAt) <= 2*m.edgeSlack(s, other) {
			n.Release = max(n.Release, ratio)
		}
		if other.Line && other.Dormant() && !close && other.LevelHz > plainHz && max(ratio, 1/ratio) < toothRange && other.Locked() {
			dormant.add(other, s.Hz)
		}
		if !s.Found.Keyed || !other.Found.Keyed || !m.CameWith(s, other) {
			continue
		}
		if n.Trigger = max(n.Trigger, ratio); !other.Line {
			continue
		}
		if n.Companions++; close {
			n.Cluster++
		}
		if math.Abs(m.search.OffsetHz(other.Hz)) > astrayHz {
			n.Astray++
		}
		if a, b := s.Steadiness.Drift, other.Steadiness.Drift; math.Abs(a-b) < 0.2*math.Abs(a)-1 {
			n.Alike++
		}
		if !other.Modulation.Faintly() {
			n.Bare++
		}
		companions.add(other, s.Hz)
	}
	count := float64(max(n.Companions, 1))
	n.Astray, n.Alike, n.Bare = n.Astray/count, n.Alike/count, n.Bare/count
	if near != nil && near.Line && n.Near > 1 {
		n.Twin = m.TwinShare(s, near)
	}
	n.Shade, n.Surround = m.search.ShadeAt(s.Bins.Middle()), m.surround(s)
	if s.Line {
		n.Teeth, n.OnRaster = teeth(s, companions.lines[:companions.count])
		if s.Locked() && level > plainHz {
			n.OldTeeth, _ = teeth(s, dormant.lines[:dormant.count])
		}
		n.NetworkHz, n.Network = m.network(s)
	}
	// A tooth is still a tooth once the rest of its comb has faded.
	if n.Companions >= s.company.Companions {
		s.company = n.Company
	}
	n.Company = s.company
	return n
}

func (m *Meter) surround(s *Signal) float64 {
	// A pager's tones lie within reachHz of each other.
	const reachHz, latestSlices = 5500, 8
	g := m.gram
	over := slices{Lo: max(int64(s.StartAt), g.Oldest(), int64(s.EndAt)-latestSlices), Hi: min(int64(s.EndAt), g.Now)}
	in := spectrogram.Around(g.Nearest(s.Hz), g.BinsIn(reachHz)).Within(g.All())
	if over.Len() < 1 || in.Len() < 1 {
		return 0
	}
	return (g.Mean(over, in) - m.search.Base(in)) * float64(in.Len()) * g.BinHz / s.CN0Hz()
}

// TwinShare returns the new power across a carrier from a signal, over the signal's own. Sidebands come in pairs.
func (m *Meter) TwinShare(s, carrier *Signal) float64 {
	g := m.gram
	over := slices{Lo: max(int64(s.StartAt), g.Oldest(), int64(s.EndAt)-16), Hi: min(int64(s.EndAt), g.Now)}
	reach := max(1, s.Bins.Len()/2)
	own, twin := spectrogram.Around(g.Nearest(s.Hz), reach), spectrogram.Around(g.Nearest(2*carrier.Hz-s.Hz), reach)
	if over.Len() < 1 || twin != twin.Within(g.All()) || own != own.Within(g.All()) {
		return 0
	}
	return max(0, g.Mean(over, twin)-m.search.Base(twin)) / max(g.Mean(over, own)-1, 0.05)
}

// teeth finds the spacing that puts most companions on a comb through s.
func teeth(s *Signal, companions []*Signal) (most int, onRaster bool) {
	// Harmonics of one clock are equally spaced to within the error of measurement. Some teeth are too faint to find.
	const slackHz, unlockedSlackHz, mostSteps, rasterHz = 5, 60, 6, 700
	for _, first := range companions {
		spacingHz, count := math.Abs(first.Hz-s.Hz), 0
		for _, other := range companions {
			steps := math.Round((other.Hz - s.Hz) / spacingHz)
			slack := float64(slackHz)
			if !s.Locked() || !first.Locked() || !other.Locked() {
				slack = unlockedSlackHz
			}
			if other != first && steps != 0 && math.Abs(steps) <= mostSteps && math.Abs(other.Hz-s.Hz-steps*spacingHz) < slack*(1+math.Abs(steps))/2 {
				count++
			}
		}
		if count > most {
			most, onRaster = count, math.Abs(dsp.Wrap(spacingHz, band.NarrowHz)) < rasterHz
		}
	}
	return most, onRaster
}

// offsetPatterns are the carriers, in Hz from a 25 kHz centre, that offset-carrier (CLIMAX) networks key together.
var offsetPatterns = [...][]float64{
	{-5000, 5000},
	{-7300, 0, 7300},
	{-7500, 0, 7500},
	{-7500, -2500, 2500, 7500},
	{-8000, -4000, 0, 4000, 8000},
}

// mayBeCarrier reports whether a line holds its frequency as a transmitter does, and has not been put down as interference.
func (s *Signal) mayBeCarrier() bool {
	const mostDriftHzPerS, settledSlices = 150, 8
	return s.Line && s.Locked() && s.Steadiness.Slips == 0 && (s.Steadiness.DriftHzPerS < mostDriftHzPerS || s.Steadiness.slices < settledSlices) &&
		(!s.Dormant() || s.Modulation.Heard())
}

// network returns the 25 kHz centre, from the span's, if a line is one of several in such a pattern.
func (m *Meter) network(s *Signal) (centerHz float64, ok bool) {
	// A pair must fit closely, or calls on adjacent 8.33 kHz channels would pass.
	const centerErrorHz, pairErrorHz, groupErrorHz, innerHz = 1500, 200, 450, 4000
	// The links to the sites differ in delay, and their paths in loss.
	// One partner alone proves less, and must be a closer match.
	const longestLeadS, levelRange, pairLeadS, pairRange = 0.5, 200, 0.3, 40
	offsetHz := m.WideOffsetHz(s.Hz)
	for _, pattern := range offsetPatterns {
		for _, ownHz := range pattern {
			if math.Abs(offsetHz-ownHz) > centerErrorHz {
				continue
			}
			close, loose, inner := 0, 0, len(pattern) < 5 || math.Abs(ownHz) == innerHz
			for _, otherHz := range pattern {
				for _, other := range m.Near(s.Hz+otherHz-ownHz, groupErrorHz) {
					if otherHz == ownHz || !other.mayBeCarrier() || other.Found.Keyed != s.Found.Keyed || math.Abs(other.StartS-s.StartS) > longestLeadS ||
						other.LevelHz > levelRange*s.LevelHz || s.LevelHz > levelRange*other.LevelHz {
						continue
					}
					// 0 and ±8 kHz alone are too like three 8.33 kHz channels.
					loose, inner = loose+1, inner || math.Abs(otherHz) == innerHz
					if math.Abs(other.Hz-s.Hz-otherHz+ownHz) < pairErrorHz && math.Abs(other.StartS-s.StartS) < pairLeadS &&
						max(other.LevelHz/s.LevelHz, s.LevelHz/other.LevelHz) < pairRange {
						close++
					}
				}
			}
			if inner && (close > 0 || loose > 1) {
				return s.Hz - ownHz, true
			}
		}
	}
	return 0, false
}
