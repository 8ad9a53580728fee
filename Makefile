# docs/testing.md describes these targets. Each finds or installs what it needs.

SHELL := bash
.DEFAULT_GOAL := dist
.DELETE_ON_ERROR:
.PHONY: dist images demo test test-classes unclustered cluster quick lint format generate long long-cluster evictions targets clean servers tools

tool = $(or $(shell e2e/bin/tool $(1)),$(error $(1) is missing))

export JAVA_HOME := $(call tool,jdk)
export PATH := $(JAVA_HOME)/bin:$(PATH):$(call tool,maven)/bin

MVN := mvn --batch-mode --no-transfer-progress
PACKAGE := $(MVN) --quiet --also-make package -Dmaven.test.skip \
	dependency:build-classpath -DincludeScope=runtime -Dmdep.outputFile=target/classpath
IN_CLUSTER := $(MVN) --projects e2e/suite --also-make test -Djvm=$(CURDIR)/e2e/cluster/bin/java

# TRAIN=no saves half a minute, and leaves a worker that starts more slowly.
TRAIN ?= yes

dist: target/runtime/release
	$(PACKAGE) --projects worker/app
	packaging/assemble worker dist
ifeq ($(TRAIN),yes)
	$(PACKAGE) --projects e2e/suite
	packaging/train
endif

images: dist
	$(PACKAGE) --projects operator
	packaging/image worker
	packaging/image operator

target/runtime/release: packaging/runtime $(JAVA_HOME)/release
	packaging/runtime target/runtime

demo: $(if $(filter none,$(shell e2e/cluster/provider)),dist,images)
	$(PACKAGE) --projects e2e/suite
	@e2e/cluster/bin/java -Dcanal.root=$(CURDIR) --sun-misc-unsafe-memory-access=allow \
		-cp "e2e/suite/target/classes:$$(<e2e/suite/target/classpath)" canal.e2e.demo.Demo

# JOBS=1 runs one target at a time. FORKS is the number of JVMs that share e2e/suite.
JOBS ?= 3
FORKS ?= 3

test:
	$(MAKE) --no-print-directory --jobs=$(JOBS) OVERLAP=yes images tools cluster lint unclustered

ifdef OVERLAP
cluster lint unclustered: images tools
# These two share one set of classes, so neither may have any left to compile.
cluster unclustered: test-classes
test-classes: images
# The lint has no timeouts, so it can live on the CPU time that the tests leave.
lint: NICE := nice -n 19
else
.NOTPARALLEL:
endif

# kubectl and the control plane live briefly, so they may spend memory to save collections.
unclustered cluster: export GOGC := 400

# These tests often wait for servers, so several run at once. Their workers end before the second JIT tier could pay.
unclustered: servers dist
	JAVA_OPTS=-XX:TieredStopAtLevel=1 $(MVN) test -DforkCount=2 -Dsuite.forks=$(FORKS) -DexcludedGroups=cluster,long,slow

cluster: images
	$(IN_CLUSTER) -Dgroups=cluster -DexcludedGroups=long -Dtest='canal/e2e/**/*Test' -Dsurefire.failIfNoSpecifiedTests=false

test-classes:
	$(MVN) --quiet test-compile

quick:
	$(MVN) --threads 2 test -DexcludedGroups=server,cluster,long

# The compiler's checks run only on what it compiles, so this starts clean. --quiet would hide their findings.
lint:
	$(NICE) $(MVN) -Plint,bench clean:clean@classes spotless:check test-compile
	$(call tool,shellcheck)/bin/shellcheck $$(grep -rlE '^#!.*sh$$' .ci e2e/bin e2e/cluster packaging)
	$(call tool,kubernetes)/bin/helm lint --quiet --strict --kube-version 1.34 charts/canal-operator

format:
	$(MVN) --quiet -Pbench spotless:apply

generate:
	$(MVN) --quiet --projects crds test -Dtest=GeneratedFilesTest -Dcanal.generate=true

long: servers dist
	$(MVN) test -Dgroups='long | slow' -DexcludedGroups=cluster

# The long fault run has a target of its own, `chaos`.
long-cluster: images targets
	$(IN_CLUSTER) -Dgroups='cluster & long' -Dtest='canal/e2e/cluster/*Test,*EvictionTest' -Dsurefire.failIfNoSpecifiedTests=false

evictions: images targets
	$(IN_CLUSTER) -Dtest='*EvictionTest' -Dsurefire.failIfNoSpecifiedTests=false

# The sinks' servers. Nothing can be downloaded in the cluster's network.
targets: servers
	for name in kafka rocketmq pulsar postgresql opensearch valkey; do e2e/bin/tool $$name >/dev/null || exit; done

servers:
	e2e/bin/packages servers

# A test installs what it lacks. This does the large ones beforehand, while the build leaves a core free.
tools: servers
	for name in mysql-8.4 kubernetes mysql-5.7 mysql-8.0 mysql-9.6 mariadb-11.8 mariadb-extras postgresql opensearch valkey; do \
		e2e/bin/tool $$name >/dev/null || exit; \
	done

clean:
	$(MVN) --quiet -Pbench clean
	rm -rf dist

# docs/testing.md describes these settings, and docs/performance.md the method.
SIZE ?= 1
ROUNDS ?= 3
SINK_WORKLOADS := mysql-write-only,mysql-bulk,mysql-large-update,mysql-large-delete,postgresql-copy,postgresql-changes,redis,opensearch,second-sink,verify
WORKLOADS ?= bulk,small,wide,filtered,tables,wider,latency,idle,snapshot,sinks
POD ?= yes
READERS ?= drain,canal-serial,canal-parallel,tcp,count,debezium,json,kafka,kafka-once,kafka-keys,envelopes,kafka-envelopes

.PHONY: bench
bench: servers $(if $(filter yes,$(POD)),images,dist)
	$(PACKAGE) -Pbench --projects e2e/bench/canal,e2e/bench/debezium,e2e/bench/runner
	java -XX:+UseSerialGC -Xms1g -Xmx1g -XX:MaxDirectMemorySize=8g --sun-misc-unsafe-memory-access=allow \
		-Dcanal.root=. -Dbench.size=$(SIZE) -Dbench.rounds=$(ROUNDS) \
		-Dbench.workloads=$(subst sinks,$(SINK_WORKLOADS),$(WORKLOADS)) -Dbench.readers=$(READERS) \
		-cp e2e/bench/runner/target/classes:$$(<e2e/bench/runner/target/classpath) canal.bench.Bench
ifeq ($(POD),yes)
	e2e/cluster/bin/java -XX:+UseSerialGC --sun-misc-unsafe-memory-access=allow \
		-Dcanal.root=$(CURDIR) -Dbench.size=$(SIZE) -Dbench.rounds=$(ROUNDS) \
		-cp e2e/bench/runner/target/classes:$$(<e2e/bench/runner/target/classpath) canal.bench.PodBench
endif

# docs/testing.md describes these settings. With no SEED it picks one, and prints it.
FAULTS ?= 200
LEASE ?= 4

.PHONY: chaos
chaos: images
	$(IN_CLUSTER) -Dtest='ChaosTest#theRequested*' -Dsurefire.failIfNoSpecifiedTests=false \
		-Dchaos.seed=$(SEED) -Dchaos.sinks=$(SINKS) -Dchaos.stores=$(STORES) -Dchaos.kinds=$(KINDS) -Dchaos.faults=$(FAULTS) -Dchaos.lease=$(LEASE)

# Seconds for each target, and the targets, which default to all.
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?=

.PHONY: fuzz
fuzz:
	$(MVN) --quiet -Pfuzz --projects worker/app --also-make package -DskipTests \
		dependency:build-classpath -Dmdep.outputFile=target/fuzz-classpath
	e2e/bin/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

.PHONY: bench-encoders
bench-encoders:
	$(PACKAGE) -Pbench --projects e2e/bench/encoders
	java -cp e2e/bench/encoders/target/classes:$$(<e2e/bench/encoders/target/classpath) org.openjdk.jmh.Main -prof gc

# The cases and the differential tests on every server and setting. `make test` runs a share of them.
.PHONY: matrix
matrix: servers dist
	JAVA_OPTS=-XX:TieredStopAtLevel=1 $(MVN) test -DforkCount=2 -Dcanal.matrix=full -DexcludedGroups=cluster,long -Dsurefire.failIfNoSpecifiedTests=false \
		-Dtest='DdlDifferentialTest,OddSpellingsTest,ConnectErrorsTest,RandomValuesTest,ServerCharacterSetsTest,canal/e2e/cases/*,canal/e2e/capture/*,canal/e2e/sink/mysql/*,UnderLoadTest,TableScanTest,DecodeTest'

# docs/performance.md gives the method.
DESTINATIONS ?= 500

.PHONY: bench-control
bench-control: target/runtime/release
	$(PACKAGE) -Pbench --projects e2e/bench/control
	packaging/assemble operator target/operator
	java -XX:+UseSerialGC -Dcanal.root=. -cp e2e/bench/control/target/classes:$$(<e2e/bench/control/target/classpath) \
		canal.bench.control.ControlBench $(DESTINATIONS)
