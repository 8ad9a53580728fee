apiVersion: v2
name: canal-operator
description: Streams MySQL's changes to Canal's clients, with no ZooKeeper.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
