package canal.testbed.kubernetes;

import canal.testbed.Scratch;
import java.nio.file.Path;
import java.util.List;

/** A certificate for 127.0.0.1 that is its own authority, and its key, as PEM files. */
public record SelfSigned(Path certificate, Path key) {
    public static SelfSigned in(Scratch folder, String name) {
        return in(folder, name, "IP:127.0.0.1");
    }

    /** @param hosts as subjectAltName lists them */
    public static SelfSigned in(Scratch folder, String name, String hosts) {
        String command = "openssl req -x509 -newkey rsa:2048 -nodes -days 30 -addext subjectAltName=" + hosts
                + " -subj /CN=%1$s -keyout %1$s.key -out %1$s.crt".formatted(name);
        folder.run(List.of(command.split(" ")));
        return new SelfSigned(folder.resolve(name + ".crt"), folder.resolve(name + ".key"));
    }
}
