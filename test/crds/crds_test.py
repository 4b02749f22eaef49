"""The CRDs as a user meets them on a real API server: defaults, refusals, columns and explain."""

import itertools
import re
import time

import yaml

import rules
from control_plane import ROOT
from twin import TwinTest

CRDS = {crd["spec"]["names"]["kind"]: crd["spec"]
        for crd in (yaml.safe_load(file.read_text()) for file in (ROOT / "crds").glob("*.yaml"))}
NUMBERS = itertools.count()


def schema(kind, *path):
    node = CRDS[kind]["versions"][0]["schema"]["openAPIV3Schema"]
    for name in path:
        node = node["properties"][name]
    return node


def fields(node, path):
    for name, child in node.get("items", node).get("properties", {}).items():
        yield f"{path}.{name}", child
        yield from fields(child, f"{path}.{name}")


class Crds(TwinTest):
    def post(self, kind, body, name=None):
        namespace = "/namespaces/default" if CRDS[kind]["scope"] == "Namespaced" else ""
        path = f"/apis/kueue.x-k8s.io/v1beta2{namespace}/{CRDS[kind]['names']['plural']}"
        name = name or f"object-{next(NUMBERS)}"
        return f"{path}/{name}", self.request("POST", path + "?fieldValidation=Strict", {
            "apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": {"name": name}, **body})

    def patch(self, path, patch):
        return self.request("PATCH", path + "/status" * ("status" in patch) + "?fieldValidation=Strict", patch)

    def create(self, kind, spec, status=None, name=None):
        path, answer = self.post(kind, {"spec": spec}, name)
        self.expect(answer)
        if status:
            self.expect(self.patch(path, {"status": status}))
        return path

    def test_rules_at_creation(self):
        for kind, spec, error in rules.CREATES:
            with self.subTest(kind=kind, spec=spec):
                self.expect(self.post(kind, {"spec": spec})[1], error)
        self.expect(self.post("WorkloadPriorityClass", {"value": -5, "description": "last"})[1])
        self.expect(self.post("WorkloadPriorityClass", {})[1], "value: Required value")

    def test_rules_on_update(self):
        for kind, spec, status, patch, error in rules.UPDATES:
            with self.subTest(kind=kind, status=status, patch=patch):
                self.expect(self.patch(self.create(kind, spec, status), patch), error)

    def test_defaults(self):
        for kind, given, stored in [
            ("ClusterQueue", {}, {
                "queueingStrategy": "BestEffortFIFO", "stopPolicy": "None",
                "flavorFungibility": {"whenCanBorrow": "MayStopSearch", "whenCanPreempt": "TryNextFlavor"},
                "preemption": {"withinClusterQueue": "Never", "reclaimWithinCohort": "Never",
                               "borrowWithinCohort": {"policy": "Never"}}}),
            ("LocalQueue", {"fairSharing": {}}, {"stopPolicy": "None", "fairSharing": {"weight": 1}}),
            ("Cohort", {"fairSharing": {}}, {"fairSharing": {"weight": 1}}),
            ("Workload", rules.pods(), rules.pods(name="main", count=1) | {"active": True}),
        ]:
            with self.subTest(kind):
                self.assertEqual(self.request("GET", self.create(kind, given))[1]["spec"], stored)

    def test_a_pod_template_is_kept_whatever_it_holds(self):
        template = {"spec": {"fieldOfNextYear": [1, {"a": "b"}]}}
        stored = self.request("GET", self.create("Workload", rules.pods(template=template)))[1]
        self.assertEqual(stored["spec"]["podSets"][0]["template"], template)

    def test_workloads_can_be_selected_by_cluster_queue(self):
        self.create("Workload", rules.pods(), {"admission": rules.RESERVED["admission"] | {"clusterQueue": "chosen"}},
                    "selected")
        self.create("Workload", rules.pods(), rules.RESERVED)
        self.assertEqual(self.kubectl("get", "kwl", "-o", "name", "--field-selector",
                                      "status.admission.clusterQueue=chosen"), "workload.kueue.x-k8s.io/selected\n")

    def test_short_names_and_columns(self):
        counts = {"pendingWorkloads": 3, "admittedWorkloads": 2}
        self.create("ClusterQueue", {"cohortName": "org"},
                    counts | {"state": "Frozen"} | rules.condition("Active", "False", "FlavorNotFound"), "shown")
        self.create("LocalQueue", {"clusterQueue": "team"}, counts | rules.condition("Active", reason="Ready"), "shown")
        self.create("Cohort", {"parentName": "root"}, name="shown")
        self.create("ResourceFlavor", {}, name="shown")
        self.create("AdmissionCheck", {"controllerName": "budget"}, rules.condition("Active"), "shown")
        self.create("Workload", rules.QUEUED, rules.RESERVED | rules.condition("Admitted"), "shown")
        self.expect(self.post("WorkloadPriorityClass", {"value": 7}, "shown")[1])
        shown_counts = {"PENDING WORKLOADS": "3", "ADMITTED WORKLOADS": "2"}
        for names, want in [
            ("cq", {"STATE": "Frozen", "REASON": "FlavorNotFound", "COHORT": "org"} | shown_counts),
            ("lq queue queues", {"CLUSTERQUEUE": "team", "REASON": "Ready"} | shown_counts),
            ("co", {"PARENT": "root"}),
            ("rf flavor flavors", {}),
            ("ac", {"CONTROLLER": "budget", "ACTIVE": "True"}),
            ("kwl kueueworkload kueueworkloads", {"QUEUE": "a", "RESERVED IN": "team", "ADMITTED": "True", "FINISHED": ""}),
            ("wpc", {"VALUE": "7"}),
        ]:
            for name in names.split():
                with self.subTest(name):
                    header, row = self.kubectl("get", name, "shown").splitlines()
                    got = {cell[0].strip(): row[cell.start():cell.end()].strip()
                           for cell in re.finditer(r"\S.*?  +", header)}
                    self.assertEqual(got, {"NAME": "shown"} | want)

    def test_explain_describes_a_nested_field(self):
        deadline = time.monotonic() + 30  # The server publishes a schema a moment after it serves the kind.
        while not (text := self.kubectl("explain", "cq.spec.resourceGroups.flavors.resources.lendingLimit",
                                        check=False)) and time.monotonic() < deadline:
            time.sleep(0.2)
        self.assertIn("The most that others may borrow", text)

    def test_every_field_has_a_description(self):
        self.assertEqual([path for kind in CRDS for path, field in fields(schema(kind), kind)
                          if not field.get("description") and not re.fullmatch(r"\w+\.(apiVersion|kind|metadata)", path)],
                         [])

    def test_cohorts_and_cluster_queues_share_one_quota_schema(self):
        cohort, queue = (schema(kind, "spec", "resourceGroups")["items"] for kind in ("Cohort", "ClusterQueue"))
        self.assertEqual(cohort, queue)

    def test_kustomize_lists_every_file(self):
        listed = yaml.safe_load((ROOT / "crds/Kustomization").read_text())["resources"]
        self.assertEqual(listed, sorted(file.name for file in (ROOT / "crds").glob("*.yaml")))
