package band

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func names(p *Plan) string {
	var all []string
	for _, c := range p.Channels {
		all = append(all, c.Name)
	}
	return strings.Join(all, " ")
}

func TestAGridHasAnOriginAndGivesWayToAList(t *testing.T) {
	for _, c := range []struct {
		grid       Grid
		list, want string
	}{
		{Grid{12.5e3, 446.00625e6}, "", "445.98125 445.99375 446.00625 446.01875 446.03125 446.04375 446.05625"},
		{Grid{12.5e3, 6250}, "446.01875", "445.98125 445.99375 446.00625 446.01875 446.03125 446.04375 446.05625"},
		{Grid{}, "118.5\n145.5\n446.025,,5", "445.975 446.000 446.025 446.050"},
		{Grid{}, "446.00625", "445.975 446.00625 446.025 446.050"},
		{Grid{}, "446.00625,,12.5\n446.01875,,10\n446.03125,,10", "445.975 446.000 446.00625 446.01875 446.03125 446.050"},
		{Grid{}, "446.11,,200", "445.975 446.000 446.110"},
	} {
		var listed []Channel
		if c.list != "" {
			listed = mustRead(t, c.list).Rows
		}
		if plan, err := c.grid.Plan(445.98e6, 446.06e6, listed); err != nil || names(plan) != c.want {
			t.Errorf("%+v with %q: got %s, %v", c.grid, c.list, names(plan), err)
		}
	}
}

func TestAListedChannelKeepsItsWidth(t *testing.T) {
	plan, _ := NewPlan(145e6, 146e6, 0, mustRead(t, "frequency,width\n145.505,12.5\n145.800,110").Rows)
	for hz, want := range map[float64]string{145.498e6: "145.475", 145.499e6: "145.505", 145.511e6: "145.505", 145.512e6: "145.525", 145.746e6: "145.800", 145.744e6: "145.725"} {
		if got := plan.Channels[plan.Covering(hz)].Name; got != want {
			t.Errorf("%v is on %s, want %s", Hz(hz), got, want)
		}
	}
	if widthHz, offsetHz := plan.WidthHz(145.76e6), plan.OffsetHz(145.506e6); widthHz != 110e3 || offsetHz != 1e3 {
		t.Errorf("got a width of %g and an offset of %g", widthHz, offsetHz)
	}
}

func TestChannelsShareOutTheSpanWhateverTheList(t *testing.T) {
	rng := rand.New(rand.NewPCG(18, 1))
	for range 200 {
		var listed []Channel
		for range rng.IntN(30) {
			c := gridChannel(136.9e6 + 500*float64(rng.IntN(1400)))
			if c.WidthHz = []float64{0, 500, 12.5e3, 200e3}[rng.IntN(4)]; !InAirband(c.FrequencyHz) {
				listed = append(listed, c)
			}
		}
		grid := Grid{[]float64{6250, 12500, 25e3}[rng.IntN(3)], 3125}
		plan, _ := grid.Plan(136.9e6, 137.7e6, listed)
		part, _ := grid.Plan(137.2e6, 137.4e6, listed)
		if i := slices.IndexFunc(part.Channels, func(c Channel) bool { return !plan.Has(c.FrequencyHz) }); i >= 0 {
			t.Fatalf("two tunings disagree on %s", part.Channels[i].Name)
		}
		for i := Count + 1; i < len(plan.Channels); i++ {
			c, edges := plan.Channels[i], plan.Edges(i)
			if !edges.Contains(c.FrequencyHz) || math.Abs(edges.LowHz-plan.Edges(i-1).HighHz) > 1 || plan.Covering((edges.LowHz+edges.HighHz)/2) != i {
				t.Fatalf("%s has %+v, after %+v", c.Name, edges, plan.Edges(i-1))
			}
		}
	}
}

func TestOtherBandsLeaveAnAirbandPlanAlone(t *testing.T) {
	want, _ := NewPlan(118e6, 120.4e6, 0, mustRead(t, "118.5,Tower,25").Rows)
	got, _ := Grid{}.Plan(118e6, 120.4e6, mustRead(t, "118.5,Tower,25\n117.95,VOR\n243.0,Guard\n446.00625").Rows)
	if !slices.Equal(got.Channels, want.Channels) || !got.SameChannels(want) {
		t.Error("the plans differ")
	}
}

func TestAFrequencyIsReadRightlyOrRefused(t *testing.T) {
	for want, texts := range map[string][]string{
		"446.00625": {"446.00625", "446006.25", "446006250", "446.00625M", "446.00625 MHz", "446006.25kHz", "0.44600625 GHz", "4.4600625e8"},
		"1090.000":  {"1090.000", "1090M", "1.09G", "1090000k", "1090000000"},
		"5.680":     {"5.68", "5680k", "5680000"},
		"0.1185":    {"118.5k", "0.1185"},
		"":          {"1090", "5680", "1296.2", "1090000", "0", "5 Hz", "200G"},
	} {
		for _, text := range texts {
			if c, err := ParseChannel(text); c.Name != want || (err != nil) != (want == "") {
				t.Errorf("%q gives %q, %v", text, c.Name, err)
			}
		}
	}
	if c, err := ParseListItem("500"); err == nil {
		t.Errorf("half of 118,500 gives %+v", c)
	}
}

func TestListsOfOtherBandsLoadInAnyForm(t *testing.T) {
	want := []Channel{{Name: "446.00625", FrequencyHz: 446006250, Label: "PMR 1"}, {Name: "1296.200", FrequencyHz: 1296.2e6, Label: "Calling"}}
	for _, text := range []string{
		"446.00625,PMR 1\n1296.200,Calling", "446,00625;PMR 1\n1296,2 MHz;Calling", "PMR 1: 446.00625 MHz\n1.2962 GHz Calling", "My list\n1;PMR 1;446,00625\n2;Calling;1296,200",
		"Channel,Name,Frequency (MHz)\n1,PMR 1,446.00625\n120,Calling,1296.2", "kHz\tname\n446006.25\tPMR 1\n1296200\tCalling", "frequency,label\n446,00625,PMR 1\n1296.200,Calling",
		"Location,Name,Frequency,rToneFreq,Skip\n1,PMR 1,446.00625,123.0,\n2,Calling,1296.2,127.3,", "channel,frequency_hz,label\n446.00625,446006250,PMR 1\n1296.200,1296200000,Calling",
	} {
		if list := mustRead(t, text); !slices.Equal(list.Rows, want) || len(list.Faults) > 0 {
			t.Errorf("%q: got %+v", text, list)
		}
	}
	for _, cell := range []string{"5680", "1,090 MHz", "446,006 kHz", "4.46E+08"} {
		if list := mustRead(t, "frequency;label\n145.5;Ham\n"+cell+";Doubtful"); len(list.Rows) != 1 || len(list.Faults) != 1 {
			t.Errorf("%q: got %+v", cell, list)
		}
	}
}
