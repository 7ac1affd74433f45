# Weft needs no C compiler: it loads libhdf5 when a run starts.
export CGO_ENABLED = 0

.PHONY: run build test test-neon

run: build
	@.ci/packages libhdf5-dev
	bin/weft-md $(ARGS)

build:
	go build -o bin/ ./cmd/...

test:
	@.ci/packages libhdf5-dev hdf5-tools openmpi-bin mpich graphviz
	go test ./...

# The same tests for arm64, under emulation.
test-neon:
	@.ci/packages qemu-user libc6-arm64-cross
	GOARCH=arm64 go test -exec 'qemu-aarch64 -L /usr/aarch64-linux-gnu' ./...
