# The seccomp program and the boot script, turned into C when CageCheck is built.
# To cross-compile, set CC, and FILTER_ARCH to x86_64 or aarch64.
CC_FOR_BUILD ?= cc
FILTER_ARCH ?=

$(BUILD)/gen/mkfilter: engine/sandbox/mkfilter.c \
		$(wildcard engine/sandbox/syscalls.[ch] engine/sandbox/command_calls.[ch])
	@mkdir -p $(@D)
	@$(CC_FOR_BUILD) -I. -D_GNU_SOURCE -std=gnu11 $(WARNINGS) -o $@ $(filter %.c,$^) \
		$$(pkg-config --cflags --libs libseccomp)

$(BUILD)/gen/filter.inc: $(BUILD)/gen/mkfilter
	@$< $(FILTER_ARCH) >$@

# Comment lines and blank lines are dropped, since the script is hashed or compiled at every check.
vpath %.py engine/check/cage engine/rehearsal engine/packages
$(patsubst %,$(BUILD)/gen/%.inc,boot setting watch settings): $(BUILD)/gen/%.inc: %.py
	@mkdir -p $(@D)
	@sed -e '/^ *#/d' -e '/^$$/d' -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' $< >$@

$(BUILD)/engine/sandbox/filter.o: $(BUILD)/gen/filter.inc
$(BUILD)/engine/check/cage/launch.o: $(BUILD)/gen/boot.inc $(BUILD)/gen/setting.inc
$(BUILD)/engine/rehearsal/reports.o: $(BUILD)/gen/watch.inc
$(BUILD)/engine/packages/settings.o: $(BUILD)/gen/settings.inc

# For the walls' tests: a cagecheck whose walls can be taken away, and a kernel that lacks things.
WALL_TOOLS := $(BUILD)/tests/engine/sandbox
unit-tests: $(WALL_TOOLS)/leaky $(WALL_TOOLS)/lacking

$(WALL_TOOLS)/leaky: $(WALL_TOOLS)/leaky.o $(BUILD)/cli/main.o $(SANITIZER_OPTIONS) $(LIBRARY)
	@$(LINK) -Wl,--wrap=sandbox_start,--wrap=grants_build,--wrap=landlock_enforce \
		-Wl,--wrap=witness_serve,--wrap=access_judge,--wrap=opener_is_needed \
		-Wl,--wrap=grants_confine_witness,--wrap=view_answer,--wrap=cage_run

$(WALL_TOOLS)/lacking: $(WALL_TOOLS)/lacking.o
	@$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $< $$(pkg-config --libs libseccomp)
