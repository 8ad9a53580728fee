# One half of a two-way sync: it brings the changes of west to east. two-way-east.yaml is the other half.
# East is the home site, so its version wins a conflict. Start this half before west takes writes.
apiVersion: v1
kind: Secret
metadata:
  name: west-to-east
stringData:
  source: change-me
  target: change-me
---
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: west-to-east
spec:
  sources:
    - host: mysql.west.example.com
      username: canal
      passwordSecretRef: {name: west-to-east, key: source}
  tables:
    include: ['shop\..*']
  sink:
    mysql:
      host: mysql.east.example.com
      username: applier
      passwordSecretRef: {name: west-to-east, key: target}
      ddl: Apply
      conflicts: {resolve: PreferTarget}
