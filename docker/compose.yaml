# Airflow with two Celery workers, PostgreSQL and Redis. See docs/deployment.md.
name: monitor

x-airflow: &airflow
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true  # reaps what Chromium leaves
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /opt/airflow/login/passwords.json
    AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run docker/make-secrets first}
    AIRFLOW__API__BASE_URL: http://127.0.0.1:${PORT:-8080}
    AIRFLOW__API__SECRET_KEY: ${API_SECRET_KEY:?run docker/make-secrets first}
    AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run docker/make-secrets first}
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${POSTGRES_PASSWORD}@postgres/airflow
    AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg2://airflow:${POSTGRES_PASSWORD}@postgres/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD}@redis/0
    AIRFLOW__CELERY__EXTRA_CELERY_CONFIG: '{"include": ["airflow_provider_monitor.preload"]}'
    AIRFLOW__CELERY__WORKER_CONCURRENCY: "8"
    AIRFLOW__CORE__PARALLELISM: "16"  # the workers' slots, so that no task waits long in Redis
    AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "60"
    AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME: "0.2"
    # How soon the tasks of a dead worker run again: those that it had started, and those that it had only taken.
    AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: "120"
    AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT: "300"
    AIRFLOW__MONITOR__STORE: postgresql://airflow:${POSTGRES_PASSWORD}@postgres/monitor
  volumes:
    - ${SECTION_CONFIGS:-../section_configs}:/opt/airflow/section_configs:ro
    - monitor:/opt/airflow/monitor
    - logs:/opt/airflow/logs  # shared, so no component serves logs
  depends_on:
    api-server: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/make-secrets first}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./create-store.sql:/docker-entrypoint-initdb.d/create-store.sql:ro
    healthcheck:
      # Over TCP, which the server does not offer while it is still being set up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=airflow]
      interval: 5s
      retries: 30

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?run docker/make-secrets first}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 30

  migrate:
    <<: *airflow
    command: [db, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: [api-server]
    ports: ["127.0.0.1:${PORT:-8080}:8080"]
    volumes:
      - ${SECTION_CONFIGS:-../section_configs}:/opt/airflow/section_configs:ro
      - monitor:/opt/airflow/monitor
      - logs:/opt/airflow/logs
      - login:/opt/airflow/login  # Airflow makes up the password of `admin`, and keeps it here
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/api/v2/version')"]
      interval: 10s
      start_period: 3m
    depends_on:
      migrate: {condition: service_completed_successfully}

  scheduler:
    <<: *airflow
    command: [scheduler, --skip-serve-logs]

  dag-processor:
    <<: *airflow
    command: [dag-processor]

  triggerer:
    <<: *airflow
    command: [triggerer, --skip-serve-logs]

  worker:
    <<: *airflow
    command: [celery, worker, --skip-serve-logs, --pid, /run/worker/pid]
    tmpfs: ["/run/worker:mode=1777"]  # a pid file that outlived a crash would stop the restart
    stop_grace_period: 2m
    deploy:
      replicas: 2

volumes:
  postgres:
  monitor:
  logs:
  login:
