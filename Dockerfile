# The release archive on a Java runtime, run by a plain user. See docs/install.md.
FROM maven:3.9-eclipse-temurin-25-noble AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev make cmake libmbedtls-dev
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --no-transfer-progress -Dquick -Dmaven.test.skip --projects release --also-make package \
    && mkdir /opt/strew \
    && tar -xzf release/target/strew-*.tar.gz -C /opt/strew --strip-components=1

FROM eclipse-temurin:25-jre-noble
# curl and OpenSSL are for health checks and deploy/compose/set-up. mbedtls is in case it could not be linked in.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl openssl '?name(^libmbedcrypto[0-9])' \
    && rm -r /var/lib/apt/lists/* \
    && groupadd --gid 10001 strew \
    && useradd --uid 10001 --gid strew --home-dir /data --shell /usr/sbin/nologin strew \
    && install -d -o strew -g strew -m 700 /data /shared
COPY --from=build /opt/strew /opt/strew
COPY --chmod=755 deploy/compose/set-up deploy/compose/gateway deploy/compose/strew.toml /opt/strew/deploy/compose/
ENV PATH=/opt/strew:$PATH
# Keeps the secret key out of the greeting, since a container's terminal is logged.
ENV container=oci
USER 10001:10001
# Every command finds ./strew-data or ./strew-keyserver here, with no --dir.
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=30s --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:9001/readyz"]
ENTRYPOINT ["strew"]
# These are the container's own addresses, and plain HTTP. No port is exposed, so that --publish-all opens none: publish
# them on the host's 127.0.0.1, or give serve --tls-cert.
CMD ["serve", "--listen", "0.0.0.0:9000", "--admin-listen", "0.0.0.0:9001"]
