FROM python:3.13-slim
RUN pip install --no-cache-dir uv && useradd --create-home analytics
COPY . /source
RUN UV_PROJECT_ENVIRONMENT=/opt/session-analytics uv sync --project /source --frozen --no-dev --no-editable \
    --extra celery --no-cache --compile-bytecode
USER analytics
WORKDIR /home/analytics
ENTRYPOINT ["/opt/session-analytics/bin/session-analytics"]
