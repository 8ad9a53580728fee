# Publishes Debezium's JSON to Kafka, with a topic for each table, starting with the rows that exist.
# It needs the Secret mysql (password).
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: shop-as-debezium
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
    kafka:
      bootstrapServers: kafka.infra.svc:9092
      format: DebeziumJson
      topicPrefix: shop
      exactlyOnce: true
      debezium:
        keySchemas: false
        valueSchemas: false
        decimals: Numeric
