"""validate, simulate and diff through kubectl."""

import json
import re
import shlex

import yaml

from control_plane import ROOT
from manager import KUEUE, scratch, wait_for
from plugin_fixture import QUEUE, PluginTest, quota

SAMPLES = ROOT / "config/samples"
PRIORITY = "kueue.x-k8s.io/priority-class"


def kueue(kind, name, **fields):
    return {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": {"name": name}} | fields


def cpus(name, amount, flavor="plain", **spec):
    return kueue("ClusterQueue", name, spec={
        "resourceGroups": [{"coveredResources": ["cpu"], "flavors": [quota(flavor, cpu=amount)]}]} | spec)


def job(name, queue, **labels):
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name, "labels": {QUEUE: queue} | labels},
            "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [
                {"name": "main", "image": "none", "resources": {"requests": {"cpu": 1}}}]}}}}


class Files(PluginTest):
    def offline(self, *args, **options):
        """With a kubeconfig that does not exist, so with no cluster."""
        return self.sluice(*args, user="nobody", **options)

    def diff(self, *objects, status=3, user="admin"):
        answer = self.ask("diff", "-n", "team-a", "-f", "-", stdin=yaml.safe_dump_all(objects), status=status, user=user)
        return {entry["name"]: entry.get("effect", entry.get("to")) for entry in answer["jobs"] + answer["clusterQueues"]}

    def test_the_manuals_examples_print_what_it_shows(self):
        examples = re.findall(r"```console\n\$ kubectl sluice ((?:validate|simulate) .*)\n([^`]*)```", (ROOT / "docs/simulate.md").read_text())
        self.assertGreaterEqual(len(examples), 3)
        for command, shown in examples:
            with self.subTest(command):
                words = [str(ROOT / word) if word.startswith("config/") else word for word in shlex.split(command)]
                self.assertEqual(self.offline(*words, status=None).stdout.replace(f"{ROOT}/", ""), shown)

    def test_validate_exits_by_what_it_finds(self):
        lone_job = "-f", SAMPLES / "jobs/job.yaml"
        self.offline("validate", *lone_job, status=3)
        self.offline("validate", *lone_job, "--partial")
        self.offline("validate", *lone_job, "--partial", "--strict", status=3)
        self.offline("validate", "-n", "team-a", "--strict", "-R", "-f", SAMPLES)
        self.offline("validate", "-n", "team-a", "--kubeconfig", "absent", "--context", "absent", "-f", f"{SAMPLES},{lone_job[1]}")
        self.assertIn("-f", self.offline("validate", status=2).stderr)
        self.assertIn("no objects", self.offline("validate", "-f", "-", status=1).stderr)

    def test_validate_gives_findings_as_data_and_keeps_escape_codes_off_the_terminal(self):
        text = yaml.safe_dump(kueue("Cohort", "a", spec={"parentname": "b", "\x1b[2J": 1}))
        findings = json.loads(self.offline("validate", "-f", "-", "-o", "json", stdin=text, status=3).stdout)["findings"]
        self.assertIn({"file": "<stdin>", "line": 7, "severity": "error", "object": "Cohort a",
                       "message": "spec.parentname: unknown field; did you mean parentName?"}, findings)
        self.assertNotIn("\x1b", self.offline("validate", "-f", "-", stdin=text, status=3).stdout)

    def test_simulate_gives_the_same_in_each_format_and_from_an_export(self):
        files = "-f", SAMPLES, "-f", SAMPLES / "simulation/morning.csv"
        report = json.loads(self.offline("simulate", *files, "-o", "json").stdout)
        self.assertEqual([queue["waitSeconds"]["max"] for queue in report["clusterQueues"]], [2700, 2400])
        self.assertEqual(yaml.safe_load(self.offline("simulate", *files, "-o", "yaml").stdout), report)
        self.kubectl("apply", "-f", SAMPLES)
        export = scratch(self) / "export.yaml"
        export.write_text(self.kubectl("get", "-f", SAMPLES, "-o", "yaml"), encoding="utf-16", newline="\r\n")
        self.assertEqual(json.loads(self.offline("simulate", "-f", export, *files[2:], "-o", "json").stdout), report)

    def test_simulate_refuses_faulty_files_and_an_unwritable_page(self):
        refusal = self.offline("simulate", "-f", SAMPLES, "-f", "-", stdin="queue,duration\nmain,soon\n", status=1)
        self.assertIn('<stdin>:2: error: duration: "soon" is not a time', refusal.stderr)
        self.assertEqual(refusal.stdout, "")
        self.assertRegex(self.offline("simulate", "-f", SAMPLES).stderr, "no Job, Workload or trace")
        self.assertIn("cannot write", self.offline("simulate", "-f", SAMPLES, "--html", scratch(self), status=1).stderr)

    def test_diff_foretells_what_apply_does_and_writes_nothing(self):
        manager = self.manager()
        name = self.queues(quota("plain", cpu=1), preemption={"withinClusterQueue": "LowerPriority"})
        self.apply(kueue("WorkloadPriorityClass", "urgent", value=9))
        running, second = self.submit("running", name, True), self.submit("second", name, False)
        third = self.submit("third", name, False)
        jobs = "/apis/batch/v1/namespaces/team-a/jobs"
        wait_for("the Job runs", lambda: not self.request("GET", f"{jobs}/running")[1]["spec"]["suspend"])
        self.request("PATCH", f"{jobs}/running/status", {"status": {"active": 1, "startTime": "2025-01-01T00:00:00Z"}})
        manager.stop()
        everything = "get", "clusterqueues,localqueues,resourceflavors,workloads,jobs", "-A", "-o", "yaml"
        before = self.kubectl(*everything)

        self.assertEqual(self.diff(cpus(name, 1), status=0), {})
        self.assertEqual(self.diff(cpus(name, 2)), {"second": "start"})
        self.assertEqual(self.diff(cpus(name, 2, flavor="absent")), {name: "Frozen"})
        self.assertEqual(self.diff(cpus(name, 1, stopPolicy="HoldAndDrain")), {name: "Suspended", "running": "evict"})
        self.assertEqual(self.diff(job("new", name)), {"new": "wait"})
        hurry = job("hurry", name, **{PRIORITY: "urgent"})
        self.assertEqual(self.diff(hurry), {"hurry": "start", "running": "evict"})
        self.assertRegex(self.sluice("diff", "-n", "team-a", "-f", "-", stdin=json.dumps(hurry), status=3).stdout,
                         rf"team-a +job/running +be evicted +{name} +- +Preempted for Job team-a/hurry due to prioritization[^;]*\nteam-a +job/hurry +start +{name} +plain")
        moved = kueue("LocalQueue", name, spec={"clusterQueue": "other"})
        self.assertIn("<stdin>:1: error: LocalQueue", self.sluice("diff", "-n", "team-a", "-f", "-", stdin=json.dumps(moved), status=1).stderr)
        self.assertEqual(self.kubectl(*everything), before)

        # With the manager down, "second" is due to start whatever the files say.
        self.kubectl("apply", "-f", "-", stdin=json.dumps(cpus(name, 2, queueingStrategy="StrictFIFO")))
        self.assertEqual(self.diff(cpus(name, 3)), {"third": "start"})
        self.assertEqual(self.diff(cpus(name, 1)), {"second": "wait"})
        self.manager()
        self.await_condition(second, "QuotaReserved", True)
        self.kubectl("apply", "-f", "-", stdin=json.dumps(cpus(name, 3, stopPolicy="Hold")))
        wait_for("the queue is held", lambda: self.request("GET", f"{KUEUE}/clusterqueues/{name}")[1]["status"]["state"] == "Suspended")

        # A field that was applied last time, and is now left out, goes.
        self.assertEqual(self.diff(cpus(name, 3)), {name: "Active", "third": "start"})
        self.kubectl("apply", "-f", "-", stdin=json.dumps(cpus(name, 3)))
        for started in running, third:
            self.await_condition(started, "QuotaReserved", True)

    def test_diff_says_so_when_nothing_would_change(self):
        self.kubectl("apply", "-f", SAMPLES)
        self.assertIn("No job would start or stop", self.sluice("diff", "-f", SAMPLES / "simulation/reclaim.yaml").stdout)

    def test_diff_tells_a_batch_user_which_right_is_missing(self):
        refusal = self.sluice("diff", "-f", SAMPLES / "jobs/job.yaml", user="alice", status=5)
        self.assertRegex(refusal.stderr, r"cannot list \w+.*\n.*every namespace")
        self.assertEqual(refusal.stdout, "")
        self.sluice("validate", "--partial", "-f", SAMPLES / "jobs/job.yaml", user="alice")
