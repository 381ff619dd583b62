# ZooKeeper, Nimbus, a supervisor and the topology, run by `plystorm cluster up`.
# Kafka and Redis are other containers, and so is `plystorm serve`: see docker-compose.yml.

FROM debian:bookworm-slim AS runtime
RUN apt-get update \
    && apt-get install --yes --no-install-recommends default-jre-headless procps python3 \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/plystorm/bin:$PATH XDG_CACHE_HOME=/opt/plystorm/cache

FROM runtime AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev maven python3-dev python3-venv
COPY . /source
RUN python3 -m venv /opt/plystorm && pip install --no-cache-dir '/source[storm,web,jit]'
ARG STORM_VERSION=2.8.3
RUN python -c "from plystorm.cluster.local.programs import fetch_jars; fetch_jars('storm', '$STORM_VERSION')"

FROM runtime
COPY --from=build /opt/plystorm /opt/plystorm
RUN useradd --system --create-home --home-dir /var/lib/plystorm plystorm \
    && install --directory --owner plystorm /var/lib/plystorm/learned /var/lib/plystorm/tablebases
# It starts as root to read the mounted files, and runs every command as the user plystorm.
COPY docker/entrypoint.py /usr/local/bin/entrypoint
# A checkout that Windows made before .gitattributes came has CRLF, which breaks the #! line.
RUN sed --in-place 's/\r$//' /usr/local/bin/entrypoint \
    && chmod 755 /usr/local/bin/entrypoint \
    && mkdir /opt/plystorm/exec \
    && ln --symbolic /usr/local/bin/entrypoint /opt/plystorm/exec/plystorm
ENV PLYSTORM_HOME=/var/lib/plystorm PATH=/opt/plystorm/exec:$PATH
WORKDIR /etc/plystorm
ENTRYPOINT ["entrypoint"]
CMD ["plystorm", "cluster", "up", "--storm-only", "--foreground"]
