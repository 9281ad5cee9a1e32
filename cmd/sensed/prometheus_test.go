package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/internal/notify/notifytest"
)

const (
	deployDir      = "../../deploy"
	fleetDashboard = deployDir + "/grafana/dashboards/fleet.json"

	stationTarget, hubTarget = "127.0.0.1:11837", "127.0.0.1:11838"
)

// prometheusTool finds a program that make has unpacked, or one that is installed.
func prometheusTool(t *testing.T, name string) string {
	t.Helper()
	for _, place := range []string{"../../.tools/prometheus/usr/bin/" + name, name} {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	t.Skipf("%s is absent: make test unpacks it", name)
	return ""
}

func promtool(t *testing.T, stdin []byte, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), prometheusTool(t, "promtool"), args...)
	cmd.Stdin = bytes.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %q: %v\n%s", args, err, out)
	}
}

func TestPrometheusConfigurationAndRules(t *testing.T) {
	t.Parallel()
	promtool(t, nil, "check", "config", deployDir+"/prometheus/prometheus.yml")
	promtool(t, nil, "test", "rules", deployDir+"/prometheus/rules_test.yml")
}

func TestEveryKindOfAlertHasAPrometheusRule(t *testing.T) {
	rules, err := os.ReadFile(deployDir + "/prometheus/rules.yml")
	if err != nil {
		t.Fatal(err)
	}
	// SensedRadioDown goes by the radio's own metrics.
	covered := event.AlertRadioDown
	for _, match := range regexp.MustCompile(`kind=~"(.*?)"`).FindAllSubmatch(rules, -1) {
		covered += "|" + string(match[1])
	}
	for _, kind := range event.AlertKinds() {
		if !regexp.MustCompile("^(" + covered + ")$").MatchString(kind) {
			t.Errorf("no rule fires on %s", kind)
		}
	}
}

// startPrometheus runs the shipped configuration at a quicker pace, and returns its URL. d is at target, and nothing at the other one.
func startPrometheus(t *testing.T, d *process, target string) string {
	t.Helper()
	shipped, err := os.ReadFile(deployDir + "/prometheus/prometheus.yml")
	if err != nil {
		t.Fatal(err)
	}
	rules, _ := filepath.Abs(deployDir + "/prometheus/rules.yml")
	if !bytes.Contains(shipped, []byte(target)) {
		t.Fatalf("prometheus.yml does not scrape %s", target)
	}
	unused := spareAddr(t)
	config := strings.NewReplacer(target, strings.TrimPrefix(d.url, "http://"), stationTarget, unused, hubTarget, unused,
		"15s", "1s", "rules.yml", rules).Replace(string(shipped))
	server := &process{t: t}
	cmd := exec.CommandContext(t.Context(), prometheusTool(t, "prometheus"), "--config.file", saveText(t, "prometheus.yml", config),
		"--storage.tsdb.path", t.TempDir(), "--web.listen-address", "127.0.0.1:0")
	cmd.Stderr = server
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait() // The context has killed it.
		if t.Failed() {
			t.Logf("Prometheus's log:\n%s", server.log())
		}
	})
	listening := regexp.MustCompile(`(?s)"Listening on".*?address=(127\.0\.0\.1:[1-9]\d*)\s.*Server is ready`)
	server.await("Prometheus to listen", func() bool { return listening.MatchString(server.log()) })
	return "http://" + listening.FindStringSubmatch(server.log())[1]
}

// askPrometheus returns the labels of the series that give a number for expr.
func askPrometheus(t *testing.T, base, expr string, instant bool) (series []map[string]string) {
	t.Helper()
	path, form := "/api/v1/query", url.Values{"query": {expr}}
	if now := time.Now().Unix(); !instant {
		path += "_range"
		form["start"], form["end"], form["step"] = []string{fmt.Sprint(now - 30)}, []string{fmt.Sprint(now)}, []string{"1"}
	}
	response, err := http.PostForm(base+path, form)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Error string
		Data  struct {
			Result []struct {
				Metric map[string]string
				Value  []any
				Values [][]any
			}
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Error != "" {
		t.Fatalf("%s: %v %s", expr, err, reply.Error)
	}
	for _, r := range reply.Data.Result {
		if !instant {
			r.Value = r.Values[len(r.Values)-1]
		}
		if v, err := strconv.ParseFloat(r.Value[1].(string), 64); err == nil && v-v == 0 {
			series = append(series, r.Metric)
		}
	}
	return series
}

func TestEveryDashboardQueryReturnsDataFromTheDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for several scrapes")
	}
	t.Parallel()
	prometheusTool(t, "prometheus")
	const label = `<script>"a"\n</script>`
	d := startDaemon(t, nil, "demo", "--webhook", notifytest.NewHook(t).URL, "--channels", saveText(t, "list.csv", "126.425;"+label+"\n"))
	files, _ := filepath.Glob(deployDir + "/grafana/dashboards/*.json")
	ask := checkDashboards(t, d, stationTarget, slices.DeleteFunc(files, func(file string) bool { return file == fleetDashboard }))
	if got := ask(`sensed_channel_info{channel="126.425"}`, true)[0]["label"]; got != label {
		t.Errorf("Prometheus has the label %q, want %q", got, label)
	}
}

func TestEveryFleetQueryReturnsDataFromANetwork(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for several scrapes")
	}
	prometheusTool(t, "prometheus")
	checkDashboards(t, startDaemon(t, nil, "demo", "--stations", "2"), hubTarget, []string{fleetDashboard})
}

// checkDashboards scrapes d until every query of the files has data, and returns a way to ask for more.
func checkDashboards(t *testing.T, d *process, target string, files []string) func(expr string, instant bool) []map[string]string {
	t.Helper()
	base := startPrometheus(t, d, target)
	if len(files) == 0 {
		t.Fatal("there are no dashboards")
	}
	ask := func(expr string, instant bool) (series []map[string]string) {
		d.await("data for "+expr, func() bool { series = askPrometheus(t, base, expr, instant); return len(series) > 0 })
		return series
	}
	for _, file := range files {
		var board struct {
			Templating struct {
				List []struct{ Name, Type, Query string }
			}
			Panels []struct {
				Title   string
				Targets []struct {
					Expr    string
					Instant bool
				}
			}
		}
		text, _ := os.ReadFile(file)
		if err := json.Unmarshal(text, &board); err != nil || len(board.Panels) == 0 {
			t.Fatalf("%s has no panels: %v", file, err)
		}
		// The variables are filled as Grafana fills them: each from its own query.
		values := map[string]string{"__range": "10m", "__rate_interval": "1m", "__interval": "1s"}
		fill := func(expr string) string { return os.Expand(expr, func(name string) string { return values[name] }) }
		for _, v := range board.Templating.List {
			if v.Type == "query" {
				selector := strings.TrimSuffix(strings.TrimPrefix(v.Query, "label_values("), ", "+v.Name+")")
				values[v.Name] = ask(fill(selector), true)[0][v.Name]
			}
		}
		for _, panel := range board.Panels {
			if len(panel.Targets) == 0 {
				t.Errorf("%s: %s has no query", file, panel.Title)
			}
			for _, target := range panel.Targets {
				ask(fill(target.Expr), target.Instant)
			}
		}
	}
	_, metrics := d.get("/metrics")
	promtool(t, metrics, "check", "metrics")
	return ask
}
