package canal.worker.state.etcd;

import canal.worker.state.etcd.EtcdConnection.Link;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.common.exception.EtcdException;
import io.etcd.jetcd.options.WatchOption;
import io.etcd.jetcd.watch.WatchResponse;
import org.jspecify.annotations.Nullable;

/**
 * Says when keys under a prefix may have changed, and never how. Its owner reads them again, so a watch that broke or
 * was compacted loses nothing: the next read opens a new one from the present.
 */
final class EtcdWatch {
    private final EtcdConnection etcd;
    private final ByteSequence prefix;
    private final Runnable onChange;
    private @Nullable Stream stream;

    EtcdWatch(EtcdConnection etcd, ByteSequence prefix, Runnable onChange) {
        this.etcd = etcd;
        this.prefix = prefix;
        this.onChange = onChange;
    }

    synchronized void keepOpen() {
        Link link = etcd.link();
        if (stream != null && !stream.ended && stream.link.equals(link)) {
            return;
        }
        var opened = new Stream(link);
        // The watch's creation is reported as a change too, which covers anything that changed between the owner's read
        // and then.
        WatchOption option =
                WatchOption.builder().isPrefix(true).withCreateNotify(true).build();
        try {
            link.client().getWatchClient().watch(prefix, option, opened);
        } catch (EtcdException _) {
            opened.ended = true; // Another thread has just replaced the client.
        }
        stream = opened;
    }

    private final class Stream implements Watch.Listener {
        private final Link link;
        private volatile boolean created;
        private volatile boolean ended;

        Stream(Link link) {
            this.link = link;
        }

        @Override
        public void onNext(WatchResponse response) {
            created = true;
            onChange.run();
        }

        /** The client either resumes the watch or completes it. */
        @Override
        public void onError(Throwable error) {}

        /** A watch that never worked is reopened only at the next poll, since reopening it at once would loop. */
        @Override
        public void onCompleted() {
            ended = true;
            if (created) {
                onChange.run();
            }
        }
    }
}
