operator:
  image:
    repository: localhost/canal-operator/operator
    # By default, the chart's appVersion.
    tag: ""
    pullPolicy: IfNotPresent
  # More than one elect a leader. Streams and failover do not depend on the operator.
  replicas: 1
  resources:
    requests:
      cpu: 100m
    limits:
      memory: 384Mi
  imagePullSecrets: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

worker:
  image:
    repository: localhost/canal-operator/worker
    tag: ""
    pullPolicy: IfNotPresent
  # Lets a worker change nothing on its pods but the role label. It belongs to the whole cluster, and needs Kubernetes 1.30.
  admissionPolicy: true

# The namespaces whose destinations are served, and the only ones in which the operator has rights. Empty means all.
watchNamespaces: []

# text or json, for the operator and all workers.
logFormat: text

# The first two need the Prometheus operator's CRDs. The labels are those by which your Prometheus or Grafana selects.
monitoring:
  podMonitor:
    enabled: false
    interval: 30s
    labels: {}
  alerts:
    enabled: false
    # CanalLagHigh fires above this.
    lagSeconds: 300
    labels: {}
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"
