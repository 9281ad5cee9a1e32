package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"

	"sensed/detect/event"
)

// artefacts draws the rate of those whose reason can be interference, if match is "=~", or of the rest, if it is "!~".
func artefacts(title, match string) *timeseries.PanelBuilder {
	var reasons []string
	for _, reason := range event.Reasons() {
		if a := (event.Artefact{Reason: reason, Keyed: true}); a.IsInterference() {
			reasons = append(reasons, string(reason))
		}
	}
	return graph(title, "none", fmt.Sprintf(`60 * rate(sensed_artefacts_total{S, reason%s"%s"}[$__rate_interval])`, match, strings.Join(reasons, "|")), "{{reason}}").Min(0)
}

func interference() *dashboard.DashboardBuilder {
	const lost = "sensed_channel_interference_seconds_total{S}"
	return newDashboard("interference", "What comes in through the antenna and is no call, and the listening time that it costs.").
		WithPanel(signals()).
		WithPanel(figure("Going on now", "none", "sum(sensed_interference_ongoing{S})").Span(5)).
		WithPanel(figure("Channels hidden now", "none", `sum(sensed_channels_unknown{S, reason="interference"})`).Span(5)).
		WithPanel(figure("Events", "none", "sum(increase(sensed_interference_events_total{S}[$__range]))").Span(5).Decimals(0)).
		WithPanel(figure("Channel time lost", "s", "increase(sensed_band_interference_seconds_total{S}[$__range])").Span(5).Description("Summed over all channels.")).
		WithPanel(graph("Going on", "none", "sensed_interference_ongoing{S}", "{{class}}").Min(0).Decimals(0)).
		WithPanel(graph("Events begun", "none", "increase(sensed_interference_events_total{S}[$__rate_interval])", "{{class}}").Min(0).Decimals(0)).
		WithPanel(graph("Time lost by channel", "percentunit", labelled("rate("+lost+"[$__rate_interval])"), "{{channel}} {{label}}").Height(10).Min(0).
			Description("The share of time in which interference would have hidden a call.")).
		WithPanel(ranking("Most time lost", "s", "increase("+lost+"[$__range])")).
		WithPanel(graph("Channels hidden", "none", "rate(sensed_band_interference_seconds_total{S}[$__rate_interval])", "on average").Min(0)).
		WithPanel(artefacts("Artefacts from outside a minute", "=~").
			Description("steady_carrier, steady_noise and interference also count faint spurs and humps of the receiver's own, which make no event."))
}
