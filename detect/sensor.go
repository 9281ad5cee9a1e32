package detect

import (
	"fmt"
	"math"
	"slices"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/radio/band"
)

const (
	// edgeBins stay unwatched, so that every finding has neighbours to compare with.
	edgeBins = 16
	// bridgedGapS is the longest loss that a call stays open across.
	bridgedGapS = 0.5
	// A slice is clipped from this share of values, and overload lasts overloadHoldS beyond it.
	clippedShare  = 1e-4
	overloadHoldS = 0.3
	// Clipping below full scale shows as this share of values at the extremes.
	piledUpShare, dominantRatio = 0.01, 20
)

// Config describes one tuning.
type Config struct {
	CenterHz, RateHz float64
	Format           iq.Format
	Plan             *band.Plan
	Options          Options
	// OwnLowHz and OwnHighHz, if set, bound the channels that are reported, so
	// that tunings may overlap and count nothing twice. The upper is excluded.
	OwnLowHz, OwnHighHz float64
	// Crew, if set, shares the transforms among cores. The results are the same.
	Crew dsp.Crew
	// Hopping says that listening starts with a visit, not with the station.
	Hopping bool
	// Workspace, if set, is shared with the radio's other tunings.
	Workspace *Workspace
}

// Sensor watches one tuning. It serves one goroutine at a time.
type Sensor struct {
	config   Config
	sink     Sink
	show     func(*dsp.Slice, int)
	detector detector
	// estimator is the detector, if it is one of those that need narrowband IQ.
	estimator *estimator
	// log10Budget is the false alarms allowed, per hour and 2.4 MHz.
	log10Budget float64

	// kit is nil while it is lent to another tuning. It recalls no slice before recalledFrom.
	kit          *kit
	recalledFrom int

	floor       *floor
	history     *history
	background  *background
	gate        gate
	view        view
	finding     finding
	listeners   listeners
	dc          dcOffset
	framePowers []float32
	probes      [mostProbes]imageProbe
	imbalance   imbalance
	distortion  distortion
	sightings   []sighting
	hinter      hinter

	binHz, sliceS float64
	watched       span
	channels      []channel
	tracks        []*track
	// claims counts the tracks that own each bin; held and humps, those in each cell.
	claims, held, humps []uint16

	next                   int64
	listening              bool
	lastID, lastArtefactID uint64
	// unfinished says that slices have come since the last stop.
	unfinished bool
	// waiting says that a candidate in the latest slice was too young to judge.
	waiting bool
	// away says that the radio has left, and resumed that it is back. visitStart is the first slice since.
	away, resumed bool
	visitStart    int
	// blind is the channel that the DC notch hides, if any.
	blind        int
	overloadedTo int
	status       Status
}

// New returns a Sensor that reports to sink.
func New(config Config, sink Sink) (*Sensor, error) {
	if err := config.Options.Validate(); err != nil {
		return nil, err
	}
	const leastRateHz = 32e3
	if !(config.RateHz >= leastRateHz) {
		return nil, fmt.Errorf("a rate of %v holds too few channels: use at least %v", band.Hz(config.RateHz), band.Hz(leastRateHz))
	}
	config.Options = config.Options.withDefaults()
	kit := config.Workspace.lendKit(&config)
	slicer := kit.slicer
	bins := slicer.Bins
	detector, err := newDetector(config.Options, slicer.BinHz, config.Plan.WidthHz(config.CenterHz))
	if err != nil {
		return nil, err
	}
	if config.Options.Calibrator == nil {
		config.Options.Calibrator = NewCalibrator(nil)
	}
	kept := historySlices
	if config.Hopping {
		kept = visitedSlices
	}
	s := &Sensor{
		config: config, sink: sink, kit: kit,
		detector:    detector,
		log10Budget: math.Log10(config.Options.FalseAlarmsPerHour),
		floor:       newFloor(bins, slicer.BinHz), history: newHistory(bins, kept),
		background: newBackground(bins, float64(slicer.Samples/(bins/2))/dsp.HannFrameVariance),
		binHz:      slicer.BinHz, sliceS: float64(slicer.Samples) / config.RateHz,
		watched: around(bins/2, min(int(band.WatchedShare*float64(bins)/2), bins/2-edgeBins-1)),
		claims:  make([]uint16, bins), held: make([]uint16, bins/cellBins), humps: make([]uint16, bins/cellBins),
		overloadedTo: -1, blind: -1, away: config.Hopping,
	}
	s.view = newView(s.history, bins)
	s.status.LowHz, s.status.HighHz = s.frequencyHz(float64(s.watched.lo)), s.frequencyHz(float64(s.watched.hi))
	s.planChannels()
	if len(s.channels) == 0 {
		return nil, fmt.Errorf("no channel lies between %v and %v: set a smaller --spacing", band.Hz(s.status.LowHz), band.Hz(s.status.HighHz))
	}
	if s.estimator, _ = detector.(*estimator); s.estimator != nil {
		s.estimator.attach(s)
	}
	s.equip()
	s.rename()
	s.gate = gate{binSums: make([]float32, bins), channelSums: make([]float32, len(s.channels))}
	return s, nil
}

// Process takes the next block of samples. The result does not depend on how the stream is cut.
func (s *Sensor) Process(block iq.Block) error {
	if block.Gap || block.First != s.next || s.away && !s.resumed || s.kit == nil {
		s.resume(block.First)
	}
	s.next = block.End()
	for rest := block.Data; len(rest) > 0; {
		var slice *dsp.Slice
		var err error
		if slice, rest, err = s.kit.slicer.Feed(rest); err != nil {
			return err
		}
		if slice != nil {
			s.step(slice)
			if s.show != nil {
				s.show(slice, s.kit.slicer.Samples)
			}
		}
	}
	return nil
}

// Interrupt ends the calls on air and makes every channel unknown, until samples come again.
func (s *Sensor) Interrupt() {
	s.stop()
	if s.kit != nil {
		s.kit.slicer.Restart(s.next)
	}
	s.returnKit()
	s.returnHistory()
}

func (s *Sensor) stop() {
	heard := s.unfinished
	s.unfinished = false
	if heard {
		s.examineAll(true)
	}
	for _, t := range s.tracks {
		if t.role != steady {
			t.call.Cut = s.history.now-t.lastSeen < 2
			s.close(t)
		}
	}
	s.sweep()
	if heard {
		s.reviewArtefacts(true)
	}
	s.stopListeners()
	s.background.explain(s.background.all(), s.history.now+1)
	s.listening = false
}

// ShowSlices passes show each later slice, with the number of samples that it
// stands for, once detection has seen it. The slice is borrowed.
func (s *Sensor) ShowSlices(show func(slice *dsp.Slice, samples int)) { s.show = show }

// Status describes the latest slice.
func (s *Sensor) Status() Status { return s.status }

func (s *Sensor) step(slice *dsp.Slice) {
	s.correctImages(slice)
	if !s.floor.measure(slice) {
		// Samples with no noise in them come from a dead radio.
		s.status.NoiseDBFS = dsp.DB(0)
		if s.listening {
			s.stop()
		}
		return
	}
	s.listening, s.unfinished = true, true
	s.restoreCenter(slice)
	s.record(slice)
	if s.estimator != nil {
		s.estimator.keep(s, slice)
	}
	if s.floor.step != 0 {
		s.relearn(s.floor.step)
	}
	for _, t := range s.tracks {
		s.follow(t)
	}
	s.listen(slice)
	s.examineAll(false)
	s.sweep()
	if s.history.now%reviewSlices == 0 {
		s.reviewArtefacts(false)
		s.rename()
	}
	s.observe()
	if s.config.Options.Hint != nil {
		s.hint()
	}
	s.assignListeners()
	s.floor.learn(s.held)
}

// record adds a slice to the history.
func (s *Sensor) record(slice *dsp.Slice) {
	h := s.history
	h.now++
	r := h.at(h.now)
	r.first, r.looks, r.clippedPeak, r.restored = slice.First, slice.Looks, 0, float32(s.dc.restored)
	r.firstOfVisit, s.away = s.away, false
	s.admit(slice, r)
	if (h.now+1)%foldSlices == 0 {
		s.background.fold(h.now+1-foldSlices-len(h.rows), s.claims, s.humps)
		s.refreshChannels()
	}
	// Only a signal that outweighs the noise can clip.
	if slice.Clipped < clippedShare && average(s.floor.ratio, span{0, len(s.floor.ratio) - 1}) > dominantRatio {
		if share := s.kit.slicer.PileUp(); share > piledUpShare {
			slice.Clipped = share
		}
	}
	if slice.Clipped >= clippedShare {
		r.clippedPeak = slices.Max(s.floor.ratio) * cellBins
		s.overloadedTo = h.now + s.slicesIn(overloadHoldS)
		s.sightSpan(Overload, 1)
	}
	if slice.Impulses > 0 {
		s.sightSpan(Impulse, slice.Impulses)
	}
	s.status.Nonlinear = s.distortion.seenAt > 0 && h.now-s.distortion.seenAt < s.slicesIn(nonlinearS)
	s.status.NoiseDBFS = dsp.DB(s.floor.level * s.floor.meanShape * s.config.RateHz)
	s.status.Clipped, s.status.Overloaded = slice.Clipped, h.now <= s.overloadedTo
}

// relearn answers a step of noise or gain, after which spurs stand at new heights.
func (s *Sensor) relearn(step float64) {
	s.background.forget(step, s.claims, s.history.now)
	s.refreshChannels()
	for _, t := range s.tracks {
		t.level, t.disturbed = min(t.level, t.level/step), true
	}
}

func (s *Sensor) frequencyHz(bin float64) float64 { return s.config.CenterHz + s.basebandHz(bin) }
func (s *Sensor) basebandHz(bin float64) float64  { return (bin - float64(s.dcBin())) * s.binHz }
func (s *Sensor) dcBin() int                      { return len(s.claims) / 2 }
func (s *Sensor) binsIn(widthHz float64) int      { return int(math.Round(widthHz / s.binHz)) }
func (s *Sensor) slicesIn(seconds float64) int    { return int(math.Round(seconds / s.sliceS)) }

// airHz returns the frequency of a signal at bin, less the receiver's known error.
func (s *Sensor) airHz(bin float64) float64 {
	return s.config.Options.Calibrator.CorrectHz(s.frequencyHz(bin))
}

func (s *Sensor) binAt(frequencyHz float64) float64 {
	return (frequencyHz-s.config.CenterHz)/s.binHz + float64(s.dcBin())
}

// timeS returns the time of a point part of the way through a slice that is still in the history.
func (s *Sensor) timeS(slice int, part float64) float64 {
	return float64(s.history.at(slice).first)/s.config.RateHz + part*s.sliceS
}
