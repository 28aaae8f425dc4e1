# Each target first installs what it needs, and says so before it does. The list is in packaging/install-tools.

BOOTH = target/release/gaitbooth
# The program finds the pose model beside itself. MODEL_PACKAGE names a mirror or a local copy of the model's package.
FETCH_MODEL = $(BOOTH) fetch-model --dir target/release/models $(if $(MODEL_PACKAGE),--from "$(MODEL_PACKAGE)")

.PHONY: demo test test-reference test-drivers test-boot test-arm lint bench build deb

demo: build
	$(BOOTH) demo

# Tests use the release build, so that one build serves all, and video is quick enough for the real window.
# `--no-run` also builds the program, with the dev-dependencies' features. `cargo build` would compile it a second time.
test:
	@packaging/install-tools build test
	cargo test --release --locked --no-run
	$(FETCH_MODEL)
	cargo test --release --locked

# REFERENCE is a directory of data that cannot be part of the project: see docs/testing.md.
test-reference:
	@test -d "$(REFERENCE)" || { echo 'Name the data: make test-reference REFERENCE=DIR' >&2; exit 1; }
	@packaging/install-tools build test python
	test -x target/python/bin/pip || /usr/bin/python3 -m venv target/python
	target/python/bin/pip install --quiet --requirement "$(REFERENCE)/tools/requirements.txt"
	cargo test --release --locked --test booth --no-run
	$(FETCH_MODEL)
	PATH="$$PWD/target/python/bin:$$PATH" REFERENCE="$(REFERENCE)" cargo test --release --locked --test booth -- --ignored --show-output

test-drivers: build
	@packaging/install-tools drivers
	tests/drivers/run

test-boot: deb
	@packaging/install-tools boot
	tests/boot/run

test-arm: build
	tests/arm/run

lint:
	@packaging/install-tools build lint
	cargo fmt --check
	cargo clippy --all-targets -- -D warnings
	cargo clippy --no-default-features -- -D warnings

bench:
	@packaging/install-tools build
	cargo bench --locked --bench stages --no-run
	$(FETCH_MODEL)
	cargo bench --locked --bench stages

build:
	@packaging/install-tools build
	cargo build --release --locked
	$(FETCH_MODEL)

deb: build
	@packaging/install-tools deb
	packaging/build-deb
