# For the tests of the hook's deadlines: a cagecheck whose time passes faster.
HURRIED := $(BUILD)/tests/cli/hurried
unit-tests: $(HURRIED)

$(HURRIED): $(HURRIED).o $(BUILD)/cli/main.o $(SANITIZER_OPTIONS) $(LIBRARY)
	@$(LINK) -Wl,--wrap=clock_ms,--wrap=poll
