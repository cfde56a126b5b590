# Each linter is also a goal of its own, such as `make lint-tidy`.

files_named = $(sort $(patsubst ./%,%,$(shell find . \( -path ./build -o -name '.?*' \) -prune \
	-o -name '$1' -print)))
C_FILES := $(call files_named,*.[ch])
PYTHON_FILES = $(call files_named,*.py)
SHELL_FILES = $(call files_named,*.sh) .ci/run packaging/bash/cagecheck
LINTERS := lint-format lint-includes lint-shell lint-flake8 lint-mypy lint-tidy

.PHONY: $(LINTERS) lint-arm64

lint:
	@$(SETUP) check build test lint
	@$(MAKE) $(AGAIN_FLAGS) --keep-going --output-sync $(LINTERS)

format:
	@clang-format -i $(C_FILES)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	@$(PYTHON) scripts/check_includes.py $(C_FILES)

lint-shell:
	@shellcheck $(SHELL_FILES)

lint-flake8:
	@flake8 $(PYTHON_FILES)

lint-mypy:
	@mypy --cache-dir $(BUILD)/mypy $(filter-out tests/%,$(PYTHON_FILES))

lint-tidy: $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))

# The object stands for the file's headers, generated ones included. On success clang-tidy prints
# only a count of what it ignored in system headers.
$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	@clang-tidy --quiet $< -- $(ALL_CPPFLAGS) -std=gnu11 $(WARNINGS) >$@ 2>&1 || { cat $@; false; }

# System call numbers and the sign of char differ on arm64. This compiles for it, and runs nothing.
lint-arm64: $(OBJECTS)
	@echo $(SOURCES) cli/main.c $(wildcard net/*.c net/*/*.c) | xargs -n 50 -P "$$(nproc)" \
		aarch64-linux-gnu-gcc $(ALL_CPPFLAGS) -std=gnu11 $(WARNINGS) -Werror -fsyntax-only \
		-idirafter $(shell pkg-config --variable=includedir libcurl)
