#!/bin/sh
# Cargo's wrapper around rustc. It adds libFuzzer's counters and checks of overflow to Leeway's own crates.
case "$CARGO_CRATE_NAME" in
  leeway*) exec "$@" -Coverflow-checks=on -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares ;;
  *) exec "$@" ;;
esac
