{{- define "canal.rules" -}}
- apiGroups: [canal-operator.io]
  resources: [canaldestinations]
  verbs: [get, list, watch]
- apiGroups: [canal-operator.io]
  resources: [canaldestinations/status]
  verbs: [get, patch]
# OpenShift lets only whoever may delete an object change its owner.
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles, rolebindings]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [serviceaccounts, secrets]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [events]
  verbs: [list, create]
# Kubernetes lets the operator grant its workers only rights that it has itself.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list, watch, create, update, patch, delete]
{{- end }}

{{- define "canal.electionRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update, patch]
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "canal.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "canal.labels" . | nindent 4 }}
{{- $name := include "canal.name" . }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "canal.grant" (dict "root" $ "name" $name "namespace" . "rules" "canal.rules") }}
{{- end }}
{{- if gt (int .Values.operator.replicas) 1 }}
{{- include "canal.grant" (dict "root" $ "name" (print $name "-election") "namespace" .Release.Namespace "rules" "canal.electionRules") }}
{{- end }}
