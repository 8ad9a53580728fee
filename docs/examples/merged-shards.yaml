# Merges shop_00.orders_0000 and its like, from two servers, into shop.orders on a third.
# It needs the Secrets mysql (password) and reports (password).
apiVersion: canal-operator.io/v1alpha1
kind: CanalDestination
metadata:
  name: merged-shards
spec:
  sources:
    - name: east
      host: east.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
    - name: west
      host: west.shop.svc
      username: canal
      passwordSecretRef: {name: mysql, key: password}
  tables:
    include: ['shop_\d+\.(orders|items)_\d+']
  snapshot: {mode: Initial}
  sink:
    mysql:
      host: reports.infra.svc
      username: applier
      passwordSecretRef: {name: reports, key: password}
      ddl: Apply
      rename:
        # Each row says where it is from, as in east.shop_00.orders_0000, so the shards' keys may overlap.
        - {pattern: 'shop_\d+\.(orders|items)_\d+', to: shop.$1, originColumn: origin}
