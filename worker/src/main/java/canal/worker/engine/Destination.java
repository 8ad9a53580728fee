package canal.worker.engine;

import canal.worker.capture.CaptureSettings;
import canal.worker.source.Source;
import canal.worker.source.Start;

/** What the engine needs to know of a destination. */
public record Destination(
        String sourceName, Source source, Start start, CaptureSettings capture, long bufferBytes, int encoderThreads) {}
