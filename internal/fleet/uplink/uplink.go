package uplink

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/fleet"
	"sensed/internal/fleet/link"
)

const (
	// queued reports wait for a slow disk. Beyond that the newest are dropped.
	queued = 256
	// A report that spans more than breakS includes a break in listening, so only its end is claimed.
	breakS = 1.5
	// The weakest hints are left out to keep a report near reportBytes, with
	// NATS's framing. The other sizes are typical ones.
	reportBytes, partBytes, callBytes, conditionBytes, hintBytes, leastHints = 1400, 120, 44, 5, 8, 16
)

// Config describes a station to its hubs.
type Config struct {
	// Access has the station's name as its User.
	Access link.Access
	// Dir holds the spool, of at most MaxBytes.
	Dir      string
	MaxBytes int64
	// Position, if set, says where the station is now.
	Position func() (fusion.Position, bool)
	// ClockOffsetS is added to every time.
	ClockOffsetS float64
	Log          *slog.Logger
	// Clock and Dial replace the machine's clocks and NATS, if they are set.
	Clock func() link.Reading
	Dial  func(context.Context) (Conn, error)
}

// Uplink is an event.Observer for a station that runs with Options.Hints. It never makes a radio wait.
type Uplink struct {
	cfg           Config
	spool         *spool
	run, previous uint64
	simulated     bool
	reports       chan link.Message
	spooled       chan struct{}

	connected                atomic.Bool
	sent, sentBytes, dropped atomic.Uint64

	mu       sync.Mutex
	reporter fusion.Reporter
	// zeroS is when the station's own time began, counted from the boot, or 0. clock is the latest reading.
	zeroS, nowS float64
	clock       link.Reading
	seq         uint64
	parts       []int
}

// Open reads what an earlier run left in the spool.
func Open(cfg Config) (*Uplink, error) {
	spool, err := openSpool(cfg.Dir, cfg.MaxBytes)
	if err != nil {
		return nil, err
	}
	u := &Uplink{cfg: cfg, spool: spool, run: rand.Uint64N(1<<48) + 1, reports: make(chan link.Message, queued), spooled: make(chan struct{}, 1)}
	if cfg.Clock == nil {
		u.cfg.Clock = link.ReadClock
	}
	if cfg.Dial == nil {
		u.cfg.Dial = u.dial
	}
	u.seq = spool.lastSeq
	// If the previous run's number cannot be read, a hub takes this run's reports only from where that one's ended.
	text, _ := os.ReadFile(u.runPath())
	u.previous, _ = strconv.ParseUint(string(text), 10, 64)
	return u, nil
}

func (u *Uplink) runPath() string { return filepath.Join(u.cfg.Dir, "run") }

// Start sends in the background. Call stop once the station has stopped: it spools the last report, and briefly tries to send it.
func (u *Uplink) Start(simulated bool) (stop func()) {
	if u.simulated = simulated; u.spool.damaged > 0 {
		u.cfg.Log.Warn("the spool has holes, as after a power cut or a full disk: the rest is sent", "segments", u.spool.damaged)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var writing, sending sync.WaitGroup
	reports := u.reports
	writing.Go(func() { u.write(reports) })
	sending.Go(func() { u.send(ctx) })
	return func() {
		u.mu.Lock()
		if u.zeroS != 0 {
			u.endReport()
		}
		u.reports = nil
		u.mu.Unlock()
		close(reports)
		writing.Wait()
		for until := time.Now().Add(time.Second); u.connected.Load() && u.Status().Waiting > 0 && time.Now().Before(until); {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
		sending.Wait()
		u.spool.close()
	}
}

func (u *Uplink) Status() fleet.Uplink {
	records, bytes, dropped := u.spool.status()
	return fleet.Uplink{
		Connected: u.connected.Load(), Sent: u.sent.Load(), SentBytes: u.sentBytes.Load(),
		Dropped: dropped + u.dropped.Load(), Waiting: records, WaitingBytes: bytes,
	}
}

func (u *Uplink) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.Update:
		u.update(e)
	case event.Radio:
		u.setRadio(e)
	}
}

func (u *Uplink) update(update *event.Update) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.reporter.Listen(update.Plan.Channels, update.Ledger)
	for _, c := range update.Calls {
		u.reporter.Call(fusion.Call{Transmission: c.Transmission, Ended: c.Ended})
	}
	if update.Pulse != nil {
		for _, t := range update.Pulse.OnAir {
			u.reporter.Call(fusion.Call{Transmission: t})
		}
	}
	for _, h := range update.Hints {
		u.reporter.Hint(h)
	}
	now := u.cfg.Clock()
	// If the wall clock has just stepped, the update may have been dated before or after the step.
	const steppedS = 0.01
	if stepped := math.Abs(now.BootS-u.clock.BootS) > steppedS; !update.Origin.IsZero() && (!stepped || u.zeroS == 0) {
		u.zeroS = float64(update.Origin.UnixMicro())/1e6 - now.BootS
	} else if u.zeroS == 0 && update.ElapsedS > 0 {
		// A recording or scene is taken to be happening now.
		u.zeroS = now.UpS - update.ElapsedS
	}
	u.clock = now
	if u.nowS = max(u.nowS, update.ElapsedS); math.Floor(u.nowS/fusion.ReportS) > math.Floor(u.reporter.Next.FromS/fusion.ReportS) {
		u.endReport()
	}
}

// setRadio ends the report at once if a radio has stopped, since no later report would carry the ends of its calls.
func (u *Uplink) setRadio(r event.Radio) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if r.State != event.RadioUp && u.zeroS != 0 && len(u.reporter.Next.Calls) > 0 {
		u.endReport()
	}
	var spans []fusion.Span
	for _, s := range r.Hopping.Spans {
		spans = append(spans, fusion.Span{LowHz: s.LowHz, HighHz: s.HighHz, Visit: fusion.Visit{RevisitS: r.RevisitS}})
	}
	u.reporter.Hop(r.Name, spans)
}

// endReport closes the present report, dates it and queues it.
func (u *Uplink) endReport() {
	r := u.reporter.Take(u.nowS)
	if r.ToS-r.FromS > breakS {
		r.FromS = r.ToS - fusion.ReportS
	}
	r.FromS, r.ToS = r.FromS+u.zeroS, r.ToS+u.zeroS
	if u.cfg.Position != nil {
		if p, known := u.cfg.Position(); known {
			r.Position = &p
		}
	}
	for _, s := range r.Spans {
		for part := link.PartOf(s.LowHz); part <= link.PartOf(s.HighHz); part++ {
			u.addPart(part)
		}
	}
	for _, c := range r.Conditions {
		u.addPart(link.PartOf(c.FrequencyHz))
	}
	for i := range r.Calls {
		r.Calls[i].StartS += u.zeroS
		u.addPart(link.PartOf(r.Calls[i].Channel.FrequencyHz))
	}
	slices.SortFunc(r.Hints, func(a, b event.Hint) int { return cmp.Compare(b.Sigmas, a.Sigmas) })
	roomBytes := reportBytes - partBytes*len(u.parts) - callBytes*len(r.Calls) - conditionBytes*len(r.Conditions)
	r.Hints = r.Hints[:min(len(r.Hints), max(leastHints, roomBytes/hintBytes))]
	slices.SortFunc(r.Hints, func(a, b event.Hint) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
	for i := range r.Hints {
		r.Hints[i].EndS += u.zeroS
	}
	if len(u.parts) == 0 {
		return
	}
	u.seq++
	select {
	case u.reports <- link.Message{
		Station: u.cfg.Access.User, Run: u.run, Previous: u.previous, Simulated: u.simulated, Boot: u.clock.Boot, BootS: u.clock.BootS + u.cfg.ClockOffsetS,
		Reports: []link.Numbered{{Seq: u.seq, Parts: u.parts, Report: r}},
	}:
	default:
		u.dropped.Add(1)
	}
}

// addPart adds a part of the spectrum to this and every later report, so that its hub does not wait for a station that has hopped elsewhere.
func (u *Uplink) addPart(part int) {
	if i, found := slices.BinarySearch(u.parts, part); !found && len(u.parts) < link.MaxParts {
		u.parts = slices.Insert(slices.Clone(u.parts), i, part)
	}
}

func (u *Uplink) write(reports <-chan link.Message) {
	noted, failing := false, false
	for m := range reports {
		err := u.spool.add(m.Reports[0].Seq, m.Encode())
		select {
		case u.spooled <- struct{}{}:
		default:
		}
		if !noted {
			noting := renameio.WriteFile(u.runPath(), strconv.AppendUint(nil, u.run, 10), 0o600)
			noted, err = noting == nil, errors.Join(err, noting)
		}
		if err != nil && !failing {
			u.cfg.Log.Error("the spool cannot be written, so reports wait in memory: check that the disk has room", "error", err)
		}
		failing = err != nil
	}
}
