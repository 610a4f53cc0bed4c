<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.headgate</groupId>
    <artifactId>headgate-cli-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headgate-envoy-tests</artifactId>
  <description>Tests with Envoy's published API as the client. They are apart so that the launcher never fetches it.</description>

  <properties>
    <jar.skipIfEmpty>true</jar.skipIfEmpty>
    <envoy.api.version>1.0.49</envoy.api.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.headgate</groupId>
      <artifactId>headgate-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.envoyproxy.controlplane</groupId>
      <artifactId>api</artifactId>
      <version>${envoy.api.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The tests borrow the class that runs a command in process. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../commands/src/test/java</root>
              </compileSourceRoots>
              <testIncludes>
                <include>io/headgate/cli/Envoy*.java</include>
                <include>io/headgate/cli/Run.java</include>
              </testIncludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
