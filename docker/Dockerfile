# One image for all of Airflow's components. Build it from the repository's root.
FROM python:3.13-slim-bookworm

RUN apt-get update \
 && apt-get install --yes --no-install-recommends chromium fonts-liberation \
 && rm -rf /var/lib/apt/lists/*

ENV AIRFLOW_HOME=/opt/airflow PATH=/opt/venv/bin:$PATH

COPY pyproject.toml constraints.txt README.md /src/
COPY airflow_provider_monitor /src/airflow_provider_monitor
RUN python -m venv /opt/venv \
 && pip install --no-cache-dir --constraint /src/constraints.txt \
    "/src[postgres,s3]" apache-airflow-providers-celery asyncpg redis

# A named volume takes its owner from the folder that it covers.
RUN useradd --uid 50000 --create-home airflow \
 && install -d -o airflow /opt/airflow /opt/airflow/logs /opt/airflow/login /opt/airflow/monitor
USER 50000
WORKDIR /opt/airflow
RUN monitor init /opt/airflow/dags

ENTRYPOINT ["airflow"]
