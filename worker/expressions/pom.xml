<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.canal-operator</groupId>
    <artifactId>canal-worker-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>canal-expressions</artifactId>
  <description>Row filters in the Common Expression Language</description>

  <properties>
    <cel.version>0.15.0</cel.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-spi</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Not the whole of dev.cel:cel, whose policies and optimizers nothing uses. Guava comes with canal-common. -->
    <dependency>
      <groupId>dev.cel</groupId>
      <artifactId>compiler</artifactId>
      <version>${cel.version}</version>
      <exclusions>
        <exclusion>
          <groupId>com.google.guava</groupId>
          <artifactId>guava</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.cel</groupId>
      <artifactId>runtime</artifactId>
      <version>${cel.version}</version>
      <exclusions>
        <exclusion>
          <groupId>com.google.guava</groupId>
          <artifactId>guava</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
  </dependencies>
</project>
