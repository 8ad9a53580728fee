package canal.worker.binlog;

/**
 * The global id of one transaction.
 *
 * @param origin on MySQL {@code uuid} or {@code uuid:tag}; on MariaDB {@code domain-server}
 */
public record Gtid(String origin, long number) {
    /** What stands between the origin and the number. MariaDB's origin has one hyphen, and a UUID has four. */
    public char separator() {
        return origin.indexOf('-') == origin.lastIndexOf('-') ? '-' : ':';
    }
}
