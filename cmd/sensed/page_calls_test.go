package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"sensed/api"
	"sensed/detect/event"
)

// Both runs give their calls the same id and start_s, and the channel has more calls than its view lists.
func TestPageKeepsEachCallThroughARestart(t *testing.T) {
	t.Parallel()
	const perRun = 12
	scene := "center = \"127M\"\nrate = \"128k\"\nduration_s = 26\n"
	for i := range perRun {
		scene += fmt.Sprintf("[[signal]]\nfrequency = \"127.025M\"\nstart_s = %d\nduration_s = 1\ncn0_dbhz = %d\n", 1+2*i, 50+i)
	}
	args := []string{"run", "--radio", "sim:" + saveText(t, "calls.toml", scene), "--speed", "max", "--data-dir", t.TempDir()}
	b, d := openBrowser(t), startDaemon(t, nil, args...)
	b.do(chromedp.Navigate(d.url))
	shows := func(count int) []api.Transmission {
		t.Helper()
		var page struct{ Transmissions []api.Transmission }
		d.await("the calls", func() bool { d.getJSON("/api/v1/transmissions", &page); return len(page.Transmissions) == count })
		b.await(fmt.Sprintf(`document.querySelectorAll("#recent tbody tr").length === %d`, count))
		return page.Transmissions
	}
	shows(perRun)
	d.stop()
	b.sees("#urgent", "No connection")
	b.awaitFailedRequest()
	url := d.url
	d = launchDaemon(t, sensedCommand(t, nil, append(args, "--listen", strings.TrimPrefix(url, "http://"))...))
	d.url = url
	d.await("the daemon to listen", func() bool { return strings.Contains(d.log(), "msg=listening") })
	for _, call := range shows(2 * perRun) {
		evaluate[bool](b, fmt.Sprintf(`(document.querySelector("#recent [data-key='%s'] a").click(), true)`, call.UID))
		b.sees(fmt.Sprintf("#evidence [data-key='%s']", call.UID), call.Start.Format("15:04"))
	}
	b.do(chromedp.Navigate(url + "/?again#channel=127.025&call=gone"))
	b.sees("#evidence", "no longer kept")

	// A call of the first run can come only from the history.
	var oldest api.Transmission
	d.getJSON("/api/v1/transmissions/"+shows(2 * perRun)[2*perRun-1].UID, &oldest)
	if oldest.ID != 1 || oldest.Channel != "127.025" {
		t.Errorf("the oldest call is %+v", oldest)
	}
	b.expectClean(true)
}

func TestPageFollowsAHubsSecondThoughts(t *testing.T) {
	s := openStage(t, nil)
	now := time.Now()
	call := func(id uint64, uid string, agoS int) event.Transmission {
		return event.Transmission{
			ID: id, UID: uid, Channel: s.plan.Channels[0], Kind: "voice", Start: now.Add(-time.Duration(agoS) * time.Second), DurationS: 2,
			Hearers: []event.Hearer{{Station: "north", CN0DBHz: 52}},
		}
	}
	rows := func(uids string) {
		t.Helper()
		s.lists("#channel-calls tbody tr", uids)
		s.lists("#recent tbody tr", uids)
	}
	first, cut, late := call(1, "first", 60), call(2, "cut", 20), call(3, "late", 40)
	cut.Cut = true
	s.whole(first)
	s.whole(cut)
	s.visit("channel=118.000&call=first")
	s.sees("#heard-by", "Heard by north (52 dB-Hz).")
	s.whole(late)
	rows("cut late first")

	first.Hearers = append(first.Hearers, event.Hearer{Station: "<b>south", CN0DBHz: 41}, event.Hearer{Station: "west"})
	s.send(event.Update{Revisions: []event.Revision{{Transmission: first}}})
	s.sees("#heard-by", "Heard by north (52 dB-Hz), <b>south (41 dB-Hz), west.")
	s.sees("#recent [data-key=first]", "by 3")
	first.Withdrawn = true
	s.send(event.Update{Revisions: []event.Revision{{Transmission: first}}})
	s.sees("#evidence", "withdrawn")
	rows("cut late")

	cut.ID, cut.Cut, cut.DurationS = 4, false, 17
	s.send(event.Update{Calls: []event.Call{{Transmission: cut, Resumed: true}}})
	s.lists("#on-air li", "cut")
	s.lists("#channel-calls tbody tr", "cut late")
	s.send(event.Update{Calls: []event.Call{{Transmission: cut, Ended: true}}})
	s.sees("#recent [data-key=cut]", "17.0 s")
	rows("cut late")

	// A call that is too old for any list is fetched by its uid.
	for i := range 101 {
		s.whole(call(uint64(5+i), fmt.Sprint(i), 0))
	}
	s.do(chromedp.Navigate(s.url + "/?again#channel=118.000&call=late"))
	s.sees("#evidence [data-key=late]", "on 118.000")
}
