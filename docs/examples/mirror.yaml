# Keeps the schema shop_copy of another MySQL equal to shop: first the existing rows, then every change, with DDL.
# The sink creates the target's tables. It also needs the Secret mysql (password).
apiVersion: v1
kind: Secret
metadata:
  name: reports
stringData:
  password: change-me
---
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: mirror
spec:
  sources:
    - host: mysql.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  tables:
    include: ['shop\..*']
  snapshot:
    mode: Initial
    rowsPerSecond: 50000
  sink:
    mysql:
      host: reports.infra.svc
      username: applier
      passwordSecretRef: {name: reports, key: password}
      rename: [{from: shop, to: shop_copy}]
      ddl: Apply
