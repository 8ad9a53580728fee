<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.mariadb" level="ERROR"/>
  <logger name="com.alibaba.otter" level="OFF"/>
  <logger name="org.apache.kafka" level="OFF"/>
  <logger name="org.apache.pulsar" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
