<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.headgate</groupId>
    <artifactId>headgate</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headgate-cli-parent</artifactId>
  <packaging>pom</packaging>
  <description>The command line and the simulator.</description>

  <modules>
    <module>simulator</module>
    <module>commands</module>
    <module>envoy-tests</module>
  </modules>
</project>
