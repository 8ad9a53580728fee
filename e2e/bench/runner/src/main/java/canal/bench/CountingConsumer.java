package canal.bench;

import com.alibaba.otter.canal.protocol.CanalEntry;
import com.alibaba.otter.canal.protocol.CanalPacket;
import com.alibaba.otter.canal.protocol.CanalPacket.PacketType;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.MessageLite;
import com.google.protobuf.WireFormat;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/** Gets and acknowledges as the stock client does, but only counts the rows, so that the worker's own rate shows. */
final class CountingConsumer {
    private static final String CLIENT_ID = "1001";
    private static final int BATCH_KIB = 1000;

    /** The fields that lead from a packet to a row. */
    private static final int[] PATH_TO_ROW = {
        CanalPacket.Packet.BODY_FIELD_NUMBER,
        CanalPacket.Messages.MESSAGES_FIELD_NUMBER,
        CanalEntry.Entry.STOREVALUE_FIELD_NUMBER,
        CanalEntry.RowChange.ROWDATAS_FIELD_NUMBER
    };

    private final byte[] packet = new byte[4 << 20];
    private long batchId;
    private long rows;

    /** Returns once it has exactly that many rows. */
    void consume(InetSocketAddress server, long expectedRows, Stopwatch.Progress progress) {
        progress.await(() -> listens(server));
        try (var socket = new Socket(server.getAddress(), server.getPort())) {
            socket.setTcpNoDelay(true);
            var in = new DataInputStream(socket.getInputStream());
            var out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
            subscribe(in, out);
            rows = 0;
            progress.await(() -> {
                takeWhatWaits(in, out, expectedRows, progress);
                return rows >= expectedRows;
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (rows != expectedRows) {
            throw new IllegalStateException("The reader delivered %d rows of %d".formatted(rows, expectedRows));
        }
    }

    private static boolean listens(InetSocketAddress server) {
        try (var socket = new Socket(server.getAddress(), server.getPort())) {
            // A worker that does not lead yet hangs up before its handshake.
            return socket.getInputStream().read() >= 0;
        } catch (IOException _) {
            return false;
        }
    }

    private void subscribe(DataInputStream in, DataOutputStream out) throws IOException {
        receive(in);
        send(PacketType.CLIENTAUTHENTICATION, CanalPacket.ClientAuth.getDefaultInstance(), out);
        receive(in);
        var subscription = CanalPacket.Sub.newBuilder()
                .setDestination(TcpConsumer.DESTINATION)
                .setClientId(CLIENT_ID);
        send(PacketType.SUBSCRIPTION, subscription.build(), out);
        receive(in);
    }

    private void takeWhatWaits(
            DataInputStream in, DataOutputStream out, long expectedRows, Stopwatch.Progress progress) {
        var get = CanalPacket.Get.newBuilder()
                .setDestination(TcpConsumer.DESTINATION)
                .setClientId(CLIENT_ID)
                .setFetchSize(BATCH_KIB)
                .setTimeout(-1)
                .build();
        var ack = CanalPacket.ClientAck.newBuilder()
                .setDestination(TcpConsumer.DESTINATION)
                .setClientId(CLIENT_ID);
        try {
            while (rows < expectedRows) {
                send(PacketType.GET, get, out);
                batchId = -1;
                count(CodedInputStream.newInstance(packet, 0, receive(in)), 0);
                if (batchId == -1) {
                    return;
                }
                progress.delivered();
                send(PacketType.CLIENTACK, ack.setBatchId(batchId).build(), out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void count(CodedInputStream message, int depth) throws IOException {
        for (int tag = message.readTag(); tag != 0; tag = message.readTag()) {
            int field = WireFormat.getTagFieldNumber(tag);
            if (depth == 1 && field == CanalPacket.Messages.BATCH_ID_FIELD_NUMBER) {
                batchId = message.readInt64();
            } else if (field == PATH_TO_ROW[depth] && depth + 1 < PATH_TO_ROW.length) {
                int outer = message.pushLimit(message.readRawVarint32());
                count(message, depth + 1);
                message.popLimit(outer);
            } else {
                rows += field == PATH_TO_ROW[depth] ? 1 : 0;
                message.skipField(tag);
            }
        }
    }

    private int receive(DataInputStream in) throws IOException {
        int length = in.readInt();
        in.readFully(packet, 0, length);
        return length;
    }

    private static void send(PacketType type, MessageLite body, DataOutputStream out) throws IOException {
        var request = CanalPacket.Packet.newBuilder()
                .setType(type)
                .setBody(body.toByteString())
                .build();
        out.writeInt(request.getSerializedSize());
        request.writeTo(out);
        out.flush();
    }
}
