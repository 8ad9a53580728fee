package canal.e2e.sink.opensearch;

import canal.e2e.Manifest;
import canal.e2e.snapshot.Copies;
import canal.testbed.MysqlServer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Orders with customers, lines and products, a seeded workload on them, and the documents that they must give. */
public final class Shop {
    private static final int IDS = 30;

    private final MysqlServer source;
    private final String schema;
    private final Random random;

    public Shop(MysqlServer source, String schema, long seed) {
        this.source = source;
        this.schema = schema;
        this.random = new Random(seed);
        source.execute("CREATE DATABASE " + schema + " CHARACTER SET utf8mb4");
        execute(
                "CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(40), phone VARCHAR(20), secret VARCHAR(20), password VARCHAR(20))",
                "CREATE TABLE products (sku VARCHAR(9) PRIMARY KEY, title VARCHAR(40))",
                """
                CREATE TABLE orders (id INT PRIMARY KEY, number INT NOT NULL UNIQUE, customer_id INT, total DECIMAL(9,2) DEFAULT 1.5,
                  FOREIGN KEY (customer_id) REFERENCES customers (id) ON DELETE SET NULL ON UPDATE CASCADE)""",
                """
                CREATE TABLE items (order_id INT, n INT, sku VARCHAR(9), quantity INT NOT NULL DEFAULT 1, PRIMARY KEY (order_id, n),
                  FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE)""",
                "CREATE TABLE tags (order_id INT, label VARCHAR(9))");
    }

    public String index() {
        return schema + "-orders";
    }

    public Manifest manifest(String url) {
        return Copies.initial(Manifest.of("orders", source).including(schema + "\\..*"))
                .with("tables/columns", IndexCopy.yaml("""
                        - {table: %s.customers, exclude: [secret], mask: [{column: phone, with: Redact}]}
                        """.formatted(schema)))
                .with("tables/rows", IndexCopy.yaml("[{table: %s.items, where: 'quantity > 0'}]".formatted(schema)))
                .with("sink", IndexCopy.yaml("""
                        opensearch:
                          url: %2$s
                          indexes:
                            - name: %1$s-orders
                              table: %1$s.orders
                              id: [number]
                              joins:
                                - name: customer
                                  table: %1$s.customers
                                  match: [{column: id, parentColumn: customer_id}]
                                  fields: [{column: name}, {column: phone, name: mobile}]
                                - {name: items, table: %1$s.items, many: true, match: [{column: order_id, parentColumn: id}]}
                                - name: product
                                  parent: items
                                  table: %1$s.products
                                  match: [{column: sku, parentColumn: sku}]
                                  embed: Fields
                                  fields: [{column: title}]
                                - name: tags
                                  table: %1$s.tags
                                  many: true
                                  match: [{column: order_id, parentColumn: id}]
                                  embed: Fields
                                  fields: [{column: label, name: labels}]
                        """.formatted(schema, url)));
    }

    public void execute(String... statements) {
        source.execute(
                Stream.concat(Stream.of("USE " + schema), Stream.of(statements)).toArray(String[]::new));
    }

    /** A few statements in one transaction. IGNORE passes over those that a key forbids. */
    public void write(String rowImage) {
        List<String> chosen =
                Stream.generate(this::statement).limit(1 + random.nextInt(6)).toList();
        // A row filter needs whole images of its table's rows.
        boolean filtered = chosen.stream().anyMatch(statement -> statement.contains(" items "));
        var statements = new ArrayList<>(List.of("SET binlog_row_image = " + (filtered ? "FULL" : rowImage), "BEGIN"));
        statements.addAll(chosen);
        statements.add("COMMIT");
        execute(statements.toArray(String[]::new));
    }

    /** Worked out by the source's own joins and collations. */
    public Map<String, JsonNode> documents() {
        var documents = new TreeMap<String, JsonNode>();
        var byId = new HashMap<String, ObjectNode>();
        for (List<String> row : rows("""
                SELECT o.id, JSON_OBJECT('id', o.id, 'number', number, 'customer_id', customer_id, 'total', CAST(total AS CHAR),
                  'customer', IF(c.id IS NULL, NULL, JSON_OBJECT('name', name, 'mobile', IF(phone IS NULL, NULL, '***'))),
                  'items', JSON_ARRAY(), 'labels', JSON_ARRAY())
                FROM $.orders o LEFT JOIN $.customers c ON c.id = o.customer_id""")) {
            var document = (ObjectNode) IndexCopy.parse(row.get(1));
            byId.put(row.getFirst(), document);
            documents.put(document.get("number").asText(), document);
        }
        rows("""
                SELECT order_id, JSON_OBJECT('order_id', order_id, 'n', n, 'sku', i.sku, 'quantity', quantity, 'title', title)
                FROM $.items i LEFT JOIN $.products p ON p.sku = i.sku WHERE quantity > 0 ORDER BY n""")
                .forEach(row ->
                        byId.get(row.getFirst()).withArrayProperty("items").add(IndexCopy.parse(row.get(1))));
        rows("SELECT order_id, label FROM $.tags JOIN $.orders ON id = order_id ORDER BY label")
                .forEach(row ->
                        byId.get(row.getFirst()).withArrayProperty("labels").add(row.get(1)));
        return documents;
    }

    private List<List<String>> rows(String query) {
        return source.rows(query.replace("$", schema));
    }

    private String statement() {
        int id = random.nextInt(IDS);
        int other = random.nextInt(IDS);
        int n = random.nextInt(3);
        int value = random.nextInt(1_000_000);
        String sku = (random.nextBoolean() ? "'s" : "'S") + random.nextInt(6) + "'";
        return switch (random.nextInt(27)) {
            case 0, 1 ->
                "INSERT IGNORE INTO customers VALUES (%d, 'c\"%d 数', 'phone-%2$d', 'secret-%2$d', 'password-%2$d')"
                        .formatted(id, value);
            case 2 -> "UPDATE customers SET name = 'n%d' WHERE id = %d".formatted(value, id);
            case 3 -> "UPDATE IGNORE customers SET id = %d WHERE id = %d".formatted(other, id);
            case 4 -> "DELETE FROM customers WHERE id = " + id;
            case 5, 6, 7 ->
                "INSERT IGNORE INTO orders (id, number, customer_id) VALUES (%d, %d, %d)"
                        .formatted(id, value % 99, other);
            case 8 -> "UPDATE IGNORE orders SET customer_id = %d WHERE id = %d".formatted(other, id);
            case 9 ->
                "UPDATE orders, (SELECT COUNT(*) taken FROM orders WHERE id = %d) other SET id = %1$d WHERE id = %2$d AND NOT taken"
                        .formatted(other, id);
            case 10 -> "UPDATE IGNORE orders SET number = %d WHERE id = %d".formatted(value % 99, id);
            case 11 -> "UPDATE orders SET total = total + 0.25 WHERE id >= " + id;
            case 12 -> "DELETE FROM orders WHERE id IN (%d, %d)".formatted(id, value % 60);
            case 13, 14, 15, 16 -> "INSERT IGNORE INTO items VALUES (%d, %d, %s, %d)".formatted(id, n, sku, value % 4);
            case 17 -> "UPDATE IGNORE items SET order_id = %d WHERE order_id = %d AND n = %d".formatted(other, id, n);
            case 18 -> "UPDATE items SET quantity = %d, sku = %s WHERE order_id = %d".formatted(value % 3, sku, id);
            case 19 -> "DELETE FROM items WHERE order_id = %d AND n = %d".formatted(id, n);
            case 20 -> "REPLACE INTO products VALUES (%s, 't%d')".formatted(sku, value);
            case 21 -> "UPDATE IGNORE products SET sku = 's%d' WHERE sku = %s".formatted(value % 8, sku);
            case 22, 23 -> "INSERT INTO tags VALUES (%d, 'l%d'), (%1$d, 'l0')".formatted(id, n);
            case 24 -> "DELETE FROM tags WHERE order_id = %d LIMIT 3".formatted(id);
            case 25 -> "UPDATE tags SET order_id = %d WHERE order_id = %d LIMIT 1".formatted(other, id);
            default -> "UPDATE customers SET password = 'password-%d', phone = NULL WHERE id = %d".formatted(value, id);
        };
    }
}
