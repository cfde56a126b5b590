# For the parser's tests: prints what it reads in a source, to compare with CPython.
unit-tests: $(BUILD)/tests/engine/lang/python/syntax/dump $(BUILD)/tests/engine/lang/shell/dump
