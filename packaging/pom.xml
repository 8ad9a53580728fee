<?xml version="1.0" encoding="UTF-8"?>
<!-- Turns a folder that the script "image" has laid out into an image. It is no part of the main build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.canal-operator</groupId>
  <artifactId>canal-image</artifactId>
  <version>0</version>

  <build>
    <directory>${project.basedir}/../target/images/${module}</directory>
    <outputDirectory>${project.build.directory}/classes</outputDirectory>
    <plugins>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <from>
            <image>${base}</image>
            <platforms>
              <platform>
                <os>linux</os>
                <architecture>${architecture}</architecture>
              </platform>
            </platforms>
          </from>
          <to>
            <image>${image}</image>
          </to>
          <container>
            <entrypoint>/opt/canal/bin/canal-${module}</entrypoint>
            <user>65532:65532</user>
            <environment>
              <PATH>/opt/canal/bin:/opt/canal/runtime/bin:/usr/bin:/bin</PATH>
              <LANG>C.UTF-8</LANG>
            </environment>
            <labels>
              <org.opencontainers.image.licenses>Apache-2.0</org.opencontainers.image.licenses>
            </labels>
          </container>
          <extraDirectories>
            <paths>${project.build.directory}/root</paths>
            <permissions>
              <permission>
                <file>{**/bin/*,**/jspawnhelper,**/ld-*}</file>
                <mode>755</mode>
              </permission>
            </permissions>
          </extraDirectories>
          <outputPaths>
            <tar>${project.basedir}/../dist/images/${module}.tar</tar>
          </outputPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
