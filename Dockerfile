# On ARM, the wheels of chardetng-py stop at Python 3.13.
FROM python:3.14-slim AS base-amd64
FROM python:3.13-slim AS base-arm64
FROM base-${TARGETARCH:-amd64}

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt \
    && useradd --create-home --uid 1000 recengine
COPY . .
RUN chmod -R a+rX . && python -m compileall -q .

USER 1000
ENV NUMBA_CACHE_DIR=/home/recengine/kernels \
    STREAMLIT_SERVER_HEADLESS=true \
    STREAMLIT_SERVER_PORT=8501
RUN python -m recengine.commands.precompile

EXPOSE 8501
HEALTHCHECK --start-period=30s --timeout=10s CMD ["python", "-c", "import http.client, os; \
server = http.client.HTTPConnection('127.0.0.1', int(os.environ['STREAMLIT_SERVER_PORT'])); \
server.request('GET', '/_stcore/health'); assert server.getresponse().status == 200"]

# Started this way, and not by `recengine app`, it has the limits for a host.
CMD ["streamlit", "run", "app.py"]
