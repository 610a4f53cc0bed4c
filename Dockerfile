# docker build --tag headgate .

# Any image with Maven 3.8 and JDK 17, or newer.
ARG BUILD_IMAGE=maven:3.9-eclipse-temurin-17
# Any Debian or Ubuntu image with a JRE, 17 or newer, on its PATH.
ARG BASE_IMAGE=eclipse-temurin:17-jre

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN MAVEN_OPTS=-XX:TieredStopAtLevel=1 \
    mvn -q -B -Dquick -Dmaven.test.skip -Dheadgate.dist=/dist -pl cli/commands -am package

FROM ${BASE_IMAGE}
# A new volume takes its owner from the folder that it covers; those under /volumes are for docker-compose.yml.
# curl is for health checks.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/headgate headgate \
    && install -d -o headgate -g headgate -m 700 /var/lib/headgate /etc/headgate/tls \
        /volumes/c1 /volumes/c2 /volumes/c3 /volumes/agent-us /volumes/agent-eu /volumes/agent-ap /volumes/admin \
    && { command -v curl || { apt-get update && apt-get install -y --no-install-recommends curl \
        && rm -rf /var/lib/apt/lists/*; }; }
COPY --from=build /dist /opt/headgate
COPY cli/container/headgate cli/container/headgate-first-start /usr/local/bin/
COPY docs/examples/policies.yaml /opt/headgate/example-policies.yaml
# A checkout's modes depend on its umask.
RUN chmod 755 /usr/local/bin/headgate* && chmod 644 /opt/headgate/example-policies.yaml
USER 10001:10001
WORKDIR /var/lib/headgate
ENV LC_ALL=C.UTF-8
ENTRYPOINT ["headgate"]
CMD ["--help"]
