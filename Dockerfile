FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build && mkdir /empty

# The binary is static and has its time zones built in.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/snowgauge /usr/bin/snowgauge
COPY --from=build --chown=65532:65532 /empty /var/lib/snowgauge
COPY --from=build --chown=65532:65532 /empty /tmp
USER 65532:65532
ENV SNOWGAUGE_CONFIG_FILE=/etc/snowgauge/snowgauge.yml SNOWGAUGE_STORAGE_PATH=/var/lib/snowgauge
VOLUME /var/lib/snowgauge
EXPOSE 9975 9976 9977
ENTRYPOINT ["/usr/bin/snowgauge"]
