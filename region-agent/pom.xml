<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.headgate</groupId>
    <artifactId>headgate</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headgate-region-agent</artifactId>
  <packaging>pom</packaging>
  <description>The embeddable limiter and its network fronts.</description>

  <modules>
    <module>limiter</module>
    <module>server</module>
    <module>servlet</module>
    <module>grpc</module>
  </modules>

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
                    <exclude>org.apache.ratis</exclude>
                    <exclude>org.rocksdb</exclude>
                    <exclude>io.headgate</exclude>
                  </excludes>
                  <includes>
                    <include>io.headgate:headgate-model</include>
                    <include>io.headgate:headgate-tls</include>
                    <include>io.headgate:headgate-protocol</include>
                    <include>io.headgate:headgate-serving</include>
                    <include>io.headgate:headgate-limiter</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Each front's tests borrow the limiter's scripted coordinator. A test jar would break builds that skip tests. -->
    <profile>
      <id>front</id>
      <activation>
        <file>
          <missing>src/test/java/io/headgate/agent/scripted</missing>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compileSourceRoots>
                    <root>${project.basedir}/src/test/java</root>
                    <root>${project.basedir}/../limiter/src/test/java</root>
                  </compileSourceRoots>
                  <testIncludes>
                    <include>io/headgate/agent/${front.package}/**/*.java</include>
                    <include>io/headgate/agent/scripted/*.java</include>
                  </testIncludes>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
