# The judge of GitHub's API is part of cagecheck-net, and so is not in the library that tests link.

$(BUILD)/tests/net/proxy/test_github: $(addprefix $(BUILD)/net/proxy/,\
	github.o forges.o forge_request.o forge_writes.o graphql.o request.o)
$(BUILD)/tests/net/proxy/test_github: private LIBS += $(shell pkg-config --libs libcurl)
