# docker compose up --wait
#
# Kafka, Redis and the page are published on this machine's loopback only. Storm has no
# authentication, so none of its ports is published. To move a port, set PLYSTORM_KAFKA_PORT,
# PLYSTORM_REDIS_PORT or PLYSTORM_HTTP_PORT in the environment or in the file .env.

services:
  kafka:
    image: apache/kafka:4.3.1
    restart: unless-stopped
    ports:
      - "127.0.0.1:${PLYSTORM_KAFKA_PORT:-9092}:9092"
    # Giving any setting discards all of the image's own.
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: CONTROLLER://:29093,HOST://:9092,INTERNAL://:19092
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:${PLYSTORM_KAFKA_PORT:-9092},INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,HOST:PLAINTEXT,INTERNAL:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:29093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      # Not HOST, whose advertised port may exist only outside the container.
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server kafka:19092
      interval: 15s
      timeout: 15s
      start_period: 60s

  redis:
    image: redis:8.10.1
    restart: unless-stopped
    command: redis-server --appendonly yes --maxmemory 1024mb --maxmemory-policy noeviction
    ports:
      - "127.0.0.1:${PLYSTORM_REDIS_PORT:-6379}:6379"
    volumes:
      - redis:/data
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s
      timeout: 5s
      start_period: 30s

  storm:
    build: &image
      context: .
      args: [STORM_VERSION]
    pull_policy: build # otherwise `up` would run an old image after `git pull`
    restart: unless-stopped
    init: true # reaps the bolts of a worker that has died
    shm_size: 1gb # holds the transposition table; keep it above table_mb
    depends_on:
      kafka:
        condition: service_healthy
      redis:
        condition: service_healthy
    environment:
      PLYSTORM_KAFKA: kafka:19092
      PLYSTORM_REDIS: redis://redis:6379
    volumes:
      # The entry point copies config.json and its game_files from these to /etc/plystorm.
      # `z` labels them, so that SELinux lets the containers read them.
      - ./config.json:/mnt/config.json:ro,z
      - .:/root/checkout:ro,z
      - storm:/var/lib/plystorm
      - learned:/var/lib/plystorm/learned
      - tablebases:/var/lib/plystorm/tablebases
    healthcheck:
      test: plystorm cluster status --check
      interval: 20s
      timeout: 20s
      start_period: 120s

  serve:
    build: *image
    pull_policy: build
    restart: unless-stopped
    # A published port needs every interface of the container. Set a token before widening `ports`.
    command: plystorm serve --cluster --host 0.0.0.0 --insecure
    ports:
      - "127.0.0.1:${PLYSTORM_HTTP_PORT:-8000}:8000"
    depends_on:
      storm:
        condition: service_healthy
    environment:
      PLYSTORM_KAFKA: kafka:19092
      PLYSTORM_REDIS: redis://redis:6379
      PLYSTORM_TOKEN: ${PLYSTORM_TOKEN:-}
    volumes:
      - ./config.json:/mnt/config.json:ro,z
      - .:/root/checkout:ro,z
      - games:/var/lib/plystorm
      - learned:/var/lib/plystorm/learned
      - tablebases:/var/lib/plystorm/tablebases
    healthcheck:
      test: python -c "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"
      interval: 20s
      timeout: 10s
      start_period: 60s

volumes:
  games:
  kafka:
  learned:
  redis:
  storm:
  tablebases:
