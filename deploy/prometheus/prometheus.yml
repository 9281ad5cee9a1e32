global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: sensed
    static_configs:
      # A station and a hub. rules.yml allows for a machine that runs only one of them.
      - targets: ["127.0.0.1:11837", "127.0.0.1:11838"]

# To be notified, run Alertmanager and name it here.
# alerting:
#   alertmanagers:
#     - static_configs:
#         - targets: ["127.0.0.1:9093"]
