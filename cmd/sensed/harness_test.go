package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/rogpeppe/go-internal/testscript"

	"sensed/api"
	"sensed/detect/event"
)

// patience bounds every wait. It is generous, for loaded machines.
const patience = 30 * time.Second

// TestMain also gives scripts a sensed command.
func TestMain(m *testing.M) { testscript.Main(suite{m}, map[string]func(){"sensed": main}) }

// suite removes the built binary after the tests.
type suite struct{ *testing.M }

var buildDir string

func (s suite) Run() int {
	defer func() { os.RemoveAll(buildDir) }()
	return s.M.Run()
}

var buildOnce = sync.OnceValues(func() (path string, err error) {
	if buildDir, err = os.MkdirTemp("", "sensed-build"); err != nil {
		return "", err
	}
	linked, path := filepath.Join(buildDir, "linked"), filepath.Join(buildDir, "sensed")
	// It is run as installed. Linux may map the linker's own file in huge pieces, which count as resident.
	for _, args := range [][]string{{"go", "build", "-buildvcs=false", "-o", linked, "."}, {"install", linked, path}} {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w\n%s", err, out)
		}
	}
	return path, nil
})

// sensedCommand prepares the built program, with a state directory of its own
// and env (NAME=VALUE) added to the environment.
func sensedCommand(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := buildOnce()
	if err != nil {
		t.Fatal(err)
	}
	longest := 4 * patience
	if _, measuring := t.(*testing.B); measuring || strings.HasPrefix(t.Name(), "TestSoak") || strings.HasPrefix(t.Name(), "TestAgreement") {
		longest = time.Hour
	}
	ctx, cancel := context.WithTimeout(context.Background(), longest)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append(append(os.Environ(), "XDG_STATE_HOME="+t.TempDir()), env...)
	return cmd
}

// refusal runs a command that must fail with one line, and returns the line.
func refusal(t testing.TB, env []string, args ...string) string {
	t.Helper()
	out, err := sensedCommand(t, env, args...).CombinedOutput()
	if err == nil || bytes.Count(out, []byte("\n")) != 1 {
		t.Fatalf("sensed %q: want a failure and one line, got %v and:\n%s", args, err, out)
	}
	return string(out)
}

// process is a running sensed.
type process struct {
	t      testing.TB
	cmd    *exec.Cmd
	url    string
	exited chan struct{}

	mu     sync.Mutex
	stderr bytes.Buffer
}

// startDaemon runs sensed with args, which begin with run or demo, on a free
// port. It returns once the daemon listens, and kills it when the test ends.
func startDaemon(t testing.TB, env []string, args ...string) *process {
	t.Helper()
	return launchDaemon(t, sensedCommand(t, env, append(args, "--listen", "127.0.0.1:0")...)).listening()
}

// listening waits until the daemon serves, and learns where.
func (d *process) listening() *process {
	d.t.Helper()
	listening := regexp.MustCompile(`msg=listening .*url=(\S+) `)
	d.await("the daemon to listen", func() bool { return listening.MatchString(d.log()) })
	d.url = listening.FindStringSubmatch(d.log())[1]
	return d
}

// launchDaemon is startDaemon without the wait.
func launchDaemon(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	d := &process{t: t, cmd: cmd, exited: make(chan struct{})}
	d.cmd.Stderr = d
	if err := d.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(d.exited)
		_ = d.cmd.Wait() // stop reads the exit code.
	}()
	t.Cleanup(func() {
		_ = d.cmd.Process.Kill() // It may have exited.
		<-d.exited
		if t.Failed() {
			t.Logf("the daemon's log:\n%s", d.log())
		}
	})
	return d
}

func (d *process) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stderr.Write(p)
}

// log returns the standard error so far.
func (d *process) log() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stderr.String()
}

// await polls until done returns true.
func (d *process) await(what string, done func() bool) {
	d.t.Helper()
	for timeout := time.After(patience); !done(); {
		select {
		case <-d.exited:
			d.t.Fatalf("the daemon exited while waiting for %s", what)
		case <-timeout:
			d.t.Fatalf("timed out waiting for %s", what)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// stop sends SIGTERM and expects a clean exit.
func (d *process) stop() {
	d.t.Helper()
	if err := d.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		d.t.Fatal(err)
	}
	select {
	case <-d.exited:
	case <-time.After(patience):
		d.t.Fatal("the daemon ignored SIGTERM")
	}
	if !d.cmd.ProcessState.Success() {
		d.t.Fatalf("the daemon ended with %v", d.cmd.ProcessState)
	}
}

func (d *process) get(path string) (status int, body []byte) {
	d.t.Helper()
	reply, err := (&http.Client{Timeout: patience}).Get(d.url + path)
	if err != nil {
		d.t.Fatal(err)
	}
	defer reply.Body.Close()
	if body, err = io.ReadAll(reply.Body); err != nil {
		d.t.Fatal(err)
	}
	return reply.StatusCode, body
}

func (d *process) getJSON(path string, into any) {
	d.t.Helper()
	status, body := d.get(path)
	if err := json.Unmarshal(body, into); err != nil || status != http.StatusOK {
		d.t.Fatalf("%s: status %d, %v: %s", path, status, err, body)
	}
}

func (d *process) status() (s api.Status) {
	d.t.Helper()
	d.getJSON("/api/v1/status", &s)
	return s
}

// scrape returns the sum of a metric's series that have all the labels, each
// written like channel="127.350".
func (d *process) scrape(name string, labels ...string) float64 {
	d.t.Helper()
	_, body := d.get("/metrics")
	var sum float64
series:
	for _, m := range regexp.MustCompile(`(?m)^`+name+`(\{.*\})? (\S+)$`).FindAllStringSubmatch(string(body), -1) {
		for _, label := range labels {
			if !strings.Contains(m[1], label) {
				continue series
			}
		}
		v, err := strconv.ParseFloat(m[2], 64)
		if err != nil {
			d.t.Fatal(err)
		}
		sum += v
	}
	return sum
}

// streamMessage has the fields of every type of message.
type streamMessage struct {
	Type string `json:"type"`
	Seq  uint64 `json:"seq"`
	api.Transmission
	State    event.RadioState   `json:"state"`
	Channels []api.Channel      `json:"channels"`
	OnAir    []api.Transmission `json:"on_air"`
	Coverage []api.Span         `json:"coverage"`
}

type streamClient struct {
	t        testing.TB
	conn     *websocket.Conn
	snapshot streamMessage
	seq      uint64
}

// stream connects a WebSocket client and reads its snapshot.
func (d *process) stream() *streamClient {
	d.t.Helper()
	conn, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(d.url, "http")+"/api/v1/stream", nil)
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { conn.Close() })
	c := &streamClient{t: d.t, conn: conn}
	c.snapshot = c.next("snapshot")
	return c
}

// next skips to a message of the given type, checking that seq has no gaps.
func (c *streamClient) next(messageType string) streamMessage {
	c.t.Helper()
	if err := c.conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		c.t.Fatal(err)
	}
	for {
		var m streamMessage
		if err := c.conn.ReadJSON(&m); err != nil {
			c.t.Fatalf("waiting for a %s message: %v", messageType, err)
		}
		if m.Type != "snapshot" && m.Seq != c.seq+1 {
			c.t.Fatalf("seq went from %d to %d", c.seq, m.Seq)
		}
		if c.seq = m.Seq; m.Type == messageType {
			return m
		}
	}
}
