<included>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %replace([%X{resource.namespace}/%X{resource.name}] ){'\[/] ', ''}%msg%n</pattern>
    </encoder>
  </appender>
</included>
