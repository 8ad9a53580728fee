{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
{{- $destination := "{{ $labels.namespace }}/{{ $labels.destination }}" }}
{{- $reason := "{{ $labels.reason }}" }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "canal.name" $ }}
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (include "canal.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: canal-operator
      rules:
        - alert: CanalDestinationNotReady
          expr: >-
            max by (namespace, destination) (canal_destination_ready) == 0
            and max by (namespace, destination) (canal_destination_wanted_pods) > 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "No changes flow in {{ $destination }}."
            description: Its Ready condition has the cause and the remedy.
        - alert: CanalPurgeApproaching
          expr: max by (namespace, destination) (canal_destination_trouble{reason="PurgeApproaching"})
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "The source of {{ $destination }} will soon purge changes that have not been delivered."
            description: Raise binlog_expire_logs_seconds on the source, and mend what holds the stream up.
        - alert: CanalDestinationDegraded
          expr: max by (namespace, destination, reason) (canal_destination_trouble{reason!="PurgeApproaching"})
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $destination }} needs attention: {{ $reason }}."
            description: "Look up {{ $reason }} in the runbook."
        - alert: CanalLagHigh
          expr: max by (namespace, destination) (canal_worker_lag_seconds) > {{ int .lagSeconds }}
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $destination }} is {{ "{{ $value | humanizeDuration }}" }} behind."
            description: Its status shows which source or subscriber is the slow one.
        - alert: CanalNoStandby
          expr: >-
            max by (namespace, destination) (canal_destination_standbys) == 0
            and max by (namespace, destination) (canal_destination_wanted_pods) > 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "No pod of {{ $destination }} is ready to take over."
            description: Its Degraded condition says why.
        - alert: CanalOperatorDown
          expr: absent(canal_operator_up)
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The operator is down, or is not scraped.
            description: Streams go on, but statuses stand still, and all alerts but CanalLagHigh are blind.
{{- end }}
{{- end }}
