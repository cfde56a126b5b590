# `make fuzz` runs each target in tests/fuzz for FUZZ_SECONDS, under libFuzzer, AddressSanitizer and
# UBSan; `make fuzz-parser` runs one. The corpus and any input that fails are kept in build/fuzz.
# A target's seeds are in the folder of its name in tests/fuzz/seeds, or else lie beside those.

FUZZ_SECONDS ?= 60
FUZZ_BUILD := build/fuzz
FUZZ_GOALS := $(patsubst tests/fuzz/fuzz_%.c,fuzz-%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SOURCES := $(filter engine/% db/% app/% cli/hook/%,$(SOURCES)) net/proxy/graphql.c

.PHONY: fuzz fuzzers $(FUZZ_GOALS)

fuzz:
	@$(SETUP) install build fuzz
	@$(MAKE) $(FUZZ_GOALS)

fuzzers:
	@$(SETUP) check fuzz
	@$(MAKE) $(AGAIN_FLAGS) CC=clang SANITIZE=1 BUILD=$(FUZZ_BUILD) \
		CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link' LDFLAGS=-fsanitize=fuzzer \
		SOURCES='$(FUZZ_SOURCES)' $(FUZZ_GOALS:fuzz-%=$(FUZZ_BUILD)/tests/fuzz/fuzz_%)

$(FUZZ_GOALS): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/tests/fuzz/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=4096 \
		-verbosity=0 -print_final_stats=1 -dict=tests/fuzz/python.dict \
		-artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$* \
		$(or $(wildcard tests/fuzz/seeds/$*),tests/fuzz/seeds)
