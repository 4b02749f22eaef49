# Every replica reports the queues; these rules read the one that decides.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: sluice
  namespace: sluice-system
spec:
  groups:
  - name: sluice
    rules:
    - alert: SluiceNoLeader
      expr: absent(sluice_leader == 1)
      for: 2m
      labels: {severity: critical}
      annotations:
        summary: No Sluice replica leads, or none can be scraped.
        description: Without a leader nothing is admitted. Look at the manager's pods and their logs.

    - alert: SluiceQueueFrozen
      expr: |
        max by (cluster_queue) (sluice_cluster_queue_state{state="Frozen", replica_role!="follower"}) == 1
        unless on (cluster_queue) kueue_cluster_queue_status{status="terminating", replica_role!="follower"} == 1
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: ClusterQueue {{ $labels.cluster_queue }} is Frozen.
        description: It neither admits nor lends. `kubectl get clusterqueues -o wide` shows the cause.

    - alert: SluiceQueueStuckTerminating
      expr: max by (cluster_queue) (kueue_cluster_queue_status{status="terminating", replica_role!="follower"}) == 1
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: ClusterQueue {{ $labels.cluster_queue }} was deleted over an hour ago.
        description: It waits for its admitted Workloads. Its stopPolicy HoldAndDrain would evict them.

    # The core has already allowed for the pods' grace period, and a minute more.
    - alert: SluiceSlotStuck
      expr: max by (namespace, policy) (sluice_concurrency_stuck_jobs{replica_role!="follower"}) > 0
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: A job that should have stopped still holds a slot (namespace "{{ $labels.namespace }}", policy "{{ $labels.policy }}").
        description: A node may be down. `kubectl get concurrencygroups -A -o yaml` shows the job as Stuck.

    # Quotas are exact, but their sums here are floats: hence the margin.
    - alert: SluiceCohortOvercommitted
      expr: |
        sum by (root_cohort, flavor, resource) (
          kueue_cluster_queue_resource_reservation{replica_role!="follower"}
            * on (instance, cluster_queue) group_left (root_cohort) kueue_cluster_queue_info{root_cohort!=""}
        ) > 1.000000001 * sum by (root_cohort, flavor, resource) (
          kueue_cluster_queue_nominal_quota{replica_role!="follower"}
            * on (instance, cluster_queue) group_left (root_cohort) kueue_cluster_queue_info
          or sluice_cohort_nominal_quota{replica_role!="follower"}
            * on (instance, cohort) group_left (root_cohort) kueue_cohort_info
        )
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: Cohort {{ $labels.root_cohort }} holds more {{ $labels.resource }} of {{ $labels.flavor }} than it owns.
        description: A quota was lowered, or a lender left. Nothing is evicted, and new work waits for usage to fall.

    - alert: SluiceWorkWaitsBesideIdleQuota
      expr: |
        sum by (cluster_queue) (kueue_pending_workloads{replica_role!="follower"}) > 0
        and on (cluster_queue) sluice_cluster_queue_state{state="Active", replica_role!="follower"} == 1
        and on (cluster_queue) max by (cluster_queue) (
          sum by (cluster_queue, resource) (kueue_cluster_queue_resource_reservation{replica_role!="follower"})
          / (sum by (cluster_queue, resource) (kueue_cluster_queue_nominal_quota{replica_role!="follower"}) > 0)
        ) < 0.5
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: Work waits in ClusterQueue {{ $labels.cluster_queue }}, which uses under half of each quota.
        description: It may be too large, fit no flavor, or wait for lent quota. `kubectl get workloads -A -o wide` says which.
