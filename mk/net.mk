# The second executable, which alone links a network library.

NET_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard net/*.c net/*/*.c)))
NET_PACKAGES := libcurl libmicrohttpd libzstd openssl
PROGRAMS += cagecheck-net

all install: $(BUILD)/cagecheck-net

$(BUILD)/net/%.o: private ALL_CPPFLAGS += $(shell pkg-config --cflags $(NET_PACKAGES))
$(BUILD)/net/%.tidy: private ALL_CPPFLAGS += $(shell pkg-config --cflags $(NET_PACKAGES))

$(BUILD)/cagecheck-net: $(NET_OBJECTS) $(SANITIZER_OPTIONS) $(LIBRARY) $(BUILD)/link.stamp
	@echo "LINK $@"
	@$(LINK) $(shell pkg-config --libs $(NET_PACKAGES)) -lresolv -pthread
