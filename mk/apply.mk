# For the tests of apply and undo: a runner that kills its command, or fails a write, at any step.
FAULTY := $(BUILD)/tests/engine/change/apply/faulty
unit-tests: $(FAULTY)

$(FAULTY): $(FAULTY).o
	@$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $< -pthread $$(pkg-config --libs libseccomp)
