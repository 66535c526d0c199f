# From the repository's root: docker build -f deploy/Dockerfile -t correction-monitor .
FROM python:3.11-slim

WORKDIR /src
COPY requirements.lock ./
RUN pip install --no-cache-dir -r requirements.lock
COPY pyproject.toml README.md ./
COPY monitor monitor
COPY sql sql
COPY reports reports
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 10001 monitor \
    && install -d -o monitor -g monitor /data

USER 10001
# The config is /data/config.toml, so by default the ledger and the reports are on the volume too.
WORKDIR /data
VOLUME /data
ENV PYTHONUNBUFFERED=1
ENTRYPOINT ["monitor"]
CMD ["schedule"]
