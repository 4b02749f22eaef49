"""JobRunnerGroup and RunnerJob on a real API server, on each side of each rule. None means accepted."""

import itertools

from twin import TwinTest

GROUPS = "/apis/sluice.dev/v1alpha1/jobrunnergroups"
JOBS = "/apis/sluice.dev/v1alpha1/namespaces/default/runnerjobs"
BASES = {GROUPS: ("JobRunnerGroup", {"cluster": "here", "image": "alpine", "scaling": {"manual": {"desiredPods": 1}}}),
         JOBS: ("RunnerJob", {"runnerGroup": "ci", "script": "true"})}
NUMBERS = itertools.count()

LENGTH = "must be 1 to 255 bytes"
SPELLING = "metadata.name must hold only lowercase letters"
KEY = "each key must be 1 to 255 bytes"
DURATION = "must be a whole number from"
NO_IMAGE = "spec.image: Invalid value: \"object\": must be set"
TWO_IMAGES = "conflicts with the image of the main container"
FROZEN = "only cancel and ttlSecondsAfterFinished can be changed"


def pod(**spec):
    return {"podTemplate": {"spec": spec}}


def containers(**images):
    return pod(containers=[{"name": name} | ({} if image is None else {"image": image})
                           for name, image in images.items()])


def metadata(**fields):
    return {"podTemplate": {"metadata": fields}}


def desired(count):
    return {"scaling": {"manual": {"desiredPods": count}}}


NAMES = [
    ("a", None), ("a-1", None), ("a" * 30, None), ("a" * 31, "metadata.name must be at most 30 bytes"),
    ("1a", SPELLING), ("a.b", SPELLING), ("a-", "metadata.name"), ("-a", "metadata.name"),
    ("Ab", "metadata.name"), ("a_b", "metadata.name"),
]

GROUP_CREATES = [
    ({"cluster": None}, "spec.cluster: Required value"),
    ({"cluster": ""}, LENGTH),
    ({"cluster": "x"}, None),
    ({"cluster": "x" * 255}, None),
    ({"cluster": "x" * 256}, LENGTH),
    ({"cluster": "é" * 127 + "x"}, None),
    ({"cluster": "é" * 128}, LENGTH),

    ({"namespace": ""}, None),
    ({"namespace": "n" * 63}, None),
    ({"namespace": "n" * 64}, "spec.namespace: Too long"),
    ({"namespace": "a.b"}, "must be the name of a namespace"),

    *[({"jobTimeout": text}, None) for text in ("0m", "1m", "1h", "1d", "1w", "007m", "4294967295w")],
    *[({"jobTimeout": text}, DURATION) for text in
      ("4294967296m", "99999999999999999999m", "-1m", "+1m", "1.5h", "30s", "1h30m", "30", "m", "", "1M", "1m\n")],

    ({"labels": {}}, None),
    ({"labels": {"AZaz09-_": "any text: ü/\n"}}, None),
    ({"labels": {"k" * 255: "v" * 255, "k": "v"}}, None),
    ({"labels": {"k" * 256: "v"}}, KEY),
    *[({"labels": {key: "v"}}, KEY) for key in ("", "a.b", "a/b", "a b", "é")],
    ({"labels": {"k": ""}}, LENGTH),
    ({"labels": {"k": "v" * 256}}, LENGTH),
    ({"labels": {"k": "€" * 85}}, None),
    ({"labels": {"k": "€" * 85 + "v"}}, LENGTH),
    ({"labels": {f"k{i}": "v" for i in range(256)}}, None),
    ({"labels": {f"k{i}": "v" for i in range(257)}}, "spec.labels: Too many"),

    ({"image": None}, NO_IMAGE),
    ({"image": ""}, NO_IMAGE),
    ({"image": None} | containers(), NO_IMAGE),
    ({"image": None} | containers(main=None), NO_IMAGE),
    ({"image": None} | containers(main=""), NO_IMAGE),
    ({"image": None} | containers(db="postgres", main=None), NO_IMAGE),
    ({"image": None} | containers(first=None, db="postgres"), NO_IMAGE),
    ({"image": None} | containers(main="alpine"), None),
    ({"image": None} | containers(first="alpine"), None),
    (containers(), None),
    (containers(main=None), None),
    (containers(main="alpine"), None),
    (containers(db="postgres", main=None), None),
    (containers(first=None, db="postgres"), None),
    (containers(main="ubuntu"), TWO_IMAGES),
    (containers(first="ubuntu"), TWO_IMAGES),
    (containers(first="alpine", main="ubuntu"), TWO_IMAGES),

    (pod(restartPolicy="Never"), None),
    (pod(restartPolicy="Always"), "must be Never"),
    (pod(restartPolicy="OnFailure"), "must be Never"),
    (metadata(name="", labels={"a": "b"}, annotations={"c": "d"}), None),
    (metadata(name="mine"), "Sluice names the pods"),
    (metadata(generateName="mine-"), "Sluice names the pods"),
    (metadata(namespace="ci") | {"namespace": "ci"}, None),
    (metadata(namespace="") | {"namespace": "ci"}, None),
    (metadata(namespace="sluice-runners"), None),
    (metadata(namespace="sluice-runners") | {"namespace": ""}, None),
    (metadata(namespace="sluice-runners") | {"namespace": "ci"}, "conflicts with spec.namespace"),
    (metadata(namespace="ci"), "conflicts with spec.namespace"),
    (pod(initContainers=[{"name": "sluice-job-executor"}]), None),
    (pod(initContainers=[{"name": "a"}, {"name": "sluice-job-executor-init"}]), "reserved for the init container"),
    (pod(volumes=[{"name": "sluice-job-executor-init"}]), None),
    (pod(volumes=[{"name": "a"}, {"name": "sluice-job-executor"}]), "reserved for the volume"),

    (desired(0), None),
    (desired(10000), None),
    (desired(-1), "desiredPods in body should be greater than or equal to 0"),
    (desired(10001), "desiredPods in body should be less than or equal to 10000"),
    ({"scaling": None}, "spec.scaling: Required value"),
    ({"scaling": {}}, "needs manual.desiredPods"),
    ({"scaling": {"manual": {}}}, "desiredPods: Required value"),
    ({"scaling": {"auto": {}}}, "is reserved"),
    ({"scaling": {"auto": {"maxPods": 3}, "manual": {"desiredPods": 1}}}, "is reserved"),

    ({"queueName": "team-a"}, None),
    ({"queueName": "Team A"}, "spec.queueName in body should match"),
]

GROUP_UPDATES = [
    ({}, {"cluster": "there"}, "spec.cluster: Invalid value: \"string\": is immutable"),
    ({}, {"namespace": "ci"}, "is immutable"),
    ({"namespace": "ci"}, {"namespace": "other"}, "is immutable"),
    ({"namespace": "ci"}, {"namespace": None}, "is immutable"),
    ({"namespace": "ci"}, {"namespace": ""}, "is immutable"),
    ({}, {"namespace": "sluice-runners"}, None),
    ({"namespace": ""}, {"namespace": None}, None),
    ({"labels": {"a": "b"}}, {"labels": {"a": None, "c": "d"}}, None),
    ({}, desired(5) | {"image": "ubuntu", "jobTimeout": "1h", "queueName": "q", "reusePods": True}, None),
]

JOB_CREATES = [
    ({"runnerGroup": None}, "spec.runnerGroup: Required value"),
    ({"runnerGroup": "a.b"}, "spec.runnerGroup in body should match"),
    ({"script": None}, "exactly one of script and command"),
    ({"script": ""}, "spec.script in body should be at least 1"),
    ({"script": "#" * 524288}, None),
    ({"script": "#" * 524289}, "spec.script: Too long"),
    ({"command": ["true"]}, "exactly one of script and command"),
    ({"script": None, "command": ["echo", ""]}, None),
    ({"script": None, "command": []}, "at least 1 items"),
    ({"script": None, "command": [""]}, "must start with the name of a program"),
    ({"script": None, "command": ["a\0b"]}, "should match"),
    ({"env": [{"name": "A", "value": "x=\n"}, {"name": "b.c"}]}, None),
    ({"env": [{"name": "A"}, {"name": "A"}]}, "Duplicate value"),
    ({"env": [{"name": "A=B"}]}, "should match"),
    ({"env": [{"name": "A", "value": "\0"}]}, "should match"),
    ({"env": [{"name": "A", "valueFrom": {}}]}, "unknown field"),
    ({"artifacts": ["out/*.xml", "a..b", "..a", "./a"]}, None),
    *[({"artifacts": [glob]}, "must stay inside") for glob in ("/etc/passwd", "..", "../a", "a/../b", "a/..")],
    *[({"timeout": text}, None) for text in ("1s", "10m", "4294967295w")],
    *[({"timeout": text}, DURATION) for text in ("0s", "4294967296s", "1h30m", "10")],
    ({"ttlSecondsAfterFinished": 0}, None),
    ({"ttlSecondsAfterFinished": -1}, "greater than or equal to 0"),
]

EVERYTHING = {"env": [{"name": "A", "value": "b"}], "artifacts": ["a"], "timeout": "1m"}
JOB_UPDATES = [
    (EVERYTHING, {"cancel": True, "ttlSecondsAfterFinished": 5}, None),
    ({"cancel": True}, {"cancel": False}, "cannot be taken back"),
    ({"cancel": True}, {"cancel": None}, "cannot be taken back"),
    ({}, {"runnerGroup": "other"}, FROZEN),
    ({}, {"script": "false"}, FROZEN),
    ({"script": None, "command": ["a"]}, {"command": ["b"]}, FROZEN),
    (EVERYTHING, {"env": [{"name": "A", "value": "c"}]}, FROZEN),
    *[({}, {field: value}, FROZEN) for field, value in EVERYTHING.items()],
    *[(EVERYTHING, {field: None}, FROZEN) for field in EVERYTHING],
]


class Runners(TwinTest):
    def post(self, collection, changes, name=None):
        kind, base = BASES[collection]
        return self.request("POST", collection + "?fieldValidation=Strict", {
            "apiVersion": "sluice.dev/v1alpha1", "kind": kind, "metadata": {"name": name or f"n{next(NUMBERS)}"},
            "spec": {key: value for key, value in (base | changes).items() if value is not None}})

    def test_group_names(self):
        for name, error in NAMES:
            with self.subTest(name):
                self.expect(self.post(GROUPS, {}, name), error)

    def test_rules_at_creation(self):
        for collection, cases in (GROUPS, GROUP_CREATES), (JOBS, JOB_CREATES):
            for changes, error in cases:
                with self.subTest(str(changes)[:200]):
                    self.expect(self.post(collection, changes), error)

    def test_rules_on_update(self):
        for collection, cases in (GROUPS, GROUP_UPDATES), (JOBS, JOB_UPDATES):
            for before, patch, error in cases:
                with self.subTest(before=before, patch=patch):
                    name = self.expect(self.post(collection, before))["metadata"]["name"]
                    self.expect(self.request("PATCH", f"{collection}/{name}", {"spec": patch}), error)

    def test_defaults_are_filled_in_and_a_template_is_kept_whole(self):
        given = pod(nodeSelector={"a": "b"}, containers=[{"name": "main", "resources": {"requests": {"cpu": "1"}}}])
        self.assertEqual(self.expect(self.post(GROUPS, given))["spec"],
                         BASES[GROUPS][1] | given | {"jobTimeout": "30m", "reusePods": False})

    def test_columns_and_kubectl_scale(self):
        ready = {"type": "Ready", "status": "False", "reason": "WaitingForQuota", "message": "",
                 "lastTransitionTime": "2025-01-01T00:00:00Z"}
        for collection, status in [
                (GROUPS, {"readyPods": 1, "busyPods": 2, "queuedJobs": 3, "conditions": [ready]}),
                (JOBS, {"phase": "Failed", "reason": "Error", "exitCode": 7, "pod": "p"})]:
            self.expect(self.post(collection, {}, "shown"))
            self.expect(self.request("PATCH", f"{collection}/shown/status", {"status": status}))
        self.kubectl("scale", "jrg", "shown", "--replicas=4")
        for name, want in [
                ("jrg", {"DESIRED": "4", "READY": "1", "BUSY": "2", "QUEUED": "3", "REASON": "WaitingForQuota"}),
                ("rj", {"GROUP": "ci", "PHASE": "Failed", "REASON": "Error", "EXIT": "7", "POD": "p"})]:
            header, row = (line.split()[1:-1] for line in self.kubectl("get", name, "shown").splitlines())
            self.assertEqual(dict(zip(header, row)), want)
