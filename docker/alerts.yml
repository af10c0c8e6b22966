# Prometheus alerts for Carom. `promtool test rules docker/alerts.test.yml` tests them.
groups:
  - name: carom
    rules:
      - alert: CaromIsDown
        expr: up{job="carom"} == 0
        for: 1m
        annotations:
          summary: The server does not answer, or is still loading its worlds.

      # The bound is a bucket's edge, so the share is exact.
      - alert: CaromTicksAreSlow
        expr: >
          sum without (method, le) (
            rate(carom_request_duration_seconds_bucket{method=~"batch|tick", le="0.008"}[5m]))
          /
          sum without (method) (
            rate(carom_request_duration_seconds_count{method=~"batch|tick"}[5m]))
          < 0.99
        for: 5m
        annotations:
          summary: More than 1 in 100 ticks and batches take over 8 ms, waiting included.

      - alert: CaromTicksOverflow
        expr: increase(carom_overflowed_ticks_total[5m]) > 0
        annotations:
          summary: Ticks close without their events. The log names a world and the limit.

      # Worlds stop growing at seven eighths of the limit.
      - alert: CaromIsNearlyFull
        expr: carom_memory_bytes / (carom_memory_limit_bytes > 0) > 0.8
        for: 1m
        annotations:
          summary: Over four fifths of --max-memory is in use.

      - alert: CaromIsOutOfMemory
        expr: >
          increase(carom_shed_history_bytes_total[5m]) > 0
          or increase(carom_shed_connections_total[5m]) > 0
          or sum without (method, code) (
            increase(carom_request_errors_total{code="out_of_memory"}[5m])) > 0
        annotations:
          summary: For want of memory, clients are closed, history is lost or requests are refused.

      - alert: CaromIsBusy
        expr: rate(process_cpu_seconds_total[5m]) / carom_threads > 0.8
        for: 10m
        annotations:
          summary: The loops are busy for over four fifths of the time.

      - alert: CaromCannotStore
        expr: >
          carom_worlds_unwritable > 0
          or sum without (method, code) (
            increase(carom_request_errors_total{code="storage"}[5m])) > 0
        annotations:
          summary: A durable world is read-only or damaged, or a write could not be stored.
