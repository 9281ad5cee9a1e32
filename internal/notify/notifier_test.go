package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"sensed/detect/event"
	"sensed/internal/board"
	"sensed/internal/notify/notifytest"
	"sensed/radio/band"
)

var (
	tower  = band.Channel{Name: "127.350", FrequencyHz: 127.35e6, Listed: true, Label: hostile}
	ground = band.Channel{Name: "127.400", FrequencyHz: 127.4e6, Listed: true}
)

// station is a board with a notifier.
type station struct {
	*Notifier
	board *board.Board
}

func brokerAt(t *testing.T, url string) *Broker {
	t.Helper()
	b, err := ParseBroker(url)
	if err != nil {
		t.Fatal(err)
	}
	b.Discovery = "homeassistant"
	return b
}

func startStation(t *testing.T, cfg Config, origin Origin, listed ...band.Channel) station {
	s := station{board: board.New(board.Settings{}, origin.Test)}
	s.list(listed...)
	s.Notifier = Start(cfg, origin, Present{s.board, func(c board.Channel) any { return c.State.String() }}, quiet)
	s.board.Subscribe(s.Notifier)
	t.Cleanup(s.stop)
	return s
}

func (s station) stop() {
	if !s.outboxes()[0].flushing() {
		s.Close()
	}
}

func (s station) list(listed ...band.Channel) {
	s.board.Observe(&event.Update{Plan: &band.Plan{Channels: listed}, Ledger: slices.Repeat([]event.Tally{{State: event.Idle}}, len(listed))})
}

func awaitTopics(t *testing.T, s *notifytest.Subscriber, pattern string, want int) {
	t.Helper()
	notifytest.Await(t, fmt.Sprint(want, " topics like ", pattern), func() bool {
		like := regexp.MustCompile(pattern)
		return want == len(slices.DeleteFunc(slices.Collect(maps.Keys(s.Latest())), func(topic string) bool { return !like.MatchString(topic) }))
	})
}

func TestAFullQueueKeepsItsHeadAndTheMostSevere(t *testing.T) {
	var q queue[int]
	for i := range 3 * queueLength {
		q.push(&i, map[int]int{5: 2, 6: 1}[i])
	}
	var kept []int
	for ; q.head() != nil; q.settle(true) {
		kept = append(kept, *q.head())
	}
	if !slices.Equal(kept[:4], []int{0, 5, 6, 2*queueLength + 3}) || !slices.IsSorted(kept) || q.count() != (Counts{0, queueLength, 2 * queueLength}) {
		t.Errorf("kept %v…, %+v", kept[:4], q.count())
	}
}

func TestAFloodOfCallsBeforeTheBrokerStartsCostsNoAlert(t *testing.T) {
	t.Parallel()
	m := notifytest.NewMosquitto(t, "").Start()
	sub := m.Subscribe()
	m.Stop()
	s := startStation(t, Config{Broker: brokerAt(t, m.Addr)}, Origin{Station: "north"})
	s.Observe(beacon(1))
	for id := range uint64(3 * queueLength) {
		call := event.Transmission{ID: id, Channel: tower}
		s.Observe(&event.Update{Calls: []event.Call{
			{Transmission: call}, {Transmission: call, Ended: true}, {Transmission: event.Transmission{Withdrawn: true}, Ended: true},
		}})
	}
	s.Observe(&event.Update{Revisions: []event.Revision{{Transmission: event.Transmission{Withdrawn: true}}}})
	s.Observe(beacon(2))
	notifytest.Await(t, "a failure", func() bool { return s.Deliveries()[0].Failing })
	m.Start()
	sub.Connect()
	notifytest.Await(t, "the calls", func() bool {
		return len(sub.On("sensed/north/call")) == queueLength-1 && len(sub.On("sensed/north/revision")) == 1 && s.Deliveries()[0].Calls.Queued == 0
	})
	d := s.Deliveries()[0]
	if len(sub.On("sensed/north/alert")) != 2 || d.Failing || d.Alerts != (Counts{0, 2, 0}) || d.Calls != (Counts{0, queueLength, 2*queueLength + 1}) {
		t.Errorf("%+v, with the alerts %q", d, sub.On("sensed/north/alert"))
	}
}

func TestRetainedStateFollowsTheListAndOutlivesRestarts(t *testing.T) {
	t.Parallel()
	m := notifytest.NewMosquitto(t, "").Start()
	cfg, north := Config{Broker: brokerAt(t, m.Addr)}, Origin{Station: "north"}
	s := startStation(t, cfg, north, tower, ground)
	s.board.Observe(beacon(1))
	notifytest.Await(t, "the alert", func() bool { return s.Deliveries()[0].Alerts.Delivered == 1 })

	m.Stop()
	m.Forget()
	sub := m.Start().Subscribe()
	awaitTopics(t, sub, `^homeassistant/\w+/[\w-]+/[\w-]+/config$`, 5)
	awaitTopics(t, sub, `^sensed/north/(status|alerts|channel/127\.(350|400))$`, 4)
	real := sub.Latest()
	if real["sensed/north/status"] != "online" || real["sensed/north/channel/127.350"] != `"idle"` || !strings.Contains(real["sensed/north/alerts"], "emergency_beacon") {
		t.Errorf("after the broker's restart: %q", real)
	}
	for topic, payload := range real {
		var e map[string]any
		if strings.HasPrefix(topic, "homeassistant/") && json.Unmarshal([]byte(payload), &e) == nil {
			for field, value := range e {
				if labelled := field == "name" && strings.Contains(topic, "127_350"); strings.Contains(fmt.Sprint(value), hostile) != labelled {
					t.Errorf("%s has the %s %q", topic, field, value)
				}
			}
		}
	}

	// A simulation with the same name, and a station with a hostile one, have topics of their own.
	demo := startStation(t, cfg, Origin{Station: "north", Test: true}, tower)
	startStation(t, cfg, Origin{Station: "north/#+"})
	awaitTopics(t, sub, `^homeassistant/`, 5+4+3)
	awaitTopics(t, sub, `^sensed/(north/test|north_\w+)/status$`, 2)
	demo.stop()
	awaitTopics(t, sub, `test`, 1)
	for topic, payload := range real {
		if now := sub.Latest()[topic]; now != payload && topic != "sensed/north/alert" {
			t.Errorf("%s has become %q", topic, now)
		}
	}

	s.list(tower)
	awaitTopics(t, sub, `127.400`, 0)
	s.stop()
	notifytest.Await(t, "the will", func() bool { return sub.Latest()["sensed/north/status"] == "offline" })
	startStation(t, cfg, north, ground)
	awaitTopics(t, sub, `127.350`, 0)
	awaitTopics(t, sub, `127.400`, 2)
	notifytest.Await(t, "the old alert to go", func() bool { return strings.Contains(sub.Latest()["sensed/north/alerts"], `"alerts":[]`) })
}

// What an earlier run left at the broker, such as an emergency, would otherwise pass for the present.
func TestAStationIsOnlineOnlyOnceItsStatesAreTrue(t *testing.T) {
	t.Parallel()
	m := notifytest.NewMosquitto(t, "").Start()
	sub := m.Subscribe()
	startStation(t, Config{Broker: brokerAt(t, m.Addr)}, Origin{Station: "north"}, tower, ground)
	awaitTopics(t, sub, `^sensed/north/`, 4)
	awaitTopics(t, sub, `^homeassistant/`, 5)
	if topics := sub.Topics(); topics[len(topics)-1] != "sensed/north/status" {
		t.Errorf("they came as %q", topics)
	}
	// Alerts do not wait for that, and Home Assistant hides the events of an entity that is unavailable.
	for topic, payload := range sub.Latest() {
		if strings.HasPrefix(topic, "homeassistant/") && strings.Contains(payload, "availability_topic") == strings.Contains(topic, "/event/") {
			t.Errorf("%s is %s", topic, payload)
		}
	}
}

func TestATestFailsWhereADaemonWould(t *testing.T) {
	t.Parallel()
	for _, lack := range []string{"retain_available false", "max_qos 0"} {
		cfg := Config{Broker: brokerAt(t, notifytest.NewMosquitto(t, lack).Start().Addr)}
		if err := SendTest(t.Context(), cfg, "north")[0].Err; !errors.Is(err, errLacking) {
			t.Errorf("with %s, the test gave %v", lack, err)
		}
		s := startStation(t, cfg, Origin{Station: "north"})
		notifytest.Await(t, "the same from a daemon", func() bool { return s.Deliveries()[0].LastError == errLacking.Error() })
	}
}

func TestTheWholeBandIsPublishedButOnlySomeOfItDiscovered(t *testing.T) {
	t.Parallel()
	plan, err := band.NewPlan(118e6, 137e6-1, 25e3, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := range plan.Channels {
		c := &plan.Channels[i]
		c.Listed, c.Priority = true, c.Name == "136.975"
	}
	m := notifytest.NewMosquitto(t, "").Start()
	sub := m.Subscribe()
	startStation(t, Config{Broker: brokerAt(t, m.Addr+"/site/a")}, Origin{Station: "north"}, plan.Channels...)
	awaitTopics(t, sub, `^site/a/north/channel/`, len(plan.Channels))
	awaitTopics(t, sub, `^homeassistant/`, maxChannelEntities+3)
	awaitTopics(t, sub, `/136_975/`, 1)
}

func TestWhatABrokerRefusesBlocksNothing(t *testing.T) {
	t.Parallel()
	rules := filepath.Join(t.TempDir(), "acl")
	if err := os.WriteFile(rules, []byte("topic readwrite sensed/north/status\ntopic readwrite sensed/north/alert\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	m := notifytest.NewMosquitto(t, "max_packet_size 2000\nacl_file "+rules).Start()
	s := startStation(t, Config{Broker: brokerAt(t, m.Addr)}, Origin{Station: "north"}, tower)
	long := beacon(1)
	long.Message = strings.Repeat("x", 2000)
	s.Observe(&event.Update{Calls: []event.Call{{Ended: true}}})
	s.Observe(long)
	s.Observe(beacon(2))
	notifytest.Await(t, "all to be settled", func() bool {
		d := s.Deliveries()[0]
		return d.Alerts == Counts{0, 1, 1} && d.Calls == Counts{0, 0, 1} && strings.Contains(d.LastError, "let this user publish")
	})
}

func TestReceiversThatHangAreTimedOutAndTriedAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the timeout")
	}
	t.Parallel()
	var tries atomic.Int64
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if io.Copy(io.Discard, r.Body); tries.Add(1) != 2 {
			<-r.Context().Done()
		}
	}))
	t.Cleanup(hook.Close)
	m := notifytest.NewMosquitto(t, "").Start()
	s := startStation(t, Config{hookAt(t, hook.URL), brokerAt(t, m.Addr)}, Origin{Station: "north"})
	awaitTopics(t, m.Subscribe(), "status", 1)
	both := func(what string, done func(Delivery) bool) {
		t.Helper()
		notifytest.Await(t, what, func() bool { return done(s.Deliveries()[0]) && done(s.Deliveries()[1]) })
	}
	m.Signal(syscall.SIGSTOP)
	s.Observe(beacon(1))
	both("the timeouts", func(d Delivery) bool { return strings.Contains(d.LastError, "in time") })
	m.Signal(syscall.SIGCONT)
	both("the alert", func(d Delivery) bool { return d.Alerts.Delivered == 1 && !d.Failing })

	// The exit does not wait for the timeout either.
	m.Signal(syscall.SIGSTOP)
	s.Observe(beacon(2))
	ctx, cancel := context.WithTimeout(t.Context(), answerTimeout-flushTimeout/2)
	defer cancel()
	if s.stop(); ctx.Err() != nil {
		t.Error("the flush was not cut short")
	}
	both("the unsent alert", func(d Delivery) bool { return d.Alerts.Queued == 1 })
}
