package main

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"sensed/internal/store/clip"
)

func TestPageShowsRecordingAndPagesThroughClips(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	// Seven short calls are followed by one that goes on.
	scene := "center = '127M'\nrate = '250k'\n[[signal]]\nfrequency = '127.05M'\nstart_s = 4\ncn0_dbhz = 60\n"
	for i := range 7 {
		scene += fmt.Sprintf("[[signal]]\nfrequency = %d\nstart_s = %.1f\nduration_s = 1\ncn0_dbhz = 60\n", 126_925_000+i%3*25_000, 0.5+0.6*float64(i))
	}
	d := startDaemon(t, nil, "run", "--radio", "sim:"+saveText(t, "calls.toml", scene), "--clips", "all", "--clip-audio-only")
	d.await("seven clips", func() bool { return len(d.clips()) == 7 })
	clips := d.clips()
	ids := func(from, to int) string { return keysOf(clips[from:to], func(c clip.Clip) string { return c.ID }) }

	b.do(chromedp.Navigate(d.url))
	b.sees("#recording", "Recording 127.050")
	b.lists("#all-clips li", ids(0, 5))
	b.sees("#all-clips li", "Audio only")
	b.press("#all-clips button", "Older")
	b.lists("#all-clips li", ids(5, 7))
	b.sees("#all-clips .pager", "Page 2")
	b.press("#all-clips button", "Newer")
	b.lists("#all-clips li", ids(0, 5))
	b.expectClean(false)
}
