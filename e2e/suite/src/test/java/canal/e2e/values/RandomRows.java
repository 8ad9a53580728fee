package canal.e2e.values;

import canal.testbed.MysqlServer;
import java.util.ArrayList;
import java.util.List;

/** Random tables of every type with random changes, as SQL, for tests in other packages. */
public final class RandomRows {
    private RandomRows() {}

    /** Statements for one connection, which make the database {@code random}. */
    public static List<String> statements(long seed, int tables, MysqlServer server) {
        var dice = new Dice(seed);
        var kinds = new RandomColumns(dice, server);
        var sql = new ArrayList<>(List.of("CREATE DATABASE random", "SET sql_mode = '', innodb_strict_mode = 0"));
        for (int i = 0; i < tables; i++) {
            var table = new RandomTable("t" + i, dice, kinds, server);
            sql.add(table.create());
            sql.addAll(table.inserts());
            sql.addAll(table.updates());
            sql.addAll(table.deletes());
        }
        return sql;
    }
}
