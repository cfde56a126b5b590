# `make deb` builds with shared libraries in a folder of its own, installs into a stage there, and
# has debhelper pack that. `make lint-deb` also runs lintian on the package.

VERSION = $(shell sed -n 's/.*CAGECHECK_VERSION "\(.*\)"/\1/p' engine/base/version.h)
DEB_BUILD := $(BUILD)/deb
DEB_TREE := $(DEB_BUILD)/package
DEB_FILE = cagecheck_$(VERSION)_$(shell dpkg --print-architecture).deb

deb:
	@$(SETUP) check build deb
	@rm -rf $(DEB_TREE)
	@$(MAKE) -s $(AGAIN_FLAGS) install STATIC=0 BUILD=$(DEB_BUILD) DESTDIR=$(DEB_TREE)/stage \
		PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions
	@cp README.md $(DEB_TREE)/stage/usr/share/doc/cagecheck
	@cp -R packaging/debian $(DEB_TREE)
	@cp LICENSE $(DEB_TREE)/debian/copyright
	@printf 'cagecheck (%s) unstable; urgency=medium\n\n  * CageCheck %s.\n\n -- %s  %s\n' \
		$(VERSION) $(VERSION) "$$(sed -n 's/^Maintainer: //p' packaging/debian/control)" \
		"$$(date -uR -d "@$${SOURCE_DATE_EPOCH:-$$(date +%s)}")" >$(DEB_TREE)/debian/changelog
	@cd $(DEB_TREE) && MAKEFLAGS= DEB_RULES_REQUIRES_ROOT=no debian/rules binary >/dev/null
	@mv $(DEB_BUILD)/$(DEB_FILE) $(BUILD)
	@echo "$(BUILD)/$(DEB_FILE)"

lint-deb: deb
	@$(SETUP) check lintian
	@lintian --fail-on error,warning $(BUILD)/$(DEB_FILE)
