"""What pkg/schema knows of Kubernetes' own kinds and of all metadata, against the real server."""

import yaml

from control_plane import ROOT
from twin import TwinTest, merged

KINDS = yaml.safe_load((ROOT / "pkg/schema/kubernetes.yaml").read_text())["kinds"]
JOB = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "a"}, "spec": {"template": {"spec": {
    "restartPolicy": "Never", "containers": [{"name": "main", "image": "busybox"}]}}}}
GPU = "example.com/gpu"


def pod(**spec):
    return {"spec": {"template": {"spec": spec}}}


def container(**fields):
    return pod(containers=[{"name": "main", "image": "busybox"} | fields])


def resources(**fields):
    return container(resources=fields)


ACCEPTED_JOBS = [
    {}, {"metadata": {"name": "a" * 63}}, {"metadata": {"name": None, "generateName": "a" * 70 + "-"}},
    {"metadata": {"labels": {"a.b/C_d": ""}, "annotations": {"Example.COM/a": "any text"}}},
    {"spec": {"parallelism": 0}}, {"spec": {"completionMode": "Indexed"}},
    resources(requests={"cpu": 0.5, "memory": "1Gi"}, limits={"cpu": "500m"}), resources(limits={GPU: 1}),
    resources(requests={GPU: 1}, limits={GPU: "1"}), pod(tolerations=[{"operator": "Exists"}]),
]
REFUSED_JOBS = [
    {"metadata": {"name": "a" * 64}}, {"metadata": {"name": "A"}}, {"metadata": {"name": None}},
    {"metadata": {"name": None, "generateName": "a_"}}, {"metadata": {"lables": {}}},
    {"metadata": {"labels": {"a": "b c"}}}, {"metadata": {"labels": {"a/b/c": "d"}}}, {"metadata": {"labels": {"a": 1}}},
    {"metadata": {"annotations": {"a": True}}}, {"metadata": {"annotations": {"a": "x" * 262144}}},
    {"spec": None}, {"spec": {"paralellism": 1}}, {"spec": {"parallelism": -1}}, {"spec": {"parallelism": "2"}},
    {"spec": {"parallelism": 2 ** 31}}, {"spec": {"completionMode": "Indexed", "parallelism": 2}},
    {"spec": {"template": {"metadata": {"labels": {"a": "-"}}}}},
    pod(restartPolicy=None), pod(restartPolicy="Always"), pod(containers=[]), pod(nodeSelector={"a": "b c"}),
    pod(containers=[{"name": "a", "image": "b"}] * 2), pod(tolerations=[{"key": "a", "effect": "Never"}]),
    pod(affinity={"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": []}}}),
    container(image=None), container(name="Main"), container(command="ls"), container(env=[{"name": "A", "value": 1}]),
    resources(request={"cpu": 1}), resources(requests={"cpu": "1 core"}), resources(requests={"cpu": -1}),
    resources(requests={"cpu": 2}, limits={"cpu": 1}), resources(requests={GPU: 1}), resources(limits={GPU: 0.5}),
    resources(requests={GPU: 1}, limits={GPU: 2}), resources(limits={"gpu": 1}),
]


class Kubernetes(TwinTest):
    def accepts(self, path, body):
        return self.request("POST", path + "?dryRun=All&fieldValidation=Strict", body)[0] == 201

    def test_jobs(self):
        for patch in ACCEPTED_JOBS + REFUSED_JOBS:
            with self.subTest(str(patch)[:200]):
                self.assertEqual(self.accepts("/apis/batch/v1/namespaces/default/jobs", merged(JOB, patch)),
                                 patch in ACCEPTED_JOBS)

    def test_other_kinds(self):
        for version, kind, plural, name, fields, accepted in [
            ("v1", "Namespace", "namespaces", "a-b", {}, True),
            ("v1", "Namespace", "namespaces", "a.b", {}, False),
            ("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", "a", {"value": 10 ** 9}, True),
            ("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", "a", {"value": 10 ** 9 + 1}, False),
            ("node.k8s.io/v1", "RuntimeClass", "runtimeclasses", "a", {"handler": "runc"}, True),
            ("node.k8s.io/v1", "RuntimeClass", "runtimeclasses", "a", {}, False),
            ("kueue.x-k8s.io/v1beta2", "WorkloadPriorityClass", "workloadpriorityclasses", "a", {"value": 2 ** 31}, True),
            ("kueue.x-k8s.io/v1beta2", "ResourceFlavor", "resourceflavors", "a" * 253, {}, True),
            ("kueue.x-k8s.io/v1beta2", "ResourceFlavor", "resourceflavors", "a" * 254, {}, False),
        ]:
            with self.subTest(kind=kind, name=name, fields=fields):
                body = {"apiVersion": version, "kind": kind, "metadata": {"name": name}} | fields
                self.assertEqual(self.accepts(f"/api{'s' * ('/' in version)}/{version}/{plural}", body), accepted)

    def compare(self, ours, theirs, definitions, path):
        if "allOf" in theirs or "$ref" in theirs:
            theirs = definitions[theirs.get("allOf", [theirs])[0]["$ref"].rpartition("/")[2]]
        self.assertEqual(ours.get("type"), theirs.get("type"), path)
        for keyword in ("items", "additionalProperties"):
            if keyword in ours:
                self.compare(ours[keyword], theirs[keyword], definitions, path)
        if "properties" in ours:
            self.assertEqual(set(ours["properties"]), set(theirs["properties"]), path)
            for name, field in ours["properties"].items():
                self.compare(field, theirs["properties"][name], definitions, f"{path}.{name}")

    def test_the_fields_and_their_types_are_the_servers(self):
        for spec in KINDS:
            kind = spec["names"]["kind"]
            group = f"apis/{spec['group']}" if "group" in spec else "api"
            definitions = self.request("GET", f"/openapi/v3/{group}/v1")[1]["components"]["schemas"]
            theirs, = (schema for name, schema in definitions.items() if name.endswith(f".v1.{kind}"))
            with self.subTest(kind):
                self.compare(spec["versions"][0]["schema"]["openAPIV3Schema"], theirs, definitions, kind)
