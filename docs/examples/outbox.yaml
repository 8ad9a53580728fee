# Sends each row that is inserted into shop.outbox to Kafka as a message of its own, exactly once.
# It needs the Secret mysql (password).
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: shop-outbox
spec:
  sources:
    - host: mysql.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  tables:
    include: ['shop\.outbox']
  sink:
    kafka:
      bootstrapServers: kafka.infra.svc:9092
      # The table's DDL goes here.
      topic: shop-changes
      exactlyOnce: true
      outbox:
        - tables: 'shop\.outbox'
          topic: 'outbox.event.{aggregatetype}'
          headers: [{column: id}, {column: type, name: eventType}]
