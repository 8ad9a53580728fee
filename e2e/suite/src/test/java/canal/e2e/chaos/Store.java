package canal.e2e.chaos;

import java.util.Locale;

enum Store {
    KUBERNETES,
    ETCD;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
