package main

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/notify/notifytest"
)

var outage = flag.Duration("outage", 2*time.Second, "how long TestEveryAlertArrivesAcrossAnOutage stops the receivers")

// notice is an alert as receivers get it.
type notice struct {
	event.Alert
	Station, Title string
	Test           bool
	EventType      string `json:"event_type"`
}

// notices decodes payloads and drops repeats, as a receiver would.
func notices(t *testing.T, payloads []string) (all []notice) {
	for i, payload := range payloads {
		if slices.Contains(payloads[:i], payload) {
			continue
		}
		var n notice
		if err := json.Unmarshal([]byte(payload), &n); err != nil {
			t.Fatal(err)
		}
		all = append(all, n)
	}
	return all
}

func bodies(hook *notifytest.Hook) (all []string) {
	for _, p := range hook.Posts() {
		all = append(all, p.Body)
	}
	return all
}

// A microphone sticks every 8 s of the scene, and a last one stays stuck on another channel.
func TestEveryAlertArrivesAcrossAnOutage(t *testing.T) {
	t.Parallel()
	const label, root = "@everyone <!channel> `x` [a](http://b.example) +/# {{ 7*7 }}", "sensed/north/test"
	scene := "center = '127M'\nrate = '250k'\n[[signal]]\nfrequency = '126.95M'\ncn0_dbhz = 60\nstart_s = 1\n"
	for i := range 200 {
		scene += fmt.Sprintf("[[signal]]\nfrequency = '127.05M'\ncn0_dbhz = 60\nduration_s = 4\nstart_s = %d\n", 1+8*i)
	}
	broker, hook := notifytest.NewMosquitto(t, "").Start(), notifytest.NewHook(t)
	sub := broker.Subscribe()
	d := startDaemon(t, nil, "run", "--radio", "sim:"+saveText(t, "scene.toml", scene), "--speed", "8", "--stuck-microphone", "2", "--station", "north",
		"--channels", saveText(t, "list.csv", "127.050;"+label+"\n126.950;Ground\n"), "--mqtt", broker.Addr,
		"--webhook-file", saveText(t, "url", hook.URL+notifytest.NtfyPath+"\n"), "--webhook-token-file", saveText(t, "token", "s3cret-token\r\n"))
	d.await("the first alerts and call", func() bool { return len(hook.Posts()) > 1 && len(sub.On(root+"/call")) > 0 })

	hook.Down.Store(true)
	broker.Stop()
	time.Sleep(*outage)
	d.await("alerts to wait at both", func() bool {
		n := d.status().Notifications
		return d.scrape("sensed_notify_failing") == 2 && n[0].Alerts.Queued > 1 && n[1].Alerts.Queued > 1
	})
	t.Logf("after %v: %+v", *outage, d.status().Notifications)
	hook.Down.Store(false)
	broker.Start()
	sub.Connect()
	d.await("both to catch up", func() bool { return d.scrape("sensed_notify_failing")+d.scrape("sensed_notify_queued") == 0 })
	if r := d.status().Radios[0]; r.DroppedSamples != 0 || d.scrape("sensed_notify_dropped_total") != 0 || strings.Count(d.log(), "delivered again") < 2 {
		t.Errorf("the outage cost something: %+v", d.status())
	}
	d.expectDiscreet("s3cret")
	notifytest.Await(t, "the will", func() bool { return sub.Latest()[root+"/status"] == "offline" })

	var want []string
	for line := range strings.Lines(d.log()) {
		if strings.Contains(line, "msg=alert ") || strings.Contains(line, `msg="alert cleared"`) {
			want = append(want, fmt.Sprint(strings.Contains(line, "msg=alert "), strings.Contains(line, "127.050")))
		}
	}
	for name, all := range map[string][]notice{"the webhook": notices(t, bodies(hook)), "mosquitto": notices(t, sub.On(root+"/alert"))} {
		var got []string
		open := map[string]bool{}
		for _, n := range all {
			got = append(got, fmt.Sprint(n.Active, n.Channel == "127.050"))
			if open[n.UID] == n.Active || !n.Test || !n.Simulated || !strings.HasPrefix(n.Title, "[TEST] ") || n.Station != "north" ||
				n.Channel == "127.050" && !strings.Contains(n.Message, label) {
				t.Errorf("%s got %+v", name, n)
			}
			open[n.UID] = n.Active
		}
		if t.Logf("%s got %d of %d", name, len(got), len(want)); !slices.Equal(got, want) || all[len(all)-1].EventType != "stopped" {
			t.Errorf("%s got %v, want %v, and lastly %+v", name, got, want, all[len(all)-1])
		}
	}
	var channel api.Channel
	var call api.Transmission
	states := sub.On(root + "/channel/127.050")
	if json.Unmarshal([]byte(states[0]), &channel) != nil || json.Unmarshal([]byte(sub.On(root + "/call")[0]), &call) != nil ||
		channel.Label != label || call.Label != label || !strings.Contains(strings.Join(states, ""), `"state":"busy"`) {
		t.Errorf("the call is %+v, and the channel %q", call, states)
	}
	if got := hook.Posts()[0].Header.Get("Authorization"); got != "Bearer s3cret-token" {
		t.Errorf("the token came as %q", got)
	}
	dir := strings.TrimPrefix(d.cmd.Env[len(d.cmd.Env)-1], "XDG_STATE_HOME=")
	if found, err := exec.Command("grep", "-rl", "s3cret", dir).Output(); len(found) > 0 || err.Error() != "exit status 1" {
		t.Errorf("the secrets are stored in %s: %v", found, err)
	}
}

func TestARadioNotifiesForRealAndAReloadRenewsItsSecret(t *testing.T) {
	t.Parallel()
	spec, _ := mockDongle(t)
	broker, hook := notifytest.NewMosquitto(t, "").Start(), notifytest.NewHook(t)
	sub, url := broker.Subscribe(), saveText(t, "url", "http://"+spareAddr(t))
	d := startDaemon(t, nil, "run", "--radio", spec, "--center", "127M", "--rate", "250k", "--gain", "20",
		"--config", saveText(t, "sensed.toml", fmt.Sprintf("station = 'north'\nwebhook_file = %q\nmqtt = %q\n", url, broker.Addr)))
	d.await("the silent radio's alert to wait", func() bool { return d.status().Notifications[0].Failing })
	if err := cmp.Or(os.WriteFile(url, []byte(hook.URL), 0o600), d.cmd.Process.Signal(syscall.SIGHUP)); err != nil {
		t.Fatal(err)
	}
	d.await("the alert", func() bool { return len(hook.Posts()) > 0 && len(sub.On("sensed/north/alert")) > 0 })
	if n := notices(t, bodies(hook))[0]; n.Kind != event.AlertRadioDown || n.Test || strings.Contains(hook.Posts()[0].Body, "TEST") {
		t.Errorf("got %+v", n)
	}
	if err := d.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	notifytest.Await(t, "the will", func() bool { return slices.Equal(sub.On("sensed/north/status"), []string{"online", "offline"}) })
}

func TestOnlyARealHubIsNoTest(t *testing.T) {
	t.Parallel()
	broker := notifytest.NewMosquitto(t, "").Start()
	sub := broker.Subscribe()
	for topic, more := range map[string]string{"sensed/hub/": "--rehearsal=false", "sensed/hub/test/": "--rehearsal"} {
		d := startDaemon(t, nil, "hub", "--nats-listen", "127.0.0.1:0", "--mqtt", "mqtt://"+broker.Addr, "--channels", "127.350", more)
		d.await(topic, func() bool { return strings.Contains(sub.Latest()[topic+"channel/127.350"], `"state":"unknown"`) })
		d.stop()
	}
}

func TestAReplayedRecordingIsATest(t *testing.T) {
	t.Parallel()
	broker := notifytest.NewMosquitto(t, "").Start()
	sub := broker.Subscribe()
	d := startDaemon(t, nil, "run", "--radio", "file:"+saveText(t, "site_127M_250k.cu8", strings.Repeat("\x7f\x80", 50_000)), "--station", "north", "--mqtt", broker.Addr)
	d.await("the test's topics", func() bool { return sub.Latest()["sensed/north/test/status"] == "online" })
	if d.status().Simulated || sub.On("sensed/north/status") != nil {
		t.Errorf("%+v, with %q", d.status(), sub.Latest())
	}
}

func TestNotifySendsATestWithTheDaemonsSettings(t *testing.T) {
	t.Parallel()
	// The standard library's test certificate is for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	save := func(kind string, der []byte) string {
		return saveText(t, "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	cert, passwords, secure := save("CERTIFICATE", lender.Certificate().Raw), filepath.Join(t.TempDir(), "passwords"), spareAddr(t)
	if out, err := notifytest.Command(t, "mosquitto_passwd", "-c", "-b", passwords, "ann", "s3cret word").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	hook, broker := notifytest.NewHook(t), notifytest.NewMosquitto(t, fmt.Sprintf("password_file %s\nlistener %s 127.0.0.1\ncertfile %s\nkeyfile %s",
		passwords, strings.TrimPrefix(secure, "127.0.0.1:"), cert, save("PRIVATE KEY", key))).Start()
	sub := broker.Subscribe()
	settings := saveText(t, "sensed.toml", fmt.Sprintf("center = '127M'\nstation = 'north'\nwebhook = %q\nmqtt = 'mqtts://ann@%s'\nmqtt_ca = %q\n",
		hook.URL+notifytest.MattermostPath, secure, cert))

	out, err := sensedCommand(t, nil, "notify", "--config", settings, "--mqtt-password-file", saveText(t, "password", "\ufeffs3cret word\r\n")).CombinedOutput()
	if want := "webhook: it took the test message, in the format text\nmqtt: it took the test message, on sensed/north/alert\n"; err != nil || string(out) != want {
		t.Fatalf("%v: %s", err, out)
	}
	notifytest.Await(t, "the message", func() bool { return len(sub.Latest()) > 0 })
	if n := notices(t, sub.On("sensed/north/alert"))[0]; !n.Test || n.EventType != "test" || len(sub.Latest()) != 1 || !strings.HasPrefix(hook.Posts()[0].Shown, "[TEST]") {
		t.Errorf("got %q and %+v", sub.Latest(), hook.Posts())
	}
	line := refusal(t, []string{"SENSED_MQTT_PASSWORD=s3cret"}, "notify", "--config", settings, "--webhook", "http://"+spareAddr(t)+"/s3cret")
	if !strings.Contains(line, "webhook: connection refused") || !strings.Contains(line, "mqtt: it did not let sensed in") || strings.Contains(line, "s3cret") {
		t.Errorf("with a dead webhook and a wrong password: %s", line)
	}
}

// NATS is a real broker that has only MQTT 3.1.1.
func TestABrokerWithoutMQTT5IsNamedAsSuch(t *testing.T) {
	t.Parallel()
	options := &server.Options{
		ServerName: "old", Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
		MQTT: server.MQTTOpts{Host: "127.0.0.1", Port: server.RANDOM_PORT},
	}
	broker, err := server.NewServer(options)
	if err != nil {
		t.Fatal(err)
	}
	broker.Start()
	defer broker.Shutdown()
	if !broker.ReadyForConnections(time.Minute) {
		t.Fatal("the broker did not start")
	}
	if line := refusal(t, nil, "notify", "--mqtt", fmt.Sprint("127.0.0.1:", options.MQTT.Port)); !strings.Contains(line, "it does not speak MQTT 5") {
		t.Error(line)
	}
}

func TestBadReceiversGetOneLineWithoutTheSecret(t *testing.T) {
	t.Parallel()
	secret := saveText(t, "secret", "s3cret")
	for args, want := range map[string]string{
		"":                                       "nowhere to send",
		"--webhook ntfy.example/s3cret":          "https://ntfy.sh/TOPIC",
		"--webhook http://127.0.0.1/%zs3cret":    "web address",
		"--webhook http://a:s3cret@127.0.0.1":    "--webhook-file",
		"--webhook-file http://127.0.0.1/s3cret": "not the URL itself",
		"--webhook-file " + secret:               "web address",
		"--webhook-token-file " + secret:         "give its URL",
		"--webhook http://127.0.0.1/s3cret --webhook-format xml":                                   "json or text",
		"--webhook http://127.0.0.1 --webhook-token-file " + saveText(t, "token", "Bearer s3cret"): "without the word Bearer",
		"--webhook http://127.0.0.1 --webhook-token-file s3cret":                                   "not the token itself",
		"--mqtt ann@127.0.0.1 --mqtt-password-file s3cret":                                         "not the password itself",
		"--mqtt mqtt://a:s3cret@127.0.0.1":                                                         "--mqtt-password-file",
		"--mqtt mqtt://a:s3cret#@127.0.0.1":                                                        "broker's address",
		"--mqtt ws://127.0.0.1":                                                                    "broker's address",
		"--mqtt mqtt://127.0.0.1:99999":                                                            "broker's address",
		"--mqtt mqtt://127.0.0.1/a/+":                                                              "topics cannot begin",
		"--mqtt 127.0.0.1 --mqtt-password-file " + secret:                                          "no user",
		"--mqtt mqtts://127.0.0.1 --mqtt-ca " + secret:                                             "no certificate",
		"--config " + saveText(t, "sensed.toml", "webhook: http://127.0.0.1/s3cret"):               "write key = value",
		"--config " + saveText(t, "sensed.toml", "web_hook = 's3cret'"):                            "line 1: web_hook: no such setting",
	} {
		if line := refusal(t, nil, strings.Fields("notify "+args)...); !strings.Contains(line, want) || strings.Contains(line, "s3cret") {
			t.Errorf("%s: %q should mention %q", args, line, want)
		}
	}
	// These only read the settings, so nothing is sent.
	for _, f := range []notifyFlags{{Webhook: "http://hook.invalid", WebhookTokenFile: secret}, {MQTT: "ann@broker.invalid", MQTTPasswordFile: secret}} {
		_, inClear := f.receivers(false)
		if _, private := f.receivers(true); inClear == nil || !strings.Contains(inClear.Error(), "--private-network") || private != nil {
			t.Errorf("%+v gave %v, and on a private network %v", f, inClear, private)
		}
	}
}
