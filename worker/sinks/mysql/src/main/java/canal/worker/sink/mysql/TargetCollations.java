package canal.worker.sink.mysql;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the target's collation that is nearest to one of the source's. */
final class TargetCollations {
    /** MySQL's and MariaDB's names for the collations that follow a recent version of Unicode. */
    private static final Pattern MODERN = Pattern.compile("(utf8mb[34])_.*(?:0900|uca1400).*?_(ai_ci|as_ci|as_cs)");

    private static final Pattern NAME = Pattern.compile("\\w+");

    private final TargetConnection target;
    private final Map<List<String>, String> clauses = new HashMap<>();

    TargetCollations(TargetConnection target) {
        this.target = target;
    }

    /** For a table or a database. Empty if the collation is not known. */
    String clause(String collation) {
        return collation.isEmpty() ? "" : clause(collation.split("_", 2)[0], collation);
    }

    /**
     * CHARACTER SET and COLLATE. Where nothing similar exists it compares bytes, and so takes no two keys for one.
     *
     * @param collation may be empty, or belong to another character set
     */
    String clause(String charset, String collation) {
        return clauses.computeIfAbsent(List.of(charset, collation), _ -> {
            String set = modern(charset);
            return candidates(set, modern(collation))
                    .flatMap(name -> Stream.of(name, name.replace("utf8mb3", "utf8")))
                    .filter(this::exists)
                    .findFirst()
                    .map(name -> " CHARACTER SET %s COLLATE %s".formatted(name.split("_", 2)[0], name))
                    .orElse(set.equals("binary") ? " CHARACTER SET binary" : " CHARACTER SET utf8mb4");
        });
    }

    private static Stream<String> candidates(String charset, String collation) {
        Stream<String> bytes = Stream.of("_0900_bin", "_nopad_bin", "_bin").map(charset::concat);
        if (!collation.startsWith(charset + "_")) {
            return bytes;
        }
        Stream.Builder<String> near = Stream.<String>builder().add(collation);
        Matcher modern = MODERN.matcher(collation);
        if (modern.matches()) {
            near.add(charset + "_uca1400_nopad_" + modern.group(2)).add(charset + "_0900_" + modern.group(2));
            if (modern.group(2).equals("ai_ci")) {
                near.add(charset + "_unicode_520_ci");
            }
        }
        return Stream.concat(near.add(collation.replace("_nopad_ci", "_ci")).build(), bytes);
    }

    private boolean exists(String collation) {
        return NAME.matcher(collation).matches()
                && target.run("DO CONVERT('' USING %s) COLLATE %s"
                                .formatted(collation.split("_", 2)[0], collation))
                        .refusal()
                        .isEmpty();
    }

    private static String modern(String name) {
        return name.equals("utf8") ? "utf8mb3" : name.replaceFirst("^utf8_", "utf8mb3_");
    }
}
