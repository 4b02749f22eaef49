"""Each alert under `promtool test rules`: quiet until it is due, firing then, and quiet on its near misses."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import yaml

from control_plane import ROOT

RULES = yaml.safe_load((ROOT / "config/components/prometheus/alerts.yaml").read_text())["spec"]


def series(metric, value, role="leader", **labels):
    pairs = ",".join(f'{key}="{text}"' for key, text in (labels | {"instance": role, "replica_role": role}).items())
    return [{"series": f"{metric}{{{pairs}}}", "values": f"{value}+0x90"}]


def queue(name, state="Active", terminating=0, pending=0, cohort="", root="", role="leader", **held_of_nominal):
    found = series("sluice_cluster_queue_state", 1, role, cluster_queue=name, state=state)
    if state != "Frozen":
        found += series("sluice_cluster_queue_state", 0, role, cluster_queue=name, state="Frozen")
    found += series("kueue_cluster_queue_status", terminating, role, cluster_queue=name, status="terminating")
    found += series("kueue_pending_workloads", pending, role, cluster_queue=name, status="inadmissible")
    found += series("kueue_cluster_queue_info", 1, role, cluster_queue=name, root_cohort=root or cohort)
    for resource, amounts in held_of_nominal.items():
        for metric, amount in zip(["resource_reservation", "nominal_quota"], amounts):
            found += series(f"kueue_cluster_queue_{metric}", amount, role,
                            cluster_queue=name, cohort=cohort, flavor="fast", resource=resource)
    return found


def cohort(name, root, cpu):
    return (series("kueue_cohort_info", 1, cohort=name, root_cohort=root)
            + series("sluice_cohort_nominal_quota", cpu, cohort=name, flavor="fast", resource="cpu"))


class Alerts(unittest.TestCase):
    def check(self, name, inputs, minutes=80, summary=None, **labels):
        """With no summary, the alert must stay quiet."""
        rule = next(rule for rule in RULES["groups"][0]["rules"] if rule["alert"] == name)
        firing = [{"exp_labels": labels | rule["labels"], "exp_annotations": rule["annotations"] | {"summary": summary}}]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "rules.yaml").write_text(yaml.safe_dump(RULES))
            Path(folder, "test.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": [{
                "interval": "1m", "input_series": inputs, "alert_rule_test": [
                    {"alertname": name, "eval_time": f"{minutes - 1}m", "exp_alerts": []},
                    {"alertname": name, "eval_time": f"{minutes}m", "exp_alerts": firing if summary else []}]}]}))
            result = subprocess.run(["promtool", "test", "rules", f"{folder}/test.yaml"], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_no_leader(self):
        standby = series("sluice_leader", 0, "follower")
        for inputs in standby, []:
            self.check("SluiceNoLeader", inputs, 2, "No Sluice replica leads, or none can be scraped.")
        self.check("SluiceNoLeader", standby + series("sluice_leader", 1))

    def test_frozen(self):
        inputs = (queue("a", "Frozen") + queue("held", "Suspended") + queue("deleted", "Frozen", terminating=1)
                  + queue("stale", "Frozen", role="follower"))
        self.check("SluiceQueueFrozen", inputs, 5, "ClusterQueue a is Frozen.", cluster_queue="a")

    def test_stuck_terminating(self):
        self.check("SluiceQueueStuckTerminating", queue("a", "Frozen", terminating=1) + queue("b", "Frozen"),
                   60, "ClusterQueue a was deleted over an hour ago.", cluster_queue="a")

    def test_slot_stuck(self):
        inputs = (series("sluice_concurrency_stuck_jobs", 1, namespace="ci", policy="deploys")
                  + series("sluice_concurrency_stuck_jobs", 0, namespace="ci", policy="builds")
                  + series("sluice_concurrency_stuck_jobs", 1, "follower", namespace="ci", policy="stale"))
        self.check("SluiceSlotStuck", inputs, 5,
                   'A job that should have stopped still holds a slot (namespace "ci", policy "deploys").',
                   namespace="ci", policy="deploys")

    def test_overcommitted(self):
        def tree(held):
            return (queue("a", cohort="left", root="org", cpu=(held, 4)) + queue("b", cohort="org", cpu=(0, 3))
                    + cohort("left", "org", 2) + cohort("org", "org", 1)
                    + queue("a", cohort="left", root="org", role="follower", cpu=(held, 4)))
        self.check("SluiceCohortOvercommitted", tree(11), 30, "Cohort org holds more cpu of fast than it owns.",
                   root_cohort="org", flavor="fast", resource="cpu")
        self.check("SluiceCohortOvercommitted", tree(10) + queue("alone", cpu=(9, 1)))
        self.check("SluiceCohortOvercommitted",
                   queue("a", cohort="org", cpu=(0.1, 0.3)) + queue("b", cohort="org", cpu=(0.2, 0)))

    def test_waiting_beside_idle_quota(self):
        inputs = (queue("a", pending=1, cpu=(1, 4), memory=(0, 8), gpu=(0, 0))
                  + queue("empty", cpu=(0, 4))
                  + queue("out-of-memory", pending=1, cpu=(1, 4), memory=(8, 8))
                  + queue("held", "Suspended", pending=1, cpu=(0, 4)))
        self.check("SluiceWorkWaitsBesideIdleQuota", inputs, 30,
                   "Work waits in ClusterQueue a, which uses under half of each quota.", cluster_queue="a")
