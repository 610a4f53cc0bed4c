<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.headgate</groupId>
    <artifactId>headgate-lease-ledger</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headgate-protocol</artifactId>
  <description>The .proto files, and the one mapping to and from the model.</description>

  <dependencies>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-model</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-tls</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.github.ascopes</groupId>
        <artifactId>protobuf-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>module-arrows</id>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <excludes>
                    <exclude>io.headgate</exclude>
                  </excludes>
                  <includes>
                    <include>io.headgate:headgate-model</include>
                    <include>io.headgate:headgate-tls</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
