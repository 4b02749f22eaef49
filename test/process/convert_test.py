"""kubectl sluice convert, through kubectl and with no cluster."""

import json
import os
import subprocess
import unittest
from pathlib import Path

import yaml

from control_plane import KUBE_BIN
from manager import SLUICE, clean_environment, scratch

OLD, NEW = "kueue.x-k8s.io/v1beta1", "kueue.x-k8s.io/v1beta2"
CASES = yaml.safe_load(Path(__file__).with_name("convert_cases.yaml").read_text())


class Convert(unittest.TestCase):
    maxDiff = None

    def convert(self, text, *args, status=0):
        result = subprocess.run(
            [KUBE_BIN / "kubectl", "sluice", "convert", "-f", "-", *args], input=text, capture_output=True, text=True,
            env=clean_environment(scratch(self)) | {"PATH": f"{SLUICE.parent}:{os.environ['PATH']}"})
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_gives_what_kueue_gives_and_leaves_the_rest(self):
        other = {"apiVersion": "example.com/v1beta1", "kind": "ClusterQueue", "spec": {"cohort": "a"}}
        wanted = [case["from"] | {"apiVersion": NEW} | case["to"] for case in CASES] + [other]
        result = self.convert(yaml.safe_dump_all([case["from"] | {"apiVersion": OLD} for case in CASES] + [other]))
        self.assertEqual(list(yaml.safe_load_all(result.stdout)), wanted)
        self.assertRegex(result.stderr, r":\d+: warning: Workload default/c: spec.priorityClassName: left out")
        self.assertRegex(result.stderr, r":\d+: warning: AdmissionCheck first: spec.retryDelayMinutes: left out")
        self.assertIn(f"Converted {len(CASES)} of {len(wanted)} objects.", result.stderr)
        again = self.convert(result.stdout, "-o", "json")
        self.assertEqual(json.loads(again.stdout)["items"], wanted)
        self.assertIn("Converted 0 of", again.stderr)

    def test_a_configuration_keeps_its_meaning(self):
        head = {"apiVersion": f"config.{OLD}", "kind": "Configuration"}
        off = {"featureGates": {"DisableWaitForPodsReady": True}}
        for old, new in [
            ({"fairSharing": {"enable": False}, "waitForPodsReady": {"timeout": "1m"}, "queueVisibility": {}}, off),
            ({}, off),
            ({"featureGates": {"PartialAdmission": False}}, {"featureGates": {"PartialAdmission": False} | off["featureGates"]}),
            ({"fairSharing": {"enable": True}, "waitForPodsReady": {"enable": True}},
             {"fairSharing": {"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]},
              "waitForPodsReady": {"timeout": "5m", "blockAdmission": True}}),
            ({"waitForPodsReady": {"enable": True, "timeout": "1m", "blockAdmission": False}, "integrations": {"podOptions": {}}},
             {"waitForPodsReady": {"timeout": "1m", "blockAdmission": False}, "integrations": {}}),
        ]:
            with self.subTest(old):
                self.assertEqual(yaml.safe_load(self.convert(json.dumps(head | old)).stdout), head | {"apiVersion": f"config.{NEW}"} | new)

    def test_takes_a_list_of_files(self):
        files = [scratch(self) / name for name in ("a.yaml", "b.yaml")]
        for file in files:
            file.write_text(f"apiVersion: {OLD}\nkind: Cohort\n")
        self.assertIn("Converted 2 of 2", self.convert("", "-f", ",".join(map(str, files))).stderr)

    def test_prints_nothing_if_one_object_cannot_be_converted(self):
        for text, cause in [
            ("kind: ClusterQueue\nspec: {admissionChecks: a}", "spec.admissionChecks: must be a list"),
            ("kind: ClusterQueue\nspec: {admissionChecks: [a], admissionChecksStrategy: {}}", "cannot be combined"),
            ("kind: Workload\nspec: {priorityClassSource: other}", "spec.priorityClassSource: must be"),
            ("kind: Workload\nstatus: {admission: {podSetAssignments: [{topologyAssignment: {}}]}}", "remove the status"),
            ("kind: Queue", "kind: v1beta1 has no such kind"),
            ("kind: Cohort\n---\napiVersion: kueue.x-k8s.io/v1alpha1\nkind: Cohort", "only v1beta1 can be converted"),
            (f"kind: Cohort\n---\napiVersion: config.{OLD}\nkind: Configuration\nfairSharing: {{enable: 'true'}}", "fairSharing.enable: must be true or false"),
            ("kind: [", "error"),
        ]:
            with self.subTest(text):
                result = self.convert(f"apiVersion: {OLD}\nkind: Cohort\n---\napiVersion: {OLD}\n{text}\n", status=1)
                self.assertEqual(result.stdout, "")
                self.assertIn(cause, result.stderr)
        self.assertIn("the files hold no objects", self.convert("", status=1).stderr)
