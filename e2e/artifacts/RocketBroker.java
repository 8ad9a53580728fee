import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.rocketmq.broker.BrokerStartup;
import org.apache.rocketmq.store.ha.DefaultHAService;

/** Starts RocketMQ's broker with its replication port on loopback too, for which it has no setting. */
void main(String[] arguments) throws Exception {
    var broker = BrokerStartup.createBrokerController(arguments);
    var replication = new DefaultHAService() {
        @Override
        public void start() throws Exception {
            var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            FieldUtils.writeField((Object) acceptSocketService, "socketAddressListen", loopback, true);
            super.start();
        }
    };
    FieldUtils.writeField(broker.getMessageStore(), "haService", replication, true);
    BrokerStartup.start(broker);
}
