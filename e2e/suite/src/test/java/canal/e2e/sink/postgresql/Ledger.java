package canal.e2e.sink.postgresql;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Seeded transactions that depend on one another, and what a reader must see after each. */
final class Ledger {
    static final String TABLES = """
            CREATE TABLE ledger (n INT PRIMARY KEY, pad TEXT);
            CREATE TABLE accounts (id INT PRIMARY KEY, v INT, pad TEXT);
            CREATE TABLE words (word VARCHAR(9) PRIMARY KEY, v INT);
            CREATE TABLE bag (v INT);
            CREATE TABLE seats (id INT PRIMARY KEY, seat INT UNIQUE);
            CREATE TABLE tickets (n INT PRIMARY KEY, holder INT);""";

    /** Tables of a user's, with a key that ignores case, a second unique key and a foreign key. */
    static final String IN_TARGET = """
            CREATE SCHEMA %1$s;
            CREATE COLLATION %1$s.anycase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            CREATE TABLE %1$s.words (word text COLLATE %1$s.anycase PRIMARY KEY, v int);
            CREATE TABLE %1$s.seats (id int PRIMARY KEY, seat int UNIQUE);
            CREATE TABLE %1$s.tickets (n int PRIMARY KEY, holder int REFERENCES %1$s.seats)""";

    /** One statement, and so one snapshot. */
    static final String STATE = """
            SELECT concat_ws(' ', (SELECT coalesce(max(n), 0) FROM %1$s.ledger), (SELECT count(*) FROM %1$s.ledger),
                (SELECT coalesce(sum((id + 1)::bigint * v), 0) FROM %1$s.accounts),
                (SELECT coalesce(sum(ascii(word) * v), 0) FROM %1$s.words), (SELECT coalesce(sum(v), 0) FROM %1$s.bag),
                (SELECT coalesce(sum(id::bigint * seat), 0) FROM %1$s.seats), (SELECT count(*) FROM %1$s.tickets))""";

    private final Random random;
    private final boolean deletes;
    private final StringBuilder script = new StringBuilder();
    private final List<String> states = new ArrayList<>();
    private final TreeMap<Integer, Integer> accounts = new TreeMap<>();
    private final TreeMap<String, Integer> words = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final TreeMap<Integer, Integer> seats = new TreeMap<>();
    private final List<Integer> bag = new ArrayList<>();
    private int nextAccount;
    private int tickets;

    Ledger(long seed, int transactions, boolean deletes) {
        this.random = new Random(seed);
        this.deletes = deletes;
        states.add(state(0));
        for (int n = 1; n <= transactions; n++) {
            run("BEGIN");
            for (int changes = 2 + random.nextInt(5); changes > 0; changes--) {
                change(n);
            }
            if (random.nextInt(100) == 0) {
                open(20);
            }
            run("INSERT INTO ledger VALUES (%d, REPEAT('p', 1500))", n);
            run("COMMIT");
            states.add(state(n));
        }
    }

    String script() {
        return script.toString();
    }

    /** What {@link #STATE} gives after that many transactions. */
    String after(int transactions) {
        return states.get(transactions);
    }

    private void change(int n) {
        // Half are among the last hundred, which the group before has probably made.
        Integer id =
                accounts.floorKey(nextAccount - random.nextInt(random.nextBoolean() ? 100 : Math.max(1, nextAccount)));
        int kind = random.nextInt(40);
        if (id == null || kind < 12) {
            open(1);
        } else if (kind < 28) {
            accounts.put(id, n);
            run("UPDATE accounts SET v = %d WHERE id = %d", n, id);
        } else if (kind < 31 && deletes) {
            accounts.remove(id);
            run("DELETE FROM accounts WHERE id = %d", id);
        } else if (kind < 33 && deletes) {
            accounts.put(nextAccount, accounts.remove(id));
            run("UPDATE accounts SET id = %d WHERE id = %d", nextAccount++, id);
        } else if (kind < 36 && deletes) {
            respell(n);
        } else if (kind < 38 && deletes && !bag.isEmpty()) {
            run("DELETE FROM bag WHERE v = %d LIMIT 1", bag.remove(/* index */ random.nextInt(bag.size())));
        } else if (kind < 39) {
            bag.add(1 + random.nextInt(3));
            run("INSERT INTO bag VALUES (%d)", bag.getLast());
        } else {
            takeSeat();
        }
    }

    private void open(int count) {
        String rows = IntStream.range(nextAccount, nextAccount + count)
                .mapToObj("(%d, 1, REPEAT('a', 300))"::formatted)
                .collect(joining(", "));
        IntStream.range(0, count).forEach(_ -> accounts.put(nextAccount++, 1));
        run("INSERT INTO accounts VALUES %s", rows);
    }

    private void respell(int n) {
        String word = Character.toString('a' + random.nextInt(26));
        String spelt = random.nextBoolean() ? word : word.toUpperCase(Locale.ROOT);
        words.remove(word);
        words.put(spelt, n);
        run("DELETE FROM words WHERE word = '%s'", word);
        run("INSERT INTO words VALUES ('%s', %d)", spelt, n);
    }

    /** The last holder makes way for a new one, who gets a ticket. */
    private void takeSeat() {
        int id = seats.size() + 1;
        if (id > 1) {
            seats.put(id - 1, id);
            run("UPDATE seats SET seat = %d WHERE id = %d", id, id - 1);
        }
        seats.put(id, 1);
        run("INSERT INTO seats VALUES (%d, 1)", id);
        run("INSERT INTO tickets VALUES (%d, %d)", ++tickets, id);
    }

    private String state(int n) {
        long inAccounts = 0;
        for (Map.Entry<Integer, Integer> account : accounts.entrySet()) {
            inAccounts += (account.getKey() + 1L) * account.getValue();
        }
        return "%d %d %d %d %d %d %d"
                .formatted(
                        n,
                        n,
                        inAccounts,
                        words.entrySet().stream()
                                .mapToLong(word -> (long) word.getKey().charAt(0) * word.getValue())
                                .sum(),
                        bag.stream().mapToInt(v -> v).sum(),
                        seats.entrySet().stream()
                                .mapToLong(seat -> (long) seat.getKey() * seat.getValue())
                                .sum(),
                        tickets);
    }

    @FormatMethod
    private void run(String statement, Object... values) {
        script.append(statement.formatted(values)).append(";\n");
    }
}
