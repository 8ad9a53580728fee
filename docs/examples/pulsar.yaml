# Publishes flat JSON to Pulsar, over TLS. All changes of a row go to the same one of 4 partitions.
# It needs the Secrets mysql (password) and pulsar (token).
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: orders-to-pulsar
spec:
  sources:
    - host: mysql.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  tables:
    include: ['shop\..*']
  sink:
    pulsar:
      serviceUrl: pulsar+ssl://pulsar.infra.svc:6651
      tokenSecretRef: {name: pulsar, key: token}
      namespace: shop/changes
      topic: orders
      # Keeps the messages until the consumer with this subscription has them.
      subscription: billing
      createTopics: true
      adminUrl: https://pulsar.infra.svc:8443
      partitioning:
        count: 4
        rules: [{by: PrimaryKey}]
