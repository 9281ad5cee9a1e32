package hub

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/fleet/link"
	"sensed/internal/fleet/uplink"
	"sensed/internal/store/history"
	"sensed/radio/band"
)

// This file runs real uplinks, spools, a hub and its history on simulated time. Only the radios, the clocks and NATS are stand-ins.

const (
	// The plan lies in two parts of the spectrum.
	planLowHz, planHighHz = 124.9e6, 125.1e6
	stepS                 = 0.125
	// Faults happen from calmS until calmS before the end, and the air is empty for the last calmS/2.
	calmS, runS = 20, 300
	dateS       = 1.8e9 + 17
)

// keyUp is a call on the air. A station with a level of 0 does not hear it, and one of hintsOnly sends hints.
type keyUp struct {
	channel    int
	fromS, toS float64
	levelsDBHz []float64
}

const hintsOnly = 20

type faultKind int

const (
	linkCut faultKind = iota
	slowLink
	stationKilled
	stationStopped
	stationRebooted
	stationStepped
	spoolEmptied
	spoolDamaged
	hubKilled
	hubStopped
	hubRebooted
	hubStepped
	disksFull
	faultKinds
)

type fault struct {
	kind          faultKind
	station       int
	atS, forS, by float64
}

func (f fault) String() string {
	names := strings.Fields("cut slow kill stop reboot step empty damage hub-kill hub-stop hub-reboot hub-step full")
	return fmt.Sprintf("{%s %d at %v for %v by %.0f}", names[f.kind], f.station, f.atS, f.forS, f.by)
}

// downsStation reports whether the station hears nothing meanwhile.
func (f fault) downsStation() bool {
	return f.kind >= stationKilled && f.kind <= spoolDamaged && f.kind != stationStepped
}
func (f fault) downsHub() bool { return f.kind >= hubKilled && f.kind <= hubRebooted }

type schedule struct {
	seed     uint64
	stations int
	// outside says that NATS runs on a machine of its own, and takes reports while the hub is away.
	outside    bool
	spoolBytes int64
	air        []keyUp
	faults     []fault
}

func newSchedule(seed uint64) schedule {
	random := rand.New(rand.NewPCG(seed, 15))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	s := schedule{seed: seed, stations: 1 + random.IntN(4), outside: random.IntN(3) == 0, spoolBytes: []int64{1e7, 1e7, 1e7, 70e3}[random.IntN(4)]}
	for _, channel := range []int{1, 4, 8, 11, 12, 16, 19, 22} {
		longestS := []float64{3, 3, 10, 200}[random.IntN(4)]
		for atS := between(5, 15); ; {
			k := keyUp{channel, atS, atS + between(0.5, longestS), make([]float64, s.stations)}
			if k.toS > runS-calmS/2 {
				break
			}
			faint := channel == 8 && k.toS-k.fromS > 2
			for i := range k.levelsDBHz {
				if faint {
					k.levelsDBHz[i] = hintsOnly
				} else if random.IntN(4) > 0 {
					k.levelsDBHz[i] = math.Round(between(35, 70))
				}
			}
			s.air, atS = append(s.air, k), k.toS+between(0.3, 12)
			if channel == 8 {
				atS += 4
			}
		}
	}
	for range 1 + random.IntN(12) {
		f := fault{faultKind(random.IntN(int(faultKinds)+3) % int(faultKinds)), random.IntN(s.stations), math.Round(between(calmS, runS-3*calmS)), 0, 0}
		if random.IntN(4) == 0 {
			f.kind = linkCut
		}
		f.forS = math.Ceil(min(between(0, []float64{4, 30, 180}[random.IntN(3)]), runS-calmS-f.atS))
		if f.kind == stationStopped {
			f.forS++ // It spends up to a second on its last reports.
		}
		f.by = between(3, []float64{20, 7200, 1e7}[random.IntN(3)]) * float64(2*random.IntN(2)-1)
		clashes := func(g fault) bool {
			same := f.downsHub() && g.downsHub() || f.downsStation() && g.downsStation() && f.station == g.station
			// Nothing can date a boot that the hub never hears live, if the wall clock stepped around it.
			undatable := f.station == g.station && f.kind == stationRebooted && g.kind == stationRebooted
			// Nor can anything tell the date once two wrong clocks agree.
			steps := func(f fault) bool { return f.kind == stationStepped || f.kind == hubStepped }
			undatable = undatable || steps(f) && steps(g) && math.Abs(f.by-g.by) < 2*agreeS
			return same && f.atS < g.atS+g.forS+2 && g.atS < f.atS+f.forS+2 || undatable
		}
		if !slices.ContainsFunc(s.faults, clashes) {
			s.faults = append(s.faults, f)
		}
	}
	// If a hub's clock steps while it is off, and its only station reboots too, nothing shows which of the two is right.
	rebooted := func(i int) bool {
		return slices.ContainsFunc(s.faults, func(f fault) bool { return f.kind == stationRebooted && f.station == i })
	}
	for _, off := range slices.Clone(s.faults) {
		if off.kind == hubRebooted && s.stations == 1 && rebooted(0) {
			s.faults = slices.DeleteFunc(s.faults, func(f fault) bool { return f.kind == hubStepped && f.atS >= off.atS && f.atS <= off.atS+off.forS })
		}
	}
	return s
}

// machine has the two clocks of a computer.
type machine struct {
	boot           uint64
	bootS, wallByS float64
}

// reportKey names a report by its station and the step in which it ended.
type reportKey struct {
	station string
	step    int
}

// world is one run of a schedule.
type world struct {
	*testing.T
	schedule
	began time.Time
	plan  *band.Plan
	dir   string
	// only, if set, makes it a run without faults, in which the stations stop all the same and only these reports arrive.
	only map[reportKey]bool

	mu       sync.Mutex
	machines []machine
	// made holds the reports that were sent, and stream the messages that were stored.
	made   map[reportKey]bool
	stream []delivery
	bootsS map[uint64]float64

	sites []*site
	hub   *Hub
	store *history.Store
	// The hub has read the stream up to next. It had read readSeq before its start, and staleSeq were there by then.
	next, readSeq, staleSeq uint64
	refused                 map[string]uint64
	dropped                 uint64
}

type site struct {
	name, dir string
	up        *uplink.Uplink
	stop      func()
	stopping  sync.WaitGroup
	// It started at startS, and onAir holds its IDs by the index of the keyUp.
	startS float64
	onAir  map[int]uint64
	lastID uint64
	// dead cuts off a run that has been killed.
	dead *bool
}

func (w *world) nowS() float64 { return time.Since(w.began).Seconds() }

// clock reads a station's machine, or for the index after the last the hub's.
func (w *world) clock(i int) link.Reading {
	w.mu.Lock()
	defer w.mu.Unlock()
	m := w.machines[i]
	w.bootsS[m.boot] = m.bootS
	return link.Reading{Boot: m.boot, UpS: w.nowS() - m.bootS, BootS: dateS + m.bootS + m.wallByS}
}

func (w *world) during(is func(fault) bool) bool {
	nowS := w.nowS()
	return w.only == nil && slices.ContainsFunc(w.faults, func(f fault) bool { return is(f) && nowS >= f.atS && nowS < f.atS+f.forS })
}

type conn struct {
	*world
	station int
	dead    *bool
}

var errCut = errors.New("cut off")

func (c conn) Close() {}
func (c conn) IsClosed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *c.dead || c.during(func(f fault) bool {
		return f.kind == linkCut && f.station == c.station || !c.outside && (f.downsHub() || f.kind == disksFull)
	})
}

// Publish may store a message and yet fail, as when the acknowledgement is lost.
func (c conn) Publish(ctx context.Context, subject string, data []byte) error {
	delay := 5*time.Millisecond + time.Duration(subject[len(subject)-1]%2)*20*time.Millisecond
	if c.during(func(f fault) bool { return f.kind == slowLink && f.station == c.station }) {
		delay += time.Duration(len(data)+500) * time.Second / 6000
	}
	travel := func() error {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
		if c.IsClosed() {
			return errCut
		}
		return ctx.Err()
	}
	if err := travel(); err != nil {
		return err
	}
	m, _ := link.Decode(data)
	c.mu.Lock()
	stampS, n := dateS+c.nowS()+c.machines[c.stations].wallByS, len(m.Reports)
	m.Reports = slices.DeleteFunc(m.Reports, func(r link.Numbered) bool {
		key := reportKey{m.Station, int(math.Round((r.ToS + c.bootsS[m.Boot]) / stepS))}
		c.made[key] = true
		return c.only != nil && !c.only[key]
	})
	if len(m.Reports) > 0 || n == 0 {
		c.stream = append(c.stream, delivery{subject: subject, data: m.Encode(), seq: uint64(len(c.stream) + 1), stampS: stampS})
	}
	c.mu.Unlock()
	delay = min(delay, 100*time.Millisecond)
	return travel()
}

func (w *world) startSite(i int) {
	s, dead := w.sites[i], new(false)
	up, err := uplink.Open(uplink.Config{
		Access: link.Access{User: s.name}, Dir: s.dir, MaxBytes: w.spoolBytes, Log: quiet, Clock: func() link.Reading { return w.clock(i) },
		Position: func() (fusion.Position, bool) {
			return fusion.Position{LatitudeDeg: 47 + 0.01*float64(i), LongitudeDeg: 8, AltitudeM: 400}, w.seed%2 == 0
		},
		Dial: func(context.Context) (uplink.Conn, error) { return conn{w, i, dead}, nil },
	})
	if err != nil {
		w.Fatal(err)
	}
	s.up, s.stop, s.startS, s.onAir, s.lastID, s.dead = up, up.Start(false), w.nowS(), map[int]uint64{}, 0, dead
}

// stopSite leaves the next run the spool as the fault would.
func (w *world) stopSite(f fault) {
	s := w.sites[f.station]
	if w.dropped += s.up.Status().Dropped; f.kind != stationStopped {
		w.mu.Lock()
		*s.dead = true
		w.mu.Unlock()
		left := s.dir + "+"
		if err := os.CopyFS(left, os.DirFS(s.dir)); err != nil {
			w.Fatal(err)
		}
		s.dir = left
	}
	segments, _ := filepath.Glob(filepath.Join(s.dir, "*.spool"))
	if w.only == nil && len(segments) > 0 {
		path := segments[int(math.Abs(f.by))%len(segments)]
		switch data, _ := os.ReadFile(path); f.kind {
		case spoolEmptied:
			os.WriteFile(path, nil, 0o600)
			os.WriteFile(filepath.Join(s.dir, "run"), nil, 0o600)
		case spoolDamaged:
			clear(data[len(data)/2:][:min(len(data)/4, 4096)])
			os.WriteFile(path, data, 0o600)
		}
	}
	s.stopping.Go(s.stop)
	s.up = nil
}

// listen tells a station's uplink what its radio has heard in the last step.
func (w *world) listen(i int) {
	s, nowS, clock := w.sites[i], w.nowS(), w.clock(i)
	u := event.Update{Plan: w.plan, ElapsedS: nowS - s.startS, Ledger: make([]event.Tally, len(w.plan.Channels))}
	u.Origin = time.UnixMicro(int64((clock.BootS + clock.UpS - u.ElapsedS) * 1e6))
	// The stations share most of their channels.
	first, end := 2*(i%2), len(u.Ledger)-3*(i/2)
	for channel := first; channel < end; channel++ {
		u.Ledger[channel] = event.Tally{State: event.Idle, ObservedS: stepS, SensitivityDBHz: 23}
	}
	for n, k := range w.air {
		// A call is noticed 0.06 s after it starts, and 0.24 s after it ends.
		fromS, id := max(k.fromS, s.startS), s.onAir[n]
		if k.levelsDBHz[i] == 0 || k.channel < first || k.channel >= end || nowS < fromS+0.06 || id == 0 && nowS > k.toS {
			continue
		}
		if channel := w.plan.Channels[k.channel]; k.levelsDBHz[i] == hintsOnly {
			if nowS > fromS+1 && math.Mod(nowS, event.HintStepS) == 0 {
				u.Hints = append(u.Hints, event.Hint{FrequencyHz: channel.FrequencyHz + 150*float64(i), EndS: u.ElapsedS, LengthS: 1, Sigmas: 5.6, CN0DBHz: hintsOnly})
			}
		} else if ended := nowS > k.toS+0.24; id == 0 || ended {
			if id == 0 {
				s.lastID++
				s.onAir[n] = s.lastID
			}
			t := event.Transmission{
				ID: s.onAir[n], Channel: channel, StartS: fromS - s.startS, CN0DBHz: k.levelsDBHz[i] - 1, PowerDBFS: -40, Confidence: 1, Significant: true,
				Verified: true, Kind: event.KindUnknown, Partial: fromS > k.fromS, Evidence: event.Evidence{float32(k.channel)},
			}
			if ended {
				t.DurationS, t.CN0DBHz, t.Kind = k.toS-fromS, k.levelsDBHz[i], event.KindVoice
				delete(s.onAir, n)
			}
			u.Calls = append(u.Calls, event.Call{Transmission: t, Ended: ended})
		}
	}
	noise := rand.New(rand.NewPCG(w.seed*8+uint64(i), uint64(nowS/stepS)))
	for range 4 {
		u.Hints = append(u.Hints, event.Hint{FrequencyHz: planLowHz + 2e5*noise.Float64(), EndS: u.ElapsedS, LengthS: 2, Sigmas: 3 + 0.2*noise.Float64()})
	}
	s.up.Observe(&u)
}

func (w *world) startHub() {
	w.hub = newHubWith(w, Config{Clock: func() link.Reading { return w.clock(w.stations) }}, planLowHz, planHighHz)
	var mark Mark
	w.store, mark = remember(w, w.hub, w.dir)
	w.store.Start()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.next, w.readSeq, w.staleSeq = max(1, mark.RereadSeq), mark.Seq, uint64(len(w.stream))
}

func (w *world) stopHub(killed bool) {
	if !killed {
		w.hub.stop()
	}
	for reason, n := range w.hub.refused {
		w.refused[reason] += n
	}
	_ = w.store.Close(!killed) // The disk may be full.
	w.hub = nil
}

// fillDisks makes every write of this process fail, or work again.
func fillDisks(full bool) {
	var limit syscall.Rlimit
	syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)
	if limit.Cur = limit.Max; full {
		limit.Cur = 0
	}
	syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)
}

// outcome is what a run leaves in the hub's history.
type outcome struct {
	calls   []event.Transmission
	minutes map[minuteKey][3]int64
	made    map[reportKey]bool
	// missed is the hub's count of lost reports, and dropped the stations'.
	missed, dropped uint64
	refused         map[string]uint64
	health          string
}

type minuteKey struct {
	startMS int64
	channel history.Key
}

func (s schedule) run(t *testing.T, only map[reportKey]bool) (o outcome) {
	dir, err := os.MkdirTemp(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, schedule: s, began: time.Now(), dir: dir, only: only, made: map[reportKey]bool{}, bootsS: map[uint64]float64{}, refused: map[string]uint64{}}
		if only != nil {
			w.spoolBytes = 1e7
		}
		for i := range s.stations + 1 {
			w.machines = append(w.machines, machine{boot: uint64(i + 1), bootS: -1000 * float64(i+1)})
		}
		w.startHub()
		w.plan = w.hub.cfg.Fusion.Plan
		for i := range s.stations {
			w.sites = append(w.sites, &site{name: fmt.Sprint("station-", i), dir: filepath.Join(dir, fmt.Sprint(i))})
			w.startSite(i)
		}
		for w.nowS() < runS {
			time.Sleep(stepS * 1e9)
			w.step()
		}
		for _, m := range w.hub.members {
			o.missed += m.Missed
		}
		for _, s := range w.hub.Fleet().Stations {
			o.health += fmt.Sprint(s.Health, " ", s.ClockOffsetS, " ", s.Reason, "; ")
		}
		w.stopHub(false)
		for i := range w.sites {
			w.stopSite(fault{kind: stationKilled, station: i})
			w.sites[i].stopping.Wait()
		}
		o.made, o.dropped, o.refused = w.made, w.dropped, w.refused
	})
	o.read(t, dir)
	return o
}

func (w *world) step() {
	synctest.Wait()
	nowS := w.nowS()
	for _, f := range w.faults {
		begins, ends, machine := f.atS == nowS, f.atS+f.forS == nowS, f.station
		if f.kind >= hubKilled {
			machine = w.stations
		}
		if !begins && !ends || w.only != nil && !f.downsStation() {
			continue
		}
		// A killed station's files are copied, and a station is started only once it can make its spool.
		if f.downsStation() && (f.kind != stationStopped || ends) {
			fillDisks(false)
		}
		w.mu.Lock()
		if m := &w.machines[machine]; begins && (f.kind == stationStepped || f.kind == hubStepped) {
			m.wallByS += f.by
		} else if ends && (f.kind == stationRebooted || f.kind == hubRebooted) {
			m.boot, m.bootS = m.boot+100, nowS-20
		}
		w.mu.Unlock()
		switch {
		case f.downsStation() && begins:
			w.stopSite(f)
		case f.downsStation():
			w.sites[f.station].stopping.Wait()
			w.startSite(f.station)
		case f.downsHub() && begins:
			w.stopHub(f.kind != hubStopped)
		case f.downsHub():
			w.startHub()
		}
	}
	fillDisks(w.during(func(f fault) bool { return f.kind == disksFull }))
	for i, s := range w.sites {
		if s.up != nil && w.nowS() > s.startS {
			w.listen(i)
		}
	}
	if w.hub == nil {
		return
	}
	w.mu.Lock()
	stream := w.stream
	w.mu.Unlock()
	for _, d := range stream[w.next-1:] {
		d.stale, d.again, d.live = d.seq <= w.staleSeq, d.seq <= w.readSeq, d.seq > w.staleSeq
		w.hub.receive(d)
		w.next++
	}
	if w.hub.idle(); math.Mod(nowS, 0.5) == 0 {
		w.hub.publishFleet()
	}
}

func (o *outcome) read(t *testing.T, dir string) {
	r, err := history.OpenReader(dir, false)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	o.minutes = map[minuteKey][3]int64{}
	add := func(key minuteKey, i int, n int64) {
		sums := o.minutes[key]
		sums[i] += n
		o.minutes[key] = sums
	}
	o.calls, _, err = r.Transmissions(t.Context(), event.Filter{Limit: 1e4})
	if err = errors.Join(err, r.Minutes(t.Context(), time.Time{}, time.Time{}, func(m *history.Minute) error {
		for _, run := range m.Runs {
			for i := range run.Count {
				add(minuteKey{m.StartMS, run.First + i*run.Step}, 0, run.ObservedMS)
			}
		}
		for _, s := range m.Signals {
			add(minuteKey{m.StartMS, s.Key}, 1, s.BusyMS)
			if s.Began {
				add(minuteKey{0, s.Key}, 2, 1)
			} else if s.Withdrawn {
				add(minuteKey{0, s.Key}, 2, -1)
			}
		}
		return nil
	})); err != nil {
		t.Fatal(err)
	}
}
