# Publishes Debezium's messages to Kafka as Avro, and registers their schemas.
# It needs the Secrets mysql (password) and registry (username and password).
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: shop-as-avro
spec:
  sources:
    - host: mysql.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  tables:
    include: ['shop\..*']
  sink:
    kafka:
      bootstrapServers: kafka.infra.svc:9092
      format: Avro
      topicPrefix: shop
      schemaRegistry:
        url: https://registry.infra.svc:8081
        credentialsSecretRef: {name: registry}
