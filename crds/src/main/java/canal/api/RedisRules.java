package canal.api;

import canal.api.RedisSpec.Mode;

/** The part of {@link SpecRules} that concerns the Redis sink. */
final class RedisRules {
    private final SpecRules rules;

    RedisRules(SpecRules rules) {
        this.rules = rules;
    }

    void check(String path, RedisSpec redis) {
        address(path, redis);
        rules.range(path + ".database", redis.database(), 0, RedisSpec.MAX_DATABASE);
        if (redis.username() != null) {
            rules.text(path + ".username", redis.username(), 128);
        }
        rules.secretKey(path + ".passwordSecretRef", redis.passwordSecretRef());
        BrokerTls tls = redis.tls();
        if (tls != null) {
            rules.secretKey(path + ".tls.caSecretRef", tls.caSecretRef());
            rules.secret(path + ".tls.clientCertificateSecretRef", tls.clientCertificateSecretRef());
        }
        RedisSpec.Sentinel sentinel = redis.sentinel();
        if (sentinel != null) {
            rules.text(path + ".sentinel.masterName", sentinel.masterName(), 128);
            if (sentinel.username() != null) {
                rules.text(path + ".sentinel.username", sentinel.username(), 128);
            }
            rules.secretKey(path + ".sentinel.passwordSecretRef", sentinel.passwordSecretRef());
        }
        if (rules.require(
                redis.keys().size() <= RedisSpec.MAX_RULES,
                path + ".keys",
                "give at most " + RedisSpec.MAX_RULES + " rules")) {
            rules.each(path + ".keys", redis.keys(), this::keyRule);
        }
        rules.require(
                SpecRules.matches(RedisSpec.PREFIX, 128, redis.bookmarkPrefix()),
                path + ".bookmarkPrefix",
                "use 1 to 128 letters, digits, '-', '_', '.', ':' and '/'");
        DeadLettersSpec letters = redis.deadLetters();
        if (letters != null) {
            rules.range(path + ".deadLetters.limit", letters.limit(), 1, Integer.MAX_VALUE);
            if (letters.to() != null) {
                rules.text(path + ".deadLetters.to", letters.to(), 255);
            }
        }
    }

    private void address(String path, RedisSpec redis) {
        if (rules.text(path + ".host", redis.host(), 253)) {
            rules.require(
                    SpecRules.matches(MysqlAddress.HOST, 253, redis.host()), path + ".host", RedisSpec.HOST_REMEDY);
        }
        Integer port = redis.port();
        if (port != null) {
            rules.range(path + ".port", port, 1, 65535);
            rules.require(port == redis.portNumber(), path + ".port", MysqlAddress.PORT_REMEDY);
        }
        rules.require(
                redis.otherAddresses() == null || SpecRules.matches(BrokerSpec.ADDRESSES, 4096, redis.otherAddresses()),
                path + ".otherAddresses",
                "give host:port, or several with commas between them");
    }

    private void keyRule(String path, RedisSpec.KeyRule rule) {
        if (rule.tables() != null) {
            rules.pattern(path + ".tables", rule.tables());
        }
        rules.require(
                rule.key() == null || SpecRules.matches(RedisSpec.TEMPLATE, RedisSpec.MAX_TEMPLATE, rule.key()),
                path + ".key",
                "give a template of at most " + RedisSpec.MAX_TEMPLATE
                        + " characters, such as order:{id}, and write a brace of the key itself twice");
        if (rule.expireSeconds() != null) {
            rules.range(path + ".expireSeconds", rule.expireSeconds(), 1, RedisSpec.MAX_EXPIRY_SECONDS);
            rules.require(rule.mode() == Mode.HASH || rule.mode() == Mode.JSON, path, RedisSpec.NEEDS_ROW);
        }
        if (rule.maxLength() != null) {
            rules.range(path + ".maxLength", rule.maxLength(), 1, Integer.MAX_VALUE);
            rules.require(rule.mode() == Mode.STREAM, path, RedisSpec.NEEDS_STREAM);
        }
    }
}
