<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.canal-operator</groupId>
    <artifactId>canal-worker-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>canal-debezium</artifactId>
  <description>Debezium's messages, as JSON and as Avro</description>

  <dependencies>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-sink-broker</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-sink-broker</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-binlog</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-common</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
