"""What kubectl sluice preflight says of clusters that a test cannot start. A stub plays the API server."""

import http.server
import json
import subprocess
import threading
import unittest

from manager import SLUICE, clean_environment, scratch, write_kubeconfig

K = "kueue.x-k8s.io/"
SPEC = {"containers": [{"name": "c"}]}


class Stub(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        items = [] if "sluice" in self.path else self.server.items.get(name, [])
        body = {"minor": self.server.minor} if name == "version" else {"metadata": {"resourceVersion": "9"}, "items": items}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


def queued(name, spec, **labels):
    return {"metadata": {"namespace": "team", "name": name, "uid": name, "resourceVersion": "1",
                         "labels": {K + "queue-name": "q"} | labels}, "spec": spec}


def kueue(**container):
    return [{"metadata": {"name": "kueue", "namespace": "kueue-system"}, "spec": {"template": {"spec": {"containers": [container]}}}}]


class Preflight(unittest.TestCase):
    def preflight(self, *args, minor="34", version="v1beta2", tail="", **items):
        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Stub))
        server.minor, server.items = minor, {"deployments": kueue()} | items
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.shutdown)
        folder = scratch(self)
        (folder / "config").write_text(json.dumps({"apiVersion": f"config.{K}{version}", "kind": "Configuration",
                                                   "integrations": {"frameworks": ["batch/job", "pod", "kubeflow.org/mpijob"]}}) + tail)
        kubeconfig = write_kubeconfig(folder / "kubeconfig", {"server": f"http://127.0.0.1:{server.server_port}"}, {})
        result = subprocess.run([SLUICE.with_name("kubectl-sluice"), "preflight", "--kubeconfig", kubeconfig, "--config", folder / "config",
                                 "-o", "json", *args], capture_output=True, text=True, env=clean_environment(folder))
        self.assertIn(result.returncode, (1,) if tail else (0, 3), result.stderr)
        return result.stderr if tail else json.loads(result.stdout)

    def subjects(self, weight, **cluster):
        return [finding["object"] for finding in self.preflight(**cluster)[weight]]

    def test_an_old_kubernetes_is_a_blocker(self):
        self.assertEqual(self.subjects("blockers", minor="30+"), ["Kubernetes"])
        self.assertEqual(self.subjects("blockers", minor="31"), [])

    def test_a_kueue_that_cannot_be_found_is_not_taken_as_stopped(self):
        self.assertEqual(self.subjects("warnings", deployments=[]), ["Kueue"])

    def test_gates_are_read_as_go_reads_flags(self):
        manager = kueue(command=["/manager", "--feature-gates=ReclaimablePods=false"], args=["-feature-gates", "PartialAdmission = 0"])
        self.assertEqual(self.preflight("--print-config", deployments=manager)["featureGates"], {"PartialAdmission": False})

    def test_an_old_configuration_does_not_start_waiting_for_pods(self):
        self.assertEqual(self.preflight("--print-config", version="v1beta1")["featureGates"], {"DisableWaitForPodsReady": True})

    def test_a_configuration_that_cannot_be_read_is_named_with_its_line(self):
        self.assertRegex(self.preflight("--print-config", tail="\n\n]"), r"cannot be used: .*/config:3: ")

    def test_warns_of_a_pod_that_will_fail_for_want_of_its_queue(self):
        pods = [queued("p", SPEC | {"schedulingGates": [{"name": K + "admission"}]}, **{K + "managed": "true"})]
        local = [queued("q", {"clusterQueue": "all"})]
        self.assertEqual(self.subjects("warnings", pods=pods), ["Pod team/p"])
        self.assertEqual(self.subjects("warnings", pods=pods, localqueues=local), ["Pod team/p"])
        self.assertEqual(self.subjects("warnings", pods=pods, localqueues=local, clusterqueues=[
            {"metadata": {"name": "all", "uid": "all", "resourceVersion": "1"}}]), [])

    def test_warns_of_workers_that_will_outlive_their_job(self):
        roles = {"mpiReplicaSpecs": {"Worker": {"template": {"spec": SPEC}}}}
        jobs = [queued("kept", roles), queued("cleaned", roles | {"runPolicy": {"cleanPodPolicy": "All"}}),
                queued("waiting", roles | {"runPolicy": {"suspend": True}})]
        self.assertEqual(self.subjects("warnings", mpijobs=jobs), ["MPIJob team/kept"])
