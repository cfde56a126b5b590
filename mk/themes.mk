# Each file in themes/ becomes one {name, text} row of the table in tui/themes/load.c.
THEMES := $(sort $(wildcard themes/*.ini))

$(BUILD)/tui/themes/load.o: $(BUILD)/gen/themes.inc

$(BUILD)/gen/themes.inc: $(THEMES) mk/themes.mk
	@mkdir -p $(@D)
	@for theme in $(THEMES); do \
		echo "{\"$$(basename "$$theme" .ini)\","; \
		sed -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' "$$theme"; \
		echo "},"; \
	done > $@

$(BUILD)/tests/tui/test_themes: LIBS += -lm

.PHONY: picture theme-pictures screens

PICTURE = $(SETUP) check run picture && \
	CAGECHECK_BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) -m tui.picture

picture: all
	@$(PICTURE) docs

theme-pictures: all
	@$(PICTURE) --themes $(BUILD)/pictures

screens: all
	@CAGECHECK_BUILD=$(BUILD) CAGECHECK_REWRITE_SCREENS=1 $(PYTHON) -m pytest -q \
	    $$(grep -l assert_screen tests/tui/*.py)
