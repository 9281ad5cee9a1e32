groups:
  # Time that was not observed gives no value, never a zero.
  - name: sensed-occupancy
    rules:
      - record: channel:sensed_occupancy:ratio_rate5m
        expr: rate(sensed_channel_busy_seconds_total[5m]) / (rate(sensed_channel_observed_seconds_total[5m]) > 0)
      - record: instance:sensed_occupancy:ratio_rate5m
        expr: rate(sensed_band_busy_seconds_total[5m]) / (rate(sensed_band_observed_seconds_total[5m]) > 0)
      # These two are the columns of the same names in `sensed report --band`.
      - record: instance:sensed_resource_occupancy:ratio_rate5m
        expr: rate(sensed_resource_busy_seconds_total[5m]) / (rate(sensed_resource_watched_seconds_total[5m]) > 0)
      - record: instance:sensed_band_occupancy:ratio_rate5m
        expr: rate(sensed_band_busy_hertz_seconds_total[5m]) / (rate(sensed_band_watched_hertz_seconds_total[5m]) > 0)
      - record: radio:sensed_dropped_samples:ratio_rate5m
        expr: >-
          rate(sensed_radio_dropped_samples_total[5m])
          / (rate(sensed_radio_dropped_samples_total[5m]) + rate(sensed_radio_samples_total[5m]) > 0)

  # What is simulated raises no alert.
  - name: sensed-alerts
    rules:
      # The shipped targets are a station and a hub. One that has not answered in a week, while another target has, is not in use.
      - alert: SensedDown
        expr: >-
          up{job="sensed"} == 0 unless (
          max_over_time(up{job="sensed", instance=~"127.0.0.1:1183[78]"}[1w]) == 0
          and on (job) max_over_time(up{job="sensed"}[1w]) == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "sensed at {{ $labels.instance }} does not answer."
      # A hub shows its stations as one radio, which never has samples.
      - alert: SensedRadioDown
        expr: >-
          sensed_radio_up{simulated!="true"} == 0
          or rate(sensed_radio_samples_total{simulated!="true"}[1m]) == 0 and sensed_radio_samples_total > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No samples come from {{ $labels.radio }}."
      - alert: SensedDroppingSamples
        expr: radio:sensed_dropped_samples:ratio_rate5m{simulated!="true"} > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.radio }} loses over 1% of its samples: lower the rate, or free the CPU and USB."
      # The counter catches what began and ended between two scrapes.
      - alert: SensedEmergency
        expr: >-
          sum by (job, instance, kind) (sensed_alert_active{kind=~"emergency_.*", simulated!="true"}) > 0
          or sum by (job, instance, kind) (increase(sensed_alerts_total{kind=~"emergency_.*", simulated!="true"}[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.kind }} on 121.500 at {{ $labels.instance }}."
      - alert: SensedCondition
        expr: sensed_alert_active{kind=~"stuck_microphone|carrier_on_guard|interference|broadcast_lost|broadcast_mute|transmitter_weak|transmitter_drift|noise_rise|overload|sample_loss|storage_full|history_damaged|station_offline", simulated!="true"} > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} at {{ $labels.instance }}: see /api/v1/alerts."
      - alert: SensedEvent
        expr: sum by (job, instance, kind) (increase(sensed_alerts_total{kind=~"blocked_call|unlisted_transmitter", simulated!="true"}[5m])) > 0
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.kind }} at {{ $labels.instance }}: see /api/v1/alerts."
      - alert: SensedNotificationsFailing
        expr: >-
          sensed_notify_failing{simulated!="true"} == 1
          or sum without (record) (increase(sensed_notify_dropped_total{record="alert", simulated!="true"}[15m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Alerts do not reach the {{ $labels.receiver }} receiver of {{ $labels.instance }}: see /api/v1/status."
