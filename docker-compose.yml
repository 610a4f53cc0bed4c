# Three coordinators and an agent in each of three regions, with TLS and credentials. See docs/containers.md.

x-headgate: &headgate
  image: ${HEADGATE_IMAGE:-headgate:local}
  # Only `credentials` builds the image, and no registry has it.
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 1g
  logging: {driver: json-file, options: {max-size: 10m, max-file: "3"}}

x-service: &service
  <<: *headgate
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    credentials: {condition: service_completed_successfully}

x-environment: &environment
  HEADGATE_PEERS: c1=c1:7461,c2=c2:7461,c3=c3:7461
  HEADGATE_COORDINATORS: c1:7470,c2:7470,c3:7470
  HEADGATE_REGIONS: us,eu,ap
  HEADGATE_AGENT_HOSTS: us,eu,ap
  HEADGATE_TLS_DIR: /etc/headgate/tls
  HEADGATE_DATA_DIR: /var/lib/headgate
  HEADGATE_LISTEN: 0.0.0.0:7470
  HEADGATE_HTTP: 0.0.0.0:7480
  HEADGATE_JAVA_OPTS: ${HEADGATE_JAVA_OPTS:-}

x-server: &server
  <<: *service
  environment: *environment
  healthcheck:
    test: [CMD, curl, -fsS, --cacert, /etc/headgate/tls/ca.crt, "https://localhost:7480/readyz"]
    interval: 5s
    timeout: 5s
    start_period: 2m

services:
  credentials:
    <<: *headgate
    pull_policy: build
    build:
      context: .
      args:
        BASE_IMAGE: ${HEADGATE_BASE_IMAGE:-eclipse-temurin:17-jre}
        BUILD_IMAGE: ${HEADGATE_BUILD_IMAGE:-maven:3.9-eclipse-temurin-17}
    entrypoint: [headgate-first-start, credentials]
    environment: *environment
    network_mode: none
    volumes:
      - authority:/var/lib/headgate
      - c1-tls:/volumes/c1
      - c2-tls:/volumes/c2
      - c3-tls:/volumes/c3
      - us-tls:/volumes/agent-us
      - eu-tls:/volumes/agent-eu
      - ap-tls:/volumes/agent-ap
      - admin-tls:/volumes/admin

  c1:
    <<: *server
    command: coordinator --id c1
    volumes: ["c1-tls:/etc/headgate/tls:ro", "c1-data:/var/lib/headgate"]
    ports: ["127.0.0.1:${HEADGATE_PORT_PREFIX:-74}71:7470", "127.0.0.1:${HEADGATE_PORT_PREFIX:-74}81:7480"]

  c2:
    <<: *server
    command: coordinator --id c2
    volumes: ["c2-tls:/etc/headgate/tls:ro", "c2-data:/var/lib/headgate"]
    ports: ["127.0.0.1:${HEADGATE_PORT_PREFIX:-74}72:7470", "127.0.0.1:${HEADGATE_PORT_PREFIX:-74}82:7480"]

  c3:
    <<: *server
    command: coordinator --id c3
    volumes: ["c3-tls:/etc/headgate/tls:ro", "c3-data:/var/lib/headgate"]
    ports: ["127.0.0.1:${HEADGATE_PORT_PREFIX:-74}73:7470", "127.0.0.1:${HEADGATE_PORT_PREFIX:-74}83:7480"]

  us:
    <<: *server
    command: agent --region us
    volumes: ["us-tls:/etc/headgate/tls:ro"]
    ports: ["127.0.0.1:${HEADGATE_PORT_PREFIX:-74}90:7480"]

  eu:
    <<: *server
    command: agent --region eu
    volumes: ["eu-tls:/etc/headgate/tls:ro"]
    ports: ["127.0.0.1:${HEADGATE_PORT_PREFIX:-74}91:7480"]

  ap:
    <<: *server
    command: agent --region ap
    volumes: ["ap-tls:/etc/headgate/tls:ro"]
    ports: ["127.0.0.1:${HEADGATE_PORT_PREFIX:-74}92:7480"]

  admin:
    <<: *service
    entrypoint: [headgate-first-start, admin]
    environment: *environment
    volumes: ["admin-tls:/etc/headgate/tls:ro", "admin-home:/var/lib/headgate"]
    healthcheck:
      test: [CMD, test, -f, caller.token]
      interval: 2s
      start_period: 5m

volumes:
  authority:
  admin-home:
  c1-tls:
  c2-tls:
  c3-tls:
  us-tls:
  eu-tls:
  ap-tls:
  admin-tls:
  c1-data:
  c2-data:
  c3-data:
