# The real coding agents, against a model server of the tests'. `make test` leaves them out, since
# they are large and slow. AGENTS names a folder that has their programs already, and TESTS takes
# pytest's arguments.

AGENTS ?= build/agents/node_modules/.bin
TESTS ?= tests/agents

.PHONY: test-agents

test-agents: all $(AGENTS)/claude
	@CAGECHECK_BUILD=$(BUILD) tests/agents/isolated.sh $(abspath $(AGENTS)) $(TESTS)

build/agents/node_modules/.bin/claude: tests/agents/package.json
	@mkdir -p build/agents
	@cp $< build/agents
	@cd build/agents && npm install --no-audit --no-fund --no-package-lock
	@touch $@
