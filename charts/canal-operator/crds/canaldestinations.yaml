# Generated from the types in crds/ by "make generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: canaldestinations.canal-operator.io
spec:
  group: canal-operator.io
  names:
    kind: CanalDestination
    plural: canaldestinations
    shortNames:
    - destinations
    - destination
    - dest
    singular: canaldestination
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One stream of changes from MySQL to a sink. Its name is the one that Canal clients ask for.
        properties:
          spec:
            properties:
              bufferMiB:
                default: 16
                description: "Memory for changes that wait for the sink, in MiB. Several sinks share it evenly. Reading pauses while it is full. Raise the pod's memory limit with it."
                maximum: 16384.0
                minimum: 1.0
                type: integer
              changes:
                default: {}
                description: The kinds of change to deliver.
                properties:
                  databaseDdl:
                    default: true
                    description: DDL on databases.
                    type: boolean
                  deletes:
                    default: true
                    description: Deleted rows.
                    type: boolean
                  gtid:
                    default: false
                    description: "Fill in the GTID fields of each entry, as Canal's gtidon does."
                    type: boolean
                  inserts:
                    default: true
                    description: Inserted rows.
                    type: boolean
                  otherDdl:
                    default: false
                    description: "Views, triggers, routines, and the ALTERs for which Canal gives no entry."
                    type: boolean
                  statements:
                    default: true
                    description: "DML that the server logged as a statement, and the text of rows-query events."
                    type: boolean
                  tableDdl:
                    default: true
                    description: DDL on captured tables and their indexes.
                    type: boolean
                  transactionMarkers:
                    default: true
                    description: The entries that begin and end each transaction.
                    type: boolean
                  unloggedCascades:
                    default: Stop
                    description: "What to do when a foreign key's action may change a captured table, and the server does not log those rows. Allow says that the consumer repeats the action itself."
                    enum:
                    - Allow
                    - Stop
                    type: string
                  unloggedRows:
                    default: Stop
                    description: "What to do when a captured table's rows change with no row events: DML that is logged as a statement, IMPORT TABLESPACE and EXCHANGE PARTITION. Allow goes on without those rows, as Canal does."
                    enum:
                    - Allow
                    - Stop
                    type: string
                  updates:
                    default: true
                    description: Updated rows.
                    type: boolean
                type: object
              networkPolicy:
                description: Limits who may connect to the workers. By default there is no NetworkPolicy.
                properties:
                  clients:
                    description: "Who may reach the tcp sink, as the \"from\" of a NetworkPolicy. By default nobody."
                    items:
                      properties:
                        ipBlock:
                          properties:
                            cidr:
                              type: string
                            except:
                              items:
                                type: string
                              type: array
                          type: object
                        namespaceSelector:
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        podSelector:
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                      type: object
                    type: array
                  monitors:
                    description: "Who may reach the metrics and the status, besides the operator. By default nobody."
                    items:
                      properties:
                        ipBlock:
                          properties:
                            cidr:
                              type: string
                            except:
                              items:
                                type: string
                              type: array
                          type: object
                        namespaceSelector:
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        podSelector:
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                      type: object
                    type: array
                type: object
              operations:
                description: "What to do once, in this order. Entries may stay in the spec, and status.operations tells what became of each."
                items:
                  properties:
                    backfill:
                      description: "Copies the existing rows of some tables, while their changes flow."
                      properties:
                        tables:
                          description: Patterns as in tables.include. Only captured tables are copied.
                          items:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            x-kubernetes-validations:
                            - rule: "''.matches(self) in [true, false]"
                              message: give an RE2 pattern such as shop\..*
                          maxItems: 32
                          minItems: 1
                          type: array
                      required:
                      - tables
                      type: object
                    dropSource:
                      description: Forgets the cursor of a source that is no longer in the spec.
                      properties:
                        name:
                          description: The name that the source had.
                          maxLength: 63
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    dropSubscriber:
                      description: "Forgets a client of the tcp sink, so that it holds nobody up."
                      properties:
                        id:
                          description: "The client id, as status.subscribers shows it."
                          maxLength: 256
                          minLength: 1
                          type: string
                      required:
                      - id
                      type: object
                    moveCursor:
                      description: "Moves every consumer to another place in the log, back or forward."
                      properties:
                        file:
                          description: "A binlog file, such as binlog.000042."
                          maxLength: 512
                          minLength: 1
                          type: string
                        gtidSet:
                          description: Goes to the first transaction that is not in this set.
                          maxLength: 65536
                          type: string
                        offset:
                          description: An offset in that file. By default the file's start.
                          minimum: 4.0
                          type: integer
                        source:
                          description: "The source's name. By default all sources, which a file or a GTID set allows only if there is one."
                          maxLength: 63
                          minLength: 1
                          type: string
                        time:
                          description: Goes to the first transaction at or after this RFC 3339 time.
                          pattern: "^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,9})?(Z|[-+]\\d\\d:\\d\\d)$"
                          type: string
                          format: date-time
                        to:
                          description: "The end of the log, or the oldest file that the server still has."
                          enum:
                          - Earliest
                          - Latest
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "give exactly one of to, file, gtidSet and time"
                        rule: "[has(self.to), has(self.file), has(self.gtidSet), has(self.time)].filter(given, given).size() == 1"
                      - message: offset needs file
                        rule: '!has(self.offset) || has(self.file)'
                    name:
                      description: "An operation is carried out once under its name. To repeat it, give it a new one."
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                    retryDeadLetters:
                      description: "Reads the rows that have dead letters from the source again, and applies them."
                      type: object
                    sink:
                      description: "The one of spec.sinks that it is for. By default all, except that skipTransaction must name one."
                      maxLength: 32
                      minLength: 1
                      type: string
                    skipTransaction:
                      description: "Passes over one transaction, which is then never delivered."
                      properties:
                        at:
                          description: "Any place in the transaction as file:offset, copied from the message of the stop."
                          maxLength: 533
                          pattern: "^.+:[0-9]{1,18}$"
                          type: string
                        source:
                          description: The source's name. It may be left out if there is one source.
                          maxLength: 63
                          minLength: 1
                          type: string
                      required:
                      - at
                      type: object
                    verify:
                      description: "Compares the tables of a mysql or postgresql sink with the source's, while changes flow."
                      properties:
                        repair:
                          default: false
                          description: Makes the target's rows equal to the source's. This removes those that only the target has.
                          type: boolean
                        rowsPerSecond:
                          description: "The most rows to read in a second. By default snapshot.rowsPerSecond, or no limit."
                          maximum: 1.0E9
                          minimum: 1.0
                          type: integer
                        tables:
                          description: Patterns as in tables.include. By default all captured tables.
                          items:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            x-kubernetes-validations:
                            - rule: "''.matches(self) in [true, false]"
                              message: give an RE2 pattern such as shop\..*
                          maxItems: 32
                          type: array
                      type: object
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: "give exactly one of backfill, moveCursor, skipTransaction, dropSubscriber, dropSource, retryDeadLetters: {} and verify: {}"
                    rule: "[has(self.backfill), has(self.moveCursor), has(self.skipTransaction), has(self.dropSubscriber), has(self.dropSource), has(self.retryDeadLetters), has(self.verify)].filter(given, given).size() == 1"
                maxItems: 64
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              ordering:
                default: Arrival
                description: "The order of a group's transactions: as they arrive, or by the second in which they committed."
                enum:
                - Arrival
                - CommitTime
                type: string
              pod:
                default: {}
                description: Settings of the worker pods.
                properties:
                  affinity:
                    description: "Scheduling rules. Unless they have a podAntiAffinity, the pods prefer different nodes."
                    properties:
                      nodeAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                preference:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                  type: object
                                weight:
                                  type: integer
                                  minimum: 1
                                  maximum: 100
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            properties:
                              nodeSelectorTerms:
                                items:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                    matchFields:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                  type: object
                                type: array
                            type: object
                        type: object
                      podAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  type: object
                                weight:
                                  type: integer
                                  minimum: 1
                                  maximum: 100
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  type: object
                                weight:
                                  type: integer
                                  minimum: 1
                                  maximum: 100
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              type: object
                            type: array
                        type: object
                    type: object
                  annotations:
                    additionalProperties:
                      type: string
                    description: Extra annotations. The operator's own win.
                    type: object
                  env:
                    description: Environment variables for the worker's AWS identity.
                    items:
                      properties:
                        name:
                          description: "One of AWS_REGION, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN and AWS_ROLE_SESSION_NAME."
                          maxLength: 64
                          pattern: ^AWS_(REGION|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|ROLE_SESSION_NAME)$
                          type: string
                        value:
                          description: Its value.
                          maxLength: 4096
                          type: string
                        valueFrom:
                          description: Where its value is kept.
                          properties:
                            secretKeyRef:
                              description: A key of a Secret.
                              properties:
                                key:
                                  description: The key within that Secret.
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  description: A Secret in the destination's namespace.
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                          required:
                          - secretKeyRef
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: give exactly one of value and valueFrom
                        rule: has(self.value) != has(self.valueFrom)
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - name
                  imagePullSecrets:
                    description: Secrets with which to pull the worker image.
                    items:
                      properties:
                        name:
                          description: A Secret in the destination's namespace.
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Extra labels. The operator's own win.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Labels that a node must have.
                    type: object
                  priorityClassName:
                    description: The pods' PriorityClass.
                    type: string
                  resources:
                    description: "The worker container's requests and limits. By default 100m of CPU is requested, and memory is limited to 256Mi. The heap grows with the limit."
                    properties:
                      claims:
                        items:
                          properties:
                            name:
                              type: string
                            request:
                              type: string
                          type: object
                        type: array
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          x-kubernetes-int-or-string: true
                          pattern: "^[0-9]*\\.?[0-9]+([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$"
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          x-kubernetes-int-or-string: true
                          pattern: "^[0-9]*\\.?[0-9]+([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?$"
                        type: object
                    type: object
                  securityContext:
                    description: "The pods' user, groups and seccomp profile."
                    properties:
                      fsGroup:
                        description: The group that owns the volumes.
                        minimum: 0.0
                        type: integer
                      runAsGroup:
                        description: The worker's group.
                        minimum: 0.0
                        type: integer
                      runAsNonRoot:
                        description: "Can only be true, as it is by default."
                        type: boolean
                      runAsUser:
                        description: "The worker's user. By default the image's, 65532."
                        minimum: 1.0
                        type: integer
                      seccompProfile:
                        description: "Of the type RuntimeDefault, which is the default, or Localhost."
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                        type: object
                      supplementalGroups:
                        description: More groups for the worker.
                        items:
                          type: integer
                        maxItems: 2000
                        type: array
                    type: object
                    x-kubernetes-validations:
                    - message: "a worker never runs as root: remove runAsNonRoot"
                      rule: '!has(self.runAsNonRoot) || self.runAsNonRoot'
                    - message: give seccompProfile the type RuntimeDefault or Localhost
                      rule: "!has(self.seccompProfile) || (has(self.seccompProfile.type) && self.seccompProfile.type in ['RuntimeDefault', 'Localhost'])"
                  serviceAccount:
                    description: "The pods' identity. By default an account of their own, with no annotations."
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: "Annotations for the ServiceAccount that the operator creates, such as eks.amazonaws.com/role-arn."
                        type: object
                      name:
                        description: An existing ServiceAccount to run as. Its annotation canal-operator.io/destinations must list this destination.
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: "give either name or annotations: the operator does not edit an existing account"
                      rule: '!has(self.name) || !has(self.annotations) || size(self.annotations) == 0'
                  tolerations:
                    description: Taints that the pods tolerate.
                    items:
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        operator:
                          type: string
                        tolerationSeconds:
                          type: integer
                        value:
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: How the pods spread. A rule with no labelSelector selects them. By default they prefer different zones.
                    items:
                      properties:
                        labelSelector:
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        matchLabelKeys:
                          items:
                            type: string
                          type: array
                        maxSkew:
                          type: integer
                        minDomains:
                          type: integer
                        nodeAffinityPolicy:
                          type: string
                        nodeTaintsPolicy:
                          type: string
                        topologyKey:
                          type: string
                        whenUnsatisfiable:
                          type: string
                      type: object
                    type: array
                  volumeMounts:
                    description: Where the worker's container mounts them.
                    items:
                      properties:
                        mountPath:
                          description: A folder under /mnt.
                          maxLength: 256
                          pattern: "^/mnt(/[A-Za-z0-9_][-A-Za-z0-9_.]*)+/?$"
                          type: string
                        name:
                          description: The volume.
                          maxLength: 63
                          type: string
                        readOnly:
                          description: Whether the worker may only read it.
                          type: boolean
                      required:
                      - mountPath
                      - name
                      type: object
                    maxItems: 16
                    type: array
                  volumes:
                    description: More volumes for the pods.
                    items:
                      properties:
                        configMap:
                          description: The keys of a ConfigMap.
                          properties:
                            defaultMode:
                              type: integer
                            defaultUser:
                              type: integer
                            items:
                              items:
                                properties:
                                  key:
                                    type: string
                                  mode:
                                    type: integer
                                  path:
                                    type: string
                                  user:
                                    type: integer
                                type: object
                              type: array
                            name:
                              type: string
                            optional:
                              type: boolean
                          type: object
                        csi:
                          description: "A volume of a CSI driver, such as the Secrets Store's."
                          properties:
                            driver:
                              type: string
                            fsType:
                              type: string
                            nodePublishSecretRef:
                              properties:
                                name:
                                  type: string
                              type: object
                            readOnly:
                              type: boolean
                            volumeAttributes:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        emptyDir:
                          description: A folder that ends with the pod.
                          properties:
                            medium:
                              type: string
                            mode:
                              type: integer
                            sizeLimit:
                              anyOf:
                              - type: integer
                              - type: string
                              x-kubernetes-int-or-string: true
                          type: object
                        name:
                          description: What volumeMounts calls it. An emptyDir named tmp replaces the worker's scratch folder.
                          maxLength: 63
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                          type: string
                        persistentVolumeClaim:
                          description: "A claim, which all of the pods mount."
                          properties:
                            claimName:
                              type: string
                            readOnly:
                              type: boolean
                          type: object
                        secret:
                          description: The keys of a Secret.
                          properties:
                            defaultMode:
                              type: integer
                            defaultUser:
                              type: integer
                            items:
                              items:
                                properties:
                                  key:
                                    type: string
                                  mode:
                                    type: integer
                                  path:
                                    type: string
                                  user:
                                    type: integer
                                type: object
                              type: array
                            optional:
                              type: boolean
                            secretName:
                              type: string
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: "give exactly one of configMap, secret, emptyDir, persistentVolumeClaim and csi"
                        rule: "[has(self.configMap), has(self.secret), has(self.emptyDir), has(self.persistentVolumeClaim), has(self.csi)].exists_one(given, given)"
                      - message: "the names manifest, secrets and identity are taken, and tmp must be an emptyDir: choose another"
                        rule: "!(self.name in ['manifest', 'secrets', 'identity']) && (self.name != 'tmp' || has(self.emptyDir))"
                    maxItems: 16
                    type: array
                type: object
                x-kubernetes-validations:
                - message: each of volumeMounts must name one of volumes
                  rule: "!has(self.volumeMounts) || self.volumeMounts.all(mount, has(self.volumes) && self.volumes.exists(volume, volume.name == mount.name))"
              replicas:
                default: 2
                description: "Worker pods. One leads, and the others stand by. 0 stops the stream and keeps its state."
                maximum: 9.0
                minimum: 0.0
                type: integer
              rewindHours:
                default: 168
                description: "How far back, in hours of the log, schema history is kept so that the cursor can be moved there."
                maximum: 8784.0
                minimum: 0.0
                type: integer
              service:
                default: {}
                description: Settings of the Service through which clients reach the tcp sink.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: "Annotations, such as those that a load balancer reads."
                    type: object
                  type:
                    default: ClusterIP
                    description: The Service's type.
                    enum:
                    - ClusterIP
                    - LoadBalancer
                    - NodePort
                    type: string
                type: object
              sink:
                description: Where the changes go. Give this or sinks.
                properties:
                  kafka:
                    description: Publish to Kafka.
                    properties:
                      awsIam:
                        description: Log in to Amazon MSK by the pod's AWS identity. It needs tls.
                        properties:
                          region:
                            description: "The server's AWS region. By default the one in its host name, or else AWS_REGION."
                            maxLength: 64
                            pattern: "^[a-z]{2,4}(-[a-z]{1,16}){1,2}-[0-9]{1,2}$"
                            type: string
                        type: object
                      bootstrapServers:
                        description: "Brokers, as host:port,host:port."
                        maxLength: 4096
                        pattern: "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$"
                        type: string
                      createTopics:
                        description: "Create the topics and partitions that are missing. Otherwise the stream stops and names them. By default true with a topicPrefix, and else false."
                        type: boolean
                      credentialsSecretRef:
                        description: A Secret with the username and password for SASL.
                        properties:
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - name
                        type: object
                      cursorTopic:
                        description: The compacted topic that holds the cursor with exactlyOnce. It is created if it is missing. By default canal-cursor.<namespace>.<name>.
                        maxLength: 249
                        minLength: 1
                        type: string
                      deadLetters:
                        description: "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it."
                        properties:
                          limit:
                            default: 10000
                            description: The stream stops at a refused row once this many letters are waiting.
                            minimum: 1.0
                            type: integer
                          to:
                            description: "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md."
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      debezium:
                        description: Options of the formats DebeziumJson and Avro. The defaults are Debezium's.
                        properties:
                          binary:
                            default: Bytes
                            description: As binary.handling.mode.
                            enum:
                            - Base64
                            - Base64UrlSafe
                            - Bytes
                            - Hex
                            type: string
                          booleans:
                            default: Declared
                            description: "Which TINYINT columns are booleans: as in Debezium those that logged DDL has declared BOOLEAN, or every TINYINT(1), or none."
                            enum:
                            - Declared
                            - Never
                            - Tinyint1
                            type: string
                          contextHeaders:
                            default: true
                            description: "Add the __debezium.context headers, as extended.headers.enabled does."
                            type: boolean
                          decimals:
                            default: Precise
                            description: "As decimal.handling.mode. Numeric is Precise with the converter's decimal.format=NUMERIC: a plain and exact JSON number."
                            enum:
                            - Double
                            - Numeric
                            - Precise
                            - String
                            type: string
                          fieldNames:
                            default: None
                            description: As field.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          flatten:
                            description: "Send the row alone in place of the envelope, as ExtractNewRecordState does."
                            properties:
                              addFields:
                                description: "Fields of the envelope to add to the row, as add.fields: op, table, source.ts_ms, or op:new_name."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addFieldsPrefix:
                                default: __
                                description: Put before the name of each added field.
                                maxLength: 64
                                type: string
                              addHeaders:
                                description: "Fields of the envelope to add as headers, as add.headers."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addHeadersPrefix:
                                default: __
                                description: Put before the name of each added header.
                                maxLength: 64
                                type: string
                              deletes:
                                default: Tombstone
                                description: As delete.tombstone.handling.mode.
                                enum:
                                - DeleteToTombstone
                                - Drop
                                - Rewrite
                                - RewriteWithTombstone
                                - Tombstone
                                type: string
                            type: object
                          heartbeatMillis:
                            default: 0
                            description: "How often to send a heartbeat, as heartbeat.interval.ms. 0 sends none."
                            maximum: 8.64E7
                            minimum: 0.0
                            type: integer
                          heartbeatTopic:
                            description: Where heartbeats go. By default __debezium-heartbeat.<topicPrefix>.
                            maxLength: 255
                            minLength: 1
                            type: string
                          invalidDates:
                            default: Stop
                            description: "What becomes of a zero date in a NOT NULL column, and of a date such as 2024-00-00. Replace sends null, or else the column's default or 1970, as Debezium does."
                            enum:
                            - Replace
                            - Stop
                            type: string
                          keyColumns:
                            description: "Other keys than the primary key, as message.key.columns. The first match wins."
                            items:
                              properties:
                                columns:
                                  description: "The names of the key's columns, in any case."
                                  items:
                                    type: string
                                  maxItems: 2000
                                  minItems: 1
                                  type: array
                                tables:
                                  description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              required:
                              - columns
                              - tables
                              type: object
                            maxItems: 2000
                            type: array
                          keySchemas:
                            default: true
                            description: "Embed the schema in each JSON key, as key.converter.schemas.enable does."
                            type: boolean
                          schemaChanges:
                            default: true
                            description: "Send DDL with the table's new definition, as include.schema.changes does."
                            type: boolean
                          schemaNames:
                            default: None
                            description: As schema.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          time:
                            default: AdaptiveTimeMicroseconds
                            description: As time.precision.mode.
                            enum:
                            - AdaptiveTimeMicroseconds
                            - Connect
                            - IsoString
                            - Microseconds
                            - Nanoseconds
                            type: string
                          transactionTopic:
                            description: Where BEGIN and END go. By default <topicPrefix>.transaction.
                            maxLength: 255
                            minLength: 1
                            type: string
                          transactions:
                            default: false
                            description: "Number each row within its transaction, and send BEGIN and END, as provide.transaction.metadata does."
                            type: boolean
                          truncates:
                            default: false
                            description: "Send TRUNCATE TABLE to the table's topic, with op t. To skip other operations, see spec.changes."
                            type: boolean
                          unsignedBigints:
                            default: Long
                            description: "As bigint.unsigned.handling.mode. With Long, a value of 2^63 or more stops the stream."
                            enum:
                            - Long
                            - Precise
                            type: string
                          valueSchemas:
                            default: true
                            description: "Embed the schema in each JSON value, as value.converter.schemas.enable does."
                            type: boolean
                        type: object
                      enumLabels:
                        default: false
                        description: "In flat JSON, give ENUM and SET values as their labels. Canal gives their numbers."
                        type: boolean
                      exactlyOnce:
                        default: false
                        description: "Commit records and cursor in one transaction, so that read_committed consumers see each change once."
                        type: boolean
                      format:
                        default: FlatJson
                        description: "Canal's flat JSON or its protobuf packets, or Debezium's messages as JSON or as Avro."
                        enum:
                        - Avro
                        - DebeziumJson
                        - FlatJson
                        - Protobuf
                        type: string
                      maxMessageBytes:
                        default: 1000000
                        description: Messages are split by row to stay within this. Keep it a little below the broker's limit.
                        maximum: 5.36870912E8
                        minimum: 1024.0
                        type: integer
                      oauth:
                        description: "Log in with a token, by OAUTHBEARER."
                        properties:
                          audience:
                            description: "The audience to ask for, where the issuer wants one."
                            maxLength: 512
                            minLength: 1
                            type: string
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust for the issuer. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientId:
                            description: The client's id at the issuer.
                            maxLength: 512
                            minLength: 1
                            type: string
                          clientSecretRef:
                            description: The client's secret.
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          extensions:
                            additionalProperties:
                              type: string
                            description: "SASL extensions, such as Confluent Cloud's logicalCluster and identityPoolId."
                            type: object
                          podToken:
                            description: "Use a token of the pod's service account: as the client assertion with tokenUrl, or else as the access token."
                            properties:
                              audience:
                                description: Whom the token is for. It cannot be the Kubernetes API or AWS.
                                maxLength: 512
                                minLength: 1
                                type: string
                            required:
                            - audience
                            type: object
                            x-kubernetes-validations:
                            - message: "a token for AWS would give the account's whole role to whoever gets it: use awsIam, or choose another audience"
                              rule: '!self.audience.endsWith(''.amazonaws.com'')'
                          scope:
                            description: "The scopes to ask for, with spaces between them."
                            maxLength: 2048
                            minLength: 1
                            type: string
                          tokenUrl:
                            description: "The issuer's token endpoint. Without it, the brokers are shown the pod's token itself."
                            maxLength: 2048
                            pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~%/?&=:@+,;]*)?$"
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give exactly one of clientSecretRef and podToken
                          rule: has(self.clientSecretRef) != has(self.podToken)
                        - message: clientSecretRef needs tokenUrl and clientId
                          rule: '!has(self.clientSecretRef) || (has(self.tokenUrl) && has(self.clientId))'
                        - message: "clientId, scope, audience and caSecretRef need tokenUrl"
                          rule: has(self.tokenUrl) || !(has(self.clientId) || has(self.scope) || has(self.audience) || has(self.caSecretRef))
                      outbox:
                        description: "Tables whose inserts are messages themselves, with a topic, key, headers and body from their columns. The first match wins."
                        items:
                          properties:
                            body:
                              default: payload
                              description: The column with the message's body.
                              maxLength: 64
                              minLength: 1
                              type: string
                            bodyEncoding:
                              default: Plain
                              description: The same choice for the body.
                              enum:
                              - ConnectJson
                              - Plain
                              type: string
                            headers:
                              description: The columns that become headers. By default id alone.
                              items:
                                properties:
                                  column:
                                    description: The column with the header's value. A NULL leaves the header out.
                                    maxLength: 64
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The header's name. By default the column's.
                                    maxLength: 255
                                    minLength: 1
                                    type: string
                                required:
                                - column
                                type: object
                              maxItems: 100
                              minItems: 1
                              type: array
                            key:
                              default: aggregateid
                              description: "The column with the message's key, which also chooses its partition."
                              maxLength: 64
                              minLength: 1
                              type: string
                            keyEncoding:
                              default: Plain
                              description: "Plain sends the value itself. ConnectJson sends it as Kafka Connect's JsonConverter does without schemas: text in quotes, and bytes in Base64."
                              enum:
                              - ConnectJson
                              - Plain
                              type: string
                            tables:
                              description: "The outbox tables: an RE2 pattern, matched against the whole of schema.table, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            tombstoneOnEmptyBody:
                              default: false
                              description: "Send a body that is empty or blank as a tombstone, as a NULL one is."
                              type: boolean
                            topic:
                              default: "outbox.event.{aggregatetype}"
                              description: The message's topic. A column's name in braces stands for its value.
                              maxLength: 512
                              pattern: "^([^{}]|\\{[^{}]+\\})+$"
                              type: string
                            updates:
                              default: Warn
                              description: "An update of an outbox row is never sent. Warn or Ignore goes on, and Stop stops the stream."
                              enum:
                              - Ignore
                              - Stop
                              - Warn
                              type: string
                          required:
                          - tables
                          type: object
                        maxItems: 100
                        type: array
                      oversizedRows:
                        default: Stop
                        description: "What to do with a row or statement that fits no message: stop the stream, or leave it out with a warning."
                        enum:
                        - Skip
                        - Stop
                        type: string
                      partitioning:
                        default: {}
                        description: "How rows are spread over a topic's partitions. By default all go to partition 0, or with recordKeys by their key."
                        properties:
                          count:
                            description: The number of partitions to hash over. Changing it moves keys.
                            maximum: 100000.0
                            minimum: 1.0
                            type: integer
                          hashSchema:
                            default: true
                            description: "Mix the schema's name into the hash of columns, as Canal's database.hash does."
                            type: boolean
                          keyChanges:
                            default: DeleteAndInsert
                            description: "An update that moves a row to another partition or record key is sent as a delete and an insert, or, as by Canal, as an update to the new place alone."
                            enum:
                            - DeleteAndInsert
                            - Update
                            type: string
                          partition:
                            description: "Where everything goes when there are no rules. By default 0, but with recordKeys rows are spread by key."
                            maximum: 99999.0
                            minimum: 0.0
                            type: integer
                          revision:
                            default: 0
                            description: "Keys stay on the RocketMQ queues, the Pulsar partitions, or the Kafka partitions under recordKeys, that a topic had when it was first used. Change this number to move them to those that it has now."
                            maximum: 100000.0
                            minimum: 0.0
                            type: integer
                          rules:
                            description: "What to hash, by table. The first match wins. Statements and other tables go to partition 0."
                            items:
                              properties:
                                by:
                                  default: PrimaryKey
                                  description: "The row's primary key, the listed columns, or the table's name."
                                  enum:
                                  - Columns
                                  - PrimaryKey
                                  - Table
                                  type: string
                                columns:
                                  description: "With flat JSON their case matters, as it does to Canal."
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                tables:
                                  default: .*
                                  description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: "give columns and by: Columns together"
                                rule: (self.by == 'Columns') == (has(self.columns) && self.columns.size() > 0)
                            maxItems: 2000
                            type: array
                          topicCounts:
                            description: "Other counts, for some topics. The first match wins."
                            items:
                              properties:
                                count:
                                  description: The number of partitions to hash over.
                                  maximum: 100000.0
                                  minimum: 1.0
                                  type: integer
                                topics:
                                  description: "An RE2 pattern, matched against the whole of a topic's name, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              required:
                              - count
                              - topics
                              type: object
                            maxItems: 2000
                            type: array
                        type: object
                        x-kubernetes-validations:
                        - message: give rules and count together
                          rule: (has(self.rules) && self.rules.size() > 0) == has(self.count)
                        - message: "partition is for use without rules, and topicCounts for use with them"
                          rule: "has(self.count) ? !has(self.partition) || self.partition == 0 : !has(self.topicCounts) || self.topicCounts.size() == 0"
                      properties:
                        additionalProperties:
                          type: string
                        description: "Settings of the broker's client, from the list in docs/sinks.md."
                        type: object
                      recordKeys:
                        default: false
                        description: "Send one row a record, keyed by its table and primary key. Every other record gets a key of its own. Debezium's formats always have keys."
                        type: boolean
                      saslMechanism:
                        default: SCRAM-SHA-512
                        description: How the credentials are presented.
                        enum:
                        - PLAIN
                        - SCRAM-SHA-256
                        - SCRAM-SHA-512
                        type: string
                      schemaRegistry:
                        description: The registry that holds the schemas of the format Avro.
                        properties:
                          credentialsSecretRef:
                            description: "A Secret with the username and password, for HTTP basic authentication."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                          register:
                            default: true
                            description: Register each new schema. Otherwise one that is not registered stops the stream.
                            type: boolean
                          subjects:
                            default: TopicName
                            description: "A subject is <topic>-key or <topic>-value, the record's full name, or <topic>-<that name>."
                            enum:
                            - RecordName
                            - TopicName
                            - TopicRecordName
                            type: string
                          tls:
                            description: "For an https URL: the authorities to trust, and a client certificate."
                            properties:
                              caSecretRef:
                                description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                                properties:
                                  key:
                                    description: The key within that Secret.
                                    maxLength: 253
                                    pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                    type: string
                                  name:
                                    description: A Secret in the destination's namespace.
                                    maxLength: 253
                                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              clientCertificateSecretRef:
                                description: "A Secret with tls.crt and tls.key, to present to the broker."
                                properties:
                                  name:
                                    description: A Secret in the destination's namespace.
                                    maxLength: 253
                                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                          url:
                            description: "Where Confluent's API is served, such as https://registry:8081 or http://apicurio:8080/apis/ccompat/v6."
                            maxLength: 512
                            pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                            type: string
                        required:
                        - url
                        type: object
                        x-kubernetes-validations:
                        - message: tls needs a url that starts with https://
                          rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                      statementTopic:
                        description: "A topic for DDL and other statements. By default they go with their table's rows, and in Debezium's formats to the topic that is named as the topicPrefix."
                        maxLength: 255
                        minLength: 1
                        type: string
                      tls:
                        description: "Connect with TLS, and check each broker's certificate and name."
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to the broker."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      tombstones:
                        description: "Follow each delete with a record that has its key and no value, for log compaction. By default only Debezium's formats do. Flat JSON needs recordKeys for it."
                        type: boolean
                      topic:
                        description: Where all goes that no topic rule matches. It is needed unless there is a topicPrefix.
                        maxLength: 249
                        minLength: 1
                        type: string
                      topicPrefix:
                        description: Gives each table the topic <prefix>.<schema>.<table>. It is also the source's name in Debezium's messages.
                        maxLength: 100
                        pattern: "^[-a-zA-Z0-9._]+$"
                        type: string
                      topicRules:
                        description: "Topics for some tables or schemas. The first rule on tables that matches wins, and then the first on schemas."
                        items:
                          properties:
                            schemas:
                              description: "An RE2 pattern, matched against the whole of a schema's name, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            tables:
                              description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            topic:
                              description: "By default the name that matched, in lower case, with _ for each dot."
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of tables and schemas
                            rule: has(self.tables) != has(self.schemas)
                        maxItems: 2000
                        type: array
                    required:
                    - bootstrapServers
                    type: object
                    x-kubernetes-validations:
                    - message: cursorTopic needs exactlyOnce
                      rule: self.exactlyOnce || !has(self.cursorTopic)
                    - message: "with no check of names, any public certificate would pass: give tls.caSecretRef, or remove ssl.endpoint.identification.algorithm"
                      rule: "!has(self.tls) || has(self.tls.caSecretRef) || !has(self.properties) || !('ssl.endpoint.identification.algorithm' in self.properties) || self.properties['ssl.endpoint.identification.algorithm'] in ['https', 'HTTPS']"
                    - message: "tombstones are for FlatJson with recordKeys, and for Debezium's formats"
                      rule: "!has(self.tombstones) || !self.tombstones || (self.recordKeys && self.format == 'FlatJson') || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "give only one of credentialsSecretRef, oauth and awsIam"
                      rule: "[has(self.credentialsSecretRef), has(self.oauth), has(self.awsIam)].filter(given, given).size() <= 1"
                    - message: "awsIam needs tls: add tls: {}"
                      rule: '!has(self.awsIam) || has(self.tls)'
                    - fieldPath: .topic
                      message: "give a topic, or a topicPrefix for a topic for each table"
                      rule: has(self.topic) || has(self.topicPrefix)
                    - message: give either topic or topicPrefix
                      rule: "!has(self.topic) || !has(self.topicPrefix) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "give format: Avro and schemaRegistry together"
                      rule: has(self.schemaRegistry) == (self.format == 'Avro')
                    - message: "give either oversizedRows: Skip or deadLetters"
                      rule: '!has(self.deadLetters) || self.oversizedRows != ''Skip'''
                    - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                      rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                    - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                      rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "enumLabels is for the format FlatJson: remove it"
                      rule: '!self.enumLabels || self.format == ''FlatJson'''
                  mysql:
                    description: Apply the changes to another MySQL or MariaDB.
                    properties:
                      awsIam:
                        description: Log in to RDS or Aurora by the pod's AWS identity. tls must verify the server.
                        properties:
                          region:
                            description: "The server's AWS region. By default the one in its host name, or else AWS_REGION."
                            maxLength: 64
                            pattern: "^[a-z]{2,4}(-[a-z]{1,16}){1,2}-[0-9]{1,2}$"
                            type: string
                        type: object
                      bookmarkTable:
                        default: canal_operator.bookmarks
                        description: "The table in the target, as schema.table, in which the cursor commits with the rows. It is created if it is missing."
                        maxLength: 129
                        pattern: "^[^.]+\\.[^.]+$"
                        type: string
                      conflicts:
                        description: What to do with a change whose row another writer has changed in the target. By default the stream stops.
                        properties:
                          column:
                            description: "For Newest: the column, a time or a number, that is greatest in a row's newest version."
                            maxLength: 64
                            minLength: 1
                            type: string
                          resolve:
                            default: Stop
                            description: "Stop the stream, keep the source's version, keep the target's, or keep the newest. For two directions, give one PreferSource and the other PreferTarget, or both Newest."
                            enum:
                            - Newest
                            - PreferSource
                            - PreferTarget
                            - Stop
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .column
                          message: "name a column with resolve: Newest, and with no other rule"
                          rule: (self.resolve == 'Newest') == has(self.column)
                      connections:
                        default: 4
                        description: "How many connections may apply changes at once. They commit in the source's order, and all but one are opened only for a backlog."
                        maximum: 16.0
                        minimum: 1.0
                        type: integer
                      ddl:
                        default: Skip
                        description: "What to do with DDL on captured tables and their databases, DROP included. TRUNCATE is applied either way."
                        enum:
                        - Apply
                        - Skip
                        type: string
                      deadLetters:
                        description: "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it."
                        properties:
                          limit:
                            default: 10000
                            description: The stream stops at a refused row once this many letters are waiting.
                            minimum: 1.0
                            type: integer
                          to:
                            description: "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md."
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      host:
                        description: "The target's host name or address. It may end in a port, as in db:3306 or [::1]:3306."
                        maxLength: 253
                        minLength: 1
                        type: string
                      passwordSecretRef:
                        description: The account's password. Leave it out for an account that has none.
                        properties:
                          key:
                            description: The key within that Secret.
                            maxLength: 253
                            pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                            type: string
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      port:
                        description: "The port, unless host has it. By default 3306."
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      rename:
                        description: Schemas and tables that have other names in the target. A table's entry wins over its schema's.
                        items:
                          properties:
                            from:
                              description: "A schema of the source, or schema.table, taken literally. Case is ignored. Give this or pattern."
                              maxLength: 129
                              pattern: "^[^.]+(\\.[^.]+)?$"
                              type: string
                            originColumn:
                              description: "A column of the target's table that says where each row is from, as source.schema.table. It is part of the key, so the keys of merged tables may overlap."
                              maxLength: 63
                              minLength: 1
                              type: string
                            pattern:
                              description: "An RE2 pattern for the whole of schema.table or, if to is a schema, for the schema alone. Case is ignored, and the first that matches counts."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            to:
                              description: "Its name in the target, in the same form. After a pattern, $1 stands for its first group. Tables that get one name are merged."
                              maxLength: 129
                              pattern: "^[^.]+(\\.[^.]+)?$"
                              type: string
                          required:
                          - to
                          type: object
                          x-kubernetes-validations:
                          - message: "give either from, which is a name, or pattern"
                            rule: has(self.from) != has(self.pattern)
                          - message: "rename a schema to a schema, or schema.table to schema.table"
                            rule: '!has(self.from) || self.from.contains(''.'') == self.to.contains(''.'')'
                        maxItems: 2000
                        type: array
                      tls:
                        default: {}
                        description: Encryption of the connection.
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to the server."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                          mode:
                            default: Preferred
                            description: As MySQL's ssl-mode. Preferred and Required encrypt without checking who the server is. VerifyCA with no caSecretRef checks the name too.
                            enum:
                            - Disabled
                            - Preferred
                            - Required
                            - VerifyCA
                            - VerifyIdentity
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: "caSecretRef is only used to verify the server: set mode to VerifyCA or VerifyIdentity"
                          rule: "!has(self.caSecretRef) || self.mode in ['VerifyCA', 'VerifyIdentity']"
                        - message: "clientCertificateSecretRef needs TLS: set mode to Required or stricter"
                          rule: '!has(self.clientCertificateSecretRef) || self.mode != ''Disabled'''
                      username:
                        description: "An account with SELECT, INSERT, UPDATE and DELETE on the tables and on bookmarkTable."
                        maxLength: 128
                        minLength: 1
                        type: string
                    required:
                    - host
                    - username
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .host
                      message: "give a name or an address, with or without a port, as in db, db:3306 or [::1]:3306"
                      rule: "self.host == '' || self.host.matches(r'^(([^\\]\\[:/@,\\s]+|\\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?)$')"
                    - fieldPath: .port
                      message: "host ends in another port: remove one of the two"
                      rule: "!has(self.port) || !self.host.matches(r'^([^:]+|\\[.+\\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$') || int(self.host.substring(self.host.lastIndexOf(':') + 1)) == self.port"
                    - message: "awsIam sends a token as a clear-text password: give no passwordSecretRef, and set tls.mode to VerifyIdentity or VerifyCA"
                      rule: "!has(self.awsIam) || (!has(self.passwordSecretRef) && self.tls.mode in ['VerifyCA', 'VerifyIdentity'])"
                    - fieldPath: .deadLetters.to
                      message: "name a table of its own, as schema.table"
                      rule: "!has(self.deadLetters) || !has(self.deadLetters.to) || (self.deadLetters.to.matches('^[^.]+[.][^.]+$') && self.deadLetters.to != self.bookmarkTable)"
                    - fieldPath: .conflicts
                      message: "give either deadLetters or a rule that resolves conflicts, since rows that are set aside keep the sites unequal"
                      rule: '!has(self.deadLetters) || !has(self.conflicts) || self.conflicts.resolve == ''Stop'''
                  opensearch:
                    description: "Keep indexes in OpenSearch or Elasticsearch equal to the tables, or to joins of them."
                    properties:
                      apiKeySecretRef:
                        description: "An API key of Elasticsearch, in its encoded form or as id:key."
                        properties:
                          key:
                            description: The key within that Secret.
                            maxLength: 253
                            pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                            type: string
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      credentialsSecretRef:
                        description: "A Secret with the username and password, for HTTP basic authentication."
                        properties:
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - name
                        type: object
                      deadLetters:
                        description: "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it."
                        properties:
                          limit:
                            default: 10000
                            description: The stream stops at a refused row once this many letters are waiting.
                            minimum: 1.0
                            type: integer
                          to:
                            description: "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md."
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      indexPrefix:
                        description: "A table that indexes does not mention gets the index <indexPrefix><schema>.<table>, in lower case."
                        maxLength: 64
                        pattern: "^[a-z0-9][-a-z0-9_.]*$"
                        type: string
                      indexes:
                        description: "Indexes with a name, an id, fields or joins of your choosing."
                        items:
                          properties:
                            fields:
                              description: The columns to include. By default all that are delivered.
                              items:
                                properties:
                                  column:
                                    description: A column of the table. Case is ignored.
                                    maxLength: 64
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Its name in the document. By default the column's.
                                    maxLength: 255
                                    pattern: "^[^.]*[^. ][^.]*$"
                                    type: string
                                required:
                                - column
                                type: object
                              maxItems: 1000
                              type: array
                            id:
                              description: "The columns that make a document's _id, which must be unique together. By default the table's key."
                              items:
                                type: string
                              maxItems: 16
                              type: array
                            joins:
                              description: "The other tables whose rows each document holds, as by a LEFT JOIN."
                              items:
                                properties:
                                  embed:
                                    default: Object
                                    description: "Object puts the rows under the join's name. Fields puts their fields among the parent's, and with many each is an array of the values that are not NULL. None is like Fields with none of its own, for a table that only leads to another."
                                    enum:
                                    - Fields
                                    - None
                                    - Object
                                    type: string
                                  fields:
                                    description: The columns to include. By default all that are delivered.
                                    items:
                                      properties:
                                        column:
                                          description: A column of the table. Case is ignored.
                                          maxLength: 64
                                          minLength: 1
                                          type: string
                                        name:
                                          description: Its name in the document. By default the column's.
                                          maxLength: 255
                                          pattern: "^[^.]*[^. ][^.]*$"
                                          type: string
                                      required:
                                      - column
                                      type: object
                                    maxItems: 1000
                                    type: array
                                  many:
                                    default: false
                                    description: "Whether several rows may match. They become an array, in the order of their keys. Otherwise the row with the lowest key is taken."
                                    type: boolean
                                  match:
                                    description: The pairs of columns that must be equal.
                                    items:
                                      properties:
                                        column:
                                          description: A column of the joined table.
                                          maxLength: 64
                                          minLength: 1
                                          type: string
                                        parentColumn:
                                          description: The column of the parent's table that it equals.
                                          maxLength: 64
                                          minLength: 1
                                          type: string
                                      required:
                                      - column
                                      - parentColumn
                                      type: object
                                    maxItems: 16
                                    minItems: 1
                                    type: array
                                  name:
                                    description: "The field that holds the joined rows, and the name by which other joins refer to this one."
                                    maxLength: 255
                                    pattern: "^[^.]*[^. ][^.]*$"
                                    type: string
                                  parent:
                                    description: "An earlier join, to whose rows these are joined. By default they are joined to the index's table."
                                    maxLength: 255
                                    pattern: "^[^.]*[^. ][^.]*$"
                                    type: string
                                  separator:
                                    description: "With many and embed: Fields, makes each array one string with this between its values, as GROUP_CONCAT does."
                                    maxLength: 16
                                    type: string
                                  table:
                                    description: "The joined table, as schema.table. Not a pattern. Case is ignored."
                                    maxLength: 129
                                    pattern: ^.+\..+$
                                    type: string
                                required:
                                - match
                                - name
                                - table
                                type: object
                              maxItems: 32
                              type: array
                            name:
                              description: "The index, or an alias of one. It is created if it is missing."
                              maxLength: 200
                              pattern: "^[a-z0-9][-a-z0-9_.]*$"
                              type: string
                            table:
                              description: "The table whose rows become documents, as schema.table. Not a pattern. Case is ignored."
                              maxLength: 129
                              pattern: ^.+\..+$
                              type: string
                          required:
                          - name
                          - table
                          type: object
                        maxItems: 200
                        type: array
                      stateIndex:
                        default: canal-operator
                        description: The index that holds the cursor. The sink's other indexes and aliases of its own begin with this name and a dot.
                        maxLength: 64
                        pattern: "^[a-z0-9][-a-z0-9_.]*$"
                        type: string
                      tls:
                        description: "For an https URL: the authorities to trust, and a client certificate."
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to the broker."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      url:
                        description: "Where OpenSearch or Elasticsearch is served, such as https://search.infra.svc:9200."
                        maxLength: 512
                        pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                        type: string
                    required:
                    - url
                    type: object
                    x-kubernetes-validations:
                    - message: tls needs a url that starts with https://
                      rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                    - message: give only one of credentialsSecretRef and apiKeySecretRef
                      rule: '!(has(self.credentialsSecretRef) && has(self.apiKeySecretRef))'
                  postgresql:
                    description: Keep tables in PostgreSQL equal to the source's.
                    properties:
                      bookmarkTable:
                        default: canal_operator.bookmarks
                        description: "The table in the target, as schema.table, in which the cursor commits with the rows. It is created if it is missing."
                        maxLength: 129
                        pattern: "^[^.]+\\.[^.]+$"
                        type: string
                      connections:
                        default: 4
                        description: "The most connections that write at once, while there is a backlog. Transactions still commit in order."
                        maximum: 16.0
                        minimum: 1.0
                        type: integer
                      database:
                        description: An existing database in UTF8. It gets a schema for each of the source's databases.
                        maxLength: 63
                        minLength: 1
                        type: string
                      deadLetters:
                        description: "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it."
                        properties:
                          limit:
                            default: 10000
                            description: The stream stops at a refused row once this many letters are waiting.
                            minimum: 1.0
                            type: integer
                          to:
                            description: "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md."
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      history:
                        default: false
                        description: Also add each version of each row to the table <name>__history.
                        type: boolean
                      host:
                        description: "The target's host name or address. It may end in a port, as in db:5432 or [::1]:5432."
                        maxLength: 253
                        minLength: 1
                        type: string
                      nulCharacters:
                        default: Stop
                        description: "What becomes of a NUL character in text or JSON, which PostgreSQL cannot hold. Replace writes U+FFFD."
                        enum:
                        - Replace
                        - Stop
                        type: string
                      passwordSecretRef:
                        description: The role's password. Leave it out for a role that has none.
                        properties:
                          key:
                            description: The key within that Secret.
                            maxLength: 253
                            pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                            type: string
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      port:
                        description: "The port, unless host has it. By default 5432."
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      rename:
                        description: "Schemas, tables and columns that have other names in the target. A table's entry wins over its schema's."
                        items:
                          properties:
                            columns:
                              description: The table's columns that have other names. The rest keep theirs.
                              items:
                                properties:
                                  from:
                                    description: A column of the source's table. Case is ignored.
                                    maxLength: 64
                                    minLength: 1
                                    type: string
                                  to:
                                    description: Its name in the target.
                                    maxLength: 63
                                    minLength: 1
                                    type: string
                                required:
                                - from
                                - to
                                type: object
                              maxItems: 1600
                              type: array
                            from:
                              description: "A schema of the source, or schema.table, taken literally. Case is ignored. Give this or pattern."
                              maxLength: 129
                              pattern: "^[^.]+(\\.[^.]+)?$"
                              type: string
                            originColumn:
                              description: "A column of the target's table that says where each row is from, as source.schema.table. It is part of the key, so the keys of merged tables may overlap."
                              maxLength: 63
                              minLength: 1
                              type: string
                            pattern:
                              description: "An RE2 pattern for the whole of schema.table or, if to is a schema, for the schema alone. Case is ignored, and the first that matches counts."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            to:
                              description: "Its name in the target, in the same form and in the target's case. After a pattern, $1 stands for its first group. Tables that get one name are merged."
                              maxLength: 129
                              pattern: "^[^.]+(\\.[^.]+)?$"
                              type: string
                          required:
                          - to
                          type: object
                          x-kubernetes-validations:
                          - message: "give either from, which is a name, or pattern"
                            rule: has(self.from) != has(self.pattern)
                          - message: "rename a schema to a schema, or schema.table to schema.table"
                            rule: '!has(self.from) || self.from.contains(''.'') == self.to.contains(''.'')'
                          - message: "columns belong to a table: give from and to as schema.table"
                            rule: '!has(self.columns) || size(self.columns) == 0 || self.to.contains(''.'')'
                        maxItems: 2000
                        type: array
                      softDeletes:
                        default: false
                        description: "Keep a deleted row, with the time of its deletion in the column _deleted_at."
                        type: boolean
                      tls:
                        default: {}
                        description: Encryption of the connection.
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to the server."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                          mode:
                            default: Preferred
                            description: As MySQL's ssl-mode. Preferred and Required encrypt without checking who the server is. VerifyCA with no caSecretRef checks the name too.
                            enum:
                            - Disabled
                            - Preferred
                            - Required
                            - VerifyCA
                            - VerifyIdentity
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: "caSecretRef is only used to verify the server: set mode to VerifyCA or VerifyIdentity"
                          rule: "!has(self.caSecretRef) || self.mode in ['VerifyCA', 'VerifyIdentity']"
                        - message: "clientCertificateSecretRef needs TLS: set mode to Required or stricter"
                          rule: '!has(self.clientCertificateSecretRef) || self.mode != ''Disabled'''
                      username:
                        description: "A role that may create schemas in that database, or that owns the tables."
                        maxLength: 128
                        minLength: 1
                        type: string
                      zeroDates:
                        default: NegativeInfinity
                        description: "What becomes of 0000-00-00. Any other date that no calendar has, such as 2024-00-00, stops the stream unless this is SetNull."
                        enum:
                        - NegativeInfinity
                        - SetNull
                        - Stop
                        type: string
                    required:
                    - database
                    - host
                    - username
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .host
                      message: "give a name or an address, with or without a port, as in db, db:3306 or [::1]:3306"
                      rule: "self.host == '' || self.host.matches(r'^(([^\\]\\[:/@,\\s]+|\\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?)$')"
                    - fieldPath: .port
                      message: "host ends in another port: remove one of the two"
                      rule: "!has(self.port) || !self.host.matches(r'^([^:]+|\\[.+\\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$') || int(self.host.substring(self.host.lastIndexOf(':') + 1)) == self.port"
                    - fieldPath: .deadLetters.to
                      message: name the table as schema.table
                      rule: "!has(self.deadLetters) || !has(self.deadLetters.to) || self.deadLetters.to.matches(r'^[^.]+\\.[^.]+$')"
                  pulsar:
                    description: Publish to Pulsar.
                    properties:
                      accessMode:
                        default: Exclusive
                        description: "Exclusive fences a deposed leader, and every other producer of the topic. Shared lets several destinations write to one topic."
                        enum:
                        - Exclusive
                        - Shared
                        type: string
                      adminUrl:
                        description: "The brokers' web service, through which topics are created. Without it the brokers create them, and only with one partition."
                        maxLength: 2048
                        pattern: "^https?://([-a-zA-Z0-9_.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?/?$"
                        type: string
                      compression:
                        default: None
                        description: How messages are compressed.
                        enum:
                        - LZ4
                        - None
                        - Snappy
                        - Zlib
                        - Zstd
                        type: string
                      createSubscription:
                        default: true
                        description: Set it to false if other subscriptions or a retention policy keep the messages. Pulsar drops those that nothing keeps.
                        type: boolean
                      createTopics:
                        description: "Create the topics that are missing. Otherwise the stream stops and names them. By default true with a topicPrefix, and else false."
                        type: boolean
                      credentialsSecretRef:
                        description: A Secret with the username and password for Pulsar's basic authentication.
                        properties:
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - name
                        type: object
                      deadLetters:
                        description: "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it."
                        properties:
                          limit:
                            default: 10000
                            description: The stream stops at a refused row once this many letters are waiting.
                            minimum: 1.0
                            type: integer
                          to:
                            description: "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md."
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      debezium:
                        description: Options of the formats DebeziumJson and Avro. The defaults are Debezium's.
                        properties:
                          binary:
                            default: Bytes
                            description: As binary.handling.mode.
                            enum:
                            - Base64
                            - Base64UrlSafe
                            - Bytes
                            - Hex
                            type: string
                          booleans:
                            default: Declared
                            description: "Which TINYINT columns are booleans: as in Debezium those that logged DDL has declared BOOLEAN, or every TINYINT(1), or none."
                            enum:
                            - Declared
                            - Never
                            - Tinyint1
                            type: string
                          contextHeaders:
                            default: true
                            description: "Add the __debezium.context headers, as extended.headers.enabled does."
                            type: boolean
                          decimals:
                            default: Precise
                            description: "As decimal.handling.mode. Numeric is Precise with the converter's decimal.format=NUMERIC: a plain and exact JSON number."
                            enum:
                            - Double
                            - Numeric
                            - Precise
                            - String
                            type: string
                          fieldNames:
                            default: None
                            description: As field.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          flatten:
                            description: "Send the row alone in place of the envelope, as ExtractNewRecordState does."
                            properties:
                              addFields:
                                description: "Fields of the envelope to add to the row, as add.fields: op, table, source.ts_ms, or op:new_name."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addFieldsPrefix:
                                default: __
                                description: Put before the name of each added field.
                                maxLength: 64
                                type: string
                              addHeaders:
                                description: "Fields of the envelope to add as headers, as add.headers."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addHeadersPrefix:
                                default: __
                                description: Put before the name of each added header.
                                maxLength: 64
                                type: string
                              deletes:
                                default: Tombstone
                                description: As delete.tombstone.handling.mode.
                                enum:
                                - DeleteToTombstone
                                - Drop
                                - Rewrite
                                - RewriteWithTombstone
                                - Tombstone
                                type: string
                            type: object
                          heartbeatMillis:
                            default: 0
                            description: "How often to send a heartbeat, as heartbeat.interval.ms. 0 sends none."
                            maximum: 8.64E7
                            minimum: 0.0
                            type: integer
                          heartbeatTopic:
                            description: Where heartbeats go. By default __debezium-heartbeat.<topicPrefix>.
                            maxLength: 255
                            minLength: 1
                            type: string
                          invalidDates:
                            default: Stop
                            description: "What becomes of a zero date in a NOT NULL column, and of a date such as 2024-00-00. Replace sends null, or else the column's default or 1970, as Debezium does."
                            enum:
                            - Replace
                            - Stop
                            type: string
                          keyColumns:
                            description: "Other keys than the primary key, as message.key.columns. The first match wins."
                            items:
                              properties:
                                columns:
                                  description: "The names of the key's columns, in any case."
                                  items:
                                    type: string
                                  maxItems: 2000
                                  minItems: 1
                                  type: array
                                tables:
                                  description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              required:
                              - columns
                              - tables
                              type: object
                            maxItems: 2000
                            type: array
                          keySchemas:
                            default: true
                            description: "Embed the schema in each JSON key, as key.converter.schemas.enable does."
                            type: boolean
                          schemaChanges:
                            default: true
                            description: "Send DDL with the table's new definition, as include.schema.changes does."
                            type: boolean
                          schemaNames:
                            default: None
                            description: As schema.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          time:
                            default: AdaptiveTimeMicroseconds
                            description: As time.precision.mode.
                            enum:
                            - AdaptiveTimeMicroseconds
                            - Connect
                            - IsoString
                            - Microseconds
                            - Nanoseconds
                            type: string
                          transactionTopic:
                            description: Where BEGIN and END go. By default <topicPrefix>.transaction.
                            maxLength: 255
                            minLength: 1
                            type: string
                          transactions:
                            default: false
                            description: "Number each row within its transaction, and send BEGIN and END, as provide.transaction.metadata does."
                            type: boolean
                          truncates:
                            default: false
                            description: "Send TRUNCATE TABLE to the table's topic, with op t. To skip other operations, see spec.changes."
                            type: boolean
                          unsignedBigints:
                            default: Long
                            description: "As bigint.unsigned.handling.mode. With Long, a value of 2^63 or more stops the stream."
                            enum:
                            - Long
                            - Precise
                            type: string
                          valueSchemas:
                            default: true
                            description: "Embed the schema in each JSON value, as value.converter.schemas.enable does."
                            type: boolean
                        type: object
                      enumLabels:
                        default: false
                        description: "In flat JSON, give ENUM and SET values as their labels. Canal gives their numbers."
                        type: boolean
                      format:
                        default: FlatJson
                        description: "Canal's flat JSON or its protobuf packets, or Debezium's messages as JSON or as Avro."
                        enum:
                        - Avro
                        - DebeziumJson
                        - FlatJson
                        - Protobuf
                        type: string
                      listenerName:
                        description: Which of the brokers' advertised listeners to use.
                        maxLength: 200
                        pattern: "^[-a-zA-Z0-9_.]+$"
                        type: string
                      maxMessageBytes:
                        default: 5000000
                        description: Messages are split by row to stay within this. Keep it a little below the broker's limit.
                        maximum: 5.36870912E8
                        minimum: 1024.0
                        type: integer
                      namespace:
                        default: public/default
                        description: The tenant and namespace of every topic.
                        maxLength: 200
                        pattern: "^[-a-zA-Z0-9_=:.]+/[-a-zA-Z0-9_=:.]+$"
                        type: string
                      outbox:
                        description: "Tables whose inserts are messages themselves, with a topic, key, headers and body from their columns. The first match wins."
                        items:
                          properties:
                            body:
                              default: payload
                              description: The column with the message's body.
                              maxLength: 64
                              minLength: 1
                              type: string
                            bodyEncoding:
                              default: Plain
                              description: The same choice for the body.
                              enum:
                              - ConnectJson
                              - Plain
                              type: string
                            headers:
                              description: The columns that become headers. By default id alone.
                              items:
                                properties:
                                  column:
                                    description: The column with the header's value. A NULL leaves the header out.
                                    maxLength: 64
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The header's name. By default the column's.
                                    maxLength: 255
                                    minLength: 1
                                    type: string
                                required:
                                - column
                                type: object
                              maxItems: 100
                              minItems: 1
                              type: array
                            key:
                              default: aggregateid
                              description: "The column with the message's key, which also chooses its partition."
                              maxLength: 64
                              minLength: 1
                              type: string
                            keyEncoding:
                              default: Plain
                              description: "Plain sends the value itself. ConnectJson sends it as Kafka Connect's JsonConverter does without schemas: text in quotes, and bytes in Base64."
                              enum:
                              - ConnectJson
                              - Plain
                              type: string
                            tables:
                              description: "The outbox tables: an RE2 pattern, matched against the whole of schema.table, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            tombstoneOnEmptyBody:
                              default: false
                              description: "Send a body that is empty or blank as a tombstone, as a NULL one is."
                              type: boolean
                            topic:
                              default: "outbox.event.{aggregatetype}"
                              description: The message's topic. A column's name in braces stands for its value.
                              maxLength: 512
                              pattern: "^([^{}]|\\{[^{}]+\\})+$"
                              type: string
                            updates:
                              default: Warn
                              description: "An update of an outbox row is never sent. Warn or Ignore goes on, and Stop stops the stream."
                              enum:
                              - Ignore
                              - Stop
                              - Warn
                              type: string
                          required:
                          - tables
                          type: object
                        maxItems: 100
                        type: array
                      oversizedRows:
                        default: Stop
                        description: "What to do with a row or statement that fits no message: stop the stream, or leave it out with a warning."
                        enum:
                        - Skip
                        - Stop
                        type: string
                      partitioning:
                        default: {}
                        description: How rows are spread over a topic's partitions. By default all go to partition 0.
                        properties:
                          count:
                            description: The number of partitions to hash over. Changing it moves keys.
                            maximum: 100000.0
                            minimum: 1.0
                            type: integer
                          hashSchema:
                            default: true
                            description: "Mix the schema's name into the hash of columns, as Canal's database.hash does."
                            type: boolean
                          keyChanges:
                            default: DeleteAndInsert
                            description: "An update that moves a row to another partition or record key is sent as a delete and an insert, or, as by Canal, as an update to the new place alone."
                            enum:
                            - DeleteAndInsert
                            - Update
                            type: string
                          partition:
                            description: "Where everything goes when there are no rules. By default 0, but with recordKeys rows are spread by key."
                            maximum: 99999.0
                            minimum: 0.0
                            type: integer
                          revision:
                            default: 0
                            description: "Keys stay on the RocketMQ queues, the Pulsar partitions, or the Kafka partitions under recordKeys, that a topic had when it was first used. Change this number to move them to those that it has now."
                            maximum: 100000.0
                            minimum: 0.0
                            type: integer
                          rules:
                            description: "What to hash, by table. The first match wins. Statements and other tables go to partition 0."
                            items:
                              properties:
                                by:
                                  default: PrimaryKey
                                  description: "The row's primary key, the listed columns, or the table's name."
                                  enum:
                                  - Columns
                                  - PrimaryKey
                                  - Table
                                  type: string
                                columns:
                                  description: "With flat JSON their case matters, as it does to Canal."
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                tables:
                                  default: .*
                                  description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: "give columns and by: Columns together"
                                rule: (self.by == 'Columns') == (has(self.columns) && self.columns.size() > 0)
                            maxItems: 2000
                            type: array
                          topicCounts:
                            description: "Other counts, for some topics. The first match wins."
                            items:
                              properties:
                                count:
                                  description: The number of partitions to hash over.
                                  maximum: 100000.0
                                  minimum: 1.0
                                  type: integer
                                topics:
                                  description: "An RE2 pattern, matched against the whole of a topic's name, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              required:
                              - count
                              - topics
                              type: object
                            maxItems: 2000
                            type: array
                        type: object
                        x-kubernetes-validations:
                        - message: give rules and count together
                          rule: (has(self.rules) && self.rules.size() > 0) == has(self.count)
                        - message: "partition is for use without rules, and topicCounts for use with them"
                          rule: "has(self.count) ? !has(self.partition) || self.partition == 0 : !has(self.topicCounts) || self.topicCounts.size() == 0"
                      properties:
                        additionalProperties:
                          type: string
                        description: "Settings of the broker's client, from the list in docs/sinks.md."
                        type: object
                      schemaRegistry:
                        description: The registry that holds the schemas of the format Avro.
                        properties:
                          credentialsSecretRef:
                            description: "A Secret with the username and password, for HTTP basic authentication."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                          register:
                            default: true
                            description: Register each new schema. Otherwise one that is not registered stops the stream.
                            type: boolean
                          subjects:
                            default: TopicName
                            description: "A subject is <topic>-key or <topic>-value, the record's full name, or <topic>-<that name>."
                            enum:
                            - RecordName
                            - TopicName
                            - TopicRecordName
                            type: string
                          tls:
                            description: "For an https URL: the authorities to trust, and a client certificate."
                            properties:
                              caSecretRef:
                                description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                                properties:
                                  key:
                                    description: The key within that Secret.
                                    maxLength: 253
                                    pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                    type: string
                                  name:
                                    description: A Secret in the destination's namespace.
                                    maxLength: 253
                                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              clientCertificateSecretRef:
                                description: "A Secret with tls.crt and tls.key, to present to the broker."
                                properties:
                                  name:
                                    description: A Secret in the destination's namespace.
                                    maxLength: 253
                                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                          url:
                            description: "Where Confluent's API is served, such as https://registry:8081 or http://apicurio:8080/apis/ccompat/v6."
                            maxLength: 512
                            pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                            type: string
                        required:
                        - url
                        type: object
                        x-kubernetes-validations:
                        - message: tls needs a url that starts with https://
                          rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                      serviceUrl:
                        description: "Brokers or a proxy, as pulsar://host:port,host:port. With pulsar+ssl:// the connection has TLS."
                        maxLength: 2048
                        pattern: "^(pulsar|pulsar\\+ssl|http|https)://([-a-zA-Z0-9_.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(,([-a-zA-Z0-9_.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?)*/?$"
                        type: string
                      statementTopic:
                        description: "A topic for DDL and other statements. By default they go with their table's rows, and in Debezium's formats to the topic that is named as the topicPrefix."
                        maxLength: 255
                        minLength: 1
                        type: string
                      subscription:
                        default: canal-operator
                        description: The subscription to create on each topic that lacks it. It keeps every message until a consumer of that name has acknowledged it.
                        maxLength: 200
                        pattern: "^[-a-zA-Z0-9_.]+$"
                        type: string
                      tls:
                        description: "Certificates for a serviceUrl with TLS. Each broker's must name its host. With no other login, the client certificate is the login."
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to the broker."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      tokenSecretRef:
                        description: A token to log in with.
                        properties:
                          key:
                            description: The key within that Secret.
                            maxLength: 253
                            pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                            type: string
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      topic:
                        description: Where all goes that no topic rule matches. It is needed unless there is a topicPrefix.
                        maxLength: 200
                        minLength: 1
                        type: string
                      topicPrefix:
                        description: Gives each table the topic <prefix>.<schema>.<table>. It is also the source's name in Debezium's messages.
                        maxLength: 100
                        pattern: "^[-a-zA-Z0-9._]+$"
                        type: string
                      topicRules:
                        description: "Topics for some tables or schemas. The first rule on tables that matches wins, and then the first on schemas."
                        items:
                          properties:
                            schemas:
                              description: "An RE2 pattern, matched against the whole of a schema's name, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            tables:
                              description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            topic:
                              description: "By default the name that matched, in lower case, with _ for each dot."
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of tables and schemas
                            rule: has(self.tables) != has(self.schemas)
                        maxItems: 2000
                        type: array
                    required:
                    - serviceUrl
                    type: object
                    x-kubernetes-validations:
                    - message: "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop"
                      rule: "!has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])"
                    - message: give either tokenSecretRef or credentialsSecretRef
                      rule: '!has(self.tokenSecretRef) || !has(self.credentialsSecretRef)'
                    - message: tls needs a serviceUrl that starts with pulsar+ssl:// or https://
                      rule: '!has(self.tls) || self.serviceUrl.startsWith(''pulsar+ssl:'') || self.serviceUrl.startsWith(''https:'')'
                    - message: "serviceUrl has TLS, so give an adminUrl that starts with https://"
                      rule: '!has(self.adminUrl) || self.adminUrl.startsWith(''https:'') || !(self.serviceUrl.startsWith(''pulsar+ssl:'') || self.serviceUrl.startsWith(''https:''))'
                    - fieldPath: .topic
                      message: "give a topic, or a topicPrefix for a topic for each table"
                      rule: has(self.topic) || has(self.topicPrefix)
                    - message: give either topic or topicPrefix
                      rule: "!has(self.topic) || !has(self.topicPrefix) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "give format: Avro and schemaRegistry together"
                      rule: has(self.schemaRegistry) == (self.format == 'Avro')
                    - message: "give either oversizedRows: Skip or deadLetters"
                      rule: '!has(self.deadLetters) || self.oversizedRows != ''Skip'''
                    - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                      rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                    - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                      rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "enumLabels is for the format FlatJson: remove it"
                      rule: '!self.enumLabels || self.format == ''FlatJson'''
                  rabbitmq:
                    description: Publish to RabbitMQ.
                    properties:
                      addresses:
                        description: "Nodes, as host:port,host:port."
                        maxLength: 4096
                        pattern: "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$"
                        type: string
                      credentialsSecretRef:
                        description: "A Secret with the username and password. By default, guest."
                        properties:
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - name
                        type: object
                      deadLetters:
                        description: "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it."
                        properties:
                          limit:
                            default: 10000
                            description: The stream stops at a refused row once this many letters are waiting.
                            minimum: 1.0
                            type: integer
                          to:
                            description: "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md."
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      debezium:
                        description: Options of the formats DebeziumJson and Avro. The defaults are Debezium's.
                        properties:
                          binary:
                            default: Bytes
                            description: As binary.handling.mode.
                            enum:
                            - Base64
                            - Base64UrlSafe
                            - Bytes
                            - Hex
                            type: string
                          booleans:
                            default: Declared
                            description: "Which TINYINT columns are booleans: as in Debezium those that logged DDL has declared BOOLEAN, or every TINYINT(1), or none."
                            enum:
                            - Declared
                            - Never
                            - Tinyint1
                            type: string
                          contextHeaders:
                            default: true
                            description: "Add the __debezium.context headers, as extended.headers.enabled does."
                            type: boolean
                          decimals:
                            default: Precise
                            description: "As decimal.handling.mode. Numeric is Precise with the converter's decimal.format=NUMERIC: a plain and exact JSON number."
                            enum:
                            - Double
                            - Numeric
                            - Precise
                            - String
                            type: string
                          fieldNames:
                            default: None
                            description: As field.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          flatten:
                            description: "Send the row alone in place of the envelope, as ExtractNewRecordState does."
                            properties:
                              addFields:
                                description: "Fields of the envelope to add to the row, as add.fields: op, table, source.ts_ms, or op:new_name."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addFieldsPrefix:
                                default: __
                                description: Put before the name of each added field.
                                maxLength: 64
                                type: string
                              addHeaders:
                                description: "Fields of the envelope to add as headers, as add.headers."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addHeadersPrefix:
                                default: __
                                description: Put before the name of each added header.
                                maxLength: 64
                                type: string
                              deletes:
                                default: Tombstone
                                description: As delete.tombstone.handling.mode.
                                enum:
                                - DeleteToTombstone
                                - Drop
                                - Rewrite
                                - RewriteWithTombstone
                                - Tombstone
                                type: string
                            type: object
                          heartbeatMillis:
                            default: 0
                            description: "How often to send a heartbeat, as heartbeat.interval.ms. 0 sends none."
                            maximum: 8.64E7
                            minimum: 0.0
                            type: integer
                          heartbeatTopic:
                            description: Where heartbeats go. By default __debezium-heartbeat.<topicPrefix>.
                            maxLength: 255
                            minLength: 1
                            type: string
                          invalidDates:
                            default: Stop
                            description: "What becomes of a zero date in a NOT NULL column, and of a date such as 2024-00-00. Replace sends null, or else the column's default or 1970, as Debezium does."
                            enum:
                            - Replace
                            - Stop
                            type: string
                          keyColumns:
                            description: "Other keys than the primary key, as message.key.columns. The first match wins."
                            items:
                              properties:
                                columns:
                                  description: "The names of the key's columns, in any case."
                                  items:
                                    type: string
                                  maxItems: 2000
                                  minItems: 1
                                  type: array
                                tables:
                                  description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              required:
                              - columns
                              - tables
                              type: object
                            maxItems: 2000
                            type: array
                          keySchemas:
                            default: true
                            description: "Embed the schema in each JSON key, as key.converter.schemas.enable does."
                            type: boolean
                          schemaChanges:
                            default: true
                            description: "Send DDL with the table's new definition, as include.schema.changes does."
                            type: boolean
                          schemaNames:
                            default: None
                            description: As schema.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          time:
                            default: AdaptiveTimeMicroseconds
                            description: As time.precision.mode.
                            enum:
                            - AdaptiveTimeMicroseconds
                            - Connect
                            - IsoString
                            - Microseconds
                            - Nanoseconds
                            type: string
                          transactionTopic:
                            description: Where BEGIN and END go. By default <topicPrefix>.transaction.
                            maxLength: 255
                            minLength: 1
                            type: string
                          transactions:
                            default: false
                            description: "Number each row within its transaction, and send BEGIN and END, as provide.transaction.metadata does."
                            type: boolean
                          truncates:
                            default: false
                            description: "Send TRUNCATE TABLE to the table's topic, with op t. To skip other operations, see spec.changes."
                            type: boolean
                          unsignedBigints:
                            default: Long
                            description: "As bigint.unsigned.handling.mode. With Long, a value of 2^63 or more stops the stream."
                            enum:
                            - Long
                            - Precise
                            type: string
                          valueSchemas:
                            default: true
                            description: "Embed the schema in each JSON value, as value.converter.schemas.enable does."
                            type: boolean
                        type: object
                      declare:
                        default: {}
                        description: What to create if it is missing. All of it is durable.
                        properties:
                          bindingKey:
                            description: "The key of that binding. By default, the topic, or <topicPrefix>.#."
                            maxLength: 255
                            minLength: 1
                            type: string
                          exchangeType:
                            description: "Declare the exchange, with this type."
                            enum:
                            - Direct
                            - Fanout
                            - Headers
                            - Topic
                            type: string
                          queue:
                            description: "Declare this queue, and bind it to the exchange."
                            maxLength: 255
                            minLength: 1
                            type: string
                          queueType:
                            default: Quorum
                            description: "The type of the queue, if it is missing. A quorum queue is replicated over the cluster's nodes. Classic names no type, so a virtual host's default type overrides it."
                            enum:
                            - Classic
                            - Quorum
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: bindingKey needs a queue
                          rule: has(self.queue) || !has(self.bindingKey)
                      enumLabels:
                        default: false
                        description: "In flat JSON, give ENUM and SET values as their labels. Canal gives their numbers."
                        type: boolean
                      exchange:
                        description: The exchange to publish to. The default one routes to the queue that is named as the topic.
                        maxLength: 255
                        minLength: 1
                        type: string
                      format:
                        default: FlatJson
                        description: "Canal's flat JSON or its protobuf packets, or Debezium's messages as JSON or as Avro."
                        enum:
                        - Avro
                        - DebeziumJson
                        - FlatJson
                        - Protobuf
                        type: string
                      maxMessageBytes:
                        default: 16000000
                        description: Messages are split by row to stay within this. Keep it a little below the broker's limit.
                        maximum: 5.36870912E8
                        minimum: 1024.0
                        type: integer
                      outbox:
                        description: "Tables whose inserts are messages themselves, with a topic, key, headers and body from their columns. The first match wins."
                        items:
                          properties:
                            body:
                              default: payload
                              description: The column with the message's body.
                              maxLength: 64
                              minLength: 1
                              type: string
                            bodyEncoding:
                              default: Plain
                              description: The same choice for the body.
                              enum:
                              - ConnectJson
                              - Plain
                              type: string
                            headers:
                              description: The columns that become headers. By default id alone.
                              items:
                                properties:
                                  column:
                                    description: The column with the header's value. A NULL leaves the header out.
                                    maxLength: 64
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The header's name. By default the column's.
                                    maxLength: 255
                                    minLength: 1
                                    type: string
                                required:
                                - column
                                type: object
                              maxItems: 100
                              minItems: 1
                              type: array
                            key:
                              default: aggregateid
                              description: "The column with the message's key, which also chooses its partition."
                              maxLength: 64
                              minLength: 1
                              type: string
                            keyEncoding:
                              default: Plain
                              description: "Plain sends the value itself. ConnectJson sends it as Kafka Connect's JsonConverter does without schemas: text in quotes, and bytes in Base64."
                              enum:
                              - ConnectJson
                              - Plain
                              type: string
                            tables:
                              description: "The outbox tables: an RE2 pattern, matched against the whole of schema.table, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            tombstoneOnEmptyBody:
                              default: false
                              description: "Send a body that is empty or blank as a tombstone, as a NULL one is."
                              type: boolean
                            topic:
                              default: "outbox.event.{aggregatetype}"
                              description: The message's topic. A column's name in braces stands for its value.
                              maxLength: 512
                              pattern: "^([^{}]|\\{[^{}]+\\})+$"
                              type: string
                            updates:
                              default: Warn
                              description: "An update of an outbox row is never sent. Warn or Ignore goes on, and Stop stops the stream."
                              enum:
                              - Ignore
                              - Stop
                              - Warn
                              type: string
                          required:
                          - tables
                          type: object
                        maxItems: 100
                        type: array
                      oversizedRows:
                        default: Stop
                        description: "What to do with a row or statement that fits no message: stop the stream, or leave it out with a warning."
                        enum:
                        - Skip
                        - Stop
                        type: string
                      properties:
                        additionalProperties:
                          type: string
                        description: "Settings of the broker's client, from the list in docs/sinks.md."
                        type: object
                      schemaRegistry:
                        description: The registry that holds the schemas of the format Avro.
                        properties:
                          credentialsSecretRef:
                            description: "A Secret with the username and password, for HTTP basic authentication."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                          register:
                            default: true
                            description: Register each new schema. Otherwise one that is not registered stops the stream.
                            type: boolean
                          subjects:
                            default: TopicName
                            description: "A subject is <topic>-key or <topic>-value, the record's full name, or <topic>-<that name>."
                            enum:
                            - RecordName
                            - TopicName
                            - TopicRecordName
                            type: string
                          tls:
                            description: "For an https URL: the authorities to trust, and a client certificate."
                            properties:
                              caSecretRef:
                                description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                                properties:
                                  key:
                                    description: The key within that Secret.
                                    maxLength: 253
                                    pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                    type: string
                                  name:
                                    description: A Secret in the destination's namespace.
                                    maxLength: 253
                                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              clientCertificateSecretRef:
                                description: "A Secret with tls.crt and tls.key, to present to the broker."
                                properties:
                                  name:
                                    description: A Secret in the destination's namespace.
                                    maxLength: 253
                                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                          url:
                            description: "Where Confluent's API is served, such as https://registry:8081 or http://apicurio:8080/apis/ccompat/v6."
                            maxLength: 512
                            pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                            type: string
                        required:
                        - url
                        type: object
                        x-kubernetes-validations:
                        - message: tls needs a url that starts with https://
                          rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                      statementTopic:
                        description: "A topic for DDL and other statements. By default they go with their table's rows, and in Debezium's formats to the topic that is named as the topicPrefix."
                        maxLength: 255
                        minLength: 1
                        type: string
                      tls:
                        description: "Connect with TLS, and check each node's certificate and name."
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to the broker."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      topic:
                        description: The routing key of all that no topic rule matches. It is needed unless there is a topicPrefix.
                        maxLength: 255
                        minLength: 1
                        type: string
                      topicPrefix:
                        description: Gives each table the topic <prefix>.<schema>.<table>. It is also the source's name in Debezium's messages.
                        maxLength: 100
                        pattern: "^[-a-zA-Z0-9._]+$"
                        type: string
                      topicRules:
                        description: "Topics for some tables or schemas. The first rule on tables that matches wins, and then the first on schemas."
                        items:
                          properties:
                            schemas:
                              description: "An RE2 pattern, matched against the whole of a schema's name, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            tables:
                              description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            topic:
                              description: "By default the name that matched, in lower case, with _ for each dot."
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of tables and schemas
                            rule: has(self.tables) != has(self.schemas)
                        maxItems: 2000
                        type: array
                      virtualHost:
                        default: /
                        description: The virtual host.
                        maxLength: 255
                        minLength: 1
                        type: string
                    required:
                    - addresses
                    type: object
                    x-kubernetes-validations:
                    - message: declare.exchangeType and declare.bindingKey need an exchange
                      rule: has(self.exchange) || !(has(self.declare.exchangeType) || has(self.declare.bindingKey))
                    - message: "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop"
                      rule: "!has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])"
                    - fieldPath: .topic
                      message: "give a topic, or a topicPrefix for a topic for each table"
                      rule: has(self.topic) || has(self.topicPrefix)
                    - message: give either topic or topicPrefix
                      rule: "!has(self.topic) || !has(self.topicPrefix) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "give format: Avro and schemaRegistry together"
                      rule: has(self.schemaRegistry) == (self.format == 'Avro')
                    - message: "give either oversizedRows: Skip or deadLetters"
                      rule: '!has(self.deadLetters) || self.oversizedRows != ''Skip'''
                    - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                      rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                    - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                      rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "enumLabels is for the format FlatJson: remove it"
                      rule: '!self.enumLabels || self.format == ''FlatJson'''
                  redis:
                    description: "Keep rows in Redis or Valkey, delete their keys, or append to streams."
                    properties:
                      bookmarkPrefix:
                        default: canal-operator
                        description: "The sink's own keys, such as the one with its bookmark, begin with this and a colon."
                        maxLength: 128
                        pattern: "^[-.:/\\w]+$"
                        type: string
                      database:
                        default: 0
                        description: The number of the database.
                        maximum: 65535.0
                        minimum: 0.0
                        type: integer
                      deadLetters:
                        description: "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it."
                        properties:
                          limit:
                            default: 10000
                            description: The stream stops at a refused row once this many letters are waiting.
                            minimum: 1.0
                            type: integer
                          to:
                            description: "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md."
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      host:
                        description: "The server, any node of a cluster, or a sentinel. It may end in a port, as in cache:6379 or [::1]:6379."
                        maxLength: 253
                        minLength: 1
                        type: string
                      keys:
                        description: What rows become. Every rule that matches a table applies. By default each row of each table is a hash at schema:table:key.
                        items:
                          properties:
                            expireSeconds:
                              description: A row's key expires this long after the row was last written.
                              maximum: 3.1536E8
                              minimum: 1.0
                              type: integer
                            key:
                              description: "The key. A column's name in braces stands for its value, {@key} for the primary key, and {@schema} and {@table} for those names. {{ and }} are braces. By default {@schema}:{@table}:{@key}, and {@schema}:{@table} for a stream."
                              maxLength: 512
                              pattern: "^([^{}]|\\{\\{|\\}\\}|\\{[^{}]+\\})+$"
                              type: string
                            maxLength:
                              description: "A stream is trimmed to about this many entries, and never to fewer."
                              minimum: 1.0
                              type: integer
                            mode:
                              default: Hash
                              description: Hash and Json keep the row at the key. Delete deletes the key whenever the row changes. Stream appends each change to it.
                              enum:
                              - Delete
                              - Hash
                              - Json
                              - Stream
                              type: string
                            tables:
                              description: "An RE2 pattern, matched against the whole of schema.table, ignoring case. By default, every captured table."
                              maxLength: 4096
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: expireSeconds is for the modes Hash and Json
                            rule: "!has(self.expireSeconds) || self.mode in ['Hash', 'Json']"
                          - message: maxLength is for the mode Stream
                            rule: '!has(self.maxLength) || self.mode == ''Stream'''
                        maxItems: 100
                        type: array
                      otherAddresses:
                        description: "More nodes or sentinels to ask while host does not answer, as host:port,host:port."
                        maxLength: 4096
                        pattern: "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$"
                        type: string
                      passwordSecretRef:
                        description: The user's password. Leave it out for a user that has none.
                        properties:
                          key:
                            description: The key within that Secret.
                            maxLength: 253
                            pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                            type: string
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      port:
                        description: "The port, unless host has it. By default 6379, or 26379 for a sentinel."
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      sentinel:
                        description: "Says that host is a sentinel, which is asked where the primary is."
                        properties:
                          masterName:
                            default: mymaster
                            description: The name under which the sentinels monitor the primary.
                            maxLength: 128
                            minLength: 1
                            type: string
                          passwordSecretRef:
                            description: "The sentinels' password, if they ask for one."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          username:
                            description: An ACL user of the sentinels.
                            maxLength: 128
                            minLength: 1
                            type: string
                        type: object
                      tls:
                        description: "Connect with TLS, also to sentinels, and check each server's certificate and name."
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to the broker."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      username:
                        description: "An ACL user. By default, the user named default."
                        maxLength: 128
                        minLength: 1
                        type: string
                    required:
                    - host
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .host
                      message: "give a name or an address, not a URL, with or without a port, as in cache, cache:6379 or [::1]:6379"
                      rule: "self.host == '' || self.host.matches(r'^(([^\\]\\[:/@,\\s]+|\\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?)$')"
                    - fieldPath: .port
                      message: "host ends in another port: remove one of the two"
                      rule: "!has(self.port) || !self.host.matches(r'^([^:]+|\\[.+\\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$') || int(self.host.substring(self.host.lastIndexOf(':') + 1)) == self.port"
                  rocketmq:
                    description: Publish to RocketMQ.
                    properties:
                      createTopics:
                        description: "Create the topics that are missing. Otherwise the stream stops and names them. By default true with a topicPrefix, and else false."
                        type: boolean
                      credentialsSecretRef:
                        description: "A Secret with the access key as username, and the secret key as password."
                        properties:
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - name
                        type: object
                      deadLetters:
                        description: "Set aside a row that the target refuses, with the reason, and go on. By default the stream stops at it."
                        properties:
                          limit:
                            default: 10000
                            description: The stream stops at a refused row once this many letters are waiting.
                            minimum: 1.0
                            type: integer
                          to:
                            description: "The table, index, stream or topic that gets them. The defaults are in docs/dead-letters.md."
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      debezium:
                        description: Options of the formats DebeziumJson and Avro. The defaults are Debezium's.
                        properties:
                          binary:
                            default: Bytes
                            description: As binary.handling.mode.
                            enum:
                            - Base64
                            - Base64UrlSafe
                            - Bytes
                            - Hex
                            type: string
                          booleans:
                            default: Declared
                            description: "Which TINYINT columns are booleans: as in Debezium those that logged DDL has declared BOOLEAN, or every TINYINT(1), or none."
                            enum:
                            - Declared
                            - Never
                            - Tinyint1
                            type: string
                          contextHeaders:
                            default: true
                            description: "Add the __debezium.context headers, as extended.headers.enabled does."
                            type: boolean
                          decimals:
                            default: Precise
                            description: "As decimal.handling.mode. Numeric is Precise with the converter's decimal.format=NUMERIC: a plain and exact JSON number."
                            enum:
                            - Double
                            - Numeric
                            - Precise
                            - String
                            type: string
                          fieldNames:
                            default: None
                            description: As field.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          flatten:
                            description: "Send the row alone in place of the envelope, as ExtractNewRecordState does."
                            properties:
                              addFields:
                                description: "Fields of the envelope to add to the row, as add.fields: op, table, source.ts_ms, or op:new_name."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addFieldsPrefix:
                                default: __
                                description: Put before the name of each added field.
                                maxLength: 64
                                type: string
                              addHeaders:
                                description: "Fields of the envelope to add as headers, as add.headers."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addHeadersPrefix:
                                default: __
                                description: Put before the name of each added header.
                                maxLength: 64
                                type: string
                              deletes:
                                default: Tombstone
                                description: As delete.tombstone.handling.mode.
                                enum:
                                - DeleteToTombstone
                                - Drop
                                - Rewrite
                                - RewriteWithTombstone
                                - Tombstone
                                type: string
                            type: object
                          heartbeatMillis:
                            default: 0
                            description: "How often to send a heartbeat, as heartbeat.interval.ms. 0 sends none."
                            maximum: 8.64E7
                            minimum: 0.0
                            type: integer
                          heartbeatTopic:
                            description: Where heartbeats go. By default __debezium-heartbeat.<topicPrefix>.
                            maxLength: 255
                            minLength: 1
                            type: string
                          invalidDates:
                            default: Stop
                            description: "What becomes of a zero date in a NOT NULL column, and of a date such as 2024-00-00. Replace sends null, or else the column's default or 1970, as Debezium does."
                            enum:
                            - Replace
                            - Stop
                            type: string
                          keyColumns:
                            description: "Other keys than the primary key, as message.key.columns. The first match wins."
                            items:
                              properties:
                                columns:
                                  description: "The names of the key's columns, in any case."
                                  items:
                                    type: string
                                  maxItems: 2000
                                  minItems: 1
                                  type: array
                                tables:
                                  description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              required:
                              - columns
                              - tables
                              type: object
                            maxItems: 2000
                            type: array
                          keySchemas:
                            default: true
                            description: "Embed the schema in each JSON key, as key.converter.schemas.enable does."
                            type: boolean
                          schemaChanges:
                            default: true
                            description: "Send DDL with the table's new definition, as include.schema.changes does."
                            type: boolean
                          schemaNames:
                            default: None
                            description: As schema.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          time:
                            default: AdaptiveTimeMicroseconds
                            description: As time.precision.mode.
                            enum:
                            - AdaptiveTimeMicroseconds
                            - Connect
                            - IsoString
                            - Microseconds
                            - Nanoseconds
                            type: string
                          transactionTopic:
                            description: Where BEGIN and END go. By default <topicPrefix>.transaction.
                            maxLength: 255
                            minLength: 1
                            type: string
                          transactions:
                            default: false
                            description: "Number each row within its transaction, and send BEGIN and END, as provide.transaction.metadata does."
                            type: boolean
                          truncates:
                            default: false
                            description: "Send TRUNCATE TABLE to the table's topic, with op t. To skip other operations, see spec.changes."
                            type: boolean
                          unsignedBigints:
                            default: Long
                            description: "As bigint.unsigned.handling.mode. With Long, a value of 2^63 or more stops the stream."
                            enum:
                            - Long
                            - Precise
                            type: string
                          valueSchemas:
                            default: true
                            description: "Embed the schema in each JSON value, as value.converter.schemas.enable does."
                            type: boolean
                        type: object
                      enumLabels:
                        default: false
                        description: "In flat JSON, give ENUM and SET values as their labels. Canal gives their numbers."
                        type: boolean
                      format:
                        default: FlatJson
                        description: "Canal's flat JSON or its protobuf packets, or Debezium's messages as JSON or as Avro."
                        enum:
                        - Avro
                        - DebeziumJson
                        - FlatJson
                        - Protobuf
                        type: string
                      maxMessageBytes:
                        default: 4000000
                        description: Messages are split by row to stay within this. Keep it a little below the broker's limit.
                        maximum: 5.36870912E8
                        minimum: 1024.0
                        type: integer
                      nameServers:
                        description: "Name servers, as host:port,host:port."
                        maxLength: 4096
                        pattern: "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$"
                        type: string
                      namespace:
                        description: "RocketMQ's namespace, which is put before each topic and the group."
                        maxLength: 127
                        pattern: "^[-a-zA-Z0-9_%|]+$"
                        type: string
                      outbox:
                        description: "Tables whose inserts are messages themselves, with a topic, key, headers and body from their columns. The first match wins."
                        items:
                          properties:
                            body:
                              default: payload
                              description: The column with the message's body.
                              maxLength: 64
                              minLength: 1
                              type: string
                            bodyEncoding:
                              default: Plain
                              description: The same choice for the body.
                              enum:
                              - ConnectJson
                              - Plain
                              type: string
                            headers:
                              description: The columns that become headers. By default id alone.
                              items:
                                properties:
                                  column:
                                    description: The column with the header's value. A NULL leaves the header out.
                                    maxLength: 64
                                    minLength: 1
                                    type: string
                                  name:
                                    description: The header's name. By default the column's.
                                    maxLength: 255
                                    minLength: 1
                                    type: string
                                required:
                                - column
                                type: object
                              maxItems: 100
                              minItems: 1
                              type: array
                            key:
                              default: aggregateid
                              description: "The column with the message's key, which also chooses its partition."
                              maxLength: 64
                              minLength: 1
                              type: string
                            keyEncoding:
                              default: Plain
                              description: "Plain sends the value itself. ConnectJson sends it as Kafka Connect's JsonConverter does without schemas: text in quotes, and bytes in Base64."
                              enum:
                              - ConnectJson
                              - Plain
                              type: string
                            tables:
                              description: "The outbox tables: an RE2 pattern, matched against the whole of schema.table, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            tombstoneOnEmptyBody:
                              default: false
                              description: "Send a body that is empty or blank as a tombstone, as a NULL one is."
                              type: boolean
                            topic:
                              default: "outbox.event.{aggregatetype}"
                              description: The message's topic. A column's name in braces stands for its value.
                              maxLength: 512
                              pattern: "^([^{}]|\\{[^{}]+\\})+$"
                              type: string
                            updates:
                              default: Warn
                              description: "An update of an outbox row is never sent. Warn or Ignore goes on, and Stop stops the stream."
                              enum:
                              - Ignore
                              - Stop
                              - Warn
                              type: string
                          required:
                          - tables
                          type: object
                        maxItems: 100
                        type: array
                      oversizedRows:
                        default: Stop
                        description: "What to do with a row or statement that fits no message: stop the stream, or leave it out with a warning."
                        enum:
                        - Skip
                        - Stop
                        type: string
                      partitioning:
                        default: {}
                        description: How rows are spread over a topic's queues. By default all go to queue 0.
                        properties:
                          count:
                            description: The number of partitions to hash over. Changing it moves keys.
                            maximum: 100000.0
                            minimum: 1.0
                            type: integer
                          hashSchema:
                            default: true
                            description: "Mix the schema's name into the hash of columns, as Canal's database.hash does."
                            type: boolean
                          keyChanges:
                            default: DeleteAndInsert
                            description: "An update that moves a row to another partition or record key is sent as a delete and an insert, or, as by Canal, as an update to the new place alone."
                            enum:
                            - DeleteAndInsert
                            - Update
                            type: string
                          partition:
                            description: "Where everything goes when there are no rules. By default 0, but with recordKeys rows are spread by key."
                            maximum: 99999.0
                            minimum: 0.0
                            type: integer
                          revision:
                            default: 0
                            description: "Keys stay on the RocketMQ queues, the Pulsar partitions, or the Kafka partitions under recordKeys, that a topic had when it was first used. Change this number to move them to those that it has now."
                            maximum: 100000.0
                            minimum: 0.0
                            type: integer
                          rules:
                            description: "What to hash, by table. The first match wins. Statements and other tables go to partition 0."
                            items:
                              properties:
                                by:
                                  default: PrimaryKey
                                  description: "The row's primary key, the listed columns, or the table's name."
                                  enum:
                                  - Columns
                                  - PrimaryKey
                                  - Table
                                  type: string
                                columns:
                                  description: "With flat JSON their case matters, as it does to Canal."
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                tables:
                                  default: .*
                                  description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: "give columns and by: Columns together"
                                rule: (self.by == 'Columns') == (has(self.columns) && self.columns.size() > 0)
                            maxItems: 2000
                            type: array
                          topicCounts:
                            description: "Other counts, for some topics. The first match wins."
                            items:
                              properties:
                                count:
                                  description: The number of partitions to hash over.
                                  maximum: 100000.0
                                  minimum: 1.0
                                  type: integer
                                topics:
                                  description: "An RE2 pattern, matched against the whole of a topic's name, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              required:
                              - count
                              - topics
                              type: object
                            maxItems: 2000
                            type: array
                        type: object
                        x-kubernetes-validations:
                        - message: give rules and count together
                          rule: (has(self.rules) && self.rules.size() > 0) == has(self.count)
                        - message: "partition is for use without rules, and topicCounts for use with them"
                          rule: "has(self.count) ? !has(self.partition) || self.partition == 0 : !has(self.topicCounts) || self.topicCounts.size() == 0"
                      producerGroup:
                        default: canal
                        description: The producer group.
                        maxLength: 127
                        pattern: "^[-a-zA-Z0-9_%|]+$"
                        type: string
                      properties:
                        additionalProperties:
                          type: string
                        description: "Settings of the broker's client, from the list in docs/sinks.md."
                        type: object
                      schemaRegistry:
                        description: The registry that holds the schemas of the format Avro.
                        properties:
                          credentialsSecretRef:
                            description: "A Secret with the username and password, for HTTP basic authentication."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                          register:
                            default: true
                            description: Register each new schema. Otherwise one that is not registered stops the stream.
                            type: boolean
                          subjects:
                            default: TopicName
                            description: "A subject is <topic>-key or <topic>-value, the record's full name, or <topic>-<that name>."
                            enum:
                            - RecordName
                            - TopicName
                            - TopicRecordName
                            type: string
                          tls:
                            description: "For an https URL: the authorities to trust, and a client certificate."
                            properties:
                              caSecretRef:
                                description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                                properties:
                                  key:
                                    description: The key within that Secret.
                                    maxLength: 253
                                    pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                    type: string
                                  name:
                                    description: A Secret in the destination's namespace.
                                    maxLength: 253
                                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                    type: string
                                required:
                                - key
                                - name
                                type: object
                              clientCertificateSecretRef:
                                description: "A Secret with tls.crt and tls.key, to present to the broker."
                                properties:
                                  name:
                                    description: A Secret in the destination's namespace.
                                    maxLength: 253
                                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                    type: string
                                required:
                                - name
                                type: object
                            type: object
                          url:
                            description: "Where Confluent's API is served, such as https://registry:8081 or http://apicurio:8080/apis/ccompat/v6."
                            maxLength: 512
                            pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                            type: string
                        required:
                        - url
                        type: object
                        x-kubernetes-validations:
                        - message: tls needs a url that starts with https://
                          rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                      statementTopic:
                        description: "A topic for DDL and other statements. By default they go with their table's rows, and in Debezium's formats to the topic that is named as the topicPrefix."
                        maxLength: 255
                        minLength: 1
                        type: string
                      tag:
                        description: The tag of every message.
                        maxLength: 127
                        pattern: "^[^\\x00-\\x1f]+$"
                        type: string
                      tls:
                        description: "Connect with TLS. The servers' certificates must name their hosts, and a broker's the address that it registers."
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to the broker."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                      topic:
                        description: Where all goes that no topic rule matches. It is needed unless there is a topicPrefix.
                        maxLength: 127
                        minLength: 1
                        type: string
                      topicPrefix:
                        description: Gives each table the topic <prefix>.<schema>.<table>. It is also the source's name in Debezium's messages.
                        maxLength: 100
                        pattern: "^[-a-zA-Z0-9._]+$"
                        type: string
                      topicRules:
                        description: "Topics for some tables or schemas. The first rule on tables that matches wins, and then the first on schemas."
                        items:
                          properties:
                            schemas:
                              description: "An RE2 pattern, matched against the whole of a schema's name, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            tables:
                              description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                              maxLength: 4096
                              minLength: 1
                              type: string
                            topic:
                              description: "By default the name that matched, in lower case, with _ for each dot."
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of tables and schemas
                            rule: has(self.tables) != has(self.schemas)
                        maxItems: 2000
                        type: array
                    required:
                    - nameServers
                    type: object
                    x-kubernetes-validations:
                    - message: "with no check of names, any public certificate would pass: give tls.caSecretRef, or remove ssl.endpoint.identification.algorithm"
                      rule: "!has(self.tls) || has(self.tls.caSecretRef) || !has(self.properties) || !('ssl.endpoint.identification.algorithm' in self.properties) || self.properties['ssl.endpoint.identification.algorithm'] in ['https', 'HTTPS']"
                    - message: "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop"
                      rule: "!has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])"
                    - fieldPath: .topic
                      message: "give a topic, or a topicPrefix for a topic for each table"
                      rule: has(self.topic) || has(self.topicPrefix)
                    - message: give either topic or topicPrefix
                      rule: "!has(self.topic) || !has(self.topicPrefix) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "give format: Avro and schemaRegistry together"
                      rule: has(self.schemaRegistry) == (self.format == 'Avro')
                    - message: "give either oversizedRows: Skip or deadLetters"
                      rule: '!has(self.deadLetters) || self.oversizedRows != ''Skip'''
                    - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                      rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                    - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                      rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "enumLabels is for the format FlatJson: remove it"
                      rule: '!self.enumLabels || self.format == ''FlatJson'''
                  stdout:
                    description: "Print JSON, one message a line."
                    properties:
                      debezium:
                        description: Options of the formats DebeziumJson and Avro. The defaults are Debezium's.
                        properties:
                          binary:
                            default: Bytes
                            description: As binary.handling.mode.
                            enum:
                            - Base64
                            - Base64UrlSafe
                            - Bytes
                            - Hex
                            type: string
                          booleans:
                            default: Declared
                            description: "Which TINYINT columns are booleans: as in Debezium those that logged DDL has declared BOOLEAN, or every TINYINT(1), or none."
                            enum:
                            - Declared
                            - Never
                            - Tinyint1
                            type: string
                          contextHeaders:
                            default: true
                            description: "Add the __debezium.context headers, as extended.headers.enabled does."
                            type: boolean
                          decimals:
                            default: Precise
                            description: "As decimal.handling.mode. Numeric is Precise with the converter's decimal.format=NUMERIC: a plain and exact JSON number."
                            enum:
                            - Double
                            - Numeric
                            - Precise
                            - String
                            type: string
                          fieldNames:
                            default: None
                            description: As field.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          flatten:
                            description: "Send the row alone in place of the envelope, as ExtractNewRecordState does."
                            properties:
                              addFields:
                                description: "Fields of the envelope to add to the row, as add.fields: op, table, source.ts_ms, or op:new_name."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addFieldsPrefix:
                                default: __
                                description: Put before the name of each added field.
                                maxLength: 64
                                type: string
                              addHeaders:
                                description: "Fields of the envelope to add as headers, as add.headers."
                                items:
                                  type: string
                                maxItems: 2000
                                type: array
                              addHeadersPrefix:
                                default: __
                                description: Put before the name of each added header.
                                maxLength: 64
                                type: string
                              deletes:
                                default: Tombstone
                                description: As delete.tombstone.handling.mode.
                                enum:
                                - DeleteToTombstone
                                - Drop
                                - Rewrite
                                - RewriteWithTombstone
                                - Tombstone
                                type: string
                            type: object
                          heartbeatMillis:
                            default: 0
                            description: "How often to send a heartbeat, as heartbeat.interval.ms. 0 sends none."
                            maximum: 8.64E7
                            minimum: 0.0
                            type: integer
                          heartbeatTopic:
                            description: Where heartbeats go. By default __debezium-heartbeat.<topicPrefix>.
                            maxLength: 255
                            minLength: 1
                            type: string
                          invalidDates:
                            default: Stop
                            description: "What becomes of a zero date in a NOT NULL column, and of a date such as 2024-00-00. Replace sends null, or else the column's default or 1970, as Debezium does."
                            enum:
                            - Replace
                            - Stop
                            type: string
                          keyColumns:
                            description: "Other keys than the primary key, as message.key.columns. The first match wins."
                            items:
                              properties:
                                columns:
                                  description: "The names of the key's columns, in any case."
                                  items:
                                    type: string
                                  maxItems: 2000
                                  minItems: 1
                                  type: array
                                tables:
                                  description: "An RE2 pattern, matched against the whole of schema.table, ignoring case."
                                  maxLength: 4096
                                  minLength: 1
                                  type: string
                              required:
                              - columns
                              - tables
                              type: object
                            maxItems: 2000
                            type: array
                          keySchemas:
                            default: true
                            description: "Embed the schema in each JSON key, as key.converter.schemas.enable does."
                            type: boolean
                          schemaChanges:
                            default: true
                            description: "Send DDL with the table's new definition, as include.schema.changes does."
                            type: boolean
                          schemaNames:
                            default: None
                            description: As schema.name.adjustment.mode. The format Avro takes None for Avro.
                            enum:
                            - Avro
                            - AvroUnicode
                            - None
                            type: string
                          time:
                            default: AdaptiveTimeMicroseconds
                            description: As time.precision.mode.
                            enum:
                            - AdaptiveTimeMicroseconds
                            - Connect
                            - IsoString
                            - Microseconds
                            - Nanoseconds
                            type: string
                          transactionTopic:
                            description: Where BEGIN and END go. By default <topicPrefix>.transaction.
                            maxLength: 255
                            minLength: 1
                            type: string
                          transactions:
                            default: false
                            description: "Number each row within its transaction, and send BEGIN and END, as provide.transaction.metadata does."
                            type: boolean
                          truncates:
                            default: false
                            description: "Send TRUNCATE TABLE to the table's topic, with op t. To skip other operations, see spec.changes."
                            type: boolean
                          unsignedBigints:
                            default: Long
                            description: "As bigint.unsigned.handling.mode. With Long, a value of 2^63 or more stops the stream."
                            enum:
                            - Long
                            - Precise
                            type: string
                          valueSchemas:
                            default: true
                            description: "Embed the schema in each JSON value, as value.converter.schemas.enable does."
                            type: boolean
                        type: object
                      enumLabels:
                        default: false
                        description: "In flat JSON, give ENUM and SET values as their labels. Canal gives their numbers."
                        type: boolean
                      format:
                        default: FlatJson
                        description: "Canal's flat JSON or its protobuf packets, or Debezium's messages as JSON or as Avro."
                        enum:
                        - Avro
                        - DebeziumJson
                        - FlatJson
                        - Protobuf
                        type: string
                      print:
                        default: Values
                        description: "A line is a message's value, or an object with its topic, key, headers and value. Only Records shows tombstones."
                        enum:
                        - Records
                        - Values
                        type: string
                      topicPrefix:
                        description: Gives each table the topic <prefix>.<schema>.<table>. It is also the source's name in Debezium's messages.
                        maxLength: 100
                        pattern: "^[-a-zA-Z0-9._]+$"
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: "standard output takes lines of text: set format to FlatJson or DebeziumJson"
                      rule: "self.format in ['FlatJson', 'DebeziumJson']"
                    - message: "topicPrefix and print: Records are for the format DebeziumJson"
                      rule: self.format == 'DebeziumJson' || (self.print == 'Values' && !has(self.topicPrefix))
                    - message: "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop"
                      rule: "self.print == 'Records' || !has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])"
                    - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                      rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                    - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                      rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                    - message: "enumLabels is for the format FlatJson: remove it"
                      rule: '!self.enumLabels || self.format == ''FlatJson'''
                  tcp:
                    description: Serve Canal's TCP protocol to its stock clients.
                    properties:
                      anonymous:
                        default: false
                        description: Let clients in without credentials.
                        type: boolean
                      credentialsSecretRef:
                        description: "A Secret with the username and password that clients must give. By default the operator generates <name>-credentials, once."
                        properties:
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - name
                        type: object
                      isolateDdl:
                        default: false
                        description: Deliver each DDL statement in a batch of its own.
                        type: boolean
                      port:
                        default: 11111
                        description: The port that clients connect to.
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      stalledAfterSeconds:
                        default: 10
                        description: A client that acknowledges nothing for this long while changes wait is reported as ConsumerStalled.
                        maximum: 86400.0
                        minimum: 1.0
                        type: integer
                      tls:
                        description: Serve TLS only. Canal's own clients then need a proxy beside them that speaks it.
                        properties:
                          certificateSecretRef:
                            description: A Secret with the server's tls.crt and tls.key.
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                          clientCaSecretRef:
                            description: PEM certificates of the authorities whose clients are let in. By default no certificate is asked for.
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                        required:
                        - certificateSecretRef
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: give either anonymous or credentialsSecretRef
                      rule: '!(self.anonymous && has(self.credentialsSecretRef))'
                    - message: "port 8080 serves the worker's health and status: choose another"
                      rule: self.port != 8080
                type: object
                x-kubernetes-validations:
                - message: "give exactly one of tcp: {}, kafka, rocketmq, rabbitmq, pulsar, mysql, postgresql, opensearch, redis and stdout: {}"
                  rule: "[has(self.tcp), has(self.kafka), has(self.rocketmq), has(self.rabbitmq), has(self.pulsar), has(self.mysql), has(self.postgresql), has(self.opensearch), has(self.redis), has(self.stdout)].exists_one(given, given)"
              sinks:
                description: "Several sinks, each with a cursor of its own, that are fed from one binlog connection."
                items:
                  properties:
                    kafka:
                      properties:
                        awsIam:
                          properties:
                            region:
                              maxLength: 64
                              pattern: "^[a-z]{2,4}(-[a-z]{1,16}){1,2}-[0-9]{1,2}$"
                              type: string
                          type: object
                        bootstrapServers:
                          maxLength: 4096
                          pattern: "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$"
                          type: string
                        createTopics:
                          type: boolean
                        credentialsSecretRef:
                          properties:
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - name
                          type: object
                        cursorTopic:
                          maxLength: 249
                          minLength: 1
                          type: string
                        deadLetters:
                          properties:
                            limit:
                              default: 10000
                              minimum: 1.0
                              type: integer
                            to:
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                        debezium:
                          properties:
                            binary:
                              default: Bytes
                              enum:
                              - Base64
                              - Base64UrlSafe
                              - Bytes
                              - Hex
                              type: string
                            booleans:
                              default: Declared
                              enum:
                              - Declared
                              - Never
                              - Tinyint1
                              type: string
                            contextHeaders:
                              default: true
                              type: boolean
                            decimals:
                              default: Precise
                              enum:
                              - Double
                              - Numeric
                              - Precise
                              - String
                              type: string
                            fieldNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            flatten:
                              properties:
                                addFields:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addFieldsPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                addHeaders:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addHeadersPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                deletes:
                                  default: Tombstone
                                  enum:
                                  - DeleteToTombstone
                                  - Drop
                                  - Rewrite
                                  - RewriteWithTombstone
                                  - Tombstone
                                  type: string
                              type: object
                            heartbeatMillis:
                              default: 0
                              maximum: 8.64E7
                              minimum: 0.0
                              type: integer
                            heartbeatTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            invalidDates:
                              default: Stop
                              enum:
                              - Replace
                              - Stop
                              type: string
                            keyColumns:
                              items:
                                properties:
                                  columns:
                                    items:
                                      type: string
                                    maxItems: 2000
                                    minItems: 1
                                    type: array
                                  tables:
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                required:
                                - columns
                                - tables
                                type: object
                              maxItems: 2000
                              type: array
                            keySchemas:
                              default: true
                              type: boolean
                            schemaChanges:
                              default: true
                              type: boolean
                            schemaNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            time:
                              default: AdaptiveTimeMicroseconds
                              enum:
                              - AdaptiveTimeMicroseconds
                              - Connect
                              - IsoString
                              - Microseconds
                              - Nanoseconds
                              type: string
                            transactionTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            transactions:
                              default: false
                              type: boolean
                            truncates:
                              default: false
                              type: boolean
                            unsignedBigints:
                              default: Long
                              enum:
                              - Long
                              - Precise
                              type: string
                            valueSchemas:
                              default: true
                              type: boolean
                          type: object
                        enumLabels:
                          default: false
                          type: boolean
                        exactlyOnce:
                          default: false
                          type: boolean
                        format:
                          default: FlatJson
                          enum:
                          - Avro
                          - DebeziumJson
                          - FlatJson
                          - Protobuf
                          type: string
                        maxMessageBytes:
                          default: 1000000
                          maximum: 5.36870912E8
                          minimum: 1024.0
                          type: integer
                        oauth:
                          properties:
                            audience:
                              maxLength: 512
                              minLength: 1
                              type: string
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientId:
                              maxLength: 512
                              minLength: 1
                              type: string
                            clientSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            extensions:
                              additionalProperties:
                                type: string
                              type: object
                            podToken:
                              properties:
                                audience:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                              required:
                              - audience
                              type: object
                              x-kubernetes-validations:
                              - message: "a token for AWS would give the account's whole role to whoever gets it: use awsIam, or choose another audience"
                                rule: '!self.audience.endsWith(''.amazonaws.com'')'
                            scope:
                              maxLength: 2048
                              minLength: 1
                              type: string
                            tokenUrl:
                              maxLength: 2048
                              pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~%/?&=:@+,;]*)?$"
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of clientSecretRef and podToken
                            rule: has(self.clientSecretRef) != has(self.podToken)
                          - message: clientSecretRef needs tokenUrl and clientId
                            rule: '!has(self.clientSecretRef) || (has(self.tokenUrl) && has(self.clientId))'
                          - message: "clientId, scope, audience and caSecretRef need tokenUrl"
                            rule: has(self.tokenUrl) || !(has(self.clientId) || has(self.scope) || has(self.audience) || has(self.caSecretRef))
                        outbox:
                          items:
                            properties:
                              body:
                                default: payload
                                maxLength: 64
                                minLength: 1
                                type: string
                              bodyEncoding:
                                default: Plain
                                enum:
                                - ConnectJson
                                - Plain
                                type: string
                              headers:
                                items:
                                  properties:
                                    column:
                                      maxLength: 64
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 255
                                      minLength: 1
                                      type: string
                                  required:
                                  - column
                                  type: object
                                maxItems: 100
                                minItems: 1
                                type: array
                              key:
                                default: aggregateid
                                maxLength: 64
                                minLength: 1
                                type: string
                              keyEncoding:
                                default: Plain
                                enum:
                                - ConnectJson
                                - Plain
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              tombstoneOnEmptyBody:
                                default: false
                                type: boolean
                              topic:
                                default: "outbox.event.{aggregatetype}"
                                maxLength: 512
                                pattern: "^([^{}]|\\{[^{}]+\\})+$"
                                type: string
                              updates:
                                default: Warn
                                enum:
                                - Ignore
                                - Stop
                                - Warn
                                type: string
                            required:
                            - tables
                            type: object
                          maxItems: 100
                          type: array
                        oversizedRows:
                          default: Stop
                          enum:
                          - Skip
                          - Stop
                          type: string
                        partitioning:
                          default: {}
                          properties:
                            count:
                              maximum: 100000.0
                              minimum: 1.0
                              type: integer
                            hashSchema:
                              default: true
                              type: boolean
                            keyChanges:
                              default: DeleteAndInsert
                              enum:
                              - DeleteAndInsert
                              - Update
                              type: string
                            partition:
                              maximum: 99999.0
                              minimum: 0.0
                              type: integer
                            revision:
                              default: 0
                              maximum: 100000.0
                              minimum: 0.0
                              type: integer
                            rules:
                              items:
                                properties:
                                  by:
                                    default: PrimaryKey
                                    enum:
                                    - Columns
                                    - PrimaryKey
                                    - Table
                                    type: string
                                  columns:
                                    items:
                                      type: string
                                    maxItems: 2000
                                    type: array
                                  tables:
                                    default: .*
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: "give columns and by: Columns together"
                                  rule: (self.by == 'Columns') == (has(self.columns) && self.columns.size() > 0)
                              maxItems: 2000
                              type: array
                            topicCounts:
                              items:
                                properties:
                                  count:
                                    maximum: 100000.0
                                    minimum: 1.0
                                    type: integer
                                  topics:
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                required:
                                - count
                                - topics
                                type: object
                              maxItems: 2000
                              type: array
                          type: object
                          x-kubernetes-validations:
                          - message: give rules and count together
                            rule: (has(self.rules) && self.rules.size() > 0) == has(self.count)
                          - message: "partition is for use without rules, and topicCounts for use with them"
                            rule: "has(self.count) ? !has(self.partition) || self.partition == 0 : !has(self.topicCounts) || self.topicCounts.size() == 0"
                        properties:
                          additionalProperties:
                            type: string
                          type: object
                        recordKeys:
                          default: false
                          type: boolean
                        saslMechanism:
                          default: SCRAM-SHA-512
                          enum:
                          - PLAIN
                          - SCRAM-SHA-256
                          - SCRAM-SHA-512
                          type: string
                        schemaRegistry:
                          properties:
                            credentialsSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                            register:
                              default: true
                              type: boolean
                            subjects:
                              default: TopicName
                              enum:
                              - RecordName
                              - TopicName
                              - TopicRecordName
                              type: string
                            tls:
                              properties:
                                caSecretRef:
                                  properties:
                                    key:
                                      maxLength: 253
                                      pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                      type: string
                                    name:
                                      maxLength: 253
                                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                                clientCertificateSecretRef:
                                  properties:
                                    name:
                                      maxLength: 253
                                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                      type: string
                                  required:
                                  - name
                                  type: object
                              type: object
                            url:
                              maxLength: 512
                              pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                              type: string
                          required:
                          - url
                          type: object
                          x-kubernetes-validations:
                          - message: tls needs a url that starts with https://
                            rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                        statementTopic:
                          maxLength: 255
                          minLength: 1
                          type: string
                        tls:
                          properties:
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientCertificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                        tombstones:
                          type: boolean
                        topic:
                          maxLength: 249
                          minLength: 1
                          type: string
                        topicPrefix:
                          maxLength: 100
                          pattern: "^[-a-zA-Z0-9._]+$"
                          type: string
                        topicRules:
                          items:
                            properties:
                              schemas:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              topic:
                                maxLength: 255
                                minLength: 1
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of tables and schemas
                              rule: has(self.tables) != has(self.schemas)
                          maxItems: 2000
                          type: array
                      required:
                      - bootstrapServers
                      type: object
                      x-kubernetes-validations:
                      - message: cursorTopic needs exactlyOnce
                        rule: self.exactlyOnce || !has(self.cursorTopic)
                      - message: "with no check of names, any public certificate would pass: give tls.caSecretRef, or remove ssl.endpoint.identification.algorithm"
                        rule: "!has(self.tls) || has(self.tls.caSecretRef) || !has(self.properties) || !('ssl.endpoint.identification.algorithm' in self.properties) || self.properties['ssl.endpoint.identification.algorithm'] in ['https', 'HTTPS']"
                      - message: "tombstones are for FlatJson with recordKeys, and for Debezium's formats"
                        rule: "!has(self.tombstones) || !self.tombstones || (self.recordKeys && self.format == 'FlatJson') || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "give only one of credentialsSecretRef, oauth and awsIam"
                        rule: "[has(self.credentialsSecretRef), has(self.oauth), has(self.awsIam)].filter(given, given).size() <= 1"
                      - message: "awsIam needs tls: add tls: {}"
                        rule: '!has(self.awsIam) || has(self.tls)'
                      - fieldPath: .topic
                        message: "give a topic, or a topicPrefix for a topic for each table"
                        rule: has(self.topic) || has(self.topicPrefix)
                      - message: give either topic or topicPrefix
                        rule: "!has(self.topic) || !has(self.topicPrefix) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "give format: Avro and schemaRegistry together"
                        rule: has(self.schemaRegistry) == (self.format == 'Avro')
                      - message: "give either oversizedRows: Skip or deadLetters"
                        rule: '!has(self.deadLetters) || self.oversizedRows != ''Skip'''
                      - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                        rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                      - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                        rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "enumLabels is for the format FlatJson: remove it"
                        rule: '!self.enumLabels || self.format == ''FlatJson'''
                      description: As spec.sink.kafka.
                    mysql:
                      properties:
                        awsIam:
                          properties:
                            region:
                              maxLength: 64
                              pattern: "^[a-z]{2,4}(-[a-z]{1,16}){1,2}-[0-9]{1,2}$"
                              type: string
                          type: object
                        bookmarkTable:
                          default: canal_operator.bookmarks
                          maxLength: 129
                          pattern: "^[^.]+\\.[^.]+$"
                          type: string
                        conflicts:
                          properties:
                            column:
                              maxLength: 64
                              minLength: 1
                              type: string
                            resolve:
                              default: Stop
                              enum:
                              - Newest
                              - PreferSource
                              - PreferTarget
                              - Stop
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .column
                            message: "name a column with resolve: Newest, and with no other rule"
                            rule: (self.resolve == 'Newest') == has(self.column)
                        connections:
                          default: 4
                          maximum: 16.0
                          minimum: 1.0
                          type: integer
                        ddl:
                          default: Skip
                          enum:
                          - Apply
                          - Skip
                          type: string
                        deadLetters:
                          properties:
                            limit:
                              default: 10000
                              minimum: 1.0
                              type: integer
                            to:
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                        host:
                          maxLength: 253
                          minLength: 1
                          type: string
                        passwordSecretRef:
                          properties:
                            key:
                              maxLength: 253
                              pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                              type: string
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        port:
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        rename:
                          items:
                            properties:
                              from:
                                maxLength: 129
                                pattern: "^[^.]+(\\.[^.]+)?$"
                                type: string
                              originColumn:
                                maxLength: 63
                                minLength: 1
                                type: string
                              pattern:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              to:
                                maxLength: 129
                                pattern: "^[^.]+(\\.[^.]+)?$"
                                type: string
                            required:
                            - to
                            type: object
                            x-kubernetes-validations:
                            - message: "give either from, which is a name, or pattern"
                              rule: has(self.from) != has(self.pattern)
                            - message: "rename a schema to a schema, or schema.table to schema.table"
                              rule: '!has(self.from) || self.from.contains(''.'') == self.to.contains(''.'')'
                          maxItems: 2000
                          type: array
                        tls:
                          default: {}
                          properties:
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientCertificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                            mode:
                              default: Preferred
                              enum:
                              - Disabled
                              - Preferred
                              - Required
                              - VerifyCA
                              - VerifyIdentity
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: "caSecretRef is only used to verify the server: set mode to VerifyCA or VerifyIdentity"
                            rule: "!has(self.caSecretRef) || self.mode in ['VerifyCA', 'VerifyIdentity']"
                          - message: "clientCertificateSecretRef needs TLS: set mode to Required or stricter"
                            rule: '!has(self.clientCertificateSecretRef) || self.mode != ''Disabled'''
                        username:
                          maxLength: 128
                          minLength: 1
                          type: string
                      required:
                      - host
                      - username
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .host
                        message: "give a name or an address, with or without a port, as in db, db:3306 or [::1]:3306"
                        rule: "self.host == '' || self.host.matches(r'^(([^\\]\\[:/@,\\s]+|\\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?)$')"
                      - fieldPath: .port
                        message: "host ends in another port: remove one of the two"
                        rule: "!has(self.port) || !self.host.matches(r'^([^:]+|\\[.+\\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$') || int(self.host.substring(self.host.lastIndexOf(':') + 1)) == self.port"
                      - message: "awsIam sends a token as a clear-text password: give no passwordSecretRef, and set tls.mode to VerifyIdentity or VerifyCA"
                        rule: "!has(self.awsIam) || (!has(self.passwordSecretRef) && self.tls.mode in ['VerifyCA', 'VerifyIdentity'])"
                      - fieldPath: .deadLetters.to
                        message: "name a table of its own, as schema.table"
                        rule: "!has(self.deadLetters) || !has(self.deadLetters.to) || (self.deadLetters.to.matches('^[^.]+[.][^.]+$') && self.deadLetters.to != self.bookmarkTable)"
                      - fieldPath: .conflicts
                        message: "give either deadLetters or a rule that resolves conflicts, since rows that are set aside keep the sites unequal"
                        rule: '!has(self.deadLetters) || !has(self.conflicts) || self.conflicts.resolve == ''Stop'''
                      description: As spec.sink.mysql.
                    name:
                      description: "The sink's name, under which its cursor is kept. Status, metrics and operations use it."
                      maxLength: 32
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                    opensearch:
                      properties:
                        apiKeySecretRef:
                          properties:
                            key:
                              maxLength: 253
                              pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                              type: string
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        credentialsSecretRef:
                          properties:
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - name
                          type: object
                        deadLetters:
                          properties:
                            limit:
                              default: 10000
                              minimum: 1.0
                              type: integer
                            to:
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                        indexPrefix:
                          maxLength: 64
                          pattern: "^[a-z0-9][-a-z0-9_.]*$"
                          type: string
                        indexes:
                          items:
                            properties:
                              fields:
                                items:
                                  properties:
                                    column:
                                      maxLength: 64
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 255
                                      pattern: "^[^.]*[^. ][^.]*$"
                                      type: string
                                  required:
                                  - column
                                  type: object
                                maxItems: 1000
                                type: array
                              id:
                                items:
                                  type: string
                                maxItems: 16
                                type: array
                              joins:
                                items:
                                  properties:
                                    embed:
                                      default: Object
                                      enum:
                                      - Fields
                                      - None
                                      - Object
                                      type: string
                                    fields:
                                      items:
                                        properties:
                                          column:
                                            maxLength: 64
                                            minLength: 1
                                            type: string
                                          name:
                                            maxLength: 255
                                            pattern: "^[^.]*[^. ][^.]*$"
                                            type: string
                                        required:
                                        - column
                                        type: object
                                      maxItems: 1000
                                      type: array
                                    many:
                                      default: false
                                      type: boolean
                                    match:
                                      items:
                                        properties:
                                          column:
                                            maxLength: 64
                                            minLength: 1
                                            type: string
                                          parentColumn:
                                            maxLength: 64
                                            minLength: 1
                                            type: string
                                        required:
                                        - column
                                        - parentColumn
                                        type: object
                                      maxItems: 16
                                      minItems: 1
                                      type: array
                                    name:
                                      maxLength: 255
                                      pattern: "^[^.]*[^. ][^.]*$"
                                      type: string
                                    parent:
                                      maxLength: 255
                                      pattern: "^[^.]*[^. ][^.]*$"
                                      type: string
                                    separator:
                                      maxLength: 16
                                      type: string
                                    table:
                                      maxLength: 129
                                      pattern: ^.+\..+$
                                      type: string
                                  required:
                                  - match
                                  - name
                                  - table
                                  type: object
                                maxItems: 32
                                type: array
                              name:
                                maxLength: 200
                                pattern: "^[a-z0-9][-a-z0-9_.]*$"
                                type: string
                              table:
                                maxLength: 129
                                pattern: ^.+\..+$
                                type: string
                            required:
                            - name
                            - table
                            type: object
                          maxItems: 200
                          type: array
                        stateIndex:
                          default: canal-operator
                          maxLength: 64
                          pattern: "^[a-z0-9][-a-z0-9_.]*$"
                          type: string
                        tls:
                          properties:
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientCertificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                        url:
                          maxLength: 512
                          pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                          type: string
                      required:
                      - url
                      type: object
                      x-kubernetes-validations:
                      - message: tls needs a url that starts with https://
                        rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                      - message: give only one of credentialsSecretRef and apiKeySecretRef
                        rule: '!(has(self.credentialsSecretRef) && has(self.apiKeySecretRef))'
                      description: As spec.sink.opensearch.
                    postgresql:
                      properties:
                        bookmarkTable:
                          default: canal_operator.bookmarks
                          maxLength: 129
                          pattern: "^[^.]+\\.[^.]+$"
                          type: string
                        connections:
                          default: 4
                          maximum: 16.0
                          minimum: 1.0
                          type: integer
                        database:
                          maxLength: 63
                          minLength: 1
                          type: string
                        deadLetters:
                          properties:
                            limit:
                              default: 10000
                              minimum: 1.0
                              type: integer
                            to:
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                        history:
                          default: false
                          type: boolean
                        host:
                          maxLength: 253
                          minLength: 1
                          type: string
                        nulCharacters:
                          default: Stop
                          enum:
                          - Replace
                          - Stop
                          type: string
                        passwordSecretRef:
                          properties:
                            key:
                              maxLength: 253
                              pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                              type: string
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        port:
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        rename:
                          items:
                            properties:
                              columns:
                                items:
                                  properties:
                                    from:
                                      maxLength: 64
                                      minLength: 1
                                      type: string
                                    to:
                                      maxLength: 63
                                      minLength: 1
                                      type: string
                                  required:
                                  - from
                                  - to
                                  type: object
                                maxItems: 1600
                                type: array
                              from:
                                maxLength: 129
                                pattern: "^[^.]+(\\.[^.]+)?$"
                                type: string
                              originColumn:
                                maxLength: 63
                                minLength: 1
                                type: string
                              pattern:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              to:
                                maxLength: 129
                                pattern: "^[^.]+(\\.[^.]+)?$"
                                type: string
                            required:
                            - to
                            type: object
                            x-kubernetes-validations:
                            - message: "give either from, which is a name, or pattern"
                              rule: has(self.from) != has(self.pattern)
                            - message: "rename a schema to a schema, or schema.table to schema.table"
                              rule: '!has(self.from) || self.from.contains(''.'') == self.to.contains(''.'')'
                            - message: "columns belong to a table: give from and to as schema.table"
                              rule: '!has(self.columns) || size(self.columns) == 0 || self.to.contains(''.'')'
                          maxItems: 2000
                          type: array
                        softDeletes:
                          default: false
                          type: boolean
                        tls:
                          default: {}
                          properties:
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientCertificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                            mode:
                              default: Preferred
                              enum:
                              - Disabled
                              - Preferred
                              - Required
                              - VerifyCA
                              - VerifyIdentity
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: "caSecretRef is only used to verify the server: set mode to VerifyCA or VerifyIdentity"
                            rule: "!has(self.caSecretRef) || self.mode in ['VerifyCA', 'VerifyIdentity']"
                          - message: "clientCertificateSecretRef needs TLS: set mode to Required or stricter"
                            rule: '!has(self.clientCertificateSecretRef) || self.mode != ''Disabled'''
                        username:
                          maxLength: 128
                          minLength: 1
                          type: string
                        zeroDates:
                          default: NegativeInfinity
                          enum:
                          - NegativeInfinity
                          - SetNull
                          - Stop
                          type: string
                      required:
                      - database
                      - host
                      - username
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .host
                        message: "give a name or an address, with or without a port, as in db, db:3306 or [::1]:3306"
                        rule: "self.host == '' || self.host.matches(r'^(([^\\]\\[:/@,\\s]+|\\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?)$')"
                      - fieldPath: .port
                        message: "host ends in another port: remove one of the two"
                        rule: "!has(self.port) || !self.host.matches(r'^([^:]+|\\[.+\\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$') || int(self.host.substring(self.host.lastIndexOf(':') + 1)) == self.port"
                      - fieldPath: .deadLetters.to
                        message: name the table as schema.table
                        rule: "!has(self.deadLetters) || !has(self.deadLetters.to) || self.deadLetters.to.matches(r'^[^.]+\\.[^.]+$')"
                      description: As spec.sink.postgresql.
                    pulsar:
                      properties:
                        accessMode:
                          default: Exclusive
                          enum:
                          - Exclusive
                          - Shared
                          type: string
                        adminUrl:
                          maxLength: 2048
                          pattern: "^https?://([-a-zA-Z0-9_.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?/?$"
                          type: string
                        compression:
                          default: None
                          enum:
                          - LZ4
                          - None
                          - Snappy
                          - Zlib
                          - Zstd
                          type: string
                        createSubscription:
                          default: true
                          type: boolean
                        createTopics:
                          type: boolean
                        credentialsSecretRef:
                          properties:
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - name
                          type: object
                        deadLetters:
                          properties:
                            limit:
                              default: 10000
                              minimum: 1.0
                              type: integer
                            to:
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                        debezium:
                          properties:
                            binary:
                              default: Bytes
                              enum:
                              - Base64
                              - Base64UrlSafe
                              - Bytes
                              - Hex
                              type: string
                            booleans:
                              default: Declared
                              enum:
                              - Declared
                              - Never
                              - Tinyint1
                              type: string
                            contextHeaders:
                              default: true
                              type: boolean
                            decimals:
                              default: Precise
                              enum:
                              - Double
                              - Numeric
                              - Precise
                              - String
                              type: string
                            fieldNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            flatten:
                              properties:
                                addFields:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addFieldsPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                addHeaders:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addHeadersPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                deletes:
                                  default: Tombstone
                                  enum:
                                  - DeleteToTombstone
                                  - Drop
                                  - Rewrite
                                  - RewriteWithTombstone
                                  - Tombstone
                                  type: string
                              type: object
                            heartbeatMillis:
                              default: 0
                              maximum: 8.64E7
                              minimum: 0.0
                              type: integer
                            heartbeatTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            invalidDates:
                              default: Stop
                              enum:
                              - Replace
                              - Stop
                              type: string
                            keyColumns:
                              items:
                                properties:
                                  columns:
                                    items:
                                      type: string
                                    maxItems: 2000
                                    minItems: 1
                                    type: array
                                  tables:
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                required:
                                - columns
                                - tables
                                type: object
                              maxItems: 2000
                              type: array
                            keySchemas:
                              default: true
                              type: boolean
                            schemaChanges:
                              default: true
                              type: boolean
                            schemaNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            time:
                              default: AdaptiveTimeMicroseconds
                              enum:
                              - AdaptiveTimeMicroseconds
                              - Connect
                              - IsoString
                              - Microseconds
                              - Nanoseconds
                              type: string
                            transactionTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            transactions:
                              default: false
                              type: boolean
                            truncates:
                              default: false
                              type: boolean
                            unsignedBigints:
                              default: Long
                              enum:
                              - Long
                              - Precise
                              type: string
                            valueSchemas:
                              default: true
                              type: boolean
                          type: object
                        enumLabels:
                          default: false
                          type: boolean
                        format:
                          default: FlatJson
                          enum:
                          - Avro
                          - DebeziumJson
                          - FlatJson
                          - Protobuf
                          type: string
                        listenerName:
                          maxLength: 200
                          pattern: "^[-a-zA-Z0-9_.]+$"
                          type: string
                        maxMessageBytes:
                          default: 5000000
                          maximum: 5.36870912E8
                          minimum: 1024.0
                          type: integer
                        namespace:
                          default: public/default
                          maxLength: 200
                          pattern: "^[-a-zA-Z0-9_=:.]+/[-a-zA-Z0-9_=:.]+$"
                          type: string
                        outbox:
                          items:
                            properties:
                              body:
                                default: payload
                                maxLength: 64
                                minLength: 1
                                type: string
                              bodyEncoding:
                                default: Plain
                                enum:
                                - ConnectJson
                                - Plain
                                type: string
                              headers:
                                items:
                                  properties:
                                    column:
                                      maxLength: 64
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 255
                                      minLength: 1
                                      type: string
                                  required:
                                  - column
                                  type: object
                                maxItems: 100
                                minItems: 1
                                type: array
                              key:
                                default: aggregateid
                                maxLength: 64
                                minLength: 1
                                type: string
                              keyEncoding:
                                default: Plain
                                enum:
                                - ConnectJson
                                - Plain
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              tombstoneOnEmptyBody:
                                default: false
                                type: boolean
                              topic:
                                default: "outbox.event.{aggregatetype}"
                                maxLength: 512
                                pattern: "^([^{}]|\\{[^{}]+\\})+$"
                                type: string
                              updates:
                                default: Warn
                                enum:
                                - Ignore
                                - Stop
                                - Warn
                                type: string
                            required:
                            - tables
                            type: object
                          maxItems: 100
                          type: array
                        oversizedRows:
                          default: Stop
                          enum:
                          - Skip
                          - Stop
                          type: string
                        partitioning:
                          default: {}
                          properties:
                            count:
                              maximum: 100000.0
                              minimum: 1.0
                              type: integer
                            hashSchema:
                              default: true
                              type: boolean
                            keyChanges:
                              default: DeleteAndInsert
                              enum:
                              - DeleteAndInsert
                              - Update
                              type: string
                            partition:
                              maximum: 99999.0
                              minimum: 0.0
                              type: integer
                            revision:
                              default: 0
                              maximum: 100000.0
                              minimum: 0.0
                              type: integer
                            rules:
                              items:
                                properties:
                                  by:
                                    default: PrimaryKey
                                    enum:
                                    - Columns
                                    - PrimaryKey
                                    - Table
                                    type: string
                                  columns:
                                    items:
                                      type: string
                                    maxItems: 2000
                                    type: array
                                  tables:
                                    default: .*
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: "give columns and by: Columns together"
                                  rule: (self.by == 'Columns') == (has(self.columns) && self.columns.size() > 0)
                              maxItems: 2000
                              type: array
                            topicCounts:
                              items:
                                properties:
                                  count:
                                    maximum: 100000.0
                                    minimum: 1.0
                                    type: integer
                                  topics:
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                required:
                                - count
                                - topics
                                type: object
                              maxItems: 2000
                              type: array
                          type: object
                          x-kubernetes-validations:
                          - message: give rules and count together
                            rule: (has(self.rules) && self.rules.size() > 0) == has(self.count)
                          - message: "partition is for use without rules, and topicCounts for use with them"
                            rule: "has(self.count) ? !has(self.partition) || self.partition == 0 : !has(self.topicCounts) || self.topicCounts.size() == 0"
                        properties:
                          additionalProperties:
                            type: string
                          type: object
                        schemaRegistry:
                          properties:
                            credentialsSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                            register:
                              default: true
                              type: boolean
                            subjects:
                              default: TopicName
                              enum:
                              - RecordName
                              - TopicName
                              - TopicRecordName
                              type: string
                            tls:
                              properties:
                                caSecretRef:
                                  properties:
                                    key:
                                      maxLength: 253
                                      pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                      type: string
                                    name:
                                      maxLength: 253
                                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                                clientCertificateSecretRef:
                                  properties:
                                    name:
                                      maxLength: 253
                                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                      type: string
                                  required:
                                  - name
                                  type: object
                              type: object
                            url:
                              maxLength: 512
                              pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                              type: string
                          required:
                          - url
                          type: object
                          x-kubernetes-validations:
                          - message: tls needs a url that starts with https://
                            rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                        serviceUrl:
                          maxLength: 2048
                          pattern: "^(pulsar|pulsar\\+ssl|http|https)://([-a-zA-Z0-9_.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(,([-a-zA-Z0-9_.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?)*/?$"
                          type: string
                        statementTopic:
                          maxLength: 255
                          minLength: 1
                          type: string
                        subscription:
                          default: canal-operator
                          maxLength: 200
                          pattern: "^[-a-zA-Z0-9_.]+$"
                          type: string
                        tls:
                          properties:
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientCertificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                        tokenSecretRef:
                          properties:
                            key:
                              maxLength: 253
                              pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                              type: string
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        topic:
                          maxLength: 200
                          minLength: 1
                          type: string
                        topicPrefix:
                          maxLength: 100
                          pattern: "^[-a-zA-Z0-9._]+$"
                          type: string
                        topicRules:
                          items:
                            properties:
                              schemas:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              topic:
                                maxLength: 255
                                minLength: 1
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of tables and schemas
                              rule: has(self.tables) != has(self.schemas)
                          maxItems: 2000
                          type: array
                      required:
                      - serviceUrl
                      type: object
                      x-kubernetes-validations:
                      - message: "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop"
                        rule: "!has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])"
                      - message: give either tokenSecretRef or credentialsSecretRef
                        rule: '!has(self.tokenSecretRef) || !has(self.credentialsSecretRef)'
                      - message: tls needs a serviceUrl that starts with pulsar+ssl:// or https://
                        rule: '!has(self.tls) || self.serviceUrl.startsWith(''pulsar+ssl:'') || self.serviceUrl.startsWith(''https:'')'
                      - message: "serviceUrl has TLS, so give an adminUrl that starts with https://"
                        rule: '!has(self.adminUrl) || self.adminUrl.startsWith(''https:'') || !(self.serviceUrl.startsWith(''pulsar+ssl:'') || self.serviceUrl.startsWith(''https:''))'
                      - fieldPath: .topic
                        message: "give a topic, or a topicPrefix for a topic for each table"
                        rule: has(self.topic) || has(self.topicPrefix)
                      - message: give either topic or topicPrefix
                        rule: "!has(self.topic) || !has(self.topicPrefix) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "give format: Avro and schemaRegistry together"
                        rule: has(self.schemaRegistry) == (self.format == 'Avro')
                      - message: "give either oversizedRows: Skip or deadLetters"
                        rule: '!has(self.deadLetters) || self.oversizedRows != ''Skip'''
                      - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                        rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                      - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                        rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "enumLabels is for the format FlatJson: remove it"
                        rule: '!self.enumLabels || self.format == ''FlatJson'''
                      description: As spec.sink.pulsar.
                    rabbitmq:
                      properties:
                        addresses:
                          maxLength: 4096
                          pattern: "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$"
                          type: string
                        credentialsSecretRef:
                          properties:
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - name
                          type: object
                        deadLetters:
                          properties:
                            limit:
                              default: 10000
                              minimum: 1.0
                              type: integer
                            to:
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                        debezium:
                          properties:
                            binary:
                              default: Bytes
                              enum:
                              - Base64
                              - Base64UrlSafe
                              - Bytes
                              - Hex
                              type: string
                            booleans:
                              default: Declared
                              enum:
                              - Declared
                              - Never
                              - Tinyint1
                              type: string
                            contextHeaders:
                              default: true
                              type: boolean
                            decimals:
                              default: Precise
                              enum:
                              - Double
                              - Numeric
                              - Precise
                              - String
                              type: string
                            fieldNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            flatten:
                              properties:
                                addFields:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addFieldsPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                addHeaders:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addHeadersPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                deletes:
                                  default: Tombstone
                                  enum:
                                  - DeleteToTombstone
                                  - Drop
                                  - Rewrite
                                  - RewriteWithTombstone
                                  - Tombstone
                                  type: string
                              type: object
                            heartbeatMillis:
                              default: 0
                              maximum: 8.64E7
                              minimum: 0.0
                              type: integer
                            heartbeatTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            invalidDates:
                              default: Stop
                              enum:
                              - Replace
                              - Stop
                              type: string
                            keyColumns:
                              items:
                                properties:
                                  columns:
                                    items:
                                      type: string
                                    maxItems: 2000
                                    minItems: 1
                                    type: array
                                  tables:
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                required:
                                - columns
                                - tables
                                type: object
                              maxItems: 2000
                              type: array
                            keySchemas:
                              default: true
                              type: boolean
                            schemaChanges:
                              default: true
                              type: boolean
                            schemaNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            time:
                              default: AdaptiveTimeMicroseconds
                              enum:
                              - AdaptiveTimeMicroseconds
                              - Connect
                              - IsoString
                              - Microseconds
                              - Nanoseconds
                              type: string
                            transactionTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            transactions:
                              default: false
                              type: boolean
                            truncates:
                              default: false
                              type: boolean
                            unsignedBigints:
                              default: Long
                              enum:
                              - Long
                              - Precise
                              type: string
                            valueSchemas:
                              default: true
                              type: boolean
                          type: object
                        declare:
                          default: {}
                          properties:
                            bindingKey:
                              maxLength: 255
                              minLength: 1
                              type: string
                            exchangeType:
                              enum:
                              - Direct
                              - Fanout
                              - Headers
                              - Topic
                              type: string
                            queue:
                              maxLength: 255
                              minLength: 1
                              type: string
                            queueType:
                              default: Quorum
                              enum:
                              - Classic
                              - Quorum
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: bindingKey needs a queue
                            rule: has(self.queue) || !has(self.bindingKey)
                        enumLabels:
                          default: false
                          type: boolean
                        exchange:
                          maxLength: 255
                          minLength: 1
                          type: string
                        format:
                          default: FlatJson
                          enum:
                          - Avro
                          - DebeziumJson
                          - FlatJson
                          - Protobuf
                          type: string
                        maxMessageBytes:
                          default: 16000000
                          maximum: 5.36870912E8
                          minimum: 1024.0
                          type: integer
                        outbox:
                          items:
                            properties:
                              body:
                                default: payload
                                maxLength: 64
                                minLength: 1
                                type: string
                              bodyEncoding:
                                default: Plain
                                enum:
                                - ConnectJson
                                - Plain
                                type: string
                              headers:
                                items:
                                  properties:
                                    column:
                                      maxLength: 64
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 255
                                      minLength: 1
                                      type: string
                                  required:
                                  - column
                                  type: object
                                maxItems: 100
                                minItems: 1
                                type: array
                              key:
                                default: aggregateid
                                maxLength: 64
                                minLength: 1
                                type: string
                              keyEncoding:
                                default: Plain
                                enum:
                                - ConnectJson
                                - Plain
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              tombstoneOnEmptyBody:
                                default: false
                                type: boolean
                              topic:
                                default: "outbox.event.{aggregatetype}"
                                maxLength: 512
                                pattern: "^([^{}]|\\{[^{}]+\\})+$"
                                type: string
                              updates:
                                default: Warn
                                enum:
                                - Ignore
                                - Stop
                                - Warn
                                type: string
                            required:
                            - tables
                            type: object
                          maxItems: 100
                          type: array
                        oversizedRows:
                          default: Stop
                          enum:
                          - Skip
                          - Stop
                          type: string
                        properties:
                          additionalProperties:
                            type: string
                          type: object
                        schemaRegistry:
                          properties:
                            credentialsSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                            register:
                              default: true
                              type: boolean
                            subjects:
                              default: TopicName
                              enum:
                              - RecordName
                              - TopicName
                              - TopicRecordName
                              type: string
                            tls:
                              properties:
                                caSecretRef:
                                  properties:
                                    key:
                                      maxLength: 253
                                      pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                      type: string
                                    name:
                                      maxLength: 253
                                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                                clientCertificateSecretRef:
                                  properties:
                                    name:
                                      maxLength: 253
                                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                      type: string
                                  required:
                                  - name
                                  type: object
                              type: object
                            url:
                              maxLength: 512
                              pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                              type: string
                          required:
                          - url
                          type: object
                          x-kubernetes-validations:
                          - message: tls needs a url that starts with https://
                            rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                        statementTopic:
                          maxLength: 255
                          minLength: 1
                          type: string
                        tls:
                          properties:
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientCertificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                        topic:
                          maxLength: 255
                          minLength: 1
                          type: string
                        topicPrefix:
                          maxLength: 100
                          pattern: "^[-a-zA-Z0-9._]+$"
                          type: string
                        topicRules:
                          items:
                            properties:
                              schemas:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              topic:
                                maxLength: 255
                                minLength: 1
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of tables and schemas
                              rule: has(self.tables) != has(self.schemas)
                          maxItems: 2000
                          type: array
                        virtualHost:
                          default: /
                          maxLength: 255
                          minLength: 1
                          type: string
                      required:
                      - addresses
                      type: object
                      x-kubernetes-validations:
                      - message: declare.exchangeType and declare.bindingKey need an exchange
                        rule: has(self.exchange) || !(has(self.declare.exchangeType) || has(self.declare.bindingKey))
                      - message: "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop"
                        rule: "!has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])"
                      - fieldPath: .topic
                        message: "give a topic, or a topicPrefix for a topic for each table"
                        rule: has(self.topic) || has(self.topicPrefix)
                      - message: give either topic or topicPrefix
                        rule: "!has(self.topic) || !has(self.topicPrefix) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "give format: Avro and schemaRegistry together"
                        rule: has(self.schemaRegistry) == (self.format == 'Avro')
                      - message: "give either oversizedRows: Skip or deadLetters"
                        rule: '!has(self.deadLetters) || self.oversizedRows != ''Skip'''
                      - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                        rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                      - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                        rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "enumLabels is for the format FlatJson: remove it"
                        rule: '!self.enumLabels || self.format == ''FlatJson'''
                      description: As spec.sink.rabbitmq.
                    redis:
                      properties:
                        bookmarkPrefix:
                          default: canal-operator
                          maxLength: 128
                          pattern: "^[-.:/\\w]+$"
                          type: string
                        database:
                          default: 0
                          maximum: 65535.0
                          minimum: 0.0
                          type: integer
                        deadLetters:
                          properties:
                            limit:
                              default: 10000
                              minimum: 1.0
                              type: integer
                            to:
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                        host:
                          maxLength: 253
                          minLength: 1
                          type: string
                        keys:
                          items:
                            properties:
                              expireSeconds:
                                maximum: 3.1536E8
                                minimum: 1.0
                                type: integer
                              key:
                                maxLength: 512
                                pattern: "^([^{}]|\\{\\{|\\}\\}|\\{[^{}]+\\})+$"
                                type: string
                              maxLength:
                                minimum: 1.0
                                type: integer
                              mode:
                                default: Hash
                                enum:
                                - Delete
                                - Hash
                                - Json
                                - Stream
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: expireSeconds is for the modes Hash and Json
                              rule: "!has(self.expireSeconds) || self.mode in ['Hash', 'Json']"
                            - message: maxLength is for the mode Stream
                              rule: '!has(self.maxLength) || self.mode == ''Stream'''
                          maxItems: 100
                          type: array
                        otherAddresses:
                          maxLength: 4096
                          pattern: "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$"
                          type: string
                        passwordSecretRef:
                          properties:
                            key:
                              maxLength: 253
                              pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                              type: string
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        port:
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        sentinel:
                          properties:
                            masterName:
                              default: mymaster
                              maxLength: 128
                              minLength: 1
                              type: string
                            passwordSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            username:
                              maxLength: 128
                              minLength: 1
                              type: string
                          type: object
                        tls:
                          properties:
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientCertificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                        username:
                          maxLength: 128
                          minLength: 1
                          type: string
                      required:
                      - host
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .host
                        message: "give a name or an address, not a URL, with or without a port, as in cache, cache:6379 or [::1]:6379"
                        rule: "self.host == '' || self.host.matches(r'^(([^\\]\\[:/@,\\s]+|\\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?)$')"
                      - fieldPath: .port
                        message: "host ends in another port: remove one of the two"
                        rule: "!has(self.port) || !self.host.matches(r'^([^:]+|\\[.+\\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$') || int(self.host.substring(self.host.lastIndexOf(':') + 1)) == self.port"
                      description: As spec.sink.redis.
                    rocketmq:
                      properties:
                        createTopics:
                          type: boolean
                        credentialsSecretRef:
                          properties:
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - name
                          type: object
                        deadLetters:
                          properties:
                            limit:
                              default: 10000
                              minimum: 1.0
                              type: integer
                            to:
                              maxLength: 255
                              minLength: 1
                              type: string
                          type: object
                        debezium:
                          properties:
                            binary:
                              default: Bytes
                              enum:
                              - Base64
                              - Base64UrlSafe
                              - Bytes
                              - Hex
                              type: string
                            booleans:
                              default: Declared
                              enum:
                              - Declared
                              - Never
                              - Tinyint1
                              type: string
                            contextHeaders:
                              default: true
                              type: boolean
                            decimals:
                              default: Precise
                              enum:
                              - Double
                              - Numeric
                              - Precise
                              - String
                              type: string
                            fieldNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            flatten:
                              properties:
                                addFields:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addFieldsPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                addHeaders:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addHeadersPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                deletes:
                                  default: Tombstone
                                  enum:
                                  - DeleteToTombstone
                                  - Drop
                                  - Rewrite
                                  - RewriteWithTombstone
                                  - Tombstone
                                  type: string
                              type: object
                            heartbeatMillis:
                              default: 0
                              maximum: 8.64E7
                              minimum: 0.0
                              type: integer
                            heartbeatTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            invalidDates:
                              default: Stop
                              enum:
                              - Replace
                              - Stop
                              type: string
                            keyColumns:
                              items:
                                properties:
                                  columns:
                                    items:
                                      type: string
                                    maxItems: 2000
                                    minItems: 1
                                    type: array
                                  tables:
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                required:
                                - columns
                                - tables
                                type: object
                              maxItems: 2000
                              type: array
                            keySchemas:
                              default: true
                              type: boolean
                            schemaChanges:
                              default: true
                              type: boolean
                            schemaNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            time:
                              default: AdaptiveTimeMicroseconds
                              enum:
                              - AdaptiveTimeMicroseconds
                              - Connect
                              - IsoString
                              - Microseconds
                              - Nanoseconds
                              type: string
                            transactionTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            transactions:
                              default: false
                              type: boolean
                            truncates:
                              default: false
                              type: boolean
                            unsignedBigints:
                              default: Long
                              enum:
                              - Long
                              - Precise
                              type: string
                            valueSchemas:
                              default: true
                              type: boolean
                          type: object
                        enumLabels:
                          default: false
                          type: boolean
                        format:
                          default: FlatJson
                          enum:
                          - Avro
                          - DebeziumJson
                          - FlatJson
                          - Protobuf
                          type: string
                        maxMessageBytes:
                          default: 4000000
                          maximum: 5.36870912E8
                          minimum: 1024.0
                          type: integer
                        nameServers:
                          maxLength: 4096
                          pattern: "^[^,;/@ ]+:[0-9]{1,5}(, ?[^,;/@ ]+:[0-9]{1,5})*$"
                          type: string
                        namespace:
                          maxLength: 127
                          pattern: "^[-a-zA-Z0-9_%|]+$"
                          type: string
                        outbox:
                          items:
                            properties:
                              body:
                                default: payload
                                maxLength: 64
                                minLength: 1
                                type: string
                              bodyEncoding:
                                default: Plain
                                enum:
                                - ConnectJson
                                - Plain
                                type: string
                              headers:
                                items:
                                  properties:
                                    column:
                                      maxLength: 64
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 255
                                      minLength: 1
                                      type: string
                                  required:
                                  - column
                                  type: object
                                maxItems: 100
                                minItems: 1
                                type: array
                              key:
                                default: aggregateid
                                maxLength: 64
                                minLength: 1
                                type: string
                              keyEncoding:
                                default: Plain
                                enum:
                                - ConnectJson
                                - Plain
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              tombstoneOnEmptyBody:
                                default: false
                                type: boolean
                              topic:
                                default: "outbox.event.{aggregatetype}"
                                maxLength: 512
                                pattern: "^([^{}]|\\{[^{}]+\\})+$"
                                type: string
                              updates:
                                default: Warn
                                enum:
                                - Ignore
                                - Stop
                                - Warn
                                type: string
                            required:
                            - tables
                            type: object
                          maxItems: 100
                          type: array
                        oversizedRows:
                          default: Stop
                          enum:
                          - Skip
                          - Stop
                          type: string
                        partitioning:
                          default: {}
                          properties:
                            count:
                              maximum: 100000.0
                              minimum: 1.0
                              type: integer
                            hashSchema:
                              default: true
                              type: boolean
                            keyChanges:
                              default: DeleteAndInsert
                              enum:
                              - DeleteAndInsert
                              - Update
                              type: string
                            partition:
                              maximum: 99999.0
                              minimum: 0.0
                              type: integer
                            revision:
                              default: 0
                              maximum: 100000.0
                              minimum: 0.0
                              type: integer
                            rules:
                              items:
                                properties:
                                  by:
                                    default: PrimaryKey
                                    enum:
                                    - Columns
                                    - PrimaryKey
                                    - Table
                                    type: string
                                  columns:
                                    items:
                                      type: string
                                    maxItems: 2000
                                    type: array
                                  tables:
                                    default: .*
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: "give columns and by: Columns together"
                                  rule: (self.by == 'Columns') == (has(self.columns) && self.columns.size() > 0)
                              maxItems: 2000
                              type: array
                            topicCounts:
                              items:
                                properties:
                                  count:
                                    maximum: 100000.0
                                    minimum: 1.0
                                    type: integer
                                  topics:
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                required:
                                - count
                                - topics
                                type: object
                              maxItems: 2000
                              type: array
                          type: object
                          x-kubernetes-validations:
                          - message: give rules and count together
                            rule: (has(self.rules) && self.rules.size() > 0) == has(self.count)
                          - message: "partition is for use without rules, and topicCounts for use with them"
                            rule: "has(self.count) ? !has(self.partition) || self.partition == 0 : !has(self.topicCounts) || self.topicCounts.size() == 0"
                        producerGroup:
                          default: canal
                          maxLength: 127
                          pattern: "^[-a-zA-Z0-9_%|]+$"
                          type: string
                        properties:
                          additionalProperties:
                            type: string
                          type: object
                        schemaRegistry:
                          properties:
                            credentialsSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                            register:
                              default: true
                              type: boolean
                            subjects:
                              default: TopicName
                              enum:
                              - RecordName
                              - TopicName
                              - TopicRecordName
                              type: string
                            tls:
                              properties:
                                caSecretRef:
                                  properties:
                                    key:
                                      maxLength: 253
                                      pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                      type: string
                                    name:
                                      maxLength: 253
                                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                                clientCertificateSecretRef:
                                  properties:
                                    name:
                                      maxLength: 253
                                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                      type: string
                                  required:
                                  - name
                                  type: object
                              type: object
                            url:
                              maxLength: 512
                              pattern: "^https?://([-a-zA-Z0-9.]+|\\[[0-9a-fA-F:]+\\])(:[0-9]{1,5})?(/[-a-zA-Z0-9._~/]*)?$"
                              type: string
                          required:
                          - url
                          type: object
                          x-kubernetes-validations:
                          - message: tls needs a url that starts with https://
                            rule: '!has(self.tls) || self.url.startsWith(''https://'')'
                        statementTopic:
                          maxLength: 255
                          minLength: 1
                          type: string
                        tag:
                          maxLength: 127
                          pattern: "^[^\\x00-\\x1f]+$"
                          type: string
                        tls:
                          properties:
                            caSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            clientCertificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                          type: object
                        topic:
                          maxLength: 127
                          minLength: 1
                          type: string
                        topicPrefix:
                          maxLength: 100
                          pattern: "^[-a-zA-Z0-9._]+$"
                          type: string
                        topicRules:
                          items:
                            properties:
                              schemas:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              tables:
                                maxLength: 4096
                                minLength: 1
                                type: string
                              topic:
                                maxLength: 255
                                minLength: 1
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of tables and schemas
                              rule: has(self.tables) != has(self.schemas)
                          maxItems: 2000
                          type: array
                      required:
                      - nameServers
                      type: object
                      x-kubernetes-validations:
                      - message: "with no check of names, any public certificate would pass: give tls.caSecretRef, or remove ssl.endpoint.identification.algorithm"
                        rule: "!has(self.tls) || has(self.tls.caSecretRef) || !has(self.properties) || !('ssl.endpoint.identification.algorithm' in self.properties) || self.properties['ssl.endpoint.identification.algorithm'] in ['https', 'HTTPS']"
                      - message: "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop"
                        rule: "!has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])"
                      - fieldPath: .topic
                        message: "give a topic, or a topicPrefix for a topic for each table"
                        rule: has(self.topic) || has(self.topicPrefix)
                      - message: give either topic or topicPrefix
                        rule: "!has(self.topic) || !has(self.topicPrefix) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "give format: Avro and schemaRegistry together"
                        rule: has(self.schemaRegistry) == (self.format == 'Avro')
                      - message: "give either oversizedRows: Skip or deadLetters"
                        rule: '!has(self.deadLetters) || self.oversizedRows != ''Skip'''
                      - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                        rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                      - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                        rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "enumLabels is for the format FlatJson: remove it"
                        rule: '!self.enumLabels || self.format == ''FlatJson'''
                      description: As spec.sink.rocketmq.
                    snapshot:
                      properties:
                        mode:
                          default: Never
                          enum:
                          - Initial
                          - Never
                          type: string
                        parallelism:
                          default: 4
                          maximum: 16.0
                          minimum: 1.0
                          type: integer
                        rowsPerSecond:
                          maximum: 1.0E9
                          minimum: 1.0
                          type: integer
                      type: object
                      description: "As spec.snapshot, in place of which it holds for this sink."
                    stdout:
                      properties:
                        debezium:
                          properties:
                            binary:
                              default: Bytes
                              enum:
                              - Base64
                              - Base64UrlSafe
                              - Bytes
                              - Hex
                              type: string
                            booleans:
                              default: Declared
                              enum:
                              - Declared
                              - Never
                              - Tinyint1
                              type: string
                            contextHeaders:
                              default: true
                              type: boolean
                            decimals:
                              default: Precise
                              enum:
                              - Double
                              - Numeric
                              - Precise
                              - String
                              type: string
                            fieldNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            flatten:
                              properties:
                                addFields:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addFieldsPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                addHeaders:
                                  items:
                                    type: string
                                  maxItems: 2000
                                  type: array
                                addHeadersPrefix:
                                  default: __
                                  maxLength: 64
                                  type: string
                                deletes:
                                  default: Tombstone
                                  enum:
                                  - DeleteToTombstone
                                  - Drop
                                  - Rewrite
                                  - RewriteWithTombstone
                                  - Tombstone
                                  type: string
                              type: object
                            heartbeatMillis:
                              default: 0
                              maximum: 8.64E7
                              minimum: 0.0
                              type: integer
                            heartbeatTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            invalidDates:
                              default: Stop
                              enum:
                              - Replace
                              - Stop
                              type: string
                            keyColumns:
                              items:
                                properties:
                                  columns:
                                    items:
                                      type: string
                                    maxItems: 2000
                                    minItems: 1
                                    type: array
                                  tables:
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                required:
                                - columns
                                - tables
                                type: object
                              maxItems: 2000
                              type: array
                            keySchemas:
                              default: true
                              type: boolean
                            schemaChanges:
                              default: true
                              type: boolean
                            schemaNames:
                              default: None
                              enum:
                              - Avro
                              - AvroUnicode
                              - None
                              type: string
                            time:
                              default: AdaptiveTimeMicroseconds
                              enum:
                              - AdaptiveTimeMicroseconds
                              - Connect
                              - IsoString
                              - Microseconds
                              - Nanoseconds
                              type: string
                            transactionTopic:
                              maxLength: 255
                              minLength: 1
                              type: string
                            transactions:
                              default: false
                              type: boolean
                            truncates:
                              default: false
                              type: boolean
                            unsignedBigints:
                              default: Long
                              enum:
                              - Long
                              - Precise
                              type: string
                            valueSchemas:
                              default: true
                              type: boolean
                          type: object
                        enumLabels:
                          default: false
                          type: boolean
                        format:
                          default: FlatJson
                          enum:
                          - Avro
                          - DebeziumJson
                          - FlatJson
                          - Protobuf
                          type: string
                        print:
                          default: Values
                          enum:
                          - Records
                          - Values
                          type: string
                        topicPrefix:
                          maxLength: 100
                          pattern: "^[-a-zA-Z0-9._]+$"
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "standard output takes lines of text: set format to FlatJson or DebeziumJson"
                        rule: "self.format in ['FlatJson', 'DebeziumJson']"
                      - message: "topicPrefix and print: Records are for the format DebeziumJson"
                        rule: self.format == 'DebeziumJson' || (self.print == 'Values' && !has(self.topicPrefix))
                      - message: "a flattened delete would be a message with no value, which this sink cannot send: set debezium.flatten.deletes to Rewrite or Drop"
                        rule: "self.print == 'Records' || !has(self.debezium) || !has(self.debezium.flatten) || !(self.debezium.flatten.deletes in ['Tombstone', 'DeleteToTombstone'])"
                      - message: "DebeziumJson and Avro need a topicPrefix, which is Debezium's topic.prefix"
                        rule: "has(self.topicPrefix) || !(self.format in ['DebeziumJson', 'Avro'])"
                      - message: "debezium is for the formats DebeziumJson and Avro: set format, or remove it"
                        rule: "!has(self.debezium) || (self.format in ['DebeziumJson', 'Avro'])"
                      - message: "enumLabels is for the format FlatJson: remove it"
                        rule: '!self.enumLabels || self.format == ''FlatJson'''
                      description: As spec.sink.stdout.
                    tables:
                      description: "What this sink takes of spec.tables. By default, all of it."
                      properties:
                        columns:
                          items:
                            properties:
                              exclude:
                                items:
                                  type: string
                                type: array
                              include:
                                items:
                                  type: string
                                type: array
                              mask:
                                items:
                                  properties:
                                    column:
                                      maxLength: 64
                                      minLength: 1
                                      type: string
                                    length:
                                      maximum: 1000000.0
                                      minimum: 0.0
                                      type: integer
                                    with:
                                      enum:
                                      - Hash
                                      - Redact
                                      - Truncate
                                      type: string
                                  required:
                                  - column
                                  - with
                                  type: object
                                  x-kubernetes-validations:
                                  - message: "Truncate needs length: how many characters to keep"
                                    rule: self.with != 'Truncate' || has(self.length)
                                  - message: the length of a Hash is from 1 to 64
                                    rule: self.with != 'Hash' || !has(self.length) || (self.length >= 1 && self.length <= 64)
                                maxItems: 200
                                type: array
                                x-kubernetes-list-type: map
                                x-kubernetes-list-map-keys:
                                - column
                              table:
                                maxLength: 129
                                pattern: ^.+\..+$
                                type: string
                            required:
                            - table
                            type: object
                            x-kubernetes-validations:
                            - message: "name some columns in include, exclude or mask"
                              rule: (has(self.include) && self.include.size() > 0) || (has(self.exclude) && self.exclude.size() > 0) || (has(self.mask) && self.mask.size() > 0)
                          maxItems: 200
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                          - table
                          description: "Rules as in spec.tables.columns, which hold together with those."
                        exclude:
                          description: Patterns of tables to leave out of this sink.
                          items:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            x-kubernetes-validations:
                            - rule: "''.matches(self) in [true, false]"
                              message: give an RE2 pattern such as shop\..*
                          maxItems: 200
                          type: array
                        include:
                          description: Patterns as in spec.tables.include. Empty means all that the destination captures.
                          items:
                            type: string
                            minLength: 1
                            maxLength: 4096
                            x-kubernetes-validations:
                            - rule: "''.matches(self) in [true, false]"
                              message: give an RE2 pattern such as shop\..*
                          maxItems: 200
                          type: array
                        rows:
                          items:
                            properties:
                              table:
                                maxLength: 129
                                pattern: ^.+\..+$
                                type: string
                              where:
                                maxLength: 8192
                                minLength: 1
                                type: string
                            required:
                            - table
                            - where
                            type: object
                          maxItems: 200
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                          - table
                          description: "Conditions as in spec.tables.rows, which hold together with those."
                      type: object
                    tcp:
                      properties:
                        anonymous:
                          default: false
                          type: boolean
                        credentialsSecretRef:
                          properties:
                            name:
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - name
                          type: object
                        isolateDdl:
                          default: false
                          type: boolean
                        port:
                          default: 11111
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                        stalledAfterSeconds:
                          default: 10
                          maximum: 86400.0
                          minimum: 1.0
                          type: integer
                        tls:
                          properties:
                            certificateSecretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - name
                              type: object
                            clientCaSecretRef:
                              properties:
                                key:
                                  maxLength: 253
                                  pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                          required:
                          - certificateSecretRef
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: give either anonymous or credentialsSecretRef
                        rule: '!(self.anonymous && has(self.credentialsSecretRef))'
                      - message: "port 8080 serves the worker's health and status: choose another"
                        rule: self.port != 8080
                      description: As spec.sink.tcp.
                  type: object
                  x-kubernetes-validations:
                  - message: "give exactly one of tcp: {}, kafka, rocketmq, rabbitmq, pulsar, mysql, postgresql, opensearch, redis and stdout: {}"
                    rule: "[has(self.tcp), has(self.kafka), has(self.rocketmq), has(self.rabbitmq), has(self.pulsar), has(self.mysql), has(self.postgresql), has(self.opensearch), has(self.redis), has(self.stdout)].exists_one(given, given)"
                  required:
                  - name
                maxItems: 8
                minItems: 1
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              snapshot:
                default: {}
                description: Whether and how fast existing rows are copied.
                properties:
                  mode:
                    default: Never
                    description: "Initial copies the existing rows of all captured tables, once, while their changes flow."
                    enum:
                    - Initial
                    - Never
                    type: string
                  parallelism:
                    default: 4
                    description: "The most SELECTs that a copy runs on each source at once, each on a connection of its own."
                    maximum: 16.0
                    minimum: 1.0
                    type: integer
                  rowsPerSecond:
                    description: "The most rows to copy from each source in a second, in backfills too. By default there is no limit."
                    maximum: 1.0E9
                    minimum: 1.0
                    type: integer
                type: object
              sources:
                description: "The MySQL or MariaDB servers to read. Several make a group, and each then needs a name."
                items:
                  properties:
                    awsIam:
                      description: Log in to RDS or Aurora by the pod's AWS identity. tls must verify the server.
                      properties:
                        region:
                          description: "The server's AWS region. By default the one in its host name, or else AWS_REGION."
                          maxLength: 64
                          pattern: "^[a-z]{2,4}(-[a-z]{1,16}){1,2}-[0-9]{1,2}$"
                          type: string
                      type: object
                    failover:
                      default: {}
                      description: "When and how reading goes on at a standby, or at another server that answers at the same address."
                      properties:
                        acceptMissing:
                          description: "Delivered transactions that the new server may lack, copied from the message that refuses it."
                          maxLength: 65536
                          minLength: 1
                          type: string
                        afterProbes:
                          default: 3
                          description: "How many attempts to connect, a second apart, must fail before a standby is taken."
                          maximum: 3600.0
                          minimum: 1.0
                          type: integer
                        rewindSeconds:
                          description: "With no GTIDs, reading goes on this long before the last transaction that was delivered. By default 60 if there are standbys; otherwise another server is refused."
                          maximum: 86400.0
                          minimum: 0.0
                          type: integer
                      type: object
                    heartbeatSeconds:
                      default: 3
                      description: How often an idle server is asked to show that it is there. Three missed heartbeats replace the connection.
                      maximum: 3600.0
                      minimum: 1.0
                      type: integer
                    host:
                      description: "The server's host name or address. It may end in a port, as in db:3306 or [::1]:3306."
                      maxLength: 253
                      minLength: 1
                      type: string
                    name:
                      default: main
                      description: Names this source in the checkpoint and the status. The stored cursor is kept under it.
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                    passwordSecretRef:
                      description: The account's password. Leave it out for an account that has none.
                      properties:
                        key:
                          description: The key within that Secret.
                          maxLength: 253
                          pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                          type: string
                        name:
                          description: A Secret in the destination's namespace.
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    port:
                      description: "The port, unless host has it. By default 3306."
                      maximum: 65535.0
                      minimum: 1.0
                      type: integer
                    semiSync:
                      default: false
                      description: "Acts as a semi-synchronous replica, so that a commit on the server waits until the sink has confirmed it."
                      type: boolean
                    standbys:
                      description: "Replicas to go on from when this server is gone, in order of preference. They have the same account, and log what they replicate."
                      items:
                        properties:
                          host:
                            description: "The replica's host name or address. It may end in a port, as in db:3306 or [::1]:3306."
                            maxLength: 253
                            minLength: 1
                            type: string
                          port:
                            description: "The port, unless host has it. By default 3306."
                            maximum: 65535.0
                            minimum: 1.0
                            type: integer
                        required:
                        - host
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .host
                          message: "give a name or an address, with or without a port, as in db, db:3306 or [::1]:3306"
                          rule: "self.host == '' || self.host.matches(r'^(([^\\]\\[:/@,\\s]+|\\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?)$')"
                        - fieldPath: .port
                          message: "host ends in another port: remove one of the two"
                          rule: "!has(self.port) || !self.host.matches(r'^([^:]+|\\[.+\\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$') || int(self.host.substring(self.host.lastIndexOf(':') + 1)) == self.port"
                      maxItems: 8
                      type: array
                    start:
                      default: {}
                      description: "Where to begin the first time: one of from, file, gtidSet and time. A stored cursor always wins."
                      properties:
                        file:
                          description: "A binlog file, such as binlog.000042."
                          maxLength: 512
                          minLength: 1
                          type: string
                        from:
                          description: "The end of the log, which is the default, or the oldest file that the server still has."
                          enum:
                          - Earliest
                          - Latest
                          type: string
                        gtidSet:
                          description: The transactions to leave out. Reading begins with the first that is not in this set.
                          maxLength: 65536
                          type: string
                        offset:
                          description: "The offset in that file at which a transaction begins. By default 4, the file's start."
                          minimum: 4.0
                          type: integer
                        time:
                          description: "Begin with the first transaction at or after this RFC 3339 time, such as 2026-01-31T08:00:00Z."
                          pattern: "^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,9})?(Z|[-+]\\d\\d:\\d\\d)$"
                          type: string
                          format: date-time
                      type: object
                      x-kubernetes-validations:
                      - message: "give only one of from, file, gtidSet and time"
                        rule: "[has(self.from), has(self.file), has(self.gtidSet), has(self.time)].filter(given, given).size() <= 1"
                      - message: offset needs file
                        rule: '!has(self.offset) || has(self.file)'
                    tls:
                      default: {}
                      description: Encryption of the connection.
                      properties:
                        caSecretRef:
                          description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                          properties:
                            key:
                              description: The key within that Secret.
                              maxLength: 253
                              pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                              type: string
                            name:
                              description: A Secret in the destination's namespace.
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        clientCertificateSecretRef:
                          description: "A Secret with tls.crt and tls.key, to present to the server."
                          properties:
                            name:
                              description: A Secret in the destination's namespace.
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                          - name
                          type: object
                        mode:
                          default: Preferred
                          description: As MySQL's ssl-mode. Preferred and Required encrypt without checking who the server is. VerifyCA with no caSecretRef checks the name too.
                          enum:
                          - Disabled
                          - Preferred
                          - Required
                          - VerifyCA
                          - VerifyIdentity
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "caSecretRef is only used to verify the server: set mode to VerifyCA or VerifyIdentity"
                        rule: "!has(self.caSecretRef) || self.mode in ['VerifyCA', 'VerifyIdentity']"
                      - message: "clientCertificateSecretRef needs TLS: set mode to Required or stricter"
                        rule: '!has(self.clientCertificateSecretRef) || self.mode != ''Disabled'''
                    username:
                      description: "An account with SELECT, REPLICATION SLAVE and REPLICATION CLIENT."
                      maxLength: 128
                      minLength: 1
                      type: string
                  required:
                  - host
                  - username
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .host
                    message: "give a name or an address, with or without a port, as in db, db:3306 or [::1]:3306"
                    rule: "self.host == '' || self.host.matches(r'^(([^\\]\\[:/@,\\s]+|\\[[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?\\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(%[-.\\w]+)?)$')"
                  - fieldPath: .port
                    message: "host ends in another port: remove one of the two"
                    rule: "!has(self.port) || !self.host.matches(r'^([^:]+|\\[.+\\]):([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])$') || int(self.host.substring(self.host.lastIndexOf(':') + 1)) == self.port"
                  - message: "awsIam sends a token as a clear-text password: give no passwordSecretRef, and set tls.mode to VerifyIdentity or VerifyCA"
                    rule: "!has(self.awsIam) || (!has(self.passwordSecretRef) && self.tls.mode in ['VerifyCA', 'VerifyIdentity'])"
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              state:
                default: {}
                description: Where the leader is elected and the checkpoint is kept.
                properties:
                  deletionPolicy:
                    default: Retain
                    description: "Whether the checkpoint and generated credentials outlive the destination, so that applying it again resumes the stream."
                    enum:
                    - Delete
                    - Retain
                    type: string
                  etcd:
                    description: An etcd cluster of your own.
                    properties:
                      credentialsSecretRef:
                        description: A Secret with the username and password of an etcd user.
                        properties:
                          name:
                            description: A Secret in the destination's namespace.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                        required:
                        - name
                        type: object
                      endpoints:
                        description: "Client URLs, such as https://etcd.infra.svc:2379."
                        items:
                          type: string
                          maxLength: 512
                          pattern: "^https?://[^/@ ]+/?$"
                        maxItems: 16
                        minItems: 1
                        type: array
                      prefix:
                        default: /canal-operator
                        description: Keys are kept under <prefix>/<namespace>/<name>/.
                        maxLength: 256
                        minLength: 1
                        type: string
                      tls:
                        default: {}
                        description: Certificates for https endpoints.
                        properties:
                          caSecretRef:
                            description: "PEM certificates of the authorities to trust. By default, the Java runtime's."
                            properties:
                              key:
                                description: The key within that Secret.
                                maxLength: 253
                                pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                                type: string
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          clientCertificateSecretRef:
                            description: "A Secret with tls.crt and tls.key, to present to etcd."
                            properties:
                              name:
                                description: A Secret in the destination's namespace.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                            - name
                            type: object
                        type: object
                    required:
                    - endpoints
                    type: object
                  kubernetes:
                    description: A Lease and ConfigMaps in the destination's namespace. This is the default.
                    type: object
                  leaseSeconds:
                    default: 10
                    description: How long a frozen or cut-off leader keeps its lease before a standby takes over.
                    maximum: 600.0
                    minimum: 2.0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: give only one of kubernetes and etcd
                  rule: '!(has(self.kubernetes) && has(self.etcd))'
                - message: "keys in etcd are never deleted with the destination: set deletionPolicy to Retain"
                  rule: '!has(self.etcd) || self.deletionPolicy == ''Retain'''
                - message: "the store and its prefix cannot change, because the checkpoint would stay behind: create another destination"
                  rule: has(self.etcd) == has(oldSelf.etcd) && (!has(self.etcd) || self.etcd.prefix == oldSelf.etcd.prefix)
              suspend:
                default: false
                description: "Stops the stream and removes its pods, until this is false again. Its state is kept."
                type: boolean
              tables:
                default: {}
                description: "The tables and columns to capture. By default, all but the system schemas."
                properties:
                  columns:
                    description: "The columns to deliver and to mask, for tables that should not be delivered as they are."
                    items:
                      properties:
                        exclude:
                          description: Leave these columns out.
                          items:
                            type: string
                          type: array
                        include:
                          description: Deliver only these columns.
                          items:
                            type: string
                          type: array
                        mask:
                          description: Deliver these columns with their values replaced.
                          items:
                            properties:
                              column:
                                description: The column's name.
                                maxLength: 64
                                minLength: 1
                                type: string
                              length:
                                description: "The characters, or the bytes of a binary column, that Truncate keeps. For Redact the number of asterisks, by default 3. For Hash the number of hexadecimal digits, by default 64 or as many as the column holds."
                                maximum: 1000000.0
                                minimum: 0.0
                                type: integer
                              with:
                                description: "Redact gives a constant, Hash an HMAC-SHA256 under hashKeySecretRef, and Truncate the start of the value. NULL stays NULL."
                                enum:
                                - Hash
                                - Redact
                                - Truncate
                                type: string
                            required:
                            - column
                            - with
                            type: object
                            x-kubernetes-validations:
                            - message: "Truncate needs length: how many characters to keep"
                              rule: self.with != 'Truncate' || has(self.length)
                            - message: the length of a Hash is from 1 to 64
                              rule: self.with != 'Hash' || !has(self.length) || (self.length >= 1 && self.length <= 64)
                          maxItems: 200
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                          - column
                        table:
                          description: "The table, as schema.table. Not a pattern."
                          maxLength: 129
                          pattern: ^.+\..+$
                          type: string
                      required:
                      - table
                      type: object
                      x-kubernetes-validations:
                      - message: "name some columns in include, exclude or mask"
                        rule: (has(self.include) && self.include.size() > 0) || (has(self.exclude) && self.exclude.size() > 0) || (has(self.mask) && self.mask.size() > 0)
                    maxItems: 2000
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - table
                  definitions:
                    description: What a table looks like at the place where the stream has stopped with SchemaUnknown or SchemaMismatch.
                    items:
                      properties:
                        at:
                          description: "Where the stream has stopped, as file:offset, copied from the status. The definition is used nowhere else."
                          maxLength: 533
                          pattern: "^.+:[0-9]{1,18}$"
                          type: string
                        createTable:
                          description: "Its CREATE TABLE statement, as SHOW CREATE TABLE would have printed it then."
                          maxLength: 131072
                          minLength: 1
                          type: string
                        table:
                          description: "The table, as schema.table. Not a pattern."
                          maxLength: 129
                          pattern: ^.+\..+$
                          type: string
                      required:
                      - at
                      - createTable
                      - table
                      type: object
                    maxItems: 2000
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - table
                    - at
                  exclude:
                    description: "Patterns of tables to leave out, even if include matches them."
                    items:
                      type: string
                      minLength: 1
                      maxLength: 4096
                      x-kubernetes-validations:
                      - rule: "''.matches(self) in [true, false]"
                        message: give an RE2 pattern such as shop\..*
                    maxItems: 2000
                    type: array
                  hashKeySecretRef:
                    description: "The key of every mask with Hash: at least 16 random bytes of text. Another key gives other hashes."
                    properties:
                      key:
                        description: The key within that Secret.
                        maxLength: 253
                        pattern: "^\\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$"
                        type: string
                      name:
                        description: A Secret in the destination's namespace.
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  include:
                    description: "RE2 patterns, each matched against the whole of schema.table, ignoring case. Empty means all but the system schemas."
                    items:
                      type: string
                      minLength: 1
                      maxLength: 4096
                      x-kubernetes-validations:
                      - rule: "''.matches(self) in [true, false]"
                        message: give an RE2 pattern such as shop\..*
                    maxItems: 2000
                    type: array
                  rows:
                    description: "The rows to deliver, for tables of which only some are wanted."
                    items:
                      properties:
                        table:
                          description: "The table, as schema.table. Not a pattern."
                          maxLength: 129
                          pattern: ^.+\..+$
                          type: string
                        where:
                          description: "A CEL expression on the row's columns, such as status != 'draft' && total >= 100. A row is delivered while it is true."
                          maxLength: 8192
                          minLength: 1
                          type: string
                      required:
                      - table
                      - where
                      type: object
                    maxItems: 2000
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - table
                type: object
                x-kubernetes-validations:
                - message: "a mask with Hash needs a key: give hashKeySecretRef"
                  rule: "has(self.hashKeySecretRef) || !has(self.columns) || self.columns.all(rule, !has(rule.mask) || rule.mask.all(mask, mask.with != 'Hash'))"
              timeZone:
                default: UTC
                description: "The zone in which TIMESTAMP values are written: a name such as Asia/Shanghai, or an offset such as +08:00."
                maxLength: 64
                minLength: 1
                type: string
            required:
            - sources
            type: object
            x-kubernetes-validations:
            - message: "timeZone must be a zone such as UTC or Asia/Shanghai, or an offset such as +08:00"
              rule: timestamp('2000-01-01T00:00:00Z').getHours(self.timeZone) >= 0
            - message: "give either sink, or a list of them as sinks"
              rule: has(self.sink) != has(self.sinks)
            - fieldPath: .sinks
              message: "give tcp once: each of its clients has a cursor and a filter of its own"
              rule: "!has(self.sinks) || self.sinks.filter(sink, has(sink.tcp)).size() <= 1"
            - fieldPath: .operations
              message: each operation's sink must be the name of one of spec.sinks
              rule: "!has(self.operations) || self.operations.all(operation, !has(operation.sink) || (has(self.sinks) && self.sinks.exists(sink, sink.name == operation.sink)))"
            - fieldPath: .sinks
              message: "a pod has one token: give every oauth.podToken the same audience"
              rule: "!has(self.sinks) || self.sinks.all(one, self.sinks.all(other, !one.?kafka.?oauth.?podToken.hasValue() || !other.?kafka.?oauth.?podToken.hasValue() || one.kafka.oauth.podToken.audience == other.kafka.oauth.podToken.audience))"
            - fieldPath: .sinks
              message: "a mask with Hash needs a key: give hashKeySecretRef"
              rule: "!has(self.sinks) || has(self.tables.hashKeySecretRef) || self.sinks.all(sink, !has(sink.tables) || !has(sink.tables.columns) || sink.tables.columns.all(rule, !has(rule.mask) || rule.mask.all(mask, mask.with != 'Hash')))"
          status:
            properties:
              checkpoint:
                description: "The ConfigMap that was created for the checkpoint. Once this is set, a missing checkpoint is an error and not a first start."
                type: string
              conditions:
                description: "Ready is true while changes are flowing, Progressing while pods are being replaced, and Degraded while something needs attention."
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  required:
                  - type
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              epoch:
                description: The leader's term. It rises with each change of leader.
                type: integer
              leader:
                description: The leading pod's name.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              operations:
                description: What became of each of spec.operations. One that is not listed has not been reached yet.
                items:
                  properties:
                    message:
                      description: "What was done, or why not."
                      type: string
                    name:
                      description: The operation's name in the spec.
                      type: string
                    outcome:
                      description: What became of it. It is not tried again under this name.
                      enum:
                      - Done
                      - Ignored
                      - Refused
                      - Running
                      type: string
                    verify:
                      description: What a verify has found so far.
                      properties:
                        differentRows:
                          description: "How many rows differed in the tables that are done, the repaired ones included."
                          type: integer
                        percent:
                          description: By the server's estimate of the tables' sizes.
                          type: integer
                        repairedRows:
                          description: How many of those have been repaired.
                          type: integer
                        result:
                          description: "Equal only if every table was seen to be, perhaps after a repair. Absent until it is done."
                          enum:
                          - Different
                          - Equal
                          - Unknown
                          type: string
                        rows:
                          description: How many of the source's rows have been read.
                          type: integer
                        table:
                          description: The table that is being compared.
                          type: string
                      type: object
                  type: object
                type: array
              phase:
                description: The destination's state in one word.
                enum:
                - Blocked
                - Starting
                - Stopped
                - Streaming
                - Suspended
                type: string
              replicas:
                description: Worker pods that exist.
                type: integer
              resumeBy:
                description: "While no leader can tell, the time from which a source may have purged the position."
                type: string
              selector:
                description: The label selector of the worker pods.
                type: string
              sinks:
                description: "The state of each of spec.sinks, while a worker leads."
                items:
                  properties:
                    conflicts:
                      description: How many conflicts the MySQL sink has resolved. Absent if there has never been one.
                      type: integer
                    deadLetters:
                      description: How many of its dead letters wait for a retry. Absent if there has never been one.
                      type: integer
                    kind:
                      description: "Its kind, such as kafka."
                      type: string
                    lagSeconds:
                      description: The age of the oldest change that it has not confirmed.
                      type: integer
                    name:
                      description: The sink's name in the spec.
                      type: string
                    position:
                      description: "What it has confirmed, as file:offset. Absent until it has begun."
                      type: string
                    problem:
                      description: What blocks it.
                      properties:
                        message:
                          description: "What happened, and what to do."
                          type: string
                        reason:
                          description: "The cause, as one CamelCase word."
                          type: string
                      type: object
                    sharesConnection:
                      description: Whether its changes come over a binlog connection that another sink uses too.
                      type: boolean
                    snapshot:
                      description: "How far its copy of existing rows has come, at the slowest source. "
                      properties:
                        complete:
                          description: Whether the sink has confirmed all rows of all requests.
                          type: boolean
                        percent:
                          description: "How much of it that is, by the server's estimate of the tables' sizes."
                          type: integer
                        refusedTables:
                          description: "Tables that an earlier release did not copy, for want of a key. The first ten of each request."
                          items:
                            type: string
                          type: array
                        request:
                          description: "Initial, or the name of a backfill: the one at hand, or else the last."
                          type: string
                        rows:
                          description: The rows of this request that the sink has confirmed.
                          type: integer
                        secondsLeft:
                          description: How long the rest will take at the pace so far.
                          type: integer
                        table:
                          description: The table that is being copied.
                          type: string
                      type: object
                    streaming:
                      description: Whether changes are flowing to it.
                      type: boolean
                  type: object
                type: array
              sources:
                description: How far each source has been read.
                items:
                  properties:
                    address:
                      description: "The server that is being read, as host:port."
                      type: string
                    encrypted:
                      description: Whether the binlog comes over TLS. False if tls.mode Preferred has ended in plain text. Absent until a worker has connected.
                      type: boolean
                    expiryUnknown:
                      description: True until this leader has been able to ask the server about its binlog expiry.
                      type: boolean
                    gtidSet:
                      description: "The same place as a GTID set, if the server has GTIDs."
                      type: string
                    lagSeconds:
                      description: How far reading is behind the server. Absent while no worker reads.
                      type: integer
                    lastFailover:
                      description: The last time that reading went on at another server.
                      properties:
                        message:
                          description: "From where to where, and what may have been repeated."
                          type: string
                        rewindSeconds:
                          description: "How far reading went back, if there were no GTIDs to go by."
                          type: integer
                        time:
                          description: When it happened.
                          type: string
                      type: object
                    name:
                      description: The source's name in the spec.
                      type: string
                    position:
                      description: "Where reading has got to, as file:offset."
                      type: string
                    secondsUntilPurge:
                      description: How long the server's binlog expiry will still keep what is not confirmed. Absent if it has none.
                      type: integer
                    snapshot:
                      description: "How far existing rows have been copied, if any are asked for."
                      properties:
                        complete:
                          description: Whether the sink has confirmed all rows of all requests.
                          type: boolean
                        percent:
                          description: "How much of it that is, by the server's estimate of the tables' sizes."
                          type: integer
                        refusedTables:
                          description: "Tables that an earlier release did not copy, for want of a key. The first ten of each request."
                          items:
                            type: string
                          type: array
                        request:
                          description: "Initial, or the name of a backfill: the one at hand, or else the last."
                          type: string
                        rows:
                          description: The rows of this request that the sink has confirmed.
                          type: integer
                        secondsLeft:
                          description: How long the rest will take at the pace so far.
                          type: integer
                        table:
                          description: The table that is being copied.
                          type: string
                      type: object
                  type: object
                type: array
              standbys:
                description: The pods that are ready to take over.
                items:
                  type: string
                type: array
              subscribers:
                description: How far each consumer has acknowledged.
                items:
                  properties:
                    conflicts:
                      description: How many conflicts the MySQL sink has resolved. Absent if there has never been one.
                      type: integer
                    deadLetters:
                      description: How many dead letters wait for a retry. Absent if there has never been one.
                      type: integer
                    encrypted:
                      description: "For the MySQL sink, whether the target is written over TLS."
                      type: boolean
                    filter:
                      description: The filter that the client subscribed with.
                      type: string
                    id:
                      description: The client id.
                      type: string
                    lagSeconds:
                      description: The age of the oldest change that it has not acknowledged.
                      type: integer
                    position:
                      description: "What it has acknowledged, as file:offset."
                      type: string
                  type: object
                type: array
              summary:
                description: "The sources and subscribers in a few words, for kubectl get."
                properties:
                  copied:
                    description: "How far the slowest copy of existing rows has come, as percent(time left)."
                    type: string
                  lagSeconds:
                    description: The greatest lag of any source or consumer.
                    type: integer
                  position:
                    description: The position of the source that is furthest behind.
                    type: string
                  purgeIn:
                    description: "The least time that any source leaves before a purge, such as 29d or 40m."
                    type: string
                  sinks:
                    description: "How many of spec.sinks changes are flowing to, such as 2/3."
                    type: string
                  subscribers:
                    description: "The slowest consumers, as id=position(lag)."
                    type: string
                type: object
              updateTime:
                description: When the status was written. Positions and lags alone are written at most every ten seconds.
                type: string
                format: date-time
              warnings:
                description: What needs attention but does not stop the stream.
                items:
                  properties:
                    message:
                      description: "What happened, and what to do."
                      type: string
                    reason:
                      description: "The cause, as one CamelCase word."
                      type: string
                  type: object
                type: array
            required:
            - updateTime
            type: object
        type: object
        required:
        - spec
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Leader
      type: string
      jsonPath: .status.leader
    - name: Sinks
      type: string
      jsonPath: .status.summary.sinks
      priority: 1
    - name: Position
      type: string
      jsonPath: .status.summary.position
    - name: Lag
      type: integer
      jsonPath: .status.summary.lagSeconds
      description: In seconds.
    - name: Standbys
      type: string
      jsonPath: .status.standbys
      priority: 1
    - name: Subscribers
      type: string
      jsonPath: .status.summary.subscribers
      priority: 1
    - name: Purge-In
      type: string
      jsonPath: .status.summary.purgeIn
      priority: 1
    - name: Copied
      type: string
      jsonPath: .status.summary.copied
      priority: 1
    - name: Reason
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      priority: 1
    - name: Health
      type: string
      jsonPath: ".status.conditions[?(@.type==\"Degraded\")].reason"
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
