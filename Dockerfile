# For a GPU: --build-arg BASE=nvidia/cuda:13.0.1-cudnn-devel-ubuntu24.04, with --build-arg CUDA=12 for a base of CUDA 12.
# Its kernels are compiled at the start, which needs the headers of a devel image. A volume at /tmp/leeway keeps them.
ARG BASE=debian:bookworm-slim

FROM rust:1.95-bookworm AS build
ARG CUDA=13
WORKDIR /source
COPY . .
RUN cargo build --release --locked --no-default-features --features "cuda-$CUDA" && strip target/release/leeway
# The image holds the weights, so that a replica starts in seconds and needs no network.
RUN for model in detr parts; do \
      target/release/leeway detect static/samples/cat.jpg --model "$model" --device cpu --cache /cache || exit 1; \
    done

FROM $BASE
COPY --from=build /cache/weights /usr/share/leeway/weights
COPY --from=build /source/target/release/leeway /usr/local/bin/leeway
# On this address, with or without a proxy in front, it refuses to start without LEEWAY_API_KEY or LEEWAY_PUBLIC=true.
ENV LEEWAY_HOST=0.0.0.0 LEEWAY_WEIGHTS=/usr/share/leeway/weights LEEWAY_CACHE=/tmp/leeway HOME=/tmp
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["leeway"]
CMD ["serve"]
