# Three gateways behind a load balancer, with a key server, PostgreSQL, and emulators as the clouds.
#   deploy/compose/new-env && docker compose up --build --detach --wait
# docs/install.md says more.
name: strew

x-strew: &strew
  build: .
  read_only: true
  # The native libraries are loaded from here.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-clouds: &clouds
  S3_ENDPOINT: http://s3:8333
  S3_ACCESS_KEY: &s3-access-key ${S3_ACCESS_KEY:?run deploy/compose/new-env}
  S3_SECRET_KEY: &s3-secret-key ${S3_SECRET_KEY:?run deploy/compose/new-env}
  GCS_ENDPOINT: http://gcs:4443
  AZURE_ENDPOINT: http://azure:10000/strew
  AZURE_ACCOUNT: strew
  AZURE_KEY: ${AZURE_KEY:?run deploy/compose/new-env}

x-gateway: &gateway
  <<: *strew
  entrypoint: [/opt/strew/deploy/compose/gateway]
  restart: unless-stopped
  # Requests in progress get 60 seconds.
  stop_grace_period: 70s
  depends_on:
    postgres: {condition: service_healthy}
    keyserver: {condition: service_healthy}
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9001/readyz"]
    interval: 5s
    start_period: 60s

x-gateway-environment: &gateway-environment
  <<: *clouds
  SHARED: /shared
  KEY_SERVER: keyserver:9002
  # The database has no certificate, and only this stack's own network reaches it.
  DATABASE_URL: jdbc:postgresql://postgres:5432/strew?user=strew&sslmode=disable
  DATABASE_PASSWORD: &database-password ${DATABASE_PASSWORD:?run deploy/compose/new-env}
  STREW_ACCESS_KEY: ${STREW_ACCESS_KEY:?run deploy/compose/new-env}
  STREW_SECRET_KEY: ${STREW_SECRET_KEY:?run deploy/compose/new-env}
  STREW_ADMIN_TOKEN: ${STREW_ADMIN_TOKEN:?run deploy/compose/new-env}

x-serve: &serve [--listen, "0.0.0.0:9000", --admin-listen, "0.0.0.0:9001"]

services:
  balancer:
    image: nginxinc/nginx-unprivileged:1.30-alpine
    restart: unless-stopped
    # HTTP is not encrypted, so only this machine may connect.
    ports: ["127.0.0.1:9000:9000", "127.0.0.1:9001:9001"]
    volumes: ["./deploy/compose/nginx.conf:/etc/nginx/templates/default.conf.template:ro"]
    environment:
      LISTEN: 0.0.0.0:9000
      ADMIN_LISTEN: 0.0.0.0:9001
      GATEWAY_1: gateway-1:9000
      GATEWAY_2: gateway-2:9000
      GATEWAY_3: gateway-3:9000
      ADMIN_1: gateway-1:9001
      ADMIN_2: gateway-2:9001
      ADMIN_3: gateway-3:9001
    depends_on:
      gateway-1: {condition: service_healthy}
      gateway-2: {condition: service_healthy}
      gateway-3: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9001/readyz"]
      interval: 5s

  gateway-1:
    <<: *gateway
    command: *serve
    environment: {<<: *gateway-environment, GATEWAY: gateway-1}
    volumes: ["gateway-1:/data", "shared:/shared:ro"]

  gateway-2:
    <<: *gateway
    command: *serve
    environment: {<<: *gateway-environment, GATEWAY: gateway-2}
    volumes: ["gateway-2:/data", "shared:/shared:ro"]

  gateway-3:
    <<: *gateway
    command: *serve
    environment: {<<: *gateway-environment, GATEWAY: gateway-3}
    volumes: ["gateway-3:/data", "shared:/shared:ro"]

  keyserver:
    <<: *strew
    entrypoint: [/opt/strew/strew]
    command: [keyserver, --listen, "0.0.0.0:9002"]
    restart: unless-stopped
    volumes: ["keyserver:/data"]
    depends_on:
      set-up: {condition: service_completed_successfully}
    healthcheck:
      # Looks for a listener on 9002, since the server would log a bare connection as a failed handshake.
      test: [CMD, grep, -qs, ":232A 0*:0000 0A", /proc/net/tcp, /proc/net/tcp6]
      interval: 5s
      start_period: 30s

  set-up:
    <<: *strew
    entrypoint: [/opt/strew/deploy/compose/set-up]
    command: [gateway-1, gateway-2, gateway-3]
    environment: {<<: *clouds, SHARED: /shared}
    volumes: ["keyserver:/data", "shared:/shared"]
    depends_on:
      s3: {condition: service_healthy}
      gcs: {condition: service_healthy}
      azure: {condition: service_healthy}
    healthcheck: {disable: true}

  postgres:
    image: postgres:18.6-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: strew
      POSTGRES_PASSWORD: *database-password
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, which the image's temporary first server does not answer.
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --username=strew]
      interval: 5s
      start_period: 30s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Its master, volume server and filer ask for no credentials, so they stay on loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: *s3-access-key
      AWS_SECRET_ACCESS_KEY: *s3-secret-key
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

  # It has no authentication to turn on.
  gcs:
    image: fsouza/fake-gcs-server:1.56.1
    restart: unless-stopped
    command: [-scheme=http, -filesystem-root=/storage, "-public-host=gcs:4443", "-external-url=http://gcs:4443", -log-level=warn]
    volumes: ["gcs:/storage"]
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:4443/_internal/healthcheck"]
      interval: 5s
      start_period: 30s

  azure:
    image: mcr.microsoft.com/azure-storage/azurite:3.37.0
    restart: unless-stopped
    command: [azurite, --location=/data, --blobHost=0.0.0.0, --disableProductStyleUrl, --skipApiVersionCheck, --disableTelemetry, --silent]
    environment:
      # This also turns off the account whose key is published.
      AZURITE_ACCOUNTS: strew:${AZURE_KEY:?run deploy/compose/new-env}
    volumes: ["azure:/data"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "10000"]
      interval: 5s
      start_period: 30s

volumes:
  gateway-1:
  gateway-2:
  gateway-3:
  keyserver:
  shared:
  postgres:
  s3:
  gcs:
  azure:
