# docker build -t cnocrd . && docker run -p 127.0.0.1:8501:8501 cnocrd
FROM debian:12-slim AS build
WORKDIR /src/cnocrd
COPY debian debian
RUN apt-get update && apt-get build-dep -y --no-install-recommends -P nocheck .
COPY . .
RUN DEB_BUILD_OPTIONS=nocheck dpkg-buildpackage -b -us -uc -Pnocheck

FROM debian:12-slim
COPY --from=build /src/cnocrd_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/cnocrd_*.deb \
    && rm -rf /tmp/cnocrd_*.deb /var/lib/apt/lists/*
USER 65534:65534
ENV CNOCRD_LISTEN=0.0.0.0:8501
EXPOSE 8501
ENTRYPOINT ["cnocrd"]
CMD ["serve"]
