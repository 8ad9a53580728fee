<?xml version="1.0" encoding="UTF-8"?>
<!-- What "e2e/bin/tool rocketmq" installs. It is no part of the main build, so it shares no class path. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.canal-operator</groupId>
  <artifactId>rocketmq-for-tests</artifactId>
  <version>0</version>

  <dependencies>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-broker</artifactId>
      <version>5.3.3</version>
    </dependency>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-namesrv</artifactId>
      <version>5.3.3</version>
    </dependency>
  </dependencies>
</project>
