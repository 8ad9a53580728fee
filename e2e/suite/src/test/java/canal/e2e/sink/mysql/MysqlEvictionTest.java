package canal.e2e.sink.mysql;

import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;
import canal.testbed.Flavor;

class MysqlEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        var copy = new ServerCopy(Flavor.MYSQL_8_4, address);
        copy.server().execute(DATABASE, TABLE);
        return copy;
    }
}
