package station

import (
	"cmp"
	"slices"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
)

const (
	// gainHoldS bounds the first visit, which lasts until the gain has settled.
	gainHoldS = 1.7
	// latencyS is allowed for the samples in a live radio's buffers at a retune.
	latencyS = 0.02
	// firstSliceS covers the first 20 ms slice that a sensor analyses.
	firstSliceS = 0.03
)

// hopper retunes one radio from hop to hop. Detection drives it: the reader retunes only when asked, and reports from
// which sample on the new tuning holds. Samples before that are stale, and those after it are fresh.
type hopper struct {
	reader   *reader
	schedule scan.Schedule
	// attach returns a new pipeline for some channels.
	attach func(scan.Range) *input
	live   bool
	// settle measures the delay of a retune. Without it, fixedSettleS holds.
	settle       *scan.Settle
	fixedSettleS float64
	retunes      uint64

	workspace detect.Workspace
	hops      []*hop
	spans     []band.Range
	scheduler *scan.Scheduler
	// current is the hop being visited, and reference the one whose noise sets the gain.
	current, reference *hop
	heardS, dwellS     float64
	nowS               float64
	// begun says that the first visit is over.
	begun bool
	hold  hold
}

// hop has a pipeline from its first visit on.
type hop struct {
	scan.Hop
	owner *input
}

// sensor returns nil until the hop has been listened to.
func (h *hop) sensor() *detect.Sensor {
	if h.owner == nil {
		return nil
	}
	return h.owner.pipeline.sensor
}

func (h *hopper) settleS() float64 {
	if h.settle != nil {
		return h.settle.Seconds()
	}
	return h.fixedSettleS
}

// costS is the time that a retune takes from listening.
func (h *hopper) costS() float64 {
	if h.live {
		return h.settleS() + latencyS
	}
	return h.settleS()
}

func (h *hopper) moves() bool { return len(h.hops) > 1 }

func (h *hopper) covers(frequencyHz float64) bool {
	return slices.ContainsFunc(h.hops, func(each *hop) bool { return each.Contains(frequencyHz) })
}

func (h *hopper) has(hops []scan.Hop) bool {
	return slices.EqualFunc(h.hops, hops, func(a *hop, b scan.Hop) bool { return a.Hop == b })
}

// assign replaces the hops, and hands over the calls on the former ones. If the
// revisit time cannot be met it says so, and revisits as soon as it can.
func (h *hopper) assign(hops []scan.Hop) (late error) {
	if h.has(hops) {
		return nil
	}
	h.stop((*input).handOver)
	h.hops, h.spans, h.reference = nil, nil, nil
	for _, next := range hops {
		h.hops = append(h.hops, &hop{Hop: next})
		if last := len(h.spans) - 1; last >= 0 && h.spans[last].HighHz == next.LowHz {
			h.spans[last].HighHz = next.HighHz
		} else {
			h.spans = append(h.spans, band.Range{LowHz: next.LowHz, HighHz: next.HighHz})
		}
	}
	if len(hops) == 0 {
		return nil
	}
	if h.scheduler, late = scan.NewScheduler(hops, h.schedule, h.costS()); late != nil {
		soonest := h.schedule
		soonest.RevisitS = 0
		h.scheduler, _ = scan.NewScheduler(hops, soonest, h.costS()) // Only the revisit time can be at fault.
	}
	return late
}

// stop ends the visit, applies end to the owner of each hop, and forgets the
// sensors: the radio that comes back may hear another floor.
func (h *hopper) stop(end func(*input)) {
	h.leave()
	for _, each := range h.hops {
		if in := each.owner; in != nil {
			each.owner = nil
			end(in)
			in.detach()
		}
	}
}

func (h *hopper) leave() {
	if h.current == nil {
		return
	}
	in := h.current.owner
	if h.current, in.visiting = nil, false; in.pipeline.sensor == nil {
		return
	}
	if h.moves() {
		in.pipeline.sensor.Leave()
	}
	h.report(in)
}

// report publishes what a visit has found at its end, unless that was done before a hold was considered.
func (h *hopper) report(in *input) {
	if h.hold.course != scan.Leave || !h.hold.considered {
		in.pipeline.flush()
	}
	h.hold.course, h.hold.considered, in.uncounted = scan.Leave, false, false
}

// process analyses the fresh part of a block, and returns its length. The first visit is extended while the gain is unsettled.
func (h *hopper) process(info radio.Info, block iq.Block, unsettled bool) (freshS float64, err error) {
	m := h.reader.currentHealth().lastRetune
	if h.settle != nil {
		if m.retunes != h.retunes && block.First >= m.after {
			h.retunes = m.retunes
			h.settle.Retuned(m.retuned)
		}
		h.settle.Feed(block)
	}
	if h.nowS = float64(block.End()) / info.RateHz; len(h.hops) == 0 {
		return 0, nil
	}
	if h.current == nil {
		h.advance()
	}
	from := m.firstFresh(h.settleS(), info.RateHz)
	if m.centerHz != h.current.CenterHz || block.End() <= from {
		return 0, nil
	}
	if stale := from - block.First; stale > 0 {
		block.First, block.Gap, block.Data = from, true, block.Data[stale*int64(block.Format.Size()):]
	}
	freshS = float64(block.Len()) / info.RateHz
	err = h.current.owner.pipeline.process(info, block)
	h.heardS += freshS
	if h.heardS < h.dwellS || !h.begun && unsettled && h.heardS < gainHoldS {
		return freshS, err
	}
	if h.begun = true; err != nil || !h.stays(freshS) {
		h.advance()
	}
	return freshS, err
}

// reportEarly publishes the states during the first visit, which may be long. Later ones report at their end.
func (h *hopper) reportEarly() {
	if h.live && !h.begun && h.current != nil && h.current.sensor() != nil {
		h.current.owner.pipeline.flush()
	}
}

// advance ends the visit, and starts the next.
func (h *hopper) advance() {
	h.scheduler.Expect(h.nowS, h.hold.poll(h.covers), h.hold.awaitedHz)
	visit := h.scheduler.Next(h.nowS, h.costS())
	next := h.hops[visit.Hop]
	h.heardS, h.dwellS = 0, visit.DwellS
	if next == h.current {
		in := next.owner
		in.visiting = false
		h.report(in)
		in.visiting = h.moves()
		return
	}
	h.leave()
	if next.owner == nil {
		in := h.attach(next.Range)
		in.pipeline.hopping, in.onNewCall = h.moves() || h.begun, h.scheduler.Heard
		if h.moves() {
			in.pipeline.workspace = &h.workspace
		}
		next.owner, h.dwellS = in, max(h.dwellS, scan.FirstDwellS)
	}
	in := next.owner
	if in.visiting = h.moves(); in.visiting {
		in.absenceS = h.scheduler.RevisitS(h.costS()) + gainHoldS
	}
	h.current, h.reference = next, cmp.Or(h.reference, next)
	request := &tuneRequest{centerHz: next.CenterHz}
	if h.settle == nil {
		request.skipS = h.fixedSettleS
	}
	h.reader.want.Store(request)
}

// gainStatus returns the input to the gain control. Clipping counts on every hop, but noise
// only on the reference hop: it differs between hops, and the gain would hunt.
func (h *hopper) gainStatus() event.Status {
	if h.current == nil || h.heardS == 0 || h.current.sensor() == nil {
		return event.Status{}
	}
	status := statusOf(h.current.sensor())
	if h.current != h.reference || h.moves() && h.heardS < firstSliceS {
		status.NoiseDBFS = 0
	}
	return status
}

// status sums up the latest visits, so that it does not change at every hop.
func (h *hopper) status() (all event.Status, surveyedLines int) {
	for _, each := range h.hops {
		if each.sensor() == nil {
			continue
		}
		status := statusOf(each.sensor())
		if each == h.reference {
			all.NoiseDBFS = status.NoiseDBFS
		}
		all.Clipped, all.ImageDB = max(all.Clipped, status.Clipped), cmp.Or(all.ImageDB, status.ImageDB)
		all.Overloaded, all.Nonlinear = all.Overloaded || status.Overloaded, all.Nonlinear || status.Nonlinear
		surveyedLines += len(each.owner.pipeline.spursHz)
	}
	return all, surveyedLines
}

func (h *hopper) describe(retunes uint64) (_ event.Hopping, revisitS float64) {
	if !h.moves() {
		return event.Hopping{}, 0
	}
	return event.Hopping{
		Spans: h.spans, Hops: len(h.hops), Retunes: retunes,
		Scheduler: cmp.Or(h.schedule.Scheduler, scan.Schedulers()[0]), DwellS: cmp.Or(h.schedule.DwellS, scan.DefaultDwellS),
		SettleS: event.Round(h.settleS(), 1e3),
		Holds:   h.hold.count, HeldS: event.Round(h.hold.totalS, 1e3), HeldShare: event.Round(h.hold.totalS/max(h.nowS, 1), 1e4),
	}, event.Round(h.scheduler.RevisitS(h.costS()), 1e3)
}
