<?xml version="1.0" encoding="UTF-8"?>
<!-- What "e2e/bin/tool canal" installs. It is no part of the main build, so it shares no class path. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.canal-operator</groupId>
  <artifactId>canal-for-tests</artifactId>
  <version>0</version>

  <dependencies>
    <dependency>
      <groupId>com.alibaba.otter</groupId>
      <artifactId>canal.server</artifactId>
      <version>1.1.7</version>
    </dependency>
  </dependencies>
</project>
