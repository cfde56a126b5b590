# `make install` and `make uninstall`, which both follow from the table of places.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/cagecheck
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

PROGRAMS += cagecheck

# Calls $1 with the mode, folder and files of each place.
define each_place
$(call $1,755,$(BINDIR),$(PROGRAMS:%=$(BUILD)/%))
$(call $1,644,$(MANDIR)/man1,$(wildcard man/*.1))
$(call $1,644,$(MANDIR)/man5,$(wildcard man/*.5))
$(call $1,644,$(DOCDIR)/docs,$(wildcard docs/*))
$(call $1,644,$(DATADIR)/cagecheck/themes,$(wildcard themes/*.ini))
$(call $1,644,$(BASHDIR),$(wildcard packaging/bash/*))
$(call $1,644,$(ZSHDIR),$(wildcard packaging/zsh/*))
$(call $1,644,$(FISHDIR),$(wildcard packaging/fish/*))
endef

# zsh, fish and dash leave the tilde in PREFIX=~/.local as it is.
from_home = $(if $(filter ~ ~/%,$(firstword $1)),$(HOME)$(subst :~,,:$1),$1)
placed = "$(call from_home,$(DESTDIR))$(call from_home,$1)"

copy_to = $(if $3,install -D -m $1 -t $(call placed,$2) $3)
remove_from = $(if $3,rm -f $(foreach file,$(notdir $3),$(call placed,$2/$(file))))

.PHONY: install

install: $(BUILD)/cagecheck
	$(call each_place,copy_to)

uninstall:
	$(call each_place,remove_from)
	@rmdir $(call placed,$(DATADIR)/cagecheck/themes) $(call placed,$(DATADIR)/cagecheck) 2>/dev/null || :
	@rmdir $(call placed,$(DOCDIR)/docs) $(call placed,$(DOCDIR)) 2>/dev/null || :
