package band

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each sample has the same three channels, and one outside the airband.
const (
	rtlAirbandSample = `# freq = 120.0;
fft_size = 1024; devices:
({ type = "rtlsdr"; index = 0; centerfreq = 119.2; /* freq = 120.1; */
   channels: (
     { freq = 118.5; label = "Tower"; outputs: ({ type = "icecast"; name = "Feed"; }); }, // freq = 120.2;
     { freq = 120.3; disable = true; },
     { freq = "145.5M"; modulation = "nfm"; });
 },
 { mode = "scan"; channels: ({ freqs = ("132833.333k"); labels = ("Zürich " "Radar", "Spare"); }); },
 { disable = TRUE; channels: ({ freq = 120.4; }); },
 { channels: ({ freq = 119000000; outputs: ({ type = "icecast"; name = "Ground"; }); }); });`
	sdrSharpSample = `<?xml version="1.0" encoding="utf-16"?>
<ArrayOfMemoryEntry xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <MemoryEntry><IsFavourite>true</IsFavourite><Name>Tower</Name><GroupName>Air</GroupName><Frequency>118500000</Frequency></MemoryEntry>
  <MemoryEntry><Name>Time</Name><Frequency>125000</Frequency><Shift>-125000000</Shift></MemoryEntry>
  <!-- <MemoryEntry><Frequency>120000000</Frequency></MemoryEntry> -->
  <MemoryEntry><Name>Z&#252;rich Radar</Name><Frequency> 132833300 </Frequency><CenterFrequency>133000000</CenterFrequency></MemoryEntry>
  <MemoryEntry><Name>Ground</Name><Frequency>119000000</Frequency></MemoryEntry>
</ArrayOfMemoryEntry>`
	openWebRXSample = `[{"name": "Tower", "frequency": 118500000, "modulation": "am", "description": "Not this", "scannable": true},
{"name": "Z\u00fcrich Radar", "frequency": "132833333"}, {"name": "Time", "frequency": 125000}, {"name": "", "description": "Ground", "frequency": 1.19e8}]`
	radioReferenceSample = `"Frequency Output","Frequency Input","FCC Callsign",Agency/Category,Description,"Alpha Tag","PL Output Tone",Mode,Tag
118.500000,0.00000,KAB1,"Airport, North","Local control",Tower,CSQ,AM,Aircraft
151.040000,159.19500,KAB2,County,Roads,Roads,"123.0 PL",FM,"Public Works"
132.835000,0.00000,,Centre,"High sector","Zürich Radar",,AM,Aircraft
119.000000,0.00000,KAB3,Airport,Ground,,,AM,Aircraft`
	seeYouSample = `name,code,country,lat,lon,elev,style,rwdir,rwlen,rwwidth,freq,desc
* A comment
"Bridge","BR",CH,4710.000N,00810.000E,400m,14,,,,,"Not 120.000"
"Tower","TW",CH,4711.000N,00811.000E,410m,5,130,800m,30m,118.500,"Field"
"Meadow","ME",CH,4712.000N,00812.000E,420m,3,120,300m,,"000.000",
"Zürich Radar","ZR",CH,4713.000N,00813.000E,430m,2,,,,"132.835",
"Beacon","VO",CH,4714.000N,00814.000E,440m,9,,,,114.850,
"Ground","GR",CH,4715.000N,00815.000E,450m,2,125,,,119.000,
-----Related Tasks-----
"Task","a","b","c","d","e","f","g","h","i","Tower"
ObsZone=0,Style=2,R1=500m`
)

func TestOtherProgramsListsLoad(t *testing.T) {
	want := []Channel{
		{Name: "118.500", FrequencyHz: 118.5e6, Label: "Tower"},
		{Name: "132.835", FrequencyHz: 132833333, Label: "Zürich Radar"},
		{Name: "119.000", FrequencyHz: 119e6, Label: "Ground"},
	}
	_, waypoints, _ := strings.Cut(seeYouSample, "\n")
	for name, text := range map[string]string{
		"RTLSDR-Airband": rtlAirbandSample, "SDR#": sdrSharpSample, "OpenWebRX": openWebRXSample, "RadioReference": radioReferenceSample, "SeeYou": seeYouSample,
		"a scan list":             `devices:({mode="scan";channels:({freq=120.0;freqs=[118.5,132.835,162.55,119.0];labels=["Tower","Zürich Radar","Weather","Ground"];});});`,
		"SeeYou without a header": waypoints, "SeeYou's other header": "Title,Code,Country,Latitude,Longitude,Elevation,Style,Direction,Length,Width,Frequency,Description\n" + waypoints,
		"a title in brackets": "[Home]\n118.5,Tower\n132.835,Zürich Radar\n145.5,Ham\n119.0,Ground",
	} {
		if list := mustRead(t, strings.ReplaceAll(text, "\n", "\r\n")); !slices.Equal(inAirband(list), want) || len(list.Faults) > 0 || len(list.Rows) != 4 {
			t.Errorf("%s: got %+v", name, list)
		}
	}
}

func TestOtherProgramsFaultsAreNamedByLine(t *testing.T) {
	for text, want := range map[string]int{
		strings.Replace(rtlAirbandSample, "132833.333k", "132845k", 1): 9, strings.Replace(sdrSharpSample, "132833300", "", 1): 6,
		strings.Replace(openWebRXSample, `"132833333"`, "null", 1): 2, strings.Replace(seeYouSample, "132.835", "132.845", 1): 6,
		"devices:({channels:({freqs=(118.5,119.0);\nlabels=(\"a\");});});": 2,
	} {
		if faults := mustRead(t, text).Faults; len(faults) != 1 || faults[0].Line != want {
			t.Errorf("%.40q: got %v, want one on line %d", text, faults, want)
		}
	}
}

func TestAFilesPlaceAndNameAreUsed(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.conf": "devices: ({ channels: (\n  @include \"tower.conf\"\n); });", "tower.conf": `{ freq = 118.5; label = "Tower"; }`,
		"absent.conf": `@include "nowhere.conf"`, "folder.conf": `@include "."`, "many.conf": strings.Repeat("@include \"empty\"\n", maxIncludes+1), "empty": "", "old.IMG": "\x00\x11\x85",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if list, err := LoadList(filepath.Join(dir, "main.conf"), nil); err != nil || !slices.Equal(list.Rows, []Channel{{Name: "118.500", FrequencyHz: 118.5e6, Label: "Tower"}}) {
		t.Errorf("got %+v, %v", list, err)
	}
	for name, want := range map[string]string{"absent.conf": `"nowhere.conf" is not a file`, "folder.conf": "is not a file", "many.conf": "over 1000 files", "old.IMG": "CHIRP"} {
		if _, err := LoadList(filepath.Join(dir, name), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		zipStart + "\x00xl/workbook.xml": "xlsx", zipStart + "mimetypeapplication/vnd.oasis.opendocument.spreadsheet": "ods", zipStart: "zip archive",
		"%PDF-1.7\n118.500 Tower": "PDF", "SQLite format 3\x00": "SQLite", "\x11\x85\x00\xffchirp\xeeimg\x00\x01e30=": "CHIRP radio image", "\x1f\x8b\x08": "gzip",
		"<?xml version=\"1.0\"?>\n<playlist>118.500</playlist>": `XML of the kind "playlist", which is not supported`,
		"<!DOCTYPE html>\n<p>118.500 Tower":                     "HTML", "{\\rtf1 118.500 Tower}": "RTF", "f=118500000,m=AM,d=Tower": "PortaPack",
		"[118.5, 119.0]": "JSON with no OpenWebRX", `[{"mhz": 118.5}]`: "JSON with no OpenWebRX", `{"channels": [118.5]}`: "JSON with no SDR++", "[{\"name\":\n": "line 2",
		"- name: Tower\n  frequency: 118.5\n": "YAML", "[tower]\nfreq = 118.5\n": "INI", "AC D\nAF 118.500\nDP 47:10:00 N 008:10:00 E": "OpenAir",
		"// Mine\n" + openWebRXSample: "other text before it",
		"freqs = (118.5, 119.0);":     "only a part", "devices: ({\nchannels: ({ freq = 118.5 ": "line 2", "devices: ({ disable = true; });": "no channel that is enabled",
		sdrSharpSample[:300]: "line 4", "name,code,country,lat,lon,elev,style,rwdir\nField,F,CH,4711.000N,00811.000E,410m,5,130": "lists no channel",
	} {
		if list, err := readList(strings.NewReader(text), "", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %+v and %v, want %q", text, list, err, want)
		}
	}
}
