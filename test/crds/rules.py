"""Objects on each side of each validation rule. An error of None means that the server accepts it."""

NOW = "2025-01-01T00:00:00Z"
TEMPLATE = {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "1"}}}]}}
WORKLOAD_CLASS = {"group": "kueue.x-k8s.io", "kind": "WorkloadPriorityClass", "name": "high"}
POD_CLASS = {"group": "scheduling.k8s.io", "kind": "PriorityClass", "name": "high"}
RESERVED = {"admission": {"clusterQueue": "team", "podSetAssignments": [{"name": "main"}]}}


def condition(kind, status="True", reason="Because"):
    return {"conditions": [
        {"type": kind, "status": status, "reason": reason, "message": "", "lastTransitionTime": NOW}]}


def groups(covered=("cpu",), listed=("cpu",), flavors=("fast",), **quota):
    resources = [{"name": name, "nominalQuota": 4, **quota} for name in listed]
    return {"resourceGroups": [
        {"coveredResources": covered, "flavors": [{"name": name, "resources": resources} for name in flavors]}]}


def pods(**fields):
    return {"podSets": [{"template": TEMPLATE, **fields}]}


def required(*terms):
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def expression(operator, *values):
    return {"matchExpressions": [{"key": "zone", "operator": operator, "values": values}]}


def preferred(weight, term):
    return {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [
        {"weight": weight, "preference": term}]}}


def toleration(**fields):
    return {"tolerations": [fields]}


def quota_rules(kind, parent):
    joined = {parent: "org"}
    return [(kind, spec, error) for spec, error in [
        (groups(nominalQuota=0), None),
        (groups(nominalQuota="1.5Gi"), None),
        (groups(nominalQuota="12e-1"), None),
        (groups(nominalQuota=-1), "nominalQuota in body should be greater than or equal to 0"),
        (groups(nominalQuota="-1m"), "nominalQuota in body should match"),
        (groups(nominalQuota="4 cores"), "nominalQuota in body should match"),
        (groups(borrowingLimit=1, lendingLimit=1) | joined, None),
        (groups(borrowingLimit=-1) | joined, "borrowingLimit in body should be greater"),
        (groups(lendingLimit="-1") | joined, "lendingLimit in body should match"),
        (groups(borrowingLimit=1), f"need a {parent}"),
        (groups(lendingLimit=1), f"need a {parent}"),
        (groups(["cpu", "memory"], ["cpu", "memory"]), None),
        (groups(["cpu", "memory"], ["memory", "cpu"]), "exactly the coveredResources"),
        (groups(["cpu", "memory"], ["cpu"]), "exactly the coveredResources"),
        (groups(flavors=["fast", "fast"]), "Duplicate value"),
        (groups(flavors=[]), "at least 1 items"),
        (groups(flavors=["Fast"]), "name in body should match"),
        (groups(flavors=[f"f{i}" for i in range(64)]), None),
        (groups(flavors=[f"f{i}" for i in range(65)]), "at most 64 items"),
        ({parent: "Org"}, f"{parent} in body should match"),
        ({"fairSharing": {"weight": 0}}, None),
        ({"fairSharing": {"weight": "-0.5"}}, "weight in body should match"),
    ]]


# (kind, spec, error)
CREATES = quota_rules("ClusterQueue", "cohortName") + quota_rules("Cohort", "parentName") + [
    ("ClusterQueue", {"queueingStrategy": "StrictFIFO", "stopPolicy": "HoldAndDrain"}, None),
    ("ClusterQueue", {"queueingStrategy": "LIFO"}, "queueingStrategy: Unsupported value"),
    ("ClusterQueue", {"stopPolicy": "Drain"}, "stopPolicy: Unsupported value"),
    ("ClusterQueue", {"cohort": "org"}, 'unknown field "spec.cohort"'),
    ("ClusterQueue", {"namespaceSelector": expression("In", "a")}, None),
    ("ClusterQueue", {"namespaceSelector": expression("Gt", "1")}, "operator: Unsupported value"),
    ("ClusterQueue", {"flavorFungibility": {"whenCanBorrow": "TryNextFlavor", "preference": "PreemptionOverBorrowing"}},
     None),
    ("ClusterQueue", {"flavorFungibility": {"preference": "PreemptionOverBorrowing"}}, "preference needs both"),
    ("ClusterQueue", {"preemption": {"reclaimWithinCohort": "Any", "borrowWithinCohort": {"policy": "LowerPriority"}}},
     None),
    ("ClusterQueue", {"preemption": {"borrowWithinCohort": {"policy": "LowerPriority"}}},
     "needs a reclaimWithinCohort"),
    ("ClusterQueue", {"admissionChecksStrategy": {"admissionChecks": [{"name": "a", "onFlavors": ["f"]}]}}, None),
    ("ClusterQueue", {"admissionChecksStrategy": {"admissionChecks": []}}, "at least 1 items"),
    # What the manager cannot do must reach it, so that it can say so.
    ("ClusterQueue", {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}, None),
    ("ClusterQueue", {"concurrentAdmissionPolicy": {"migration": {"mode": "TryPreferredFlavors"}}}, None),
    ("Workload", pods(topologyRequest={"required": "rack"}), None),
    ("ResourceFlavor", {"topologyName": "racks", "nodeLabels": {"a": "b"}}, None),

    ("ResourceFlavor", {"topologyName": "racks"}, "needs at least one of nodeLabels"),
    ("ResourceFlavor", {"nodeLabels": {f"k{i}": "v" for i in range(8)}}, None),
    ("ResourceFlavor", {"nodeLabels": {f"k{i}": "v" for i in range(9)}}, "at most 8 items"),
    ("ResourceFlavor", {"nodeTaints": [{"key": "spot", "effect": "NoSchedule"}]}, None),
    ("ResourceFlavor", {"nodeTaints": [{"key": "spot", "effect": "Never"}]}, "effect: Unsupported value"),
    ("ResourceFlavor", toleration(operator="Exists"), None),
    ("ResourceFlavor", toleration(value="yes"), "no key needs operator Exists"),
    ("ResourceFlavor", toleration(key="spot", value="yes"), None),
    ("ResourceFlavor", toleration(key="spot", value="yes", operator="Exists"), "takes no value"),
    ("ResourceFlavor", toleration(key="spot", effect="NoExecute", tolerationSeconds=5), None),
    ("ResourceFlavor", toleration(key="spot", tolerationSeconds=5), "needs effect NoExecute"),
    ("ResourceFlavor", required(expression("In", "a"), expression("Gt", "4"), expression("Exists")), None),
    ("ResourceFlavor", required(), "at least 1 items"),
    ("ResourceFlavor", required(expression("In")), "In and NotIn need values"),
    ("ResourceFlavor", required(expression("Gt", "4", "5")), "Gt and Lt need exactly one"),
    ("ResourceFlavor", required(expression("Exists", "a")), "the rest take none"),
    ("ResourceFlavor", required({"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n"]}]}), None),
    ("ResourceFlavor", required({"matchFields": [{"key": "spec.zone", "operator": "In", "values": ["n"]}]}),
     "key: Unsupported value"),
    ("ResourceFlavor", preferred(100, expression("In", "a")), None),
    ("ResourceFlavor", preferred(101, expression("In", "a")), "less than or equal to 100"),
    ("ResourceFlavor", preferred(1, expression("In")), "In and NotIn need values"),

    ("Workload", {"podSets": []}, "at least 1 items"),
    ("Workload", {"podSets": [{"count": 1}]}, "template: Required value"),
    ("Workload", pods(count=0), None),
    ("Workload", pods(count=-1), "greater than or equal to 0"),
    ("Workload", pods(count=2, minCount=2), None),
    ("Workload", pods(count=2, minCount=3), "minCount: Invalid value"),
    ("Workload", pods() | {"priority": 1, "priorityClassRef": POD_CLASS}, None),
    ("Workload", pods() | {"priorityClassRef": POD_CLASS}, "is required with priorityClassRef"),
    ("Workload", pods() | {"priority": 1, "priorityClassRef": POD_CLASS | {"group": "kueue.x-k8s.io"}}, "is in group"),
    ("Workload", pods() | {"maximumExecutionTimeSeconds": 0}, "greater than or equal to 1"),

    ("AdmissionCheck", {"controllerName": "x", "parameters": {"apiGroup": "a.b", "kind": "Cfg", "name": "c"}}, None),
    ("AdmissionCheck", {"controllerName": "x", "parameters": {"name": "c"}}, "kind: Required value"),
    ("AdmissionCheck", {}, "controllerName: Required value"),
]

BIGGER = {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "64"}}}]}}
QUEUED = pods() | {"queueName": "a", "priority": 1, "priorityClassRef": WORKLOAD_CLASS}
BY_POD_CLASS = QUEUED | {"priorityClassRef": POD_CLASS}
RACKS = {"topologyName": "racks", "nodeLabels": {"a": "b"}}
FIXED = "cannot change while quota is reserved"

# (kind, spec, status, merge patch, error)
UPDATES = [
    ("LocalQueue", {"clusterQueue": "a"}, None, {"spec": {"stopPolicy": "Hold"}}, None),
    ("LocalQueue", {"clusterQueue": "a"}, None, {"spec": {"clusterQueue": "b"}}, "is immutable"),
    ("AdmissionCheck", {"controllerName": "a"}, None, {"spec": {"controllerName": "b"}}, "is immutable"),
    ("AdmissionCheck", {"controllerName": "a"}, None, {"status": condition("Active")}, None),
    ("AdmissionCheck", {"controllerName": "a"}, None, {"status": condition("Active", "Yes")}, "Unsupported value"),
    ("ResourceFlavor", {"nodeLabels": {"a": "b"}}, None, {"spec": {"nodeLabels": {"a": "c"}}}, None),
    ("ResourceFlavor", RACKS, None, {"spec": {"nodeTaints": [{"key": "k", "effect": "NoSchedule"}]}}, None),
    ("ResourceFlavor", RACKS, None, {"spec": {"nodeLabels": {"a": "c"}}}, "cannot change once"),
    ("ResourceFlavor", RACKS, None, {"spec": toleration(key="spot")}, "cannot change once"),
    ("ResourceFlavor", RACKS, None, {"spec": {"topologyName": None}}, "cannot change once"),
    ("ClusterQueue", {}, None, {"status": {"state": "Frozen"}}, None),
    ("ClusterQueue", {}, None, {"status": {"state": "Thawed"}}, "state: Unsupported value"),

    ("Workload", QUEUED, None, {"spec": pods(template=BIGGER, count=2) | {"queueName": "b"}}, None),
    ("Workload", QUEUED, None, {"spec": {"priorityClassRef": POD_CLASS}}, None),
    ("Workload", QUEUED, RESERVED, {"spec": {"active": False, "priority": 9}}, None),
    ("Workload", QUEUED, RESERVED, {"metadata": {"finalizers": None, "labels": {"a": "b"}}}, None),
    ("Workload", QUEUED, RESERVED, {"spec": pods()}, None),
    ("Workload", QUEUED, RESERVED, {"spec": pods(count=2)}, FIXED),
    ("Workload", QUEUED, RESERVED, {"spec": pods(template=BIGGER)}, FIXED),
    ("Workload", QUEUED, RESERVED, {"spec": {"podSets": None}}, FIXED),
    ("Workload", QUEUED, RESERVED, {"spec": {"queueName": "b"}}, FIXED),
    ("Workload", QUEUED, RESERVED, {"spec": {"queueName": None}}, FIXED),
    ("Workload", QUEUED, RESERVED, {"spec": {"priorityClassRef": {"name": "low"}}}, None),
    ("Workload", QUEUED, RESERVED, {"spec": {"priorityClassRef": POD_CLASS}}, "only from one"),
    ("Workload", QUEUED, RESERVED, {"spec": {"priorityClassRef": None}}, "only from one"),
    ("Workload", BY_POD_CLASS, RESERVED, {"spec": {"active": False}}, None),
    ("Workload", BY_POD_CLASS, RESERVED, {"spec": {"priorityClassRef": {"name": "low"}}}, "only from one"),
    ("Workload", QUEUED, RESERVED, {"spec": {"maximumExecutionTimeSeconds": 5}}, None),
    ("Workload", QUEUED, RESERVED | condition("Admitted"), {"spec": {"maximumExecutionTimeSeconds": 5}},
     "cannot change while the Workload is admitted"),
    ("Workload", QUEUED, RESERVED, {"status": {"admission": None}}, None),
    ("Workload", QUEUED, None, {"status": {"admission": {"podSetAssignments": []}}}, "one assignment for each"),
    ("Workload", QUEUED, None, {"status": condition("sluice.dev/Preempting")}, None),
    ("Workload", QUEUED, None, {"status": condition("Evicted", reason="two words")}, "reason in body should match"),
    ("Workload", QUEUED, {"nominatedClusterNames": ["a"]}, {"status": {"clusterName": "a"}}, "exclude each other"),
    ("Workload", QUEUED, {"clusterName": "a"}, {"status": {"clusterName": "b"}}, "is immutable"),
]
