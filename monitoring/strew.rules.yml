# Prometheus alert rules for strew. They assume that its scrape job is named "strew".
# The server decides what is an alert, by the thresholds in its [alerts] table, and most rules pass that on.
groups:
  - name: strew
    rules:
      - alert: StrewUnreachable
        expr: up{job="strew"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gives no metrics: it is stopped, or the token is wrong."

      - alert: StrewDataAtStake
        expr: strew_alerts_firing{alert=~"data_lost|mass_deletion|writes_refused|key_source_down|lock_lapsed|cloud_tampered"} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.alert }} is firing: `strew status --check` says more."

      - alert: StrewNeedsAttention
        expr: strew_alerts_firing{alert!~"data_lost|mass_deletion|writes_refused|key_source_down|lock_lapsed|cloud_tampered"} > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.alert }} is firing: `strew status --check` says more."

      - alert: StrewPoolUnreadable
        expr: strew_pool_spare_clouds < 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Too few clouds are up to read all of pool {{ $labels.pool }}."

      - alert: StrewCloudFlaky
        expr: |
          rate(strew_cloud_failures_total[15m]) / sum without (kind) (rate(strew_cloud_requests_total[15m])) > 0.1
            and strew_cloud_up == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Cloud {{ $labels.cloud }} is up, and fails {{ $value | humanizePercentage }} of its calls."

      - alert: StrewKeyServerDown
        expr: strew_key_source_servers_down > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Key source {{ $labels.source }} has {{ $value }} servers down."

      - alert: StrewRequestsFailing
        expr: |
          sum without (operation, status) (rate(strew_requests_total{port="s3", status=~"500|503|507"}[10m]))
            / sum without (operation, status) (rate(strew_requests_total{port="s3"}[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of S3 requests fail on the server's side."

      - alert: StrewWebhookFailing
        expr: increase(strew_webhook_dropped_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The webhook has missed notices: try `strew status --test-webhook`."
