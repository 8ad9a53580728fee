<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.canal-operator</groupId>
    <artifactId>canal-worker-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>canal-login</artifactId>
  <description>The short-lived tokens that managed services take in place of passwords</description>

  <dependencies>
    <dependency>
      <groupId>io.canal-operator</groupId>
      <artifactId>canal-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>

    <!-- AWS's own signer judges ours. -->
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>http-auth-aws</artifactId>
      <version>2.31.78</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
