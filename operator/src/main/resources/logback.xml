<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %replace([%X{resource.namespace}/%X{resource.name}] ){'\[/] ', ''}%msg%n</pattern>
    </encoder>
  </appender>
  <logger name="canal" level="INFO"/>
  <!-- It warns that the API version is v1alpha1. -->
  <logger name="io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
