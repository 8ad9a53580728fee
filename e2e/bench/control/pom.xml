<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.canal-operator</groupId>
    <artifactId>canal-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>
  <artifactId>canal-bench-control</artifactId>

  <dependencies>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-operator</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-testbed</artifactId>
    </dependency>
  </dependencies>
</project>
