package canal.operator.desired;

/**
 * What the chart's values mean for every destination.
 *
 * @param logFormat text or json
 * @param operatorNamespace from where workers are asked for their reports
 */
public record Installation(String workerImage, String pullPolicy, String logFormat, String operatorNamespace) {}
