# With crdgen installed, this is just `crdgen`.
CRDGEN ?= cargo run --quiet --manifest-path ../../Cargo.toml --

# CRDs go to `-o`. Cargo.toml names the outputs of RBAC, webhooks and the API reference.
.PHONY: manifests
manifests: target/crds.d

# The depfile names every file that crdgen read or wrote, and its time is that of the last run.
target/crds.d: Makefile
	$(CRDGEN) generate -o crds --prune --depfile $@

-include $(wildcard target/crds.d)
