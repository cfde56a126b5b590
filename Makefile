# make             build build/cagecheck and build/cagecheck-net; never installs a package
# make run         install what is missing, build, and open the console
# make test        install what is missing, build, and run every test
# make test-clients  try `cagecheck mcp` with the official clients, which it installs from npm
# make test-agents   try the real Claude Code, Codex and Gemini CLI, which it installs from npm
# make test-kernels  try the walls on Debian's kernels under qemu, and under Docker's filter
# make lint        run the formatter's check and the linters; `make format` formats the C
# make bench       compare speed and memory with plain Python
# make fuzz        install what is missing, and fuzz the readers of hostile text
# make manual      rewrite the reference tables in docs/ and man/ from the program's own
# make picture     photograph the console for the README; `make theme-pictures` in every theme
# make screens     rewrite the screens that the console's tests compare against
# make install     copy the programs, manual, themes and completions under DESTDIR and PREFIX
# make uninstall   remove them again
# make deb         build a Debian package; `make lint-deb` also runs lintian on it
#
# WERROR=1 makes warnings errors. SANITIZE=1 builds under AddressSanitizer and UBSan, into
# build/sanitize. STATIC=0 uses shared libraries, and starts a little slower. CC, CFLAGS, CPPFLAGS
# and LDFLAGS have their usual meanings.

MAKEFLAGS += --no-print-directory
PYTHON := /usr/bin/python3
SETUP := CC='$(CC)' PYTHON='$(PYTHON)' scripts/setup.sh

# These goals need no build package, or install them and then start a second make. Only that
# second make sees what pkg-config says after the install.
FRONT_GOALS := run test bench fuzz lint deb lint-deb format clean uninstall
AGAIN_FLAGS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
ifneq ($(filter-out $(FRONT_GOALS),$(or $(MAKECMDGOALS),all)),)
ifneq ($(shell $(SETUP) check build >&2 && echo ready),ready)
$(error install the packages above, or let `make run` do it)
endif
endif

include mk/flags.mk

SOURCES := $(sort $(shell find $(wildcard engine db app cli tui) -name '*.c' ! -path cli/main.c \
	! -path engine/sandbox/mkfilter.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
LIBRARY := $(BUILD)/libcagecheck.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(shell find tests -name 'test_*.c')))
SANITIZER_OPTIONS := $(if $(SANITIZE),$(BUILD)/tests/sanitizer.o)
LINK = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

.PHONY: all unit-tests $(FRONT_GOALS) FORCE
.DEFAULT_GOAL := all
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/cagecheck

unit-tests: $(UNIT_TESTS)

run:
	@$(SETUP) install build run
	@$(MAKE) $(AGAIN_FLAGS) all
	@$(BUILD)/cagecheck

test:
	@$(SETUP) install build run test
	@$(MAKE) $(AGAIN_FLAGS) all unit-tests
	@CAGECHECK_BUILD=$(BUILD) $(PYTHON) scripts/run_tests.py $(UNIT_TESTS)

bench:
	@$(SETUP) check build run bench
	@$(MAKE) $(AGAIN_FLAGS) all $(BUILD)/bench/seed
	@$(PYTHON) -m bench $(BUILD)/cagecheck $(SUBJECTS)

clean:
	rm -rf build

# An update of a linked-in library links the program again.
$(BUILD)/cagecheck: private LIBS := $(PROGRAM_LIBS)
$(BUILD)/cagecheck: $(BUILD)/cli/main.o $(SANITIZER_OPTIONS) $(LIBRARY) $(BUILD)/link.stamp \
		$(filter %.a,$(PROGRAM_LIBS))
	@echo "LINK $@"
	@$(LINK)

$(BUILD)/tests/%: $(BUILD)/tests/%.o $(SANITIZER_OPTIONS) $(LIBRARY) $(BUILD)/link.stamp
	@$(LINK) -lcmocka

$(LIBRARY): $(OBJECTS) $(BUILD)/members.stamp
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/%.o: %.c $(BUILD)/compile.stamp
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(if $(WERROR),-Werror) -MMD -MP -c -o $@ $<
	@$(if $(WERROR),rm -f,touch) $@.lenient

include $(filter-out mk/flags.mk mk/rebuild.mk,$(sort $(wildcard mk/*.mk)))
include mk/rebuild.mk
