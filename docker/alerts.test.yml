# Each case has a server that the alert must name, and servers that it must leave alone.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - series: 'up{job="carom", instance="down"}'
        values: 1 0x4
      - series: 'up{job="carom", instance="blip"}'
        values: 1 1 1 0 1
    alert_rule_test:
      - alertname: CaromIsDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: carom, instance: down}
            exp_annotations:
              summary: The server does not answer, or is still loading its worlds.

  - interval: 1m
    input_series:
      - series: 'carom_request_duration_seconds_bucket{instance="batches", method="batch", le="0.008"}'
        values: 0+980x15
      - series: 'carom_request_duration_seconds_count{instance="batches", method="batch"}'
        values: 0+1000x15
      - series: 'carom_request_duration_seconds_bucket{instance="ticks", method="tick", le="0.008"}'
        values: 0+980x15
      - series: 'carom_request_duration_seconds_count{instance="ticks", method="tick"}'
        values: 0+1000x15
      - series: 'carom_request_duration_seconds_bucket{instance="quick", method="batch", le="0.008"}'
        values: 0+995x15
      - series: 'carom_request_duration_seconds_count{instance="quick", method="batch"}'
        values: 0+1000x15
      - series: 'carom_request_duration_seconds_bucket{instance="quick", method="insert", le="0.008"}'
        values: 0+0x15
      - series: 'carom_request_duration_seconds_count{instance="quick", method="insert"}'
        values: 0+1000x15
      - series: 'carom_request_duration_seconds_bucket{instance="idle", method="batch", le="0.008"}'
        values: 0+0x15
      - series: 'carom_request_duration_seconds_count{instance="idle", method="batch"}'
        values: 0+0x15
    alert_rule_test:
      - alertname: CaromTicksAreSlow
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: batches}
            exp_annotations:
              summary: More than 1 in 100 ticks and batches take over 8 ms, waiting included.
          - exp_labels: {instance: ticks}
            exp_annotations:
              summary: More than 1 in 100 ticks and batches take over 8 ms, waiting included.

  - interval: 1m
    input_series:
      - series: 'carom_overflowed_ticks_total{instance="once"}'
        values: 0 0 1 1
      - series: 'carom_overflowed_ticks_total{instance="earlier"}'
        values: 7x3
    alert_rule_test:
      - alertname: CaromTicksOverflow
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: once}
            exp_annotations:
              summary: Ticks close without their events. The log names a world and the limit.

  - interval: 1m
    input_series:
      - series: 'carom_memory_bytes{instance="full"}'
        values: 860x5
      - series: 'carom_memory_limit_bytes{instance="full"}'
        values: 1000x5
      - series: 'carom_memory_bytes{instance="roomy"}'
        values: 700x5
      - series: 'carom_memory_limit_bytes{instance="roomy"}'
        values: 1000x5
      - series: 'carom_memory_bytes{instance="unlimited"}'
        values: 860x5
      - series: 'carom_memory_limit_bytes{instance="unlimited"}'
        values: 0x5
    alert_rule_test:
      - alertname: CaromIsNearlyFull
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: full}
            exp_annotations:
              summary: Over four fifths of --max-memory is in use.

  - interval: 1m
    input_series:
      - series: 'carom_shed_history_bytes_total{instance="history"}'
        values: 0 0 9000 9000
      - series: 'carom_shed_connections_total{instance="clients"}'
        values: 0 0 1 1
      - series: 'carom_request_errors_total{instance="refusals", method="insert", code="out_of_memory"}'
        values: 0 0 1 1
      - series: 'carom_shed_history_bytes_total{instance="earlier"}'
        values: 9000x3
    alert_rule_test:
      - alertname: CaromIsOutOfMemory
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: history}
            exp_annotations:
              summary: For want of memory, clients are closed, history is lost or requests are refused.
          - exp_labels: {instance: clients}
            exp_annotations:
              summary: For want of memory, clients are closed, history is lost or requests are refused.
          - exp_labels: {instance: refusals}
            exp_annotations:
              summary: For want of memory, clients are closed, history is lost or requests are refused.

  - interval: 1m
    input_series:
      - series: 'process_cpu_seconds_total{instance="two"}'
        values: 0+110x20
      - series: 'carom_threads{instance="two"}'
        values: 2x20
      - series: 'process_cpu_seconds_total{instance="four"}'
        values: 0+110x20
      - series: 'carom_threads{instance="four"}'
        values: 4x20
    alert_rule_test:
      - alertname: CaromIsBusy
        eval_time: 18m
        exp_alerts:
          - exp_labels: {instance: two}
            exp_annotations:
              summary: The loops are busy for over four fifths of the time.

  - interval: 1m
    input_series:
      - series: 'carom_worlds_unwritable{instance="damaged"}'
        values: 1x3
      - series: 'carom_worlds_unwritable{instance="once"}'
        values: 0x3
      - series: 'carom_request_errors_total{instance="once", method="move", code="storage"}'
        values: 0 0 1 1
      - series: 'carom_worlds_unwritable{instance="well"}'
        values: 0x3
      - series: 'carom_request_errors_total{instance="well", method="move", code="unknown_id"}'
        values: 0+5x3
    alert_rule_test:
      - alertname: CaromCannotStore
        eval_time: 3m
        exp_alerts:
          - exp_labels: {instance: damaged}
            exp_annotations:
              summary: A durable world is read-only or damaged, or a write could not be stored.
          - exp_labels: {instance: once}
            exp_annotations:
              summary: A durable world is read-only or damaged, or a write could not be stored.
