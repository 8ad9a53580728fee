package canal.worker.sink.tcp;

import canal.worker.buffer.Batch;
import canal.worker.format.CanalPacketWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.stream.ChunkedInput;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One packet to a client: a small envelope, and after it any entries, as the change buffer holds them.
 *
 * <p>They are gathered into socket buffers only as fast as the client reads, so a batch's size costs no native memory.
 */
final class ClientReply implements ChunkedInput<ByteBuf> {
    static final long NO_BATCH = -1;

    private static final int CHUNK_BYTES = 256 * 1024;

    private final ArrayDeque<ByteBuffer> parts = new ArrayDeque<>();
    private final long length;
    private final boolean noBatch;
    private Runnable onCopied = () -> {};
    private long sent;

    private ClientReply(byte[] head, List<ByteBuffer> entries, long entryBytes, boolean noBatch) {
        int packetLength = Math.toIntExact(head.length + entryBytes);
        parts.add(ByteBuffer.allocate(Integer.BYTES).putInt(0, packetLength));
        parts.add(ByteBuffer.wrap(head));
        parts.addAll(entries);
        length = (long) Integer.BYTES + packetLength;
        this.noBatch = noBatch;
    }

    private ClientReply(byte[] packet) {
        this(packet, List.of(), 0, false);
    }

    static ClientReply handshake(byte[] seed) {
        return new ClientReply(CanalPacketWriter.handshake(seed));
    }

    static ClientReply success() {
        return new ClientReply(CanalPacketWriter.success());
    }

    static ClientReply error(int code, String message) {
        return new ClientReply(CanalPacketWriter.error(code, message));
    }

    static ClientReply noBatch() {
        return new ClientReply(CanalPacketWriter.batchHead(NO_BATCH, 0), List.of(), 0, true);
    }

    boolean isNoBatch() {
        return noBatch;
    }

    /** @param onCopied runs once the last of the batch's bytes is in a socket buffer */
    static ClientReply of(Batch batch, Runnable onCopied) {
        List<ByteBuffer> entries = batch.buffers();
        byte[] head = CanalPacketWriter.batchHead(batch.id(), batch.length());
        var reply = new ClientReply(head, entries, batch.length(), entries.isEmpty());
        reply.onCopied = onCopied;
        return reply;
    }

    @Override
    public @Nullable ByteBuf readChunk(ByteBufAllocator allocator) {
        if (isEndOfInput()) {
            return null;
        }
        int size = (int) Math.min(CHUNK_BYTES, length - sent);
        ByteBuf chunk = allocator.ioBuffer(size, size);
        while (chunk.isWritable()) {
            ByteBuffer part = parts.getFirst();
            int count = Math.min(part.remaining(), chunk.writableBytes());
            chunk.writeBytes(part.array(), part.arrayOffset() + part.position(), count);
            if (!part.position(part.position() + count).hasRemaining()) {
                parts.removeFirst();
            }
        }
        sent += size;
        if (isEndOfInput()) {
            onCopied.run();
        }
        return chunk;
    }

    @Override
    @SuppressWarnings("deprecation") // The interface still demands it.
    public @Nullable ByteBuf readChunk(ChannelHandlerContext context) {
        return readChunk(context.alloc());
    }

    @Override
    public boolean isEndOfInput() {
        return sent == length;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public long progress() {
        return sent;
    }

    @Override
    public void close() {}
}
