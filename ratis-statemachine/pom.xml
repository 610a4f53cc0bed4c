<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.headgate</groupId>
    <artifactId>headgate</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headgate-coordinator</artifactId>
  <description>The coordinator: the ledger on Ratis and RocksDB, agent streams and the admin service.</description>

  <dependencies>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-serving</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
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
                    <include>io.headgate:headgate-core</include>
                    <include>io.headgate:headgate-protocol</include>
                    <include>io.headgate:headgate-policy-file</include>
                    <include>io.headgate:headgate-serving</include>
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
