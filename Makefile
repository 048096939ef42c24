# make          builds build/tilec
# make setup    installs the missing Debian or Ubuntu packages
# make setup-all adds those for the linters, for fuzzing, and for the tests that are otherwise skipped
# make demo     runs the ship detector on every target, and a game on the FPGA
# make test     runs the tests; T=word runs those whose name contains it
# make lint     runs the formatters' checks and the linters
# make install  installs under PREFIX, within DESTDIR; make dist and make deb pack the source and the program
# docs/testing.md has the slow checks: test-corpus, test-sanitized, test-threads, fuzz, check-cross and bench

PACKAGES := build-essential flex bison clang llvm-dev libjansson-dev libcunit1-dev libstb-dev libtiff-dev libgmp-dev python3-jsonschema cmake
MORE_PACKAGES = clang-format clang-tidy shellcheck flake8 mypy python3-numpy libclang-rt-dev chromium fonts-dejavu-core \
    qemu-user $(if $(filter x86_64,$(shell uname -m)),gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

BUILD ?= build
PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/^.define VERSION "\(.*\)"/\1/p' compiler/main.c)
LLVM_CONFIG ?= llvm-config
CLANG ?= clang
FUZZ_SECONDS ?= 600
CFLAGS ?= -O2 -g
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(JOBS))

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
    -Wno-missing-field-initializers
# Contraction is off so that folded weights are the same bytes on every host.
LANGUAGE = -std=c11 -D_GNU_SOURCE -ffp-contract=off -I. -I$(BUILD) -isystem $(LLVM_INCLUDE)
# Looked up on first use, which is after `make setup` has installed LLVM.
LLVM_INCLUDE = $(eval LLVM_INCLUDE := $$(shell $(LLVM_CONFIG) --includedir))$(LLVM_INCLUDE)
LIBRARIES = $(shell $(LLVM_CONFIG) --ldflags --libs) -ljansson -lstb -ltiff -lgmp -lm -ldl -pthread

find = $(sort $(shell find $(wildcard $(1)) /dev/null -type f $(2)))
FOLDERS := compiler sim codegen frontend passes ir support
# Folders named `device` hold C that is compiled for a chip or its virtual board, never into tilec.
SOURCES := $(call find,$(FOLDERS),-name '*.c' -not -path '*/device/*') $(wildcard runtime/*.c)
TEST_SOURCES := $(call find,tests,-name '*.c' -not -path '*/device/*' -not -path 'tests/fuzz/*')
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
EMBEDDED := $(call find,chips runtime compiler/report/assets) $(call find,sim,-path '*/device/*')
PARSERS := $(patsubst %.y,$(BUILD)/%.tab.c,$(call find,$(FOLDERS),-name '*.y'))
SCANNERS := $(patsubst %.l,$(BUILD)/%.lex.c,$(call find,$(FOLDERS),-name '*.l'))
GENERATED := $(PARSERS) $(SCANNERS)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(GENERATED:.c=.o) $(BUILD)/embedded_files.o
ALL_BUT_MAIN := $(filter-out $(BUILD)/compiler/main.o,$(OBJECTS))

.PHONY: all setup setup-all demo programs test test-corpus test-sanitized test-threads fuzz check-cross bench install \
    uninstall dist deb lint format clean FORCE
.SECONDARY: $(GENERATED)
.DELETE_ON_ERROR:

all: $(BUILD)/tilec

# In `make setup test`, nothing is built until the packages are there.
AFTER_SETUP := $(filter setup setup-all,$(MAKECMDGOALS))

setup:
	@support/install-packages.sh $(PACKAGES)

setup-all: setup
	@support/install-packages.sh $(MORE_PACKAGES)

$(BUILD)/tilec: $(OBJECTS)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/run-tests: $(TEST_SOURCES:%.c=$(BUILD)/%.o) $(ALL_BUT_MAIN)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcunit $(LIBRARIES)

$(BUILD)/fuzzer: $(FUZZ_SOURCES:%.c=$(BUILD)/%.o) $(ALL_BUT_MAIN)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/%.o: %.c | $(GENERATED) $(AFTER_SETUP)
	@echo "CC   $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: $(BUILD)/%.c | $(GENERATED) $(AFTER_SETUP)
	@echo "CC   $<"
	@$(CC) $(LANGUAGE) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.tab.c: %.y | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@bison -Wall -Werror --defines=$(@:.c=.h) -o $@ $<

$(BUILD)/%.lex.c: %.l | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@flex --header-file=$(@:.c=.h) -o $@ $<

# Rewritten only when the list of files changes, so that a deleted file leaves the binary too.
$(BUILD)/embedded_files.c: FORCE
	@mkdir -p $(@D)
	@support/embed.sh $(EMBEDDED) > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/embedded_files.o: $(EMBEDDED)

demo: $(BUILD)/tilec
	@examples/demo.sh $(BUILD)/tilec $(BUILD)/demo

programs: $(BUILD)/tilec $(BUILD)/run-tests
run_tests = TILEC=$(1)/tilec $(1)/run-tests --jobs $(JOBS)

test: programs
	@$(call run_tests,$(BUILD)) $(T)

test-corpus: programs
	@$(call run_tests,$(BUILD)) --slow $(T)

# Each of these has a build of its own. A finding aborts, so that no test takes it for a refusal. Leaks are not looked
# for: tilec keeps what it has built until it exits. Recording where each block was allocated would slow LLVM down.
# Warnings are left to the ordinary build, since at -O1 GCC gives false ones.
SANITIZED := -O1 -g1 -Wno-error -fno-omit-frame-pointer -fno-sanitize-recover=all
ADDRESS_CHECKS := $(SANITIZED) -fsanitize=address,undefined,float-cast-overflow -DADDRESS_SANITIZER
test-sanitized fuzz: export ASAN_OPTIONS := abort_on_error=1:detect_leaks=0:malloc_context_size=0:quarantine_size_mb=64
test-sanitized fuzz: export UBSAN_OPTIONS := abort_on_error=1:print_stacktrace=1
test-threads: export TSAN_OPTIONS := abort_on_error=1:halt_on_error=1

test-sanitized:
	@$(MAKE) BUILD=$(BUILD)/address CFLAGS="$(ADDRESS_CHECKS)" programs
	@$(call run_tests,$(BUILD)/address) $(T)

# A function is chosen among its clones before the thread sanitizer has started, so there are none.
test-threads:
	@$(MAKE) BUILD=$(BUILD)/thread CFLAGS="$(SANITIZED) -fsanitize=thread '-Dtarget_clones(...)='" programs
	@$(call run_tests,$(BUILD)/thread) threads_test

# Unlike GCC's, clang's check of pointers also objects to NULL + 0, which is how every empty list here ends.
fuzz: $(BUILD)/tilec
	@$(MAKE) BUILD=$(BUILD)/fuzz CC="$(CLANG)" \
	    CFLAGS="$(ADDRESS_CHECKS) -fno-sanitize=pointer-overflow -fsanitize=fuzzer-no-link" $(BUILD)/fuzz/fuzzer
	@tests/fuzz/run.sh $(BUILD)/tilec $(BUILD)/fuzz $(FUZZ_SECONDS) $(JOBS) $(T)

check-cross: $(BUILD)/tilec
	TILEC=$(BUILD)/tilec tests/cross/check.sh

bench: $(BUILD)/tilec
	TILEC=$(BUILD)/tilec bench/run.sh $(B)

$(BUILD)/tilec.1: packaging/man-page.sh $(BUILD)/tilec
	@$^ > $@

install: $(BUILD)/tilec $(BUILD)/tilec.1
	install -D $(BUILD)/tilec "$(DESTDIR)$(PREFIX)/bin/tilec"
	install -D -m 644 $(BUILD)/tilec.1 "$(DESTDIR)$(PREFIX)/share/man/man1/tilec.1"
	install -d "$(DESTDIR)$(PREFIX)/share/doc/tilec"
	cp -R README.md LICENSE docs examples "$(DESTDIR)$(PREFIX)/share/doc/tilec"

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/bin/tilec" "$(DESTDIR)$(PREFIX)/share/man/man1/tilec.1" \
	    "$(DESTDIR)$(PREFIX)/share/doc/tilec"

dist:
	git archive --prefix=tilec-$(VERSION)/ -o tilec-$(VERSION).tar.gz HEAD

deb: $(BUILD)/tilec
	rm -rf $(BUILD)/deb
	$(MAKE) -s install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb/debian/tilec
	packaging/deb.sh $(BUILD)/deb $(VERSION)

ALL_FOLDERS := $(FOLDERS) packaging runtime tests bench examples
FORMATTED := $(call find,$(ALL_FOLDERS),-name '*.[ch]') $(call find,$(ALL_FOLDERS),\( -name '*.cpp' -o -name '*.mlu' \))
PYTHON := $(call find,$(ALL_FOLDERS),-name '*.py')
TIDIED := $(patsubst %,$(BUILD)/%.tidy,$(filter %.c,$(FORMATTED)))

lint: $(TIDIED) | $(AFTER_SETUP)
	@clang-format --dry-run --Werror $(FORMATTED)
	shellcheck .ci/run $(call find,$(ALL_FOLDERS),-name '*.sh')
	$(if $(PYTHON),flake8 $(PYTHON) && mypy --strict --ignore-missing-imports $(PYTHON))

# Device code is checked with the flags in its folder's compile_flags.txt, where there is one.
$(BUILD)/%.c.tidy: %.c .clang-tidy | $(GENERATED) $(AFTER_SETUP)
	@echo "TIDY $<"
	@mkdir -p $(@D)
	@clang-tidy --quiet $< $(if $(wildcard $(<D)/compile_flags.txt),,-- $(LANGUAGE) $(WARNINGS)) 2>$@.log || \
	    { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	@clang-format -i $(FORMATTED)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(patsubst %.c,$(BUILD)/%.d,$(TEST_SOURCES) $(FUZZ_SOURCES))
