{{- /* RBAC can only let a worker patch its pods or not. This narrows that right to the label by which the Service finds the leader. */}}
{{- if and .Values.worker.admissionPolicy (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) }}
{{- $name := printf "%s.%s" (include "canal.name" .) .Release.Namespace }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "canal.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [pods]
    objectSelector:
      matchLabels:
        app.kubernetes.io/managed-by: canal-operator
    {{- with .Values.watchNamespaces }}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
    {{- end }}
  # While the pods change their account, the old leader has rights on the new pods. Only a worker has such rights by name alone.
  matchConditions:
    - name: by-a-worker
      expression: >-
        request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':') &&
        !authorizer.group('').resource('pods').namespace(request.namespace).check('patch').allowed()
  variables:
    - name: before
      expression: oldObject.metadata.?labels.orValue({})
    - name: after
      expression: object.metadata.?labels.orValue({})
  validations:
    - message: A worker may change only the label canal-operator.io/role of its pods.
      reason: Forbidden
      expression: >-
        object.spec == oldObject.spec &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?generateName == oldObject.metadata.?generateName &&
        variables.before.all(key, key == 'canal-operator.io/role' || key in variables.after) &&
        variables.after.all(key, key == 'canal-operator.io/role' || variables.before[?key] == variables.after[?key])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "canal.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
