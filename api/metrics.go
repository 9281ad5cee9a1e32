package api

import (
	"maps"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"sensed/detect/event"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("sensed_"+name, help, labels, nil)
}

var (
	channelBusy          = describe("channel_busy_seconds_total", "Time for which the channel was busy.", "channel")
	channelObserved      = describe("channel_observed_seconds_total", "Time for which the channel was known to be busy or idle.", "channel")
	channelTransmissions = describe("channel_transmissions_total", "Transmissions that started on the channel.", "channel")
	channelState         = describe("channel_state", "1 for the channel's present state, 0 for the others.", "channel", "state")
	channelUnknown       = describe("channel_unknown", "1 for the reason why the channel is unknown, 0 for the others.", "channel", "reason")
	channelSensitivity   = describe("channel_sensitivity_dbhz", "The weakest 2 s call that would be heard on the channel now.", "channel")
	channelFrequency     = describe("channel_frequency_hertz", "Centre of the channel.", "channel")
	channelInfo          = describe("channel_info", "1, with the label that the list gives the channel.", "channel", "label")
	seriesEvicted        = describe("channel_series_evicted_total", "Channels that lost their series to the cap.")

	bandChannels       = describe("channels", "Channels of the whole plan in each state.", "state")
	bandUnknown        = describe("channels_unknown", "Channels of the whole plan that are unknown for each reason.", "reason")
	bandBusy           = describe("band_busy_seconds_total", "Busy time, summed over all channels.")
	bandObserved       = describe("band_observed_seconds_total", "Observed time, summed over all channels.")
	bandTransmissions  = describe("transmissions_total", "Transmissions that started on any channel.")
	recentForgotten    = describe("transmissions_forgotten_total", "Transmissions pushed out of the list in memory.")
	artefactsBegun     = describe("artefacts_total", "Things heard and rejected, by reason.", "reason")
	artefactsOngoing   = describe("artefacts_ongoing", "Things being rejected now, by reason.", "reason")
	artefactsForgotten = describe("artefacts_forgotten_total", "Artefacts pushed out of the list in memory.")
	isSimulated        = describe("simulated", "1 if the signals are simulated.")

	radioUp             = describe("radio_up", "1 while samples are flowing.", "radio")
	radioSamples        = describe("radio_samples_total", "Samples read from the radio.", "radio")
	radioDropped        = describe("radio_dropped_samples_total", "Samples known to be lost, in the radio or for want of CPU.", "radio")
	radioGaps           = describe("radio_gaps_total", "Breaks in the samples, whether or not their length is known.", "radio")
	radioReopens        = describe("radio_reopens_total", "Attempts to open the radio again.", "radio")
	radioLastSample     = describe("radio_last_sample_timestamp_seconds", "When samples were last processed.", "radio")
	radioCenter         = describe("radio_center_hertz", "Centre of the tuning.", "radio")
	radioRate           = describe("radio_rate_hertz", "Sample rate.", "radio")
	radioHops           = describe("radio_hops", "Parts of the band that the radio visits in turn; 0 while it is parked.", "radio")
	radioRetunes        = describe("radio_retunes_total", "Retunes of a radio that hops.", "radio")
	radioSettle         = describe("radio_settle_seconds", "Time discarded after each retune.", "radio")
	radioRevisit        = describe("radio_revisit_seconds", "Longest time between visits to a hop.", "radio")
	radioGain           = describe("radio_gain_db", "Gain in force.", "radio")
	radioNoise          = describe("radio_noise_dbfs", "Noise over the whole span.", "radio")
	radioClipped        = describe("radio_clipped_ratio", "Share of values at the converter's limits.", "radio")
	radioOverloaded     = describe("radio_overloaded", "1 while clipping makes the quiet channels unknown.", "radio")
	radioNonlinear      = describe("radio_nonlinear", "1 while strong signals make intermodulation products.", "radio")
	radioImage          = describe("radio_image_db", "How far below a signal its IQ image lay before it was cancelled.", "radio")
	radioPPM            = describe("radio_ppm", "Estimated frequency error, in parts per million.", "radio")
	radioPPMUncertainty = describe("radio_ppm_uncertainty", "Standard deviation of that estimate.", "radio")
	radioPPMVerified    = describe("radio_ppm_verified", "1 while enough carriers agree on the frequency error.", "radio")

	streamClients = describe("stream_clients", "WebSocket clients connected.")
	streamDropped = describe("stream_dropped_clients_total", "WebSocket clients dropped for reading too slowly.")
	streamRefused = describe("stream_refused_clients_total", "WebSocket clients refused at the cap.")

	spectrumClients = describe("spectrum_clients", "Requests and subscriptions for which spectra are being made.")
	spectrumRefused = describe("spectrum_refused_clients_total", "Spectrum clients refused at the cap.")
)

func metricsHandler(b *Board) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	labels := prometheus.Labels{}
	if b.simulated {
		// This keeps simulated series apart from real ones at the same address.
		labels["simulated"] = "true"
	}
	prometheus.WrapRegistererWith(labels, registry).MustRegister(collector{b})
	if b.history.History != nil {
		prometheus.WrapRegistererWith(labels, registry).MustRegister(historyCollector{b.history.History})
	}
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}

// collector reads the board at each scrape.
type collector struct{ board *Board }

// Describe describes nothing, as series come and go.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	counter := func(d *prometheus.Desc, v float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, v, labels...)
	}
	gauge := func(d *prometheus.Desc, v float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, v, labels...)
	}
	c.board.collectAlerts(out)
	c.board.collectClips(out)
	c.board.collectNetwork(counter, gauge)
	f := c.board.figures()
	for _, ch := range f.channels {
		counter(channelBusy, ch.BusyS, ch.Name)
		counter(channelObserved, ch.ObservedS, ch.Name)
		counter(channelTransmissions, float64(ch.transmissions), ch.Name)
		gauge(channelFrequency, ch.FrequencyHz, ch.Name)
		gauge(channelInfo, 1, ch.Name, ch.Label)
		for state := range event.Busy + 1 {
			gauge(channelState, bit(ch.State == state), ch.Name, state.String())
		}
		for reason := range event.Jammed + 1 {
			gauge(channelUnknown, bit(ch.State == event.Unknown && ch.reason == reason), ch.Name, reason.String())
		}
		if ch.sensitivityDBHz != nil {
			gauge(channelSensitivity, *ch.sensitivityDBHz, ch.Name)
		}
	}
	for reason, n := range f.unknownFor {
		gauge(bandUnknown, float64(n), event.UnknownReason(reason).String())
	}
	for state, n := range f.inState {
		gauge(bandChannels, float64(n), event.State(state).String())
	}
	counter(seriesEvicted, float64(f.evicted))
	counter(bandBusy, f.busyS)
	counter(bandObserved, f.observedS)
	counter(bandTransmissions, float64(f.transmissions))
	counter(recentForgotten, float64(f.forgotten))
	for reason, n := range f.artefactsBegun {
		counter(artefactsBegun, float64(n), reason)
		gauge(artefactsOngoing, float64(f.artefactsOngoing[reason]), reason)
	}
	counter(artefactsForgotten, float64(f.artefactsForgotten))
	gauge(isSimulated, bit(c.board.simulated))
	gauge(streamClients, float64(f.clients))
	counter(streamDropped, float64(f.dropped))
	counter(streamRefused, float64(f.refused))
	viewers, refused := c.board.spectra.counts()
	gauge(spectrumClients, float64(viewers))
	counter(spectrumRefused, float64(refused))
	for _, r := range f.radios {
		gauge(radioUp, bit(r.State == RadioUp), r.Name)
		counter(radioSamples, float64(r.Samples), r.Name)
		counter(radioDropped, float64(r.DroppedSamples), r.Name)
		counter(radioGaps, float64(r.Gaps), r.Name)
		counter(radioReopens, float64(r.Reopens), r.Name)
		gauge(radioCenter, r.CenterHz, r.Name)
		gauge(radioRate, r.RateHz, r.Name)
		gauge(radioClipped, r.Clipped, r.Name)
		gauge(radioOverloaded, bit(r.Overloaded), r.Name)
		gauge(radioNonlinear, bit(r.Nonlinear), r.Name)
		gauge(radioPPM, r.Calibration.PPM, r.Name)
		gauge(radioPPMUncertainty, r.Calibration.UncertaintyPPM, r.Name)
		gauge(radioPPMVerified, bit(r.Calibration.Verified), r.Name)
		gauge(radioHops, float64(r.Hopping.Hops), r.Name)
		if r.Hopping.Hops > 0 {
			counter(radioRetunes, float64(r.Hopping.Retunes), r.Name)
			gauge(radioSettle, r.Hopping.SettleS, r.Name)
			gauge(radioRevisit, r.RevisitS, r.Name)
		}
		if r.ImageDB != 0 {
			gauge(radioImage, r.ImageDB, r.Name)
		}
		if !r.LastSample.IsZero() {
			gauge(radioLastSample, float64(r.LastSample.UnixMilli())/1e3, r.Name)
		}
		if r.GainDB != nil {
			gauge(radioGain, *r.GainDB, r.Name)
		}
		if r.NoiseDBFS != nil {
			gauge(radioNoise, *r.NoiseDBFS, r.Name)
		}
	}
}

// figures is a copy of what a scrape needs, taken at one instant.
type figures struct {
	channels         []channelFigures
	radios           []Radio
	inState          [event.Busy + 1]int
	unknownFor       [event.Jammed + 1]int
	busyS, observedS float64
	clients          int

	transmissions, forgotten, evicted, dropped, refused uint64

	artefactsBegun, artefactsOngoing map[string]uint64
	artefactsForgotten               uint64
}

type channelFigures struct {
	channel
	reason          event.UnknownReason
	sensitivityDBHz *float64
}

func (b *Board) figures() figures {
	b.mu.Lock()
	defer b.mu.Unlock()
	f := figures{
		radios:        slices.Clone(b.radios),
		transmissions: b.transmissions, forgotten: b.recent.forgotten(), evicted: b.series.evicted,
		clients: len(b.stream.clients), dropped: b.stream.dropped, refused: b.stream.refused,
		artefactsBegun: maps.Clone(b.artefacts.begun), artefactsOngoing: map[string]uint64{}, artefactsForgotten: b.artefacts.forgotten,
	}
	for _, a := range b.artefacts.ongoing {
		f.artefactsOngoing[a.Reason]++
	}
	for _, c := range b.channels {
		f.inState[c.State]++
		f.busyS += c.BusyS
		f.observedS += c.ObservedS
		reason, sensitivityDBHz := b.condition(c)
		if c.State == event.Unknown {
			f.unknownFor[reason]++
		}
		if b.series.has(c) {
			f.channels = append(f.channels, channelFigures{*c, reason, sensitivityDBHz})
		}
	}
	return f
}

func bit(on bool) float64 {
	if on {
		return 1
	}
	return 0
}
