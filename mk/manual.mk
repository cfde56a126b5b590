# `make manual` rewrites the reference tables in docs/ and man/ from the program's own.

.PHONY: manual

manual: all $(BUILD)/tools/tables
	@CAGECHECK_BUILD=$(BUILD) $(PYTHON) scripts/manual.py

unit-tests: $(BUILD)/tools/tables

$(BUILD)/tools/tables: $(BUILD)/tools/tables.o $(SANITIZER_OPTIONS) $(LIBRARY) $(BUILD)/link.stamp
	@$(LINK)
