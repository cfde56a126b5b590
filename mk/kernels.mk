# Other kernels, which `make test` leaves out, since emulating one is slow.

.PHONY: test-kernels

test-kernels: all unit-tests
	@$(SETUP) install test kernels arm64
	@scripts/test_kernels.sh $(KERNELS) -- $(filter-out tests/agents,$(TESTS))
