# One half of a two-way sync: it brings the changes of east to west. two-way-west.yaml is the other half.
# East is the home site, so its version wins a conflict. This half also makes the first copy.
apiVersion: v1
kind: Secret
metadata:
  name: east-to-west
stringData:
  source: change-me
  target: change-me
---
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: east-to-west
spec:
  sources:
    - host: mysql.east.example.com
      username: canal
      passwordSecretRef: {name: east-to-west, key: source}
  tables:
    include: ['shop\..*']
  snapshot: {mode: Initial}
  sink:
    mysql:
      host: mysql.west.example.com
      username: applier
      passwordSecretRef: {name: east-to-west, key: target}
      ddl: Apply
      conflicts: {resolve: PreferSource}
