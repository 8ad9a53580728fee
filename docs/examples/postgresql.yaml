# Keeps the schema shop of a PostgreSQL database equal to MySQL's shop: first the existing rows, then every change.
# The sink creates the tables and follows their DDL. It also needs the Secret mysql (password).
apiVersion: v1
kind: Secret
metadata:
  name: postgresql
stringData:
  password: change-me
---
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: postgresql
spec:
  sources:
    - host: mysql.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  tables:
    include: ['shop\..*']
  snapshot:
    mode: Initial
  sink:
    postgresql:
      host: postgresql.infra.svc
      database: analytics
      username: canal
      passwordSecretRef: {name: postgresql, key: password}
