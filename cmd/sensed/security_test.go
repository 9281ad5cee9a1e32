package main

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/crypto/bcrypt"
)

const testSecret = "correct-horse"

// passwordConfig saves a web configuration in which ann has testSecret.
func passwordConfig(t *testing.T) (path, hash string) {
	made, err := bcrypt.GenerateFromPassword([]byte(testSecret), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	return saveText(t, "web.yml", fmt.Sprintf("basic_auth_users:\n  ann: %s\n", made)), string(made)
}

// logIn checks that the password is needed, and gives it from then on.
func (d *process) logIn() {
	d.t.Helper()
	if status, _ := d.get("/api/v1/status"); status != http.StatusUnauthorized {
		d.t.Errorf("without the password the status is %d", status)
	}
	d.url = strings.Replace(d.url, "//", "//"+url.UserPassword("ann", testSecret).String()+"@", 1)
}

// expectDiscreet stops the daemon, and fails if it has served or logged any of the secrets.
func (d *process) expectDiscreet(secrets ...string) {
	d.t.Helper()
	said := map[string]string{}
	for _, path := range []string{"/metrics", "/api/v1/status", "/api/v1/alerts", "/api/v1/stations"} {
		status, body := d.get(path)
		if said[path] = string(body); status != http.StatusOK {
			d.t.Errorf("%s: status %d", path, status)
		}
	}
	d.stop()
	said["the log"] = d.log()
	for where, text := range said {
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				d.t.Errorf("%s shows %q", where, secret)
			}
		}
	}
}

func TestOtherMachinesNeedAPasswordOrPublic(t *testing.T) {
	t.Parallel()
	open := saveText(t, "web.yml", "http_server_config:\n  http2: false\n")
	for _, command := range [][]string{{"demo"}, {"hub"}, {"demo", "--stations", "2"}} {
		command = append(command, "--listen", ":0")
		if line := refusal(t, nil, command...); !strings.Contains(line, "--web-config") {
			t.Errorf("%q: %s", command, line)
		}
		if line := refusal(t, nil, append(command, "--web-config", open)...); !strings.Contains(line, "lets anyone in") {
			t.Errorf("%q: %s", command, line)
		}
	}
}

func TestPasswordsCrossOnlyAPrivateNetworkInClear(t *testing.T) {
	t.Parallel()
	web, _ := passwordConfig(t)
	passwords, env := saveText(t, "passwords", "north="+testSecret+"\nhub="+testSecret), []string{passwordVariable + "=" + testSecret}
	// 0.0.0.0 counts as off loopback, yet leads only to this machine.
	open := strings.Replace(spareAddr(t), "127.0.0.1", "0.0.0.0", 1)
	const run, local = "run --radio sim:noise --rate 250k ", " --listen 127.0.0.1:0"
	embed, join, send := "hub --passwords "+passwords+" --nats-listen "+open, "hub --nats "+open, run+"--station north --hub "+open
	serve := " --listen :0 --web-config " + web
	for command, remedy := range map[string]string{
		embed + local: "--tls-cert", join + local: "tls://" + open, send + local: "tls://" + open,
		run + "--station north --hub tls://" + open + "," + open + local: "tls://" + open,
		run + serve: "tls_server_config", "demo --public" + serve: "tls_server_config", "hub --nats-listen 127.0.0.1:0" + serve: "tls_server_config",
	} {
		if line := refusal(t, env, strings.Fields(command)...); !strings.Contains(line, remedy) || !strings.Contains(line, "--private-network") {
			t.Errorf("%s: %s", command, line)
		}
	}
	private := " --config " + saveText(t, "sensed.toml", "private_network = true")
	for _, c := range [][2]string{
		{embed + serve + " --private-network", "reading the stream"}, {join + local + private, "reading the stream"}, {send + serve + private, "sending to the hub"},
	} {
		d := launchDaemon(t, sensedCommand(t, env, strings.Fields(c[0])...))
		d.await(c[1], func() bool { return strings.Contains(d.log(), c[1]) })
	}
}

func TestHubAndStationKeepTheirSecrets(t *testing.T) {
	t.Parallel()
	const hubSecret = "battery-staple"
	config, hash := passwordConfig(t)
	hub := startDaemon(t, nil, "hub", "--nats-listen", "127.0.0.1:0", "--rehearsal", "--web-config", config, "--passwords", saveText(t, "passwords", "north="+hubSecret+"\n"))
	hub.logIn()
	_, natsURL, _ := strings.Cut(hub.log(), " nats=")
	station := startDaemon(t, []string{passwordVariable + "=" + hubSecret}, "run", "--radio", "sim:noise", "--rate", "250k",
		"--web-config", config, "--hub", strings.Fields(natsURL)[0], "--station", "north")
	station.logIn()
	hub.await("the station at the hub", func() bool {
		_, body := hub.get("/api/v1/stations")
		return strings.Contains(string(body), `"north","online":true,"simulated":true`)
	})
	station.expectDiscreet(testSecret, hash, hubSecret)
	hub.expectDiscreet(testSecret, hash, hubSecret)
}

func TestPageWorksBehindAPassword(t *testing.T) {
	b := openBrowser(t)
	config, _ := passwordConfig(t)
	d := startDaemon(t, nil, "run", "--radio", "sim:noise", "--rate", "250k", "--web-config", config)
	d.logIn()
	b.do(chromedp.Navigate(d.url))
	d.await("the page to subscribe", func() bool {
		return d.scrape("sensed_stream_clients") > 0 && d.scrape("sensed_spectrum_clients") > 0
	})
	b.expectClean(false)
}
