# Keeps the index orders equal to shop.orders, each with its customer and its lines. Other tables of shop get an index each.
# It also needs the Secret mysql (password).
apiVersion: v1
kind: Secret
metadata:
  name: search
stringData:
  username: indexer
  password: change-me
---
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: order-index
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
    opensearch:
      url: https://search.infra.svc:9200
      credentialsSecretRef: {name: search}
      indexes:
        - name: orders
          table: shop.orders
          joins:
            - name: customer
              table: shop.customers
              match: [{column: id, parentColumn: customer_id}]
              fields: [{column: name}, {column: city}]
            - name: lines
              table: shop.order_lines
              match: [{column: order_id, parentColumn: id}]
              many: true
