# Where the build goes, and the compiler's and linker's flags.

PACKAGES := $(shell $(SETUP) libraries build)
ARCHITECTURE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))

CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wwrite-strings -Wimplicit-fallthrough -Wno-missing-field-initializers

BRANCH_PROTECTION_x86_64 := -fcf-protection
BRANCH_PROTECTION_aarch64 := -mbranch-protection=standard
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection \
	$(BRANCH_PROTECTION_$(ARCHITECTURE))

ifdef SANITIZE
BUILD ?= build/sanitize
HARDENING += -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
else
BUILD ?= build
HARDENING += -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
endif

ALL_CPPFLAGS := -I. -I$(BUILD)/gen -D_GNU_SOURCE -DPCRE2_CODE_UNIT_WIDTH=8 \
	$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null) $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 $(WARNINGS) $(HARDENING) $(CFLAGS)
ALL_LDFLAGS := -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed $(LDFLAGS)
LIBS := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lcsv

# Loading nine shared libraries is nearly half of the time that the program takes to start, and an
# agent's hook starts it for every tool call. So each library but libc is linked in where the system
# has its archive. A distribution, whose libraries are updated apart from the program, sets STATIC=0.
STATIC ?= $(if $(SANITIZE),0,1)
archive_of = $(wildcard $(filter /%,$(shell $(CC) -print-file-name=$(1:-l%=lib%.a))))
is_bundled = $(and $(filter 1,$(STATIC)),$(filter-out -lm -ldl -lrt -lpthread,$(filter -l%,$1)))
PROGRAM_LIBS := $(foreach word,$(LIBS), \
	$(or $(and $(call is_bundled,$(word)),$(call archive_of,$(word))),$(word))) -lm
