# From the repository's root:  docker build -f deploy/Dockerfile -t knucklebone .
FROM python:3.13-slim AS build
WORKDIR /src
COPY deploy/requirements.txt deploy/
RUN python -m venv /opt/knucklebone && /opt/knucklebone/bin/pip install --no-cache-dir -r deploy/requirements.txt
COPY . .
RUN /opt/knucklebone/bin/pip install --no-cache-dir --no-deps --no-build-isolation .

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home knucklebone && install -d -m 700 -o knucklebone /data
COPY --from=build /opt/knucklebone /opt/knucklebone
ENV PATH=/opt/knucklebone/bin:$PATH
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
CMD ["knucklebone", "serve", "--host", "0.0.0.0", "--data", "/data"]
