<configuration>
  <include resource="log-${CANAL_LOG_FORMAT:-text}.xml"/>
  <logger name="canal" level="INFO"/>
  <!-- It warns that the API version is v1alpha1. -->
  <logger name="io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
