# Keeps a copy of the German orders for analysts, with the customers' personal data masked.
# It needs the Secrets mysql (password), analytics (password) and masks (key, from: openssl rand -hex 32).
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: orders-masked
spec:
  sources:
    - host: mysql.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  snapshot: {mode: Initial}
  tables:
    include: ['shop\.customers', 'shop\.orders']
    hashKeySecretRef: {name: masks, key: key}
    columns:
      - table: shop.customers
        mask:
          - {column: email, with: Hash}
          - {column: card, with: Redact}
          - {column: postcode, with: Truncate, length: 3}
    rows:
      - table: shop.orders
        where: "country == 'DE' && status != 'draft'"
  sink:
    mysql:
      host: mysql.analytics.svc
      username: canal
      passwordSecretRef: {name: analytics, key: password}
