"""The overlays and Helm values that give the manager a store for the output of RunnerJobs."""

import unittest

from render_test import CONFIGURATION, MANAGER, helm, kustomize

BUCKET = {"endpoint": "https://s3.example.com", "region": "us-east-1", "bucket": "sluice-output", "prefix": "sluice"}


def configuration(objects):
    return objects[CONFIGURATION]["data"]["configuration.yaml"]


def pod(objects):
    return objects[MANAGER]["spec"]["template"]["spec"]


class Output(unittest.TestCase):
    maxDiff = None

    def test_each_overlay_adds_only_its_store_and_helm_agrees(self):
        plain = configuration(kustomize("default"))
        for store, settings, values in [
            ("directory", {}, ["output.claimName=sluice-output"]),
            ("s3", {"s3": BUCKET}, ["output.s3SecretName=sluice-output-s3",
                                    *(f"configuration.runners.output.s3.{key}={value}" for key, value in BUCKET.items())]),
        ]:
            with self.subTest(store):
                kustomized, charted = kustomize(f"overlays/output-{store}"), helm(*values)
                self.assertEqual(configuration(kustomized),
                                 plain | {"runners": {"output": {"directory": "/var/lib/sluice", **settings}}})
                self.assertIn({"name": "output", "mountPath": "/var/lib/sluice"}, pod(kustomized)["containers"][0]["volumeMounts"])
                self.assertEqual((configuration(kustomized), pod(kustomized)), (configuration(charted), pod(charted)))
                self.assertNotIn(("ConfigMap", "sluice-output-settings"), kustomized.keys())

    def test_a_volume_for_one_node_never_has_two_replicas(self):
        objects = kustomize("overlays/output-directory-single")
        spec = objects[MANAGER]["spec"]
        self.assertEqual(objects["PersistentVolumeClaim", "sluice-output"]["spec"]["accessModes"], ["ReadWriteOnce"])
        self.assertEqual((spec["replicas"], spec["strategy"]["rollingUpdate"]["maxSurge"]), (1, 0))
