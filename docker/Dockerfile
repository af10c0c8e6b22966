# From the project's root: docker build --file docker/Dockerfile --tag carom .
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
# The packages come first, so that a change to the sources does not fetch them again.
COPY dev ./
COPY .dev .dev
RUN ./dev setup build package
COPY . .
RUN ./dev package

FROM ${BASE}
# The .deb knows which libraries the programs need. The certificates are for an etcd behind https.
COPY --from=build /src/build/packages/carom_*.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates /tmp/carom_*.deb \
    && rm -rf /tmp/carom_*.deb /var/lib/apt/lists/* /var/cache/apt/* \
    && groupadd --gid 7733 carom \
    && useradd --uid 7733 --gid 7733 --home-dir /data --shell /usr/sbin/nologin carom \
    && install --directory --owner carom --group carom --mode 750 /data /read-token
COPY docker/entrypoint.sh /usr/local/bin/carom-entrypoint
COPY docker/healthcheck.sh /usr/local/bin/carom-healthcheck

ENV CAROM_BIND=0.0.0.0 CAROM_PORT=7733 CAROM_HTTP_PORT=7734 CAROM_DATA_DIR=/data/worlds
USER 7733:7733
VOLUME /data
EXPOSE 7733 7734
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["carom-healthcheck"]
ENTRYPOINT ["carom-entrypoint"]
