<?xml version="1.0" encoding="UTF-8"?>
<!-- Fetches Apache NiFi's Site-to-Site client for Send.java. See README.md. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>snowgauge</groupId>
  <artifactId>interop-nifi</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <nifi.version>2.6.0</nifi.version>
    <tools>${project.basedir}/../../.tools/interop-nifi</tools>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-site-to-site-client</artifactId>
      <version>${nifi.version}</version>
    </dependency>
    <!-- The client leaves logging to the NiFi around it. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>jcl-over-slf4j</artifactId>
      <version>2.0.17</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.17</version>
    </dependency>
  </dependencies>

  <build>
    <directory>${tools}/${nifi.version}</directory>
    <defaultGoal>dependency:copy-dependencies</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
