package band

import (
	"strings"
	"testing"
)

func TestSearch(t *testing.T) {
	var listed []Channel
	for name, label := range map[string]string{
		"118.1": "Zürich Tower North", "120.225": "Zürich Tower", "119.0": "Tromsø / Ground", "119.1": "Großenhain Ground",
		"119.2": "Łódź", "119.3": "İzmir", "119.4": "121.5", "119.5": "東京 Runway 27", "132.005": "Narrow",
	} {
		c, err := ParseChannel(name)
		if err != nil {
			t.Fatal(err)
		}
		c.Label = label
		listed = append(listed, c)
	}
	plan, err := NewPlan(136e6, 138e6, 0, listed)
	if err != nil {
		t.Fatal(err)
	}
	// An exact match is marked with !.
	for text, want := range map[string]string{
		"127.355": "127.350!", "127.36": "127.360!", " 127,355 MHz": "127.350!", "132.8333": "132.835!", "132": "132.005!", "137.5": "137.500!",
		"127.352": "127.340 127.350 127.360", "137.51": "137.500", "121.5": "121.500! 119.400", "150": "",
		"ZURICH  tower": "120.225! 118.100", "Zu\u0308rich": "118.100 120.225", "north zür": "118.100", "ground": "119.000! 119.100",
		"tromso": "119.000!", "grossenhain": "119.100", "lodz": "119.200!", "izmir": "119.300!", "東京": "119.500", "27": "119.500",
		"": "", " ": "", "\u0308": "", ".*": "", "\xff": "",
	} {
		var got []string
		for _, m := range Search(plan.Channels, text) {
			got = append(got, m.Name+map[bool]string{true: "!"}[m.Exact])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %v, want %s", text, got, want)
		}
	}
}
