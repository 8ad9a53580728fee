package canal.operator.desired;

public record WorkerImage(String name, String pullPolicy) {}
