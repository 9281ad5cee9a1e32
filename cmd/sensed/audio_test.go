package main

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// talkScene has a broadcast on 127.050, and a short call on 126.925 as it begins.
const talkScene = `
center = "127.004M"
rate = "250k"
[[signal]]
frequency = "127.05M"
cn0_dbhz = 62
[[signal]]
frequency = "126.925M"
start_s = 0.5
duration_s = 1.5
cn0_dbhz = 62
`

func startTalking(t *testing.T, flags ...string) *process {
	return startDaemon(t, nil, append([]string{"run", "--radio", "sim:" + saveText(t, "talk.toml", talkScene)}, flags...)...)
}

// listen returns the body of a request for audio, once its headers have come.
func (d *process) listen(query string) io.ReadCloser {
	d.t.Helper()
	reply, err := http.Get(d.url + "/api/v1/audio?" + query)
	if err != nil || reply.StatusCode != http.StatusOK {
		d.t.Fatal(reply, err)
	}
	d.t.Cleanup(func() { reply.Body.Close() })
	return reply.Body
}

func TestFFmpegDecodesLiveAudio(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		t.Skip("ffmpeg is not on PATH: make test installs it")
	}
	d := startTalking(t, "--speed", "3")
	decode := func(channels string) (rms float64) {
		var complaints bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "ffmpeg", "-nostdin", "-v", "error", "-i", d.url+"/api/v1/audio?channel="+channels, "-t", "3", "-ar", "16000", "-f", "f32le", "-")
		cmd.Stderr = &complaints
		out, err := cmd.Output()
		sound := make([]float32, 3*16000)
		if _, short := binary.Decode(out, binary.LittleEndian, sound); err != nil || short != nil || complaints.Len() > 0 {
			t.Fatalf("got %d bytes, %v and %s", len(out), err, &complaints)
		}
		for _, v := range sound {
			rms += float64(v*v) / float64(len(sound))
		}
		return math.Sqrt(rms)
	}
	if busy, idle := decode("127.025,127.050"), decode("127.025"); busy < 0.05 || idle != 0 {
		t.Errorf("a busy channel has an rms of %g, and an idle one %g", busy, idle)
	}
	d.await("the listeners to be gone", func() bool { return d.scrape("sensed_audio_listeners") == 0 })
}

func TestAudioIsRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	d := startTalking(t)
	for query, want := range map[string]string{
		"": "channel is missing", "channel=tower": "not in the plan", "channel=133.000": "no radio covers 133.000", "channel=listed": "lists no channels",
	} {
		if status, body := d.get("/api/v1/audio?" + query); status != http.StatusUnprocessableEntity || !strings.Contains(string(body), want) {
			t.Errorf("%q gives %d and %s", query, status, body)
		}
	}
	if reply, err := http.Head(d.url + "/api/v1/audio?channel=all"); err != nil || reply.Header.Get("Content-Type") != "audio/wav" {
		t.Error(reply, err)
	}
	// One listener reads nothing, and holds up neither the other's end nor the exit.
	d.listen("channel=127.050")
	reading := d.listen("channel=133.000&channel=127.050")
	d.stop()
	if sound, err := io.ReadAll(reading); err != nil || !bytes.HasPrefix(sound, []byte("RIFF")) {
		t.Errorf("got %d bytes and %v", len(sound), err)
	}
}

func TestStrangersListenOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	for flags, allowed := range map[string]bool{
		"--public": false, "--public --audio": true, "--no-audio": false,
		"--public --config " + saveText(t, "on.toml", "audio = true"): true, "--config " + saveText(t, "off.toml", "audio = false"): false,
	} {
		d := startTalking(t, strings.Fields(flags)...)
		reply, err := http.Head(d.url + "/api/v1/audio?channel=127.050")
		if err != nil || (reply.StatusCode == http.StatusOK) != allowed || d.status().Audio != allowed {
			t.Errorf("%s gives %v and %v", flags, reply, err)
		}
		d.stop()
	}
	web, _ := passwordConfig(t)
	d := startTalking(t, "--public", "--web-config", web)
	if status, _ := d.get("/api/v1/audio?channel=127.050"); status != http.StatusUnauthorized {
		t.Errorf("a stranger gets the status %d", status)
	}
	d.logIn()
	d.listen("channel=127.050")
}

// tapSpeaker measures what reaches the browser's output: window.loudness() is its peak over the last quarter second.
const tapSpeaker = `{
	const connect = AudioNode.prototype.connect;
	let analyser;
	AudioNode.prototype.connect = function (to) {
		if (to instanceof AudioDestinationNode) connect.call(this, analyser = new AnalyserNode(this.context));
		return connect.call(this, to);
	};
	window.loudness = () => {
		const samples = new Float32Array(2048);
		if (analyser?.context.state === "running") analyser.getFloatTimeDomainData(samples);
		return Math.max(...samples);
	};
	true
}`

func TestPagePlaysWhatIsClicked(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	d := startTalking(t, "--clips", "126.925")
	listeners := func(want float64) {
		d.await("the page to start or stop listening", func() bool { return d.scrape("sensed_audio_listeners") == want })
	}
	click := func(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }
	// The banner moves the page as it comes and goes, which a pointer would race with.
	press := func(selector string) { b.do(chromedp.SendKeys(chromedp.CSS(selector), kb.Enter)) }
	b.do(chromedp.Navigate(d.url))
	evaluate[bool](b, tapSpeaker)
	b.sees("#recent tr", "126.925")
	d.await("the clip", func() bool { return d.scrape("sensed_clips_total") == 1 })

	// A call that has ended is played from its clip, and then its channel is listened to.
	click("#recent a")
	b.sees("#channel-sound", "clip")
	b.await("loudness() > 0.1")
	b.sees("#channel-sound", "Waiting for a call")
	b.await("loudness() === 0")
	b.closeChannel()
	listeners(0)

	// The history plays a channel that was heard, and a call, until it is left.
	b.visit("view=history")
	b.sees("#discoveries tr[data-key='127.050']", "Voice")
	click("#discoveries tr[data-key='127.050'] a")
	b.sees("#heard-sound", "Hearing 127.050")
	b.await("loudness() > 0.1")
	b.back()
	listeners(0)
	click("#records tbody a")
	b.sees("#call-sound", "clip")
	b.await("loudness() > 0.1")
	b.sees("#call-sound", "Waiting for a call")
	b.visit("")
	listeners(0)

	click("#on-air a")
	b.sees("#channel-sound", "Hearing 127.050")
	b.await("loudness() > 0.1")
	click("dialog [aria-label=Listen]")
	listeners(0)
	press("dialog [aria-label^=Follow]")
	b.closeChannel()
	b.sees("#following", "Following 127.050Hearing 127.050")
	b.await("loudness() > 0.1")
	press("[aria-label='Stop listening']")
	listeners(0)

	// Having been turned off, a click stays quiet.
	press("#on-air a")
	b.sees("dialog h2", "127.050")
	b.await(`document.querySelector("dialog [aria-label=Listen]").ariaPressed === "false"`)
	b.closeChannel()
	press("[aria-label='Listen to every channel']")
	b.sees("#following", "every channelHearing 127.050")
	b.expectClean(false)
}
