<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.canal-operator</groupId>
    <artifactId>canal-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>canal-operator</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-crds</artifactId>
    </dependency>
    <dependency>
      <groupId>io.javaoperatorsdk</groupId>
      <artifactId>operator-framework-core</artifactId>
      <version>5.3.2</version>
      <exclusions>
        <exclusion>
          <groupId>io.fabric8</groupId>
          <artifactId>kubernetes-httpclient-vertx</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>

    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-testbed</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
