<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.canal-operator</groupId>
    <artifactId>canal-worker-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>canal-sink-pulsar</artifactId>
  <description>The Pulsar sink</description>

  <dependencies>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-sink-broker</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.pulsar</groupId>
      <artifactId>pulsar-client-original</artifactId>
    </dependency>
    <!-- The client's classes carry these, and the compiler warns if it cannot read them. -->
    <dependency>
      <groupId>io.swagger.core.v3</groupId>
      <artifactId>swagger-annotations</artifactId>
      <version>2.2.56</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
