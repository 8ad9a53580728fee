package canal.api;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The rules of {@link OpenSearchSpec}. */
final class OpenSearchRules {
    private final SpecRules rules;

    OpenSearchRules(SpecRules rules) {
        this.rules = rules;
    }

    void check(String path, OpenSearchSpec spec) {
        rules.require(
                SpecRules.matches(SchemaRegistrySpec.URL, SchemaRegistrySpec.MAX_URL, spec.url()),
                path + ".url",
                "give a URL such as https://search.infra.svc:9200, with no username or password in it");
        rules.require(
                spec.credentialsSecretRef() == null || spec.apiKeySecretRef() == null, path, OpenSearchSpec.ONE_LOGIN);
        rules.secret(path + ".credentialsSecretRef", spec.credentialsSecretRef());
        rules.secretKey(path + ".apiKeySecretRef", spec.apiKeySecretRef());
        BrokerTls tls = spec.tls();
        if (tls != null) {
            rules.require(spec.url().startsWith("https://"), path, SchemaRegistrySpec.NEEDS_HTTPS);
            rules.secretKey(path + ".tls.caSecretRef", tls.caSecretRef());
            rules.secret(path + ".tls.clientCertificateSecretRef", tls.clientCertificateSecretRef());
        }
        if (spec.indexPrefix() != null) {
            indexName(path + ".indexPrefix", spec.indexPrefix(), OpenSearchSpec.MAX_PREFIX);
        }
        indexName(path + ".stateIndex", spec.stateIndex(), OpenSearchSpec.MAX_PREFIX);
        DeadLettersSpec letters = spec.deadLetters();
        if (letters != null) {
            String name = letters.toOr(OpenSearchSpec.LETTER_INDEX);
            indexName(path + ".deadLetters.to", name, IndexSpec.MAX_NAME);
            rules.require(
                    !name.equals(spec.stateIndex())
                            && spec.indexes().stream().map(IndexSpec::name).noneMatch(name::equals),
                    path + ".deadLetters.to",
                    "that index has another use: choose another name");
            rules.require(letters.limit() >= 1, path + ".deadLetters.limit", "give a number of at least 1");
        }
        atMost(path + ".indexes", spec.indexes(), OpenSearchSpec.MAX_INDEXES);
        rules.each(path + ".indexes", spec.indexes(), (entry, index) -> {
            rules.require(
                    !(index.name() + ".").startsWith(spec.stateIndex() + "."),
                    entry + ".name",
                    "that name belongs to stateIndex: choose another");
            index(entry, index);
        });
        rules.once(path + ".indexes", spec.indexes().stream().map(IndexSpec::name));
    }

    private void index(String path, IndexSpec index) {
        indexName(path + ".name", index.name(), IndexSpec.MAX_NAME);
        rules.table(path, index.table());
        atMost(path + ".id", index.id(), IndexSpec.MAX_KEY_COLUMNS);
        rules.each(path + ".id", index.id(), this::column);
        fields(path + ".fields", index.fields());
        atMost(path + ".joins", index.joins(), IndexSpec.MAX_JOINS);
        var earlier = new HashSet<String>();
        rules.each(path + ".joins", index.joins(), (entry, join) -> {
            join(entry, join, earlier);
            earlier.add(join.name());
        });
        rules.once(path + ".joins", index.joins().stream().map(IndexSpec.Join::name));
    }

    private void join(String path, IndexSpec.Join join, Set<String> earlier) {
        fieldName(path + ".name", join.name());
        rules.table(path, join.table());
        rules.require(
                join.parent() == null || earlier.contains(join.parent()),
                path + ".parent",
                "name a join that is listed before this one, or leave it out to join to the index's table");
        rules.require(!join.match().isEmpty(), path + ".match", "give a column and the parentColumn that it equals");
        atMost(path + ".match", join.match(), IndexSpec.MAX_KEY_COLUMNS);
        rules.each(path + ".match", join.match(), (entry, match) -> {
            column(entry + ".column", match.column());
            column(entry + ".parentColumn", match.parentColumn());
        });
        fields(path + ".fields", join.fields());
        rules.require(
                join.embed() != IndexSpec.Embed.NONE || join.fields().isEmpty(),
                path + ".fields",
                "embed: None shows no fields: leave them out");
        String separator = join.separator();
        if (separator != null) {
            rules.require(
                    join.many() && join.embed() != IndexSpec.Embed.OBJECT,
                    path + ".separator",
                    "it needs many: true and embed: Fields");
            rules.require(
                    separator.length() <= IndexSpec.MAX_SEPARATOR,
                    path + ".separator",
                    "use at most " + IndexSpec.MAX_SEPARATOR + " characters");
        }
    }

    private void fields(String path, List<IndexSpec.Field> fields) {
        atMost(path, fields, IndexSpec.MAX_FIELDS);
        rules.each(path, fields, (entry, field) -> {
            column(entry + ".column", field.column());
            if (field.name() != null) {
                fieldName(entry + ".name", field.name());
            }
        });
        rules.once(path, fields.stream().map(field -> field.name() == null ? field.column() : field.name()));
    }

    private void column(String path, String name) {
        rules.text(path, name, MaskSpec.MAX_NAME);
    }

    private void fieldName(String path, String name) {
        rules.require(
                SpecRules.matches(IndexSpec.FIELD_NAME, IndexSpec.MAX_FIELD_NAME, name),
                path,
                "give a name of at most " + IndexSpec.MAX_FIELD_NAME + " characters, with no dot");
    }

    private void indexName(String path, String name, int maxLength) {
        rules.require(
                SpecRules.matches(IndexSpec.NAME, maxLength, name),
                path,
                "use at most " + maxLength
                        + " lower-case letters, digits, '-', '_' and '.', with a letter or digit first");
    }

    private void atMost(String path, List<?> items, int count) {
        rules.require(items.size() <= count, path, "give at most " + count + " entries");
    }
}
