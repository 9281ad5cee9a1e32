# See docs/first-station.md for how to run the image.
FROM docker.io/library/golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make package

# Debian 13's librtlsdr is the first that knows the RTL-SDR Blog V4.
FROM docker.io/library/debian:trixie-slim
COPY --from=build /src/dist /dist
# The slim image would drop the manual and the licence notices.
RUN echo 'path-include /usr/share/doc/sensed/*' >/etc/dpkg/dpkg.cfg.d/sensed \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /dist/sensed_*.deb \
    && rm -rf /dist /var/lib/apt/lists/*
USER sensed
ENV XDG_STATE_HOME=/var/lib
WORKDIR /var/lib/sensed
VOLUME /var/lib/sensed
ENTRYPOINT ["sensed"]
CMD ["run", "--config", "/etc/sensed/sensed.toml"]
