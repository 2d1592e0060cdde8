# With crdgen installed, this is just `crdgen`.
CRDGEN ?= cargo run --quiet --manifest-path ../../Cargo.toml --

# Cargo.toml names the outputs: plain manifests, a bundle, a chart and the API reference.
.PHONY: manifests
manifests: target/crds.d

# The depfile names every file that crdgen read or wrote, and its time is that of the last run.
target/crds.d: Makefile
	$(CRDGEN) generate --prune --depfile $@

-include $(wildcard target/crds.d)
