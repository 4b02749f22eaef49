"""What kustomize and Helm render: that the two agree, and that overlays and values do their jobs."""

import subprocess
import unittest

import yaml

from control_plane import KUBE_BIN, ROOT

MANAGER = "Deployment", "sluice-controller-manager"
CONFIGURATION = "ConfigMap", "sluice-manager-config"


def render(program, *args):
    text = subprocess.run([KUBE_BIN / program, *args], check=True, capture_output=True, text=True).stdout
    objects = {(o["kind"], o["metadata"]["name"]): o for o in yaml.load_all(text, yaml.CSafeLoader) if o}
    for o in objects.values():
        if o["kind"] == "ConfigMap":  # Helm loses the comments.
            o["data"] = {name: yaml.safe_load(content) for name, content in o["data"].items()}
    return objects


def kustomize(folder):
    return render("kubectl", "kustomize", ROOT / "config" / folder)


def helm(*values, namespace="sluice-system"):
    return render("helm", "template", "sluice", ROOT / "config/helm", "--namespace", namespace,
                  *(f"--set={value}" for value in values))


class Rendering(unittest.TestCase):
    maxDiff = None

    def test_helm_agrees_with_kustomize(self):
        for folder, values in [("default", []), ("overlays/cert-manager", ["certManager.enabled=true"]),
                               ("overlays/prometheus", ["prometheus.enabled=true"]),
                               ("overlays/visibility-api", ["visibilityAPI.enabled=true"])]:
            kustomized, charted = kustomize(folder), helm(*values)
            del kustomized["Namespace", "sluice-system"]
            self.assertEqual(list(charted[MANAGER]["spec"]["template"]["metadata"].pop("annotations")),
                             ["checksum/configuration"])
            self.assertEqual(kustomized.keys(), charted.keys())
            for key in kustomized:
                with self.subTest(folder=folder, object=key):
                    if key[0] == "CustomResourceDefinition":
                        self.assertEqual(charted[key]["metadata"].pop("annotations"), {"helm.sh/resource-policy": "keep"})
                    self.assertEqual(kustomized[key], charted[key])

    def test_every_object_has_the_label_that_uninstall_selects(self):
        for folder in "overlays/cert-manager", "overlays/prometheus", "overlays/kueue":
            self.assertEqual([key for key, o in kustomize(folder).items()
                              if o["metadata"].get("labels", {}).get("app.kubernetes.io/name") != "sluice"], [])

    def test_another_namespace_leaves_no_mention_of_the_default(self):
        for objects in kustomize("overlays/kueue"), helm("certManager.enabled=true", "prometheus.enabled=true",
                                                          namespace="queues"):
            self.assertEqual([key for key, o in objects.items() if "sluice-system" in str(o)], [])

    def test_the_kueue_overlay_keeps_the_names_that_admins_bind(self):
        objects = kustomize("overlays/kueue")
        self.assertEqual(objects[MANAGER]["metadata"]["namespace"], "kueue-system")
        for role in "batch-admin-role", "batch-user-role", "localqueue-editor-role", "metrics-reader":
            self.assertIn(("ClusterRole", f"kueue-{role}"), objects.keys())
        self.assertIn(("ClusterRole", "sluice-manager-role"), objects.keys())

    def test_values_reach_the_manager(self):
        objects = helm("image=example.com/sluice:v9", "replicas=3", "resources.limits.memory=2Gi", "args={--zap-log-level=2}",
                       "nodeSelector.pool=system", "configuration.leaderElection.leaderElect=false", "crds.enabled=false")
        spec = objects[MANAGER]["spec"]
        container, = spec["template"]["spec"]["containers"]
        self.assertEqual((spec["replicas"], container["image"], container["args"][1:]),
                         (3, "example.com/sluice:v9", ["--zap-log-level=2"]))
        self.assertEqual(container["resources"], {"limits": {"memory": "2Gi"}, "requests": {"cpu": "100m", "memory": "128Mi"}})
        self.assertEqual(spec["template"]["spec"]["nodeSelector"], {"pool": "system"})
        self.assertIs(objects[CONFIGURATION]["data"]["configuration.yaml"]["leaderElection"]["leaderElect"], False)
        self.assertNotEqual(spec["template"]["metadata"], helm()[MANAGER]["spec"]["template"]["metadata"])
        self.assertNotIn("CustomResourceDefinition", {kind for kind, _ in objects})

    def test_a_misspelt_value_is_refused(self):
        with self.assertRaises(subprocess.CalledProcessError) as caught:
            helm("replica=3")
        self.assertIn("replica", caught.exception.stderr)

    def test_the_cert_manager_configuration_differs_only_in_the_certificate(self):
        plain, managed = (kustomize(folder)[CONFIGURATION]["data"]["configuration.yaml"]
                          for folder in ("default", "overlays/cert-manager"))
        plain["webhook"]["certDir"] = "/etc/certificate"
        plain["internalCertManagement"]["enable"] = False
        self.assertEqual(plain, managed)

    def test_the_service_monitor_selects_the_metrics_port(self):
        objects = kustomize("overlays/prometheus")
        monitor, service = objects["ServiceMonitor", "sluice"]["spec"], objects["Service", "sluice-metrics-service"]
        self.assertLessEqual(monitor["selector"]["matchLabels"].items(), service["metadata"]["labels"].items())
        self.assertEqual([(port["name"], port["targetPort"]) for port in service["spec"]["ports"]],
                         [(monitor["endpoints"][0]["port"], "metrics")])
