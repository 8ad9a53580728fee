<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.canal-operator</groupId>
    <artifactId>canal-worker-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>canal-verify</artifactId>
  <description>Compares a sink's database with its sources, and repairs it</description>

  <dependencies>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-sink-mysql</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-sink-postgresql</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
