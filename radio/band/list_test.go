package band

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func mustRead(t *testing.T, text string, airports ...string) *List {
	t.Helper()
	list, err := readList(strings.NewReader(text), "", airports)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return list
}

func inAirband(list *List) []Channel {
	return slices.DeleteFunc(slices.Clone(list.Rows), func(c Channel) bool { return !InAirband(c.FrequencyHz) })
}

func TestTheFormOfAListChangesNothing(t *testing.T) {
	const clean = "frequency,label\n118.500,Tower\n132.835,Zürich Radar\n119.000,Ground\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	want := []Channel{
		{Name: "118.500", FrequencyHz: 118.5e6, Label: "Tower"},
		{Name: "132.835", FrequencyHz: 132833333, Label: "Zürich Radar"},
		{Name: "119.000", FrequencyHz: 119e6, Label: "Ground"},
	}
	for name, text := range map[string]string{
		"clean": clean, "UTF-16": utf16, "BOM": "\ufeff" + clean, "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"spreadsheet":      "sep=;\r\nMy frequencies;\r\n;\r\nFREQUENCY (MHz);LABEL\r\n118,5;Tower\r\n;\r\n132,835;Zürich Radar\r\n119;Ground\r\n",
		"quoted commas":    "Name,Freq\nTower,\"118,5\"\n\"Zürich\nRadar\",\"132,835\"\nGround,119",
		"bare commas":      "frequency,label\n118,5,Tower\n132,835,Zürich Radar\n119,Ground",
		"no header":        "Frequency list\n\n118.5,Tower\n# a comment\n132.8333, Zürich Radar\n119.0,Ground",
		"numbered":         "1;Tower;118,500\n2;Zürich Radar;132,835\n3;Ground;119,000",
		"channel numbers":  "Channel,Name,Frequency\n1,Tower,118.5\n2,Zürich Radar,132.835\n3,Ground,119",
		"other language":   "Bezeichnung;Frequenz\nTower;118,5\nZürich Radar;132,835\nGround;119",
		"spaces":           "118,500 Tower\nZürich Radar: 132.835 MHz\n119.000 - Ground",
		"grouped hertz":    "frequency_hz|label\n118,500,000|Tower\n132.833.333|Zürich Radar\n１１９ ０００ ０００|Ground",
		"kilohertz":        "kHz\tname\n118500\tTower\n132835\tZürich Radar\n119000\tGround",
		"two tables":       "frequency,label\n118.5,Tower\nfrequency,label\n132.835,Zürich Radar\n119,Ground",
		"our own":          "channel,frequency_hz,label\n118.500,118500000,Tower\n132.835,132833333,Zürich Radar\n119.000,119000000,Ground",
		"space and quotes": "\"frequency\" , \"label\"\n\"118.5\" , \"Tower\"\n\"132.835\" , \"Zürich Radar\"\n\"119\" , \"Ground\"",
	} {
		if list := mustRead(t, text); !slices.Equal(list.Rows, want) || len(list.Faults) > 0 || list.Untunable > 0 {
			t.Errorf("%s: got %+v", name, list)
		}
	}
}

func TestEachFormatGivesWhatItHolds(t *testing.T) {
	tower := Channel{Name: "118.500", FrequencyHz: 118.5e6, Label: "Tower"}
	wide, priority, all := tower, tower, tower
	wide.WidthHz, priority.Priority = 25e3, true
	all.WidthHz, all.Priority, all.Continuous = 8333, true, true
	const marks = `{"Tower": {"frequency": 118500000.0, "bandwidth": 25000.0, "mode": 2}, "RFID": {"frequency": 125000.0}}`
	for text, want := range map[string]Channel{
		"continuous;priority;width;frequency;label\nYes;x;8,33;118,5;Tower\n;;;145,5;Ham":        all,
		"118.5,Tower,8.33,yes,yes\n145.5,Ham":                                                    all,
		"Location,Name,Frequency,TStep,Skip\n0,Tower,118.500000,25.00,P\n1,Ham,145.500000,5.00,": priority,
		"# Tag name ; color\nAir ; #c0c0c0\n\n# Frequency ; Name ; Modulation ; Bandwidth; Tags\n" +
			"  125000; \"RFID; AM ; 5000; Untagged\n 118500000; Tower ; AM ; 25000; Air,Local\n": wide,
		"# Frequency ; Name ; Modulation ; Bandwidth; Tags\n125000;RFID;AM;5000;\n118500000;\"Tower\";AM;25000;\n": wide,
		`{"bookmarks": ` + marks + `}`: wide,
		`{"selectedList": "Air", "lists": {"Air": {"showOnWaterfall": true, "bookmarks": ` + marks + `}}}`: wide,
	} {
		if list := mustRead(t, text); !slices.Equal(inAirband(list), []Channel{want}) || len(list.Rows) != 2 || len(list.Faults) > 0 {
			t.Errorf("%q: got %+v", text, list)
		}
	}
}

func TestFaultsAreNamedByLine(t *testing.T) {
	for text, want := range map[string][]int{
		"frequency,label,priority\n118.5,\"a\nb\"\n\n118.045,c\n,d\n119.1,\"e\n1.19E+08,f\n120.1,g,maybe": {5, 6, 8, 9},
		"n/a,Tower\n118.5,Ground": {1},
		"{\"bookmarks\": {\n\"a\": {\"frequency\": 118500000},\n\"b\": {\"frequency\": 118504000}}}": {3},
	} {
		var lines []int
		for _, f := range mustRead(t, text).Faults {
			lines = append(lines, f.Line)
		}
		if !slices.Equal(lines, want) {
			t.Errorf("%q: faults on lines %v, want %v", text, lines, want)
		}
	}
}

func TestListsThatGiveNothingAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "lists no channel", "PK\x03\x04\x00": "not text", "frequency,label\n0,None": "no row (of 1)", "118.045": "line 1",
		"{\n\"bookmarks\": ": "line 2", "{}": "no SDR++ bookmarks", "airport,frequency\nEGLL,118.5": `no airport "KJFK"`,
		`{"bookmarks":{` + strings.Repeat(`"a":{},`, maxListLines): "200000 keys",
		"118.5\n" + strings.Repeat("118.5,", 1<<20):                "line 2 is over 32 KiB",
		strings.Repeat(strings.Repeat("118.5,", 5000)+"\n", 270):   "500000 cells",
		strings.Repeat("x", maxListBytes+1):                        "over 8 MiB", strings.Repeat("\n", maxListLines+1): "200000 lines",
	} {
		if _, err := readList(strings.NewReader(text), "", []string{"KJFK"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestPublicLists(t *testing.T) {
	const dir = "../../../shared/data/lists/"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the public lists are absent:", err)
	}
	for _, c := range []struct {
		file, airport            string
		rows, faults, continuous int
	}{
		{"airport-frequencies.csv", "", 27718 - 31, 31, 0},
		{"airport-frequencies.csv", "egll", 13, 0, 2},
		{"chirp_us_aviation.csv", "", 42, 0, 0},
	} {
		list, err := LoadList(dir+c.file, strings.Fields(c.airport))
		if err != nil {
			t.Fatal(err)
		}
		rows := len(inAirband(list))
		continuous := len(slices.DeleteFunc(inAirband(list), func(c Channel) bool { return !c.Continuous }))
		if rows != c.rows || len(list.Faults) != c.faults || continuous != c.continuous {
			t.Errorf("%+v: got %d rows, %d faults and %d continuous", c, rows, len(list.Faults), continuous)
		}
	}
}

func TestDuplicatesMerge(t *testing.T) {
	got := Merge(mustRead(t, "118.005,Tower\n118.000,Ground,,yes\n118.000,Tower").Rows)
	want := []Channel{{Name: "118.005", FrequencyHz: 118e6, Label: "Tower / Ground", Listed: true, Priority: true}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAWideChannelCoversUnlistedNeighbours(t *testing.T) {
	plain, _ := NewPlan(126e6, 128e6, 0, nil)
	plan := plain.Relist(mustRead(t, "frequency,width\n127.000,25\n127.010,\n127.100,10\n127.205,\n").Rows)
	for hz, want := range map[float64]string{
		126.9876e6: "127.000", 126.9874e6: "126.985", 127.004e6: "127.000", 127.007e6: "127.010", 127.1045e6: "127.110", 127.2e6: "127.205",
	} {
		if got := plan.Channels[plan.Covering(hz)].Name; got != want {
			t.Errorf("%v is on %s, want %s", Hz(hz), got, want)
		}
	}
	if !slices.Equal(plan.Relist(nil).Channels, plain.Channels) {
		t.Error("an empty list does not restore the plan")
	}
}

func FuzzReadList(f *testing.F) {
	for _, seed := range []string{
		"frequency;label\n118,5;\"a\"", "118,5,a,25,x", "a 118.5 b", `{"bookmarks":{"a":{"frequency":118500000}}}`,
		rtlAirbandSample, sdrSharpSample, openWebRXSample, radioReferenceSample, seeYouSample,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "@include") {
			t.Skip("it would open any file that the fuzzer names; libconfig's own target has includes")
		}
		if list, err := readList(strings.NewReader(text), "", nil); err == nil {
			for _, row := range list.Rows {
				if c, err := ParseChannel(row.Name); err != nil || c.FrequencyHz != row.FrequencyHz || row.Label != cleanLabel(row.Label) {
					t.Errorf("got %+v", row)
				}
			}
		}
	})
}
