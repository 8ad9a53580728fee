# Keeps products in Redis as hashes and customers as JSON, drops the application's cached lists of orders when an order
# changes, and appends every change of a payment to a stream. It also needs the Secret mysql (password).
apiVersion: v1
kind: Secret
metadata:
  name: cache
stringData:
  password: change-me
---
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: cache
spec:
  sources:
    - host: mysql.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  tables:
    include: ['shop\.(products|customers|orders|payments)']
  snapshot: {mode: Initial}
  sink:
    redis:
      host: redis.infra.svc
      username: canal
      passwordSecretRef: {name: cache, key: password}
      keys:
        - {tables: 'shop\.products', key: 'product:{id}'}
        - {tables: 'shop\.customers', key: 'customer:{email}', mode: Json, expireSeconds: 86400}
        - {tables: 'shop\.orders', key: 'orders-of:{customer_id}', mode: Delete}
        - {tables: 'shop\.payments', key: payments, mode: Stream, maxLength: 1000000}
