# The life of a job of each built-in described kind.
name: A JobSet is held, admitted with its flavor on every pod set, evicted, restored and finished
config: {integrations: {frameworks: [jobset.x-k8s.io/jobset]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20}}, stop: Hold}
steps:
- create:
    jobSet: a
    queue: q
    spec:
      suspend: true
      replicatedJobs:
      - {name: driver, template: {spec: {template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}}}
      - {name: workers, replicas: 2, template: {spec: {parallelism: 3, template: *pod}}}
    then: {is: waiting, workload: {spec: {podSets: [{name: driver, count: 1}, {name: workers, count: 6}]}}}
- patch: {queue: q, stop: None}
- expect:
  - jobSet: a
    is: running
    spec:
      replicatedJobs:
      - {template: {spec: {template: &placed {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}}}}
      - {template: {spec: {template: *placed}}}
  - {queue: q, usage: {spot/cpu: 7}}
- patch: {jobSet: a, status: {replicatedJobsStatus: [{name: driver, active: 1, ready: 1}, {name: workers, active: 2, ready: 2}]}, then: {conditions: {PodsReady: [True]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{jobSet: a, is: stopping}, {queue: q, usage: {spot/cpu: 7}}]
- patch: {jobSet: a, status: {replicatedJobsStatus: []}, then: {is: queued, restored: true}}
- patch: {queue: q, stop: None}
- expect: {jobSet: a, is: running}
- patch: {jobSet: a, status: {replicatedJobsStatus: [{name: workers, active: 1, succeeded: 1}]}}
- expect: {queue: q, usage: {spot/cpu: 4}}
- patch: {jobSet: a, status: {conditions: [{type: Completed, status: "True", message: all done}]}, then: {conditions: {Finished: [True, Succeeded, all done]}}}
- expect: {queue: q, usage: {spot/cpu: 0}}
---
name: An MPIJob is held, admitted with its flavor on every pod set, evicted, restored and finished
config: {integrations: {frameworks: [kubeflow.org/mpijob]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20}}, stop: Hold}
steps:
- create:
    mpiJob: a
    queue: q
    spec:
      runPolicy: {suspend: true, cleanPodPolicy: Running}
      mpiReplicaSpecs:
        Worker: {replicas: 2, template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}
        Launcher: {template: *pod}
    then: {is: waiting, workload: {spec: {podSets: [{name: launcher, count: 1}, {name: worker, count: 2}]}}}
- patch: {queue: q, stop: None}
- expect:
  - mpiJob: a
    is: running
    spec:
      mpiReplicaSpecs:
        Worker: {template: &placed {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}}
        Launcher: {template: *placed}
  - {queue: q, usage: {spot/cpu: 3}}
- patch: {mpiJob: a, status: {replicaStatuses: {Worker: {active: 2}}, conditions: [{type: Running, status: "True"}]}, then: {conditions: {PodsReady: [True]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{mpiJob: a, is: stopping}, {queue: q, usage: {spot/cpu: 3}}]
- patch: {mpiJob: a, status: {replicaStatuses: {Worker: {active: 0}}, conditions: []}, then: {is: queued, restored: true}}
- patch: {queue: q, stop: None}
- expect: {mpiJob: a, is: running}
- patch: {mpiJob: a, status: {conditions: [{type: Succeeded, status: "True"}]}, then: {conditions: {Finished: [True, Succeeded]}}}
- expect: {queue: q, usage: {spot/cpu: 0}}
---
name: A PyTorchJob is held, admitted with its flavor on every pod set, evicted, restored and finished
config: {integrations: {frameworks: [kubeflow.org/pytorchjob]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20}}, stop: Hold}
steps:
- create:
    pyTorchJob: a
    queue: q
    spec:
      runPolicy: {suspend: true, cleanPodPolicy: Running}
      pytorchReplicaSpecs:
        Worker: {replicas: 2, template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}
        Master: {template: *pod}
    then: {is: waiting, workload: {spec: {podSets: [{name: master, count: 1}, {name: worker, count: 2}]}}}
- patch: {queue: q, stop: None}
- expect:
  - pyTorchJob: a
    is: running
    spec:
      pytorchReplicaSpecs:
        Worker: {template: &placed {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}}
        Master: {template: *placed}
  - {queue: q, usage: {spot/cpu: 3}}
- patch: {pyTorchJob: a, status: {replicaStatuses: {Worker: {active: 2}}, conditions: [{type: Running, status: "True"}]}, then: {conditions: {PodsReady: [True]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{pyTorchJob: a, is: stopping}, {queue: q, usage: {spot/cpu: 3}}]
- patch: {pyTorchJob: a, status: {replicaStatuses: {Worker: {active: 0}}, conditions: []}, then: {is: queued, restored: true}}
- patch: {queue: q, stop: None}
- expect: {pyTorchJob: a, is: running}
- patch: {pyTorchJob: a, status: {conditions: [{type: Failed, status: "True"}]}, then: {conditions: {Finished: [True, Failed]}}}
- expect: {queue: q, usage: {spot/cpu: 0}}
---
name: A RayCluster is held, admitted with its flavor on every pod set, evicted, restored and deleted
config: {integrations: {frameworks: [ray.io/raycluster]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20}}, stop: Hold}
steps:
- create:
    rayCluster: a
    queue: q
    spec:
      suspend: true
      headGroupSpec: {template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}
      workerGroupSpecs: [{groupName: tpu, replicas: 2, numOfHosts: 2, template: *pod}]
    then: {is: waiting, workload: {spec: {podSets: [{name: head, count: 1}, {name: tpu, count: 4}]}}}
- patch: {queue: q, stop: None}
- expect:
  - rayCluster: a
    is: running
    spec:
      headGroupSpec: {template: &placed {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}}
      workerGroupSpecs: [{template: *placed}]
  - {queue: q, usage: {spot/cpu: 5}}
- patch: {rayCluster: a, status: {state: ready}, then: {conditions: {PodsReady: [True]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{rayCluster: a, is: stopping}, {queue: q, usage: {spot/cpu: 5}}]
- patch: {rayCluster: a, status: {state: suspended}, then: {is: queued, restored: true}}
- patch: {queue: q, stop: None}
- expect: {rayCluster: a, is: running}
- delete: {rayCluster: a}
- expect: {queue: q, usage: {spot/cpu: 0}}
---
name: A RayJob and its submitter are held, admitted with their flavor on every pod set, evicted, restored and finished
config: {integrations: {frameworks: [ray.io/rayjob]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20, memory: 1Gi}}, stop: Hold}
steps:
- create:
    rayJob: a
    queue: q
    spec:
      suspend: true
      shutdownAfterJobFinishes: true
      rayClusterSpec:
        headGroupSpec: {template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}
        workerGroupSpecs: [{groupName: tpu, replicas: 2, numOfHosts: 2, template: *pod}]
    then: {is: waiting, workload: {spec: {podSets: [{name: head, count: 1}, {name: tpu, count: 4}, {name: submitter, count: 1}]}}}
- patch: {queue: q, stop: None}
- expect:
  - rayJob: a
    is: running
    spec:
      rayClusterSpec:
        headGroupSpec: {template: &placed {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}}
        workerGroupSpecs: [{template: *placed}]
      submitterPodTemplate: {spec: {nodeSelector: {pool: spot}, containers: [{name: ray-job-submitter, image: app}]}}
  - {queue: q, usage: {spot/cpu: 5500m}}
- patch: {rayJob: a, status: {jobDeploymentStatus: Running, rayClusterStatus: {state: ready}}, then: {conditions: {PodsReady: [True]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{rayJob: a, is: stopping}, {queue: q, usage: {spot/cpu: 5500m}}]
- patch: {rayJob: a, status: {jobDeploymentStatus: Suspended, rayClusterStatus: null}, then: {is: queued, restored: true}}
- patch: {queue: q, stop: None}
- expect: {rayJob: a, is: running}
- patch: {rayJob: a, status: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}, then: {conditions: {Finished: [True, Succeeded]}}}
- expect: {queue: q, usage: {spot/cpu: 0}}
---
name: A RayService is held, admitted with its flavor on every pod set, evicted, restored and deleted
config: {integrations: {frameworks: [ray.io/rayservice]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20}}, stop: Hold}
steps:
- create:
    rayService: a
    queue: q
    spec:
      suspend: true
      rayClusterConfig:
        suspend: true
        headGroupSpec: {template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}
        workerGroupSpecs: [{groupName: tpu, replicas: 2, numOfHosts: 2, template: *pod}]
    then: {is: waiting, workload: {spec: {podSets: [{name: head, count: 1}, {name: tpu, count: 4}]}}}
- patch: {queue: q, stop: None}
- expect:
  - rayService: a
    is: running
    spec:
      rayClusterConfig:
        headGroupSpec: {template: &placed {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}}
        workerGroupSpecs: [{template: *placed}]
  - {queue: q, usage: {spot/cpu: 5}}
- patch: {rayService: a, status: {conditions: [{type: Ready, status: "True"}]}, then: {conditions: {PodsReady: [True]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{rayService: a, is: stopping}, {queue: q, usage: {spot/cpu: 5}}]
- patch: {rayService: a, status: {conditions: [{type: Ready, status: "False"}]}, then: {is: queued, restored: true}}
- patch: {queue: q, stop: None}
- expect: {rayService: a, is: running}
- delete: {rayService: a}
- expect: {queue: q, usage: {spot/cpu: 0}}
---
name: An AppWrapper is held, admitted with its flavor on every pod set, evicted, restored and finished
config: {integrations: {frameworks: [workload.codeflare.dev/appwrapper]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20}}, stop: Hold}
steps:
- create:
    appWrapper: a
    queue: q
    spec:
      suspend: true
      components:
      - template: &service {apiVersion: v1, kind: Service}
      - template: &job {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}}
      - template: &other {apiVersion: example.com/v1, kind: Other, spec: {pods: *pod}}
        podSets: [{path: template.spec.pods, replicas: 3}]
    then: {is: waiting, workload: {spec: {podSets: [{name: a-0, count: 2}, {name: a-1, count: 3}]}}}
- patch: {queue: q, stop: None}
- expect:
  - appWrapper: a
    is: running
    spec:
      components:
      - {template: {$exactly: *service}, podSetInfos: null}
      - {template: {$exactly: *job}, podSetInfos: &placed [{nodeSelector: {pool: spot}, tolerations: [{key: spot}]}]}
      - {template: {$exactly: *other}, podSetInfos: *placed}
  - {queue: q, usage: {spot/cpu: 5}}
- patch: {appWrapper: a, status: {conditions: [{type: QuotaReserved, status: "True"}, {type: PodsReady, status: "True"}]}, then: {conditions: {PodsReady: [True]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{appWrapper: a, is: stopping}, {queue: q, usage: {spot/cpu: 5}}]
- patch: {appWrapper: a, status: {conditions: [{type: QuotaReserved, status: "False"}]}, then: {is: queued, restored: true}}
- patch: {queue: q, stop: None}
- expect: {appWrapper: a, is: running}
- patch: {appWrapper: a, status: {phase: Succeeded}, then: {conditions: {Finished: [True, Succeeded]}}}
- expect: {queue: q, usage: {spot/cpu: 0}}
---
name: A TrainJob is held, admitted with its flavor on every pod set, evicted, restored and finished
config: {integrations: {frameworks: [trainer.kubeflow.org/trainjob]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20}}, stop: Hold}
- clusterTrainingRuntime: torch
  spec:
    mlPolicy: {numNodes: 1, torch: {}}
    template:
      spec:
        replicatedJobs:
        - {name: fetch, template: {spec: {template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}}}
        - name: node
          template:
            metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
            spec: {template: {spec: {containers: [{name: node}]}}}
steps:
- create:
    trainJob: a
    queue: q
    spec:
      suspend: true
      runtimeRef: {name: torch}
      trainer: {numNodes: 3, resourcesPerNode: {requests: {cpu: 2}}}
    then: {is: waiting, workload: {spec: {podSets: [{name: fetch, count: 1}, {name: node, count: 3}]}}}
- patch: {queue: q, stop: None}
- expect:
  - trainJob: a
    is: running
    spec:
      runtimePatches:
      - manager: kueue.x-k8s.io/manager
        trainingRuntimeSpec:
          template:
            spec:
              replicatedJobs:
              - {name: fetch, template: {spec: {template: &placed {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}}}}
              - {name: node, template: {spec: {template: *placed}}}
  - {queue: q, usage: {spot/cpu: 7}}
- patch: {trainJob: a, status: {jobsStatus: [{name: fetch, active: 1, ready: 1}, {name: node, active: 1, ready: 1}]}, then: {conditions: {PodsReady: [True]}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: [{trainJob: a, is: stopping}, {queue: q, usage: {spot/cpu: 7}}]
- patch: {trainJob: a, status: {jobsStatus: []}, then: {is: queued, spec: {runtimePatches: [{trainingRuntimeSpec: {template: {spec: {$exactly: {}}}}}]}}}
- patch: {queue: q, stop: None}
- expect: {trainJob: a, is: running}
- manager: restart-writes-nothing
- patch: {trainJob: a, status: {conditions: [{type: Complete, status: "True"}]}, then: {conditions: {Finished: [True, Succeeded]}}}
- expect: {queue: q, usage: {spot/cpu: 0}}
---
name: TFJobs, XGBoostJobs, PaddleJobs and JAXJobs go through the same life
config: {integrations: {frameworks: [kubeflow.org/tfjob, kubeflow.org/xgboostjob, kubeflow.org/paddlejob, kubeflow.org/jaxjob]}}
objects:
- {flavor: spot, nodeLabels: {pool: spot}, spec: {tolerations: [{key: spot, operator: Exists}]}}
- {queue: q, quota: {spot: {cpu: 20}}, stop: Hold}
steps:
- create:
  - {tfJob: tf, queue: q, then: waiting, spec: {runPolicy: {suspend: true, cleanPodPolicy: Running}, tfReplicaSpecs: {Worker: {replicas: 2, template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}}}}
  - {xgboostJob: xgb, queue: q, then: waiting, spec: {runPolicy: {suspend: true, cleanPodPolicy: Running}, xgbReplicaSpecs: {Worker: {replicas: 2, template: *pod}}}}
  - {paddleJob: paddle, queue: q, then: waiting, spec: {runPolicy: {suspend: true, cleanPodPolicy: Running}, paddleReplicaSpecs: {Worker: {replicas: 2, template: *pod}}}}
  - {jaxJob: jax, queue: q, then: waiting, spec: {runPolicy: {suspend: true, cleanPodPolicy: Running}, jaxReplicaSpecs: {Worker: {replicas: 2, template: *pod}}}}
- patch: {queue: q, stop: None}
- expect:
  - {tfJob: tf, is: running, spec: {tfReplicaSpecs: {Worker: {template: &placed {spec: {nodeSelector: {pool: spot}, tolerations: [{key: spot}]}}}}}}
  - {xgboostJob: xgb, is: running, spec: {xgbReplicaSpecs: {Worker: {template: *placed}}}}
  - {paddleJob: paddle, is: running, spec: {paddleReplicaSpecs: {Worker: {template: *placed}}}}
  - {jaxJob: jax, is: running, spec: {jaxReplicaSpecs: {Worker: {template: *placed}}}}
  - {queue: q, usage: {spot/cpu: 8}}
- patch: {queue: q, stop: HoldAndDrain}
- expect:
  - {tfJob: tf, is: queued, restored: true}
  - {xgboostJob: xgb, is: queued, restored: true}
  - {paddleJob: paddle, is: queued, restored: true}
  - {jaxJob: jax, is: queued, restored: true}
- patch: {queue: q, stop: None}
- expect: {queue: q, usage: {spot/cpu: 8}}
- patch:
  - {tfJob: tf, status: &succeeded {conditions: [{type: Succeeded, status: "True"}]}, then: finished}
  - {xgboostJob: xgb, status: *succeeded, then: finished}
  - {paddleJob: paddle, status: *succeeded, then: finished}
  - {jaxJob: jax, status: *succeeded, then: finished}
- expect: {queue: q, usage: {spot/cpu: 0}}
