package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// occupancy is busy over observed time for a "channel" or the "band", and absent where nothing was observed.
func occupancy(of, selector, window string) string {
	return fmt.Sprintf("rate(sensed_%[1]s_busy_seconds_total%[2]s[%[3]s]) / (rate(sensed_%[1]s_observed_seconds_total%[2]s[%[3]s]) > 0)", of, selector, window)
}

// occupancyColours gives 0% a colour of its own. Grafana's one-hue schemes begin at the panel's background, which is also what a gap shows.
func occupancyColours() *dashboard.ThresholdsConfigBuilder {
	return dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps([]dashboard.Threshold{
		{Color: "blue"}, {Value: new(0.001), Color: "light-yellow"}, {Value: new(0.1), Color: "semi-dark-yellow"}, {Value: new(0.3), Color: "orange"}, {Value: new(0.6), Color: "dark-red"},
	})
}

func band() *dashboard.DashboardBuilder {
	return newDashboard("band", "Which channels are in use, and how much.").
		WithPanel(signals()).
		WithPanel(figure("Busy now", "none", `sum(sensed_channels{S, state="busy"})`)).
		WithPanel(figure("Idle now", "none", `sum(sensed_channels{S, state="idle"})`)).
		WithPanel(figure("Unknown now", "none", `sum(sensed_channels{S, state="unknown"})`).Description("Not tuned, lost or overloaded.")).
		WithPanel(figure("Calls", "none", "sum(increase(sensed_transmissions_total{S}[$__range]))").Decimals(0)).
		WithPanel(figure("Alerts", "none", "sum(increase(sensed_alerts_total{S}[$__range]))").Decimals(0)).
		WithPanel(timeline("Occupancy by channel", labelled("channel:sensed_occupancy:ratio_rate5m{S}"), "{{channel}} {{label}}").
			Description("Busy over observed time, in 5 minutes. Blue was observed and idle. A gap was not observed.").
			Height(14).Unit("percentunit").Min(0).Max(1).ShowValue(common.VisibilityModeNever).MergeValues(false).PerPage(30).MaxDataPoints(200).
			ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdThresholds)).Thresholds(occupancyColours()).Legend(legendBelow(true))).
		WithPanel(ranking("Busiest channels", "percentunit", occupancy("channel", "{S}", "$__range")).Max(1)).
		WithPanel(ranking("Most calls", "none", "increase(sensed_channel_transmissions_total{S}[$__range])").Decimals(0)).
		WithPanel(graph("Resource and band occupancy", "percentunit", "instance:sensed_resource_occupancy:ratio_rate5m{S}", "resource_occupancy").
			WithTarget(query("instance:sensed_band_occupancy:ratio_rate5m{S}", "band_occupancy").RefId("B").Range()).
			Description("As in a report, over 5 minutes. Resource occupancy counts every channel alike, and band occupancy counts each by its width.").Min(0)).
		WithPanel(graph("Calls a minute", "none", "60 * rate(sensed_transmissions_total{S}[$__rate_interval])", "all channels").Min(0))
}

func channel() *dashboard.DashboardBuilder {
	const state = `max(sensed_channel_state{C, state="idle"}) + 2 * max(sensed_channel_state{C, state="busy"})`
	states := words(word{"Unknown", "text"}, word{"Idle", "blue"}, word{"Busy", "orange"})
	return newDashboard("channel", "One channel's use.").
		WithVariable(variable("channel", "Channel", "sensed_channel_info{S}")).
		WithPanel(signals()).
		WithPanel(figure("Channel", "none", "sensed_channel_info{C}").TextMode(common.BigValueTextModeName).DisplayName("${__field.labels.channel} ${__field.labels.label}")).
		WithPanel(figure("State", "none", state).Mappings(states)).
		WithPanel(figure("Occupancy", "percentunit", occupancy("channel", "{C}", "$__range"))).
		WithPanel(figure("Calls", "none", "increase(sensed_channel_transmissions_total{C}[$__range])").Decimals(0)).
		WithPanel(figure("Time on air", "s", "increase(sensed_channel_busy_seconds_total{C}[$__range])")).
		WithPanel(timeline("State at each scrape", state, "$channel").Mappings(states).
			Description("Calls between scrapes are missing here, but count in every other panel.")).
		WithPanel(graph("Occupancy", "percentunit", occupancy("channel", "{C}", "$__rate_interval"), "busy").Span(24).Min(0).
			WithTarget(query("channel:sensed_occupancy:ratio_rate5m{C}", "over 5 minutes").RefId("B").Range())).
		WithPanel(graph("Calls a minute", "none", "60 * rate(sensed_channel_transmissions_total{C}[$__rate_interval])", "calls").Min(0)).
		WithPanel(graph("Coverage", "percentunit", "rate(sensed_channel_observed_seconds_total{C}[$__rate_interval])", "observed").Min(0).
			Description("The share of time in which the channel was known to be busy or idle.")).
		WithPanel(graph("Time lost to interference", "percentunit", "rate(sensed_channel_interference_seconds_total{C}[$__rate_interval])", "lost").Span(24).Min(0))
}

func station() *dashboard.DashboardBuilder {
	health := words(word{"Down", "red"}, word{"Up", "green"})
	return newDashboard("station health", "The radios, the alerts and the daemon.").
		WithPanel(signals()).
		WithPanel(figure("Daemon", "none", "up{S}").Mappings(health)).
		WithPanel(figure("Radios up", "none", "sum(sensed_radio_up{S})")).
		WithPanel(figure("Since the last sample", "s", "max(timestamp(sensed_radio_last_sample_timestamp_seconds{S}) - sensed_radio_last_sample_timestamp_seconds{S})").Decimals(0)).
		WithPanel(figure("Calibration", "none", "min(sensed_radio_ppm_verified{S})").Mappings(words(word{"Unverified", "orange"}, word{"Verified", "green"}))).
		WithPanel(figure("Uptime", "s", "time() - process_start_time_seconds{S}")).
		WithPanel(timeline("Radios", "sensed_radio_up{S} * (1 + sensed_radio_overloaded{S})", "{{radio}}").
			Mappings(words(word{"Down", "red"}, word{"Up", "green"}, word{"Overloaded", "orange"}))).
		WithPanel(graph("Active alerts", "none", "sum by (kind) (sensed_alert_active{S}) or 0 * sum by (kind) (sensed_alerts_total{S})", "{{kind}}").Min(0).Decimals(0)).
		WithPanel(graph("Alerts raised", "none", "increase(sensed_alerts_total{S}[$__rate_interval])", "{{kind}}").Min(0).Decimals(0)).
		WithPanel(graph("Noise", "suffix: dBFS", "sensed_radio_noise_dbfs{S}", "{{radio}}")).
		WithPanel(graph("Clipped", "percentunit", "sensed_radio_clipped_ratio{S}", "{{radio}}").Min(0)).
		WithPanel(graph("Samples a second", "short", "rate(sensed_radio_samples_total{S}[$__rate_interval])", "{{radio}}").Min(0)).
		WithPanel(graph("Samples lost", "percentunit", "radio:sensed_dropped_samples:ratio_rate5m{S}", "{{radio}}").Min(0)).
		WithPanel(graph("Gaps and reopens", "none", "increase(sensed_radio_gaps_total{S}[$__rate_interval])", "gaps, {{radio}}").Min(0).
			WithTarget(query("increase(sensed_radio_reopens_total{S}[$__rate_interval])", "reopens, {{radio}}").RefId("B").Range())).
		WithPanel(graph("Frequency error", "ppm", "sensed_radio_ppm{S}", "{{radio}}")).
		WithPanel(timeline("Notifications", "sensed_notify_failing{S}", "{{receiver}}").Mappings(words(word{"Working", "green"}, word{"Failing", "red"})).
			Description("Empty without --webhook and --mqtt.")).
		WithPanel(artefacts("The receiver's own artefacts a minute", "!~").Span(8).
			Description("Its faults, and by-products of calls. What comes in through the antenna is on the interference dashboard.")).
		WithPanel(graph("CPU", "percentunit", "rate(process_cpu_seconds_total{S}[$__rate_interval])", "of one core").Span(8).Min(0)).
		WithPanel(graph("Memory", "bytes", "process_resident_memory_bytes{S}", "resident").Span(8).Min(0))
}
