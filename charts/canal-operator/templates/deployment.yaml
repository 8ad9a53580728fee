{{- $operator := .Values.operator -}}
{{- $worker := .Values.worker -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "canal.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "canal.labels" . | nindent 4 }}
spec:
  replicas: {{ $operator.replicas }}
  # Two versions at once would each roll the workers to their own image.
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "canal.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "canal.labels" . | fromYaml) $operator.podLabels | toYaml | nindent 8 }}
      {{- with $operator.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "canal.name" . }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $operator $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "canal.selector" . | nindent 14 }}
      containers:
        - name: operator
          image: "{{ $operator.image.repository }}:{{ $operator.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ $operator.image.pullPolicy }}
          env:
            # The operator mostly waits, so the optimizing compiler would cost memory and gain nothing.
            - name: JAVA_OPTS
              value: -XX:TieredStopAtLevel=1
            - name: WORKER_IMAGE
              value: "{{ $worker.image.repository }}:{{ $worker.image.tag | default .Chart.AppVersion }}"
            - name: WORKER_PULL_POLICY
              value: {{ $worker.image.pullPolicy }}
            - name: WATCH_NAMESPACES
              value: {{ join "," .Values.watchNamespaces | quote }}
            - name: CANAL_LOG_FORMAT
              value: {{ .Values.logFormat }}
            - name: POD_NAMESPACE
              value: {{ quote .Release.Namespace }}
            {{- if gt (int $operator.replicas) 1 }}
            - name: LEASE_NAME
              value: {{ include "canal.name" . }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8081
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 180
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 12
          resources: {{- toYaml $operator.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
