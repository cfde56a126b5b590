# What makes a file stale besides its source: its headers, changed flags, and a source that is gone.

-include $(shell find $(BUILD) -type f -name '*.d' 2>/dev/null)

# A stamp holds the text that the last build used, and is rewritten only when that text differs.
STAMP_compile := $(strip $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS))
STAMP_link := $(strip $(CC) $(ALL_LDFLAGS) $(PROGRAM_LIBS))
STAMP_members := $(OBJECTS)

define stamp_rule
ifneq ($$(STAMP_$1),$$(shell cat $(BUILD)/$1.stamp 2>/dev/null))
$(BUILD)/$1.stamp: FORCE
endif
$(BUILD)/$1.stamp:
	@mkdir -p $$(@D)
	@printf '%s\n' '$$(subst ','\'',$$(STAMP_$1))' >$$@
endef
$(foreach name,compile link members,$(eval $(call stamp_rule,$(name))))

# -Werror does not change an object, so it recompiles only those that were made without it.
ifdef WERROR
$(basename $(shell find $(BUILD) -name '*.o.lenient' 2>/dev/null)): FORCE
endif
