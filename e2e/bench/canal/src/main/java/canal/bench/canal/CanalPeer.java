package canal.bench.canal;

import com.alibaba.otter.canal.instance.manager.CanalInstanceWithManager;
import com.alibaba.otter.canal.instance.manager.model.Canal;
import com.alibaba.otter.canal.instance.manager.model.CanalParameter;
import com.alibaba.otter.canal.server.embedded.CanalServerWithEmbedded;
import com.alibaba.otter.canal.server.netty.CanalServerWithNetty;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** Canal's TCP server with everything in memory and no schema history. The benchmark sets it up by system properties. */
final class CanalPeer {
    private static final String DESTINATION = "bench";
    private static final int BUFFER_KIB = 64 * 1024;
    private static final int SOCKET_BUFFER = 1024 * 1024;

    private CanalPeer() {}

    static void main() {
        var canal = new Canal();
        canal.setId(1L);
        canal.setName(DESTINATION);
        canal.setCanalParameter(parameters());

        var server = CanalServerWithEmbedded.instance();
        server.setCanalInstanceGenerator(_ -> new CanalInstanceWithManager(canal, setting("include")));
        server.start();
        server.start(DESTINATION);

        var tcp = CanalServerWithNetty.instance();
        tcp.setIp(InetAddress.getLoopbackAddress().getHostAddress());
        tcp.setPort(Integer.parseInt(setting("listen")));
        tcp.start();
    }

    private static CanalParameter parameters() {
        var parameters = new CanalParameter();
        parameters.setSourcingType(CanalParameter.SourcingType.MYSQL);
        parameters.setDbAddresses(
                List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(setting("port")))));
        parameters.setDbUsername(setting("user"));
        parameters.setDbPassword(setting("password"));
        parameters.setSlaveId(ProcessHandle.current().pid());
        parameters.setPositions(
                List.of("{\"journalName\":\"%s\",\"position\":%s}".formatted(setting("file"), setting("offset"))));
        parameters.setReceiveBufferSize(SOCKET_BUFFER);
        parameters.setDetectingEnable(false);
        parameters.setHaMode(CanalParameter.HAMode.HEARTBEAT);
        parameters.setMetaMode(CanalParameter.MetaMode.MEMORY);
        parameters.setIndexMode(CanalParameter.IndexMode.MEMORY);
        parameters.setStorageMode(CanalParameter.StorageMode.MEMORY);
        parameters.setStorageBatchMode(CanalParameter.BatchMode.MEMSIZE);
        parameters.setMemoryStorageBufferSize(BUFFER_KIB);
        parameters.setMemoryStorageRawEntry(true);
        parameters.setTsdbEnable(false);
        parameters.setParallel(Boolean.valueOf(setting("parallel")));
        return parameters;
    }

    private static String setting(String name) {
        return System.getProperty("bench." + name);
    }
}
