package canal.worker.sink.route;

import canal.worker.format.CanalPacketWriter;
import canal.worker.format.EntryEncoder;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Canal's protobuf entries, in its packets. */
public final class ProtobufFormat implements MessageFormat.ByEvent, MessageFormat.Packing {
    @Override
    public MessageWriter newWriter(ZoneId zone) {
        return new CanalMessageWriter(new EntryEncoder(zone));
    }

    @Override
    public boolean hasTransactionMarkers() {
        return true;
    }

    /** Canal ignores case for this format alone, and keys must stay in the partitions where it put them. */
    @Override
    public boolean namesColumn(String name, String column) {
        return name.equalsIgnoreCase(column);
    }

    @Override
    public int envelopeBytes() {
        return CanalPacketWriter.OVERHEAD_BYTES;
    }

    /** As in Canal, a partition's entries of one batch share a packet, but only for as long as they fit. */
    @Override
    public List<BrokerMessage> pack(List<BrokerMessage> entries, long batchId, RoutingSettings settings) {
        record PartitionId(String topic, int partition) {}
        Map<PartitionId, Packet> filling = new HashMap<>();
        var packets = new ArrayList<Packet>();
        for (BrokerMessage entry : entries) {
            var partition = new PartitionId(entry.topic(), entry.partition());
            Packet packet = filling.get(partition);
            if (packet == null
                    || settings.recordKeys()
                    || packet.size + entry.body().length > settings.maxMessageBytes()) {
                packet = new Packet(entry);
                packets.add(packet);
                filling.put(partition, packet);
            }
            packet.add(entry.body());
        }
        return packets.stream().map(packet -> packet.message(batchId)).toList();
    }

    private static final class Packet {
        private final BrokerMessage first;
        private final List<byte[]> entries = new ArrayList<>();
        private int size = CanalPacketWriter.OVERHEAD_BYTES;

        Packet(BrokerMessage first) {
            this.first = first;
        }

        void add(byte[] entry) {
            entries.add(entry);
            size += entry.length;
        }

        BrokerMessage message(long batchId) {
            byte[] body = CanalPacketWriter.of(batchId, entries);
            return new BrokerMessage(first.topic(), first.partition(), first.key(), first.headers(), body);
        }
    }
}
