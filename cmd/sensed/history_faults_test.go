package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/store/clip"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
)

// releasedHistory returns a directory with what the released sensed left when it was killed, log and all. It holds releasedCalls
// on 126.950: an analysis with a list that labels the channel, and then a run without the list.
func releasedHistory(t *testing.T) (dir string) {
	dir = t.TempDir()
	for _, suffix := range []string{"", "-wal"} {
		content, err := os.ReadFile("../../internal/store/history/testdata/released.db" + suffix)
		if err == nil {
			err = os.WriteFile(history.Path(dir, true)+suffix, content, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// releasedCalls and releasedBusyS are what the released sensed reports of releasedHistory.
const releasedCalls, releasedBusyS = 65, 129.515

func quietScene(t *testing.T) string {
	return "sim:" + saveText(t, "quiet.toml", "center = \"127M\"\nrate = \"250k\"\nduration_s = 1\n")
}

func (d *process) storedCalls() []api.Transmission {
	var page struct{ Transmissions []api.Transmission }
	d.getJSON("/api/v1/transmissions?limit=1000", &page)
	return page.Transmissions
}

func TestAReleasedHistoryOpensWhole(t *testing.T) {
	dir := releasedHistory(t)
	check := func() reportRow {
		t.Helper()
		got := reportRows(t, dir)
		if len(got) != 1 || got[0].Transmissions != releasedCalls || got[0].BusyS != releasedBusyS {
			t.Fatalf("%+v", got)
		}
		return got[0]
	}
	check()
	d := startDaemon(t, nil, "run", "--radio", quietScene(t), "--data-dir", dir)
	d.await("the first write", func() bool { return d.scrape("sensed_history_size_bytes") > 0 })
	if n := len(d.storedCalls()); n != releasedCalls {
		t.Errorf("%d calls are served", n)
	}
	if d.stop(); strings.Contains(d.log(), "damage") || !strings.HasPrefix(check().Label, "Shannon") {
		t.Errorf("it was taken for damaged, or the label is lost: %+v", check())
	}
}

func TestADamagedHistoryIsReportedSalvagedAndAlerted(t *testing.T) {
	dir := releasedHistory(t)
	content, _ := os.ReadFile(history.Path(dir, true))
	// Page 42 holds nine of the analysis's calls.
	clear(content[41*2048:][:2048])
	if err := os.WriteFile(history.Path(dir, true), content, 0o600); err != nil {
		t.Fatal(err)
	}
	d := startDaemon(t, nil, "run", "--radio", quietScene(t), "--data-dir", dir)
	d.await("the alert", func() bool { return d.scrape("sensed_alert_active", event.AlertHistoryDamaged) == 1 })
	var served report.Occupancy
	d.getJSON("/api/v1/occupancy", &served)
	lost := releasedCalls - len(d.storedCalls())
	// The count is the least that were lost. The call that was on air at the kill is in no index, and so hides one.
	if lost != 9 || served.Damage.LostCalls != 8 || d.scrape("sensed_history_damaged_records") != 8 {
		t.Errorf("%d calls are lost, and the API says %v", lost, served.Damage)
	}
	if err := os.Remove(filepath.Join(dir, served.Damage.KeptAs)); err != nil {
		t.Fatal(err)
	}
	d.await("the alert to clear", func() bool { return d.scrape("sensed_alert_active", event.AlertHistoryDamaged) == 0 })
	d.stop()

	content, _ = os.ReadFile(history.Path(dir, true))
	clear(content[:2048])
	if err := os.WriteFile(history.Path(dir, true), content, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := sensedCommand(t, nil, "report", "--active", "--data-dir", dir).CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("129.515")) || !bytes.Contains(out, []byte("found damaged")) {
		t.Errorf("without a daemon: %v: %s", err, out)
	}
}

func TestHistoryIsReadOnAReadOnlyOrFullDisk(t *testing.T) {
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		t.Skip("this user cannot have a disk of its own: it takes unshare and user namespaces")
	}
	for _, files := range []string{"*.db*", "*.db"} {
		for _, spoil := range []string{`mount -o remount,ro "$1"`, `{ cat /dev/zero > "$1/filling" 2> /dev/null; true; }`} {
			from, dir := releasedHistory(t), t.TempDir()
			onDisk := func(args ...string) *exec.Cmd {
				cmd := sensedCommand(t, nil, append(args, "--data-dir", dir)...)
				script := `mount -t tmpfs -o size=1m none "$1" && cp "$0"/` + files + ` "$1" && ` + spoil + ` && shift && exec "$@"`
				cmd.Path, _ = exec.LookPath("unshare")
				cmd.Args = append([]string{"unshare", "-rm", "sh", "-c", script, from, dir}, cmd.Args...)
				return cmd
			}
			// The run's calls are in the log.
			want, busyS := releasedCalls, "129.515"
			if files == "*.db" {
				want, busyS = 59, "117.630"
			}
			if out, err := onDisk("report", "--active").CombinedOutput(); err != nil || !bytes.Contains(out, []byte(busyS)) {
				t.Errorf("%s, %s: %v: %s", files, spoil, err, out)
			}
			d := launchDaemon(t, onDisk("run", "--radio", quietScene(t), "--listen", "127.0.0.1:0"))
			d.await("the alert", func() bool { return strings.Contains(d.log(), event.AlertStorageFull) })
			_, d.url, _ = strings.Cut(d.log(), " url=")
			d.url, _, _ = strings.Cut(d.url, " ")
			if n := len(d.storedCalls()); n != want {
				t.Errorf("%s, %s: %d calls are served", files, spoil, n)
			}
			d.stop()
		}
	}
}

func TestAStoppedReplayKeepsTheAnalysisAndClipsStayListed(t *testing.T) {
	dir, data := t.TempDir(), filepath.Join(t.TempDir(), "scene.sigmf")
	for i, args := range [][]string{{"simulate", historyScene(t, 40), data}, {"analyze", data, "--data-dir", dir}, {"analyze", data, "--data-dir", dir}} {
		if out, err := sensedCommand(t, nil, args...).CombinedOutput(); err != nil || bytes.Contains(out, []byte("has replaced")) != (i == 2) {
			t.Fatalf("%v: %s", err, out)
		}
	}
	d := startDaemon(t, nil, "run", "--radio", "file:"+data, "--speed", "max", "--data-dir", dir, "--clips", "126.950")
	d.await("the replay to count", func() bool { return strings.Contains(d.log(), "has replaced") })
	d.stop()

	d = startDaemon(t, nil, "run", "--radio", "file:"+data, "--speed", "0.1", "--data-dir", dir)
	var list struct {
		Enabled bool
		Clips   []clip.Clip
	}
	if d.getJSON("/api/v1/clips", &list); list.Enabled || len(list.Clips) != 6 {
		t.Fatalf("%+v", list)
	}
	if status, _ := d.get(list.Clips[0].AudioURL); status != 200 {
		t.Errorf("a clip gave %d", status)
	}
	d.stop()
	if got := reportRows(t, dir, "--channel", "126.950"); len(got) != 1 || got[0].Transmissions != 6 || !strings.Contains(d.log(), "keeps the recording's earlier result") {
		t.Errorf("%+v", got)
	}
}

func TestThePrintedReportHasEveryColumn(t *testing.T) {
	b, dir := openBrowser(t), t.TempDir()
	list := saveText(t, "list.csv", "frequency,label\n126.950,"+strings.Repeat("Anflugkontrolle", 3)+"\n")
	d, _, _ := playOut(t, "--radio", "sim:"+historyScene(t, 40), "--channels", list, "--data-dir", dir)
	d.stop()
	page, err := sensedCommand(t, nil, "report", "--format", "html", "--data-dir", dir).Output()
	if err != nil {
		t.Fatal(err)
	}
	// The print rules apply, in the 190 mm that Chromium's margins leave of an A4 sheet.
	b.do(chromedp.EmulateViewport(718, 1000), chromedp.Navigate("file://"+saveText(t, "report.html", strings.Replace(string(page), "@media print", "@media all", 1))))
	if right := evaluate[float64](b, `Math.max(...[...document.querySelectorAll("td")].map(e => e.getBoundingClientRect().right))`); right < 600 || right > 718 {
		t.Errorf("the tables end at %v px", right)
	}
}
