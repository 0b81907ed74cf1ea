# From the project's folder: docker build --file deploy/Dockerfile --tag arena .
FROM python:3.13-slim AS build
COPY . /src
RUN python -m venv /opt/arena \
    && /opt/arena/bin/pip install --no-cache-dir --constraint /src/constraints.txt '/src[packages]'

FROM python:3.13-slim
# The sandbox, and what hosted bots can build and run with.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap g++ gcc make nodejs stockfish \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/arena arena \
    && install --directory --owner arena --group arena --mode 755 /var/lib/arena
COPY --from=build /opt/arena /opt/arena
ENV PATH=/opt/arena/bin:$PATH ARENA_DATA=/var/lib/arena/data
USER 10001:10001
WORKDIR /var/lib/arena
VOLUME /var/lib/arena
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["arena"]
CMD ["serve", "--host", "0.0.0.0"]
