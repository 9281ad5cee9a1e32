package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"

	"sensed/detect/event"
)

func transmitters() *dashboard.DashboardBuilder {
	looks := map[event.Condition]word{
		event.Unidentified: {"Unknown", "text"}, event.Unheard: {"Unheard", "purple"}, event.Sound: {"OK", "green"}, event.Mute: {"Mute", "red"},
		event.Weak: {"Weak", "orange"}, event.Drifting: {"Drifting", "yellow"}, event.AllWeak: {"All weak", "dark-orange"},
	}
	var states []word
	var terms []string
	for i, state := range event.Conditions() {
		states, terms = append(states, looks[state]), append(terms, fmt.Sprintf(`%d * sensed_transmitter_state{S, state="%s"}`, i, state))
	}
	count := func(states string) string {
		return `sum(sensed_transmitter_state{S, state=~"` + states + `"})`
	}
	each := func(title, unit, metric string) *timeseries.PanelBuilder {
		return graph(title, unit, labelled(metric+"{S}"), "{{channel}} {{label}}").FillOpacity(0)
	}
	return newDashboard("transmitters", "Each channel's ground transmitter, against its own past.").
		WithPanel(signals()).
		WithPanel(figure("Sound", "none", count("ok")).Span(5)).
		WithPanel(figure("At fault", "none", count("mute|weak|drifting|all_weak")).Span(5)).
		WithPanel(figure("Unheard", "none", count("unheard")).Span(5).Description("Known from before, but off the air or not yet heard.")).
		WithPanel(figure("Not identified", "none", count("unknown")).Span(5).Description("No ground transmitter has been told from the aircraft.")).
		WithPanel(timeline("State", labelled(strings.Join(terms, " + ignoring (state) ")), "{{channel}} {{label}}").Height(10).PerPage(30).Mappings(words(states...))).
		WithPanel(each("Below the usual level", "dB", "sensed_transmitter_drop_db").Description("What both power and C/N0 have lost. 10 dB raises an alert.")).
		WithPanel(each("From the usual frequency", "hertz", "sensed_transmitter_drift_hertz").Description("Without the drift that the radio's other transmitters share.")).
		WithPanel(each("C/N0", "suffix: dB-Hz", "sensed_transmitter_cn0_dbhz")).
		WithPanel(each("Power", "suffix: dBFS", "sensed_transmitter_power_dbfs").Description("At the radio's reference gain.")).
		WithPanel(each("Frequency error", "hertz", "sensed_transmitter_offset_hertz")).
		WithPanel(each("Depth of modulation", "percentunit", "sensed_transmitter_depth_ratio").Min(0).Max(1)).
		WithPanel(each("Channel noise", "suffix: dBFS/Hz", "sensed_channel_noise_dbfs_hz")).
		WithPanel(each("Since it was last heard", "s", "sensed_transmitter_silent_seconds").Min(0))
}
