# docs/testing.md describes these targets. Each finds or installs what it needs.

SHELL := bash
.DEFAULT_GOAL := dist
.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: dist images test quick lint format long clean servers

tool = $(or $(shell e2e/bin/tool $(1)),$(error $(1) is missing))

export JAVA_HOME := $(call tool,jdk)
export PATH := $(JAVA_HOME)/bin:$(PATH):$(call tool,maven)/bin

MVN := mvn --batch-mode --no-transfer-progress
PACKAGE := $(MVN) --quiet --also-make package -Dmaven.test.skip \
	dependency:build-classpath -DincludeScope=runtime -Dmdep.outputFile=target/classpath

dist: target/runtime/release
	$(PACKAGE) --projects worker
	packaging/assemble worker dist

target/runtime/release: packaging/runtime $(JAVA_HOME)/release
	packaging/runtime target/runtime

test: servers lint dist
	$(MVN) test -DexcludedGroups=cluster,long

quick:
	$(MVN) test -DexcludedGroups=server,cluster,long

# The compiler's checks run only on what it compiles, so this starts clean.
lint:
	$(MVN) --quiet -Plint,bench clean:clean@classes spotless:check test-compile
	$(call tool,shellcheck)/bin/shellcheck $$(grep -rlE '^#!.*sh$$' .ci e2e/bin packaging)

format:
	$(MVN) --quiet -Pbench spotless:apply

long: servers dist
	$(MVN) test -Dgroups=long -DexcludedGroups=cluster

servers:
	e2e/bin/packages servers

clean:
	$(MVN) --quiet -Pbench clean
	rm -rf dist

# docs/performance.md gives the method and these settings.
SIZE ?= 1
ROUNDS ?= 3
WORKLOADS ?= bulk,small
READERS ?= drain,canal-serial,canal-parallel,tcp

.PHONY: bench
bench: servers dist
	$(PACKAGE) -Pbench --projects e2e/bench/canal,e2e/bench/debezium,e2e/bench/runner
	java -XX:+UseSerialGC -Xms1g -Xmx1g -XX:MaxDirectMemorySize=8g --sun-misc-unsafe-memory-access=allow \
		-Dcanal.root=. -Dbench.size=$(SIZE) -Dbench.rounds=$(ROUNDS) \
		-Dbench.workloads=$(WORKLOADS) -Dbench.readers=$(READERS) \
		-cp e2e/bench/runner/target/classes:$$(<e2e/bench/runner/target/classpath) canal.bench.Bench
