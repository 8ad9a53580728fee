{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "canal.name" $ }}-dashboard
  namespace: {{ quote $.Release.Namespace }}
  labels: {{- merge (include "canal.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
data:
  canal-operator.json: {{ $.Files.Get "dashboards/canal-operator.json" | quote }}
{{- end }}
{{- end }}
