"""Where the real kube-scheduler puts the pods of placed Jobs. The Nodes are only objects."""

import json
import subprocess

from control_plane import KUBE_BIN
from manager import JOBS, wait_for
from webhook_fixture import QUEUE, WebhookTest

PODS, HOST = "/api/v1/namespaces/default/pods", "kubernetes.io/hostname"
REQUIRED, PREFERRED = (f"{how}DuringSchedulingIgnoredDuringExecution" for how in ("required", "preferred"))
FAST, SLOW = ["fast-1", "fast-2"], ["slow-1", "slow-2"]


def near(app):
    return {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}}]}


class Placement(WebhookTest):
    def start_scheduler(self):
        log = self.enterContext(open(self.dir / "kube-scheduler.log", "wb"))
        scheduler = self.enterContext(subprocess.Popen(
            [KUBE_BIN / "kube-scheduler", f"--kubeconfig={self.dir}/kubeconfig", "--leader-elect=false", "--secure-port=0"],
            stdout=log, stderr=log))
        self.addCleanup(scheduler.kill)

    def node(self, name, cpu):
        room = {"cpu": cpu, "memory": "8Gi", "pods": 100}
        self.create("/api/v1/nodes", {"metadata": {"name": name, "labels": {HOST: name, "speed": name.split("-")[0]}},
                                      "status": {"capacity": room, "allocatable": room}})
        self.request("PATCH", f"/api/v1/nodes/{name}", {"spec": {"taints": None}})  # as a ready kubelet brings about

    def policy(self, name, **spec):
        self.create("/apis/sluice.dev/v1alpha1/placementpolicies", {
            "apiVersion": "sluice.dev/v1alpha1", "kind": "PlacementPolicy", "metadata": {"name": name}, "spec": spec})

    def run_job(self, app, count, cpu, annotations=None):
        """Make an admitted Job's pods in turn, as its controller would. Return each one's node, or None."""
        def outcome(name):
            pod = self.request("GET", f"{PODS}/{name}")[1]
            refused = any(condition.get("reason") == "Unschedulable" for condition in pod["status"].get("conditions", []))
            return [pod["spec"].get("nodeName")] if "nodeName" in pod["spec"] or refused else None

        self.create(JOBS, {
            "metadata": {"name": app, "labels": {QUEUE: self.local_queue, "app": app}, "annotations": annotations},
            "spec": {"parallelism": count, "template": {"metadata": {"labels": {"app": app}}, "spec": {
                "restartPolicy": "Never",
                "containers": [{"name": "main", "image": "none", "resources": {"requests": {"cpu": cpu}}}]}}}})
        self.assert_admits(self.leader, app)
        template, nodes = self.request("GET", f"{JOBS}/{app}")[1]["spec"]["template"], []
        for name in (f"{app}-{index}" for index in range(count)):
            self.create(PODS, {"metadata": template["metadata"] | {"name": name}, "spec": template["spec"]})
            nodes += wait_for(f"{name} is scheduled or refused", lambda: outcome(name))
        return nodes

    def test_pods_spill_spread_and_join(self):
        for name in FAST + SLOW:
            self.node(name, 2 if name in FAST else 8)  # Left alone, the scheduler favours the emptier ones.
        self.start_scheduler()
        self.local_queue = self.queue(slots=100)
        self.policy("fast-first", queues=[self.local_queue], affinity={"nodeAffinity": {PREFERRED: [
            {"weight": 100, "preference": {"matchExpressions": [{"key": "speed", "operator": "In", "values": ["fast"]}]}}]}})
        self.policy("apart", selector={"matchLabels": {"app": "replicas"}}, affinity={"podAntiAffinity": near("replicas")})
        self.leader = self.installed()

        nodes = self.run_job("replicas", 5, "1m")
        self.assertEqual((sorted(nodes[:2]), sorted(nodes[2:4]), nodes[4]), (FAST, SLOW, None))

        self.create(PODS, {"metadata": {"name": "cache", "labels": {"app": "cache"}},
                           "spec": {"nodeName": "slow-2", "containers": [{"name": "main", "image": "none"}]}})
        nodes = self.run_job("readers", 3, "1m", {"sluice.dev/affinity": json.dumps({"podAffinity": near("cache")})})
        self.assertEqual(nodes, ["slow-2"] * 3)

        nodes = self.run_job("builds", 6, "900m")
        self.assertEqual(sorted(nodes[:4]), sorted(FAST * 2))
        self.assertLessEqual(set(nodes[4:]), set(SLOW))
