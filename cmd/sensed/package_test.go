package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// notifySocket stands in for systemd's.
type notifySocket struct {
	t    *testing.T
	path string
	conn net.PacketConn
}

func newNotifySocket(t *testing.T) notifySocket {
	// The name of t.TempDir could be too long for a socket.
	dir, err := os.MkdirTemp("", "notify")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	s := notifySocket{t: t, path: filepath.Join(dir, "socket")}
	if s.conn, err = net.ListenPacket("unixgram", s.path); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.conn.Close() })
	return s
}

// next returns "" if no message comes in time.
func (s notifySocket) next(within time.Duration) string {
	if err := s.conn.SetReadDeadline(time.Now().Add(within)); err != nil {
		s.t.Fatal(err)
	}
	buf := make([]byte, 256)
	n, _, _ := s.conn.ReadFrom(buf)
	return string(buf[:max(n, 0)])
}

func (s notifySocket) expect(want string) {
	s.t.Helper()
	if got := s.next(patience); got != want {
		s.t.Fatalf("systemd was told %q, want %q", got, want)
	}
}

// installInto lays out the files as make install does.
func installInto(t *testing.T, prefix string) {
	t.Helper()
	cmd := exec.Command("../../deploy/package/install.sh", sensedCommand(t, nil).Path)
	cmd.Env = append(os.Environ(), "DESTDIR=", "PREFIX="+prefix, "SYSCONFDIR="+prefix+"/etc")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestServiceIsReadyFedAndStopping(t *testing.T) {
	systemd := newNotifySocket(t)
	d := startDaemon(t, []string{"NOTIFY_SOCKET=" + systemd.path, "WATCHDOG_USEC=400000"},
		"run", "--config", "../../deploy/package/sensed.toml", "--radio", "sim:airport")
	systemd.expect("READY=1")
	if err := d.cmd.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	systemd.expect("WATCHDOG=1")
	d.await("the reload", func() bool { return strings.Contains(d.log(), "msg=reloaded") })
	if err := d.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	last := "WATCHDOG=1"
	for last == "WATCHDOG=1" {
		last = systemd.next(patience)
	}
	if last != "STOPPING=1" {
		t.Errorf("systemd was last told %q", last)
	}
}

func TestEveryExampleInTheShippedConfigurationLoads(t *testing.T) {
	text, err := os.ReadFile("../../deploy/package/sensed.toml")
	if err != nil {
		t.Fatal(err)
	}
	text = regexp.MustCompile(`(?m)^#(\w+ =)`).ReplaceAll(text, []byte("$1"))
	webConfig := filepath.Join(t.TempDir(), "web.yml")
	if err := os.WriteFile(webConfig, []byte("basic_auth_users: {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	text = []byte(strings.NewReplacer("/etc/sensed/web.yml", webConfig, "localhost:1883", spareAddr(t),
		"/etc/sensed/webhook", saveText(t, "webhook", "http://"+spareAddr(t)), "/etc/sensed/mqtt-password", saveText(t, "password", "word")).Replace(string(text)))
	// One radio either parks or hops.
	for _, without := range []string{"center", "range"} {
		path := filepath.Join(t.TempDir(), "sensed.toml")
		if err := os.WriteFile(path, []byte(strings.Replace(string(text), "\n"+without, "\n#"+without, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		d := startDaemon(t, nil, "run", "--config", path, "--radio", "sim:airport")
		if channels := d.status().Settings.Channels; !slices.Contains(channels, "127.350") {
			t.Errorf("the examples were not read: the channels are %q", channels)
		}
		d.stop()
	}
}

func TestInstallKeepsSettingsAndWritesASoundUnit(t *testing.T) {
	prefix := t.TempDir()
	installInto(t, prefix)
	config := filepath.Join(prefix, "etc/sensed/sensed.toml")
	if err := os.WriteFile(config, []byte("ppm = 3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	installInto(t, prefix)
	if text, _ := os.ReadFile(config); string(text) != "ppm = 3\n" {
		t.Errorf("installing again changed the settings to %q", text)
	}
	if out, err := exec.Command(prefix+"/bin/sensed", "--version").Output(); err != nil || !regexp.MustCompile(`^sensed \S+ go`).Match(out) {
		t.Errorf("--version gave %q, %v", out, err)
	}
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("systemd is not installed, so the unit is not verified")
	}
	out, err := exec.Command("systemd-analyze", "verify", "--recursive-errors=no", prefix+"/lib/systemd/system/sensed.service").CombinedOutput()
	if err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestCompletionFollowsTheCommandLine(t *testing.T) {
	for line, want := range map[string]string{
		"sensed ana":                "analyze",
		"sensed --v":                "--version",
		"sensed run --bias":         "--bias-tee",
		"sensed report --format ht": "html",
		"sensed run --detector cf":  "cfar",
		"sensed run --radio rt":     "rtltcp:",
		"sensed simulate air":       "airport",
		"sensed completion z":       "zsh",
		"sensed analyze tow":        "",
	} {
		out, err := sensedCommand(t, []string{"COMP_LINE=" + line}).Output()
		if got := strings.TrimSpace(string(out)); err != nil || got != want {
			t.Errorf("%q is completed to %q, %v; want %q", line, got, err, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		if out, err := sensedCommand(t, nil, "completion", shell).Output(); err != nil || !strings.Contains(string(out), "sensed") {
			t.Errorf("the script for %s is %q, %v", shell, out, err)
		}
	}
}
