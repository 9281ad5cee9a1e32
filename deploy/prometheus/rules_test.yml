rule_files: [rules.yml]
evaluation_interval: 15s

tests:
  - name: occupancy is busy over observed time, and absent where nothing was observed
    interval: 15s
    input_series:
      - {series: 'sensed_channel_busy_seconds_total{channel="118.500"}', values: 0+2x40}
      - {series: 'sensed_channel_observed_seconds_total{channel="118.500"}', values: 0+8x40}
      - {series: 'sensed_channel_busy_seconds_total{channel="121.500"}', values: 0x40}
      - {series: 'sensed_channel_observed_seconds_total{channel="121.500"}', values: 0x40}
      - {series: sensed_band_busy_seconds_total, values: 0+2x40}
      - {series: sensed_band_observed_seconds_total, values: 0+16x40}
      - {series: sensed_resource_busy_seconds_total, values: 0+15x40}
      - {series: sensed_resource_watched_seconds_total, values: 0+30x40}
      - {series: sensed_band_busy_hertz_seconds_total, values: 0+1125000x40}
      - {series: sensed_band_watched_hertz_seconds_total, values: 0+1500000x40}
    promql_expr_test:
      - expr: channel:sensed_occupancy:ratio_rate5m
        eval_time: 10m
        exp_samples:
          - {labels: 'channel:sensed_occupancy:ratio_rate5m{channel="118.500"}', value: 0.25}
      - expr: instance:sensed_occupancy:ratio_rate5m
        eval_time: 10m
        exp_samples:
          - {labels: 'instance:sensed_occupancy:ratio_rate5m', value: 0.125}
      - expr: instance:sensed_resource_occupancy:ratio_rate5m
        eval_time: 10m
        exp_samples:
          - {labels: 'instance:sensed_resource_occupancy:ratio_rate5m', value: 0.5}
      - expr: instance:sensed_band_occupancy:ratio_rate5m
        eval_time: 10m
        exp_samples:
          - {labels: 'instance:sensed_band_occupancy:ratio_rate5m', value: 0.75}

  - name: a daemon that is gone, one that never came, and one that only restarts
    interval: 15s
    input_series:
      - {series: 'up{job="sensed", instance="gone"}', values: 1 0x10}
      - {series: 'up{job="sensed", instance="never"}', values: 0x11}
      - {series: 'up{job="sensed", instance="back"}', values: 1x6 0 0 1 1}
    alert_rule_test:
      - alertname: SensedDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: sensed, instance: gone}
            exp_annotations: {summary: sensed at gone does not answer.}
          - exp_labels: {severity: critical, job: sensed, instance: never}
            exp_annotations: {summary: sensed at never does not answer.}

  - name: a machine with only a station, which then stops
    interval: 15s
    input_series:
      - {series: 'up{job="sensed", instance="127.0.0.1:11837"}', values: 1x10 0x10}
      - {series: 'up{job="sensed", instance="127.0.0.1:11838"}', values: 0x21}
    alert_rule_test:
      - {alertname: SensedDown, eval_time: 2m, exp_alerts: []}
      - alertname: SensedDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: sensed, instance: "127.0.0.1:11837"}
            exp_annotations: {summary: "sensed at 127.0.0.1:11837 does not answer."}

  - name: a machine with only a hub, which then stops
    interval: 15s
    input_series:
      - {series: 'up{job="sensed", instance="127.0.0.1:11837"}', values: 0x21}
      - {series: 'up{job="sensed", instance="127.0.0.1:11838"}', values: 1x10 0x10}
    alert_rule_test:
      - {alertname: SensedDown, eval_time: 2m, exp_alerts: []}
      - alertname: SensedDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: sensed, instance: "127.0.0.1:11838"}
            exp_annotations: {summary: "sensed at 127.0.0.1:11838 does not answer."}

  - name: a machine with both, whose hub stops
    interval: 15s
    input_series:
      - {series: 'up{job="sensed", instance="127.0.0.1:11837"}', values: 1x21}
      - {series: 'up{job="sensed", instance="127.0.0.1:11838"}', values: 1x10 0x10}
    alert_rule_test:
      - alertname: SensedDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: sensed, instance: "127.0.0.1:11838"}
            exp_annotations: {summary: "sensed at 127.0.0.1:11838 does not answer."}

  - name: a machine on which nothing has ever answered
    interval: 15s
    input_series:
      - {series: 'up{job="sensed", instance="127.0.0.1:11837"}', values: 0x21}
      - {series: 'up{job="sensed", instance="127.0.0.1:11838"}', values: 0x21}
    alert_rule_test:
      - alertname: SensedDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: sensed, instance: "127.0.0.1:11837"}
            exp_annotations: {summary: "sensed at 127.0.0.1:11837 does not answer."}
          - exp_labels: {severity: critical, job: sensed, instance: "127.0.0.1:11838"}
            exp_annotations: {summary: "sensed at 127.0.0.1:11838 does not answer."}

  - name: radios that are down, frozen, lossy or well, and a hub's stations
    interval: 15s
    input_series:
      - {series: 'sensed_radio_up{radio="down"}', values: 0x80}
      - {series: 'sensed_radio_up{radio="frozen"}', values: 1x80}
      - {series: 'sensed_radio_up{radio="well"}', values: 1x80}
      - {series: 'sensed_radio_up{radio="stations"}', values: 1x80}
      - {series: 'sensed_radio_samples_total{radio="stations"}', values: 0x80}
      - {series: 'sensed_radio_up{radio="scene", simulated="true"}', values: 0x80}
      - {series: 'sensed_radio_samples_total{radio="frozen"}', values: 5000x80}
      - {series: 'sensed_radio_samples_total{radio="well"}', values: 0+1000x80}
      - {series: 'sensed_radio_dropped_samples_total{radio="well"}', values: 0+9x80}
      - {series: 'sensed_radio_samples_total{radio="lossy"}', values: 0+1000x80}
      - {series: 'sensed_radio_dropped_samples_total{radio="lossy"}', values: 0+12x80}
    alert_rule_test:
      - alertname: SensedRadioDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, radio: down}
            exp_annotations: {summary: No samples come from down.}
          - exp_labels: {severity: critical, radio: frozen}
            exp_annotations: {summary: No samples come from frozen.}
      - alertname: SensedDroppingSamples
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, radio: lossy}
            exp_annotations: {summary: "lossy loses over 1% of its samples: lower the rate, or free the CPU and USB."}

  - name: the daemon's alerts, also those that no scrape saw active
    interval: 15s
    input_series:
      - {series: 'sensed_alerts_total{instance="pi", kind="emergency_activity"}', values: 0x4 1x60}
      - {series: 'sensed_alerts_total{instance="demo", kind="emergency_activity", simulated="true"}', values: 0x4 1x60}
      - {series: 'sensed_alerts_total{instance="pi", kind="blocked_call"}', values: 0x4 1x60}
      - {series: 'sensed_alerts_total{instance="pi", kind="unlisted_transmitter"}', values: 3x64}
      - {series: 'sensed_alert_active{instance="pi", kind="emergency_beacon", channel="121.500"}', values: _x40 1x20}
      - {series: 'sensed_alert_active{instance="pi", kind="stuck_microphone", channel="118.500"}', values: 1x10 stale}
      - {series: 'sensed_alert_active{instance="pi", kind="carrier_on_guard", channel="121.500"}', values: _x24 1x10 stale}
      - {series: 'sensed_alert_active{instance="hub", kind="station_offline", radio="north"}', values: _x44 1x10}
    alert_rule_test:
      - {alertname: SensedEmergency, eval_time: 1m, exp_alerts: []}
      - alertname: SensedEmergency
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: pi, kind: emergency_activity}
            exp_annotations: {summary: emergency_activity on 121.500 at pi.}
      - alertname: SensedEmergency
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, instance: pi, kind: emergency_beacon}
            exp_annotations: {summary: emergency_beacon on 121.500 at pi.}
      - alertname: SensedCondition
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, instance: pi, kind: stuck_microphone, channel: "118.500"}
            exp_annotations: {summary: "stuck_microphone at pi: see /api/v1/alerts."}
      - {alertname: SensedCondition, eval_time: 4m, exp_alerts: []}
      - alertname: SensedCondition
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, instance: pi, kind: carrier_on_guard, channel: "121.500"}
            exp_annotations: {summary: "carrier_on_guard at pi: see /api/v1/alerts."}
      - alertname: SensedCondition
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, instance: hub, kind: station_offline, radio: north}
            exp_annotations: {summary: "station_offline at hub: see /api/v1/alerts."}
      - alertname: SensedEvent
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: info, instance: pi, kind: blocked_call}
            exp_annotations: {summary: "blocked_call at pi: see /api/v1/alerts."}

  - name: a receiver that stays away or loses alerts is reported, and a short outage is not
    interval: 15s
    input_series:
      - {series: 'sensed_notify_failing{instance="pi", receiver="mqtt"}', values: 1x40}
      - {series: 'sensed_notify_failing{instance="pi", receiver="webhook"}', values: 1x8 0x32}
      - {series: 'sensed_notify_failing{instance="demo", receiver="mqtt", simulated="true"}', values: 1x40}
      - {series: 'sensed_notify_dropped_total{instance="pi", receiver="webhook", record="transmission"}', values: 0+1x40}
      - {series: 'sensed_notify_dropped_total{instance="hub", receiver="webhook", record="alert"}', values: 0x4 1x36}
    alert_rule_test:
      - {alertname: SensedNotificationsFailing, eval_time: 4m, exp_alerts: []}
      - alertname: SensedNotificationsFailing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: pi, receiver: mqtt}
            exp_annotations: {summary: "Alerts do not reach the mqtt receiver of pi: see /api/v1/status."}
          - exp_labels: {severity: warning, instance: hub, receiver: webhook}
            exp_annotations: {summary: "Alerts do not reach the webhook receiver of hub: see /api/v1/status."}
