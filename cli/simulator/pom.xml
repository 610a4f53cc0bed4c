<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.headgate</groupId>
    <artifactId>headgate-cli-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headgate-simulator</artifactId>
  <description>The production ledger and agent on a simulated clock and network, fed by traces and scenarios.</description>

  <dependencies>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-limiter</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-policy-file</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-csv</artifactId>
    </dependency>
  </dependencies>
</project>
