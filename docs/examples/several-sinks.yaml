# Feeds three sinks from one binlog connection: Canal's clients, a Kafka topic, and a mirror of two tables with its own copy.
# It also needs the Secret mysql (password).
apiVersion: v1
kind: Secret
metadata:
  name: warehouse
stringData:
  password: change-me
---
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: several-sinks
spec:
  sources:
    - host: mysql.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  tables:
    include: ['shop\..*']
  sinks:
    - name: clients
      tcp: {}
    - name: events
      kafka: {bootstrapServers: 'kafka.infra.svc:9092', topic: shop, exactlyOnce: true}
    - name: warehouse
      tables:
        include: ['shop\.orders', 'shop\.customers']
        columns:
          - {table: shop.customers, exclude: [phone]}
      snapshot: {mode: Initial}
      mysql:
        host: warehouse.infra.svc
        username: canal
        passwordSecretRef: {name: warehouse, key: password}
