"""The shipped webhook configurations and RBAC on a real API server, pointed at loopback."""

import base64
import contextlib
import random
import select
import socket
import socketserver
import ssl
import threading

import yaml

from control_plane import ROOT
from manager import KUEUE, NUMBERS, ManagerTest

QUEUE, FINALIZER = "kueue.x-k8s.io/queue-name", "kueue.x-k8s.io/resource-in-use"
SECRETS = "/api/v1/namespaces/sluice-system/secrets"
SECRET = f"{SECRETS}/sluice-webhook-server-cert"
CONFIGURATIONS = [f"/apis/admissionregistration.k8s.io/v1/{phase}webhookconfigurations/sluice-{phase}-webhook-configuration"
                  for phase in ("mutating", "validating")]
SELF_MANAGED = {"enable": True, "webhookServiceName": "sluice-webhook-service", "webhookSecretName": SECRET.split("/")[-1]}


def free_port():
    """Below the kernel's ephemeral range, so that no bind to port 0 takes it meanwhile."""
    while True:
        port = random.randrange(10000, 32768)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def encode(text):
    return base64.b64encode(text.encode()).decode()


def served_by(replica, authorities=None):
    return ssl.get_server_certificate(("127.0.0.1", replica.port("webhooks")), ca_certs=authorities)


class Service(socketserver.ThreadingTCPServer):
    """Stands in for the Service: passes connections to its endpoints in turn."""
    daemon_threads = True

    def __init__(self, test):
        super().__init__(("127.0.0.1", 0), None)
        self.endpoints, self.turns = [], 0
        threading.Thread(target=self.serve_forever, args=[0.02]).start()
        test.addCleanup(self.server_close)
        test.addCleanup(self.shutdown)

    def finish_request(self, client, _):
        self.turns += 1
        with contextlib.suppress(OSError, ZeroDivisionError):
            with socket.create_connection(("127.0.0.1", self.endpoints[self.turns % len(self.endpoints)])) as server:
                other = {client: server, server: client}
                while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[source].sendall(data)


class WebhookTest(ManagerTest):
    def setUp(self):
        self.service = Service(self)
        self.apply((ROOT / "config/components/rbac/manager.yaml").read_text())
        token = self.create("/api/v1/namespaces/sluice-system/serviceaccounts/sluice-controller-manager/token", {"spec": {}})
        self.own_kubeconfig = self.kubeconfig({"token": token["status"]["token"]})
        for path in SECRET, *CONFIGURATIONS:
            self.addCleanup(self.request, "DELETE", path)

    def apply(self, text):
        self.kubectl("apply", "--server-side", "-f", "-", stdin=text)

    def install(self, authority=None):
        configurations = list(yaml.safe_load_all((ROOT / "config/components/webhook/configurations.yaml").read_text()))
        for webhook in (webhook for configuration in configurations for webhook in configuration["webhooks"]):
            path = webhook["clientConfig"].pop("service")["path"]
            webhook["clientConfig"]["url"] = f"https://127.0.0.1:{self.service.server_address[1]}{path}"
            if authority:
                webhook["clientConfig"]["caBundle"] = encode(authority)
        self.apply(yaml.safe_dump_all(configurations))
        self.request("POST", SECRETS, {"metadata": {"name": SELF_MANAGED["webhookSecretName"]}})

    def replica(self, kubeconfig=None, **settings):
        return self.manager(kubeconfig=kubeconfig or self.own_kubeconfig, settings={
            "webhook": {"host": "127.0.0.1", "port": free_port()}, "internalCertManagement": SELF_MANAGED} | settings)

    def route_to(self, *replicas):
        self.service.endpoints = [replica.wait_ready().port("webhooks") for replica in replicas]
        replicas[0].wait_for("the API server calls it", self.is_suspended_at_creation)
        return replicas[0]

    def installed(self, **settings):
        self.install()
        return self.route_to(self.replica(**settings))

    def submit(self, labels=None, namespace="default", dry=False, annotations=None):
        return self.request("POST", f"/apis/batch/v1/namespaces/{namespace}/jobs{'?dryRun=All' if dry else ''}", {
            "metadata": {"name": f"job-{next(NUMBERS)}", "labels": labels, "annotations": annotations,
                         "finalizers": ["example.com/keep"]},
            "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [
                {"name": "main", "image": "none", "resources": {"requests": {"cpu": 1}}}]}}}})

    def accepted(self, *args, **options):
        code, job = self.submit(*args, **options)
        self.assertEqual(code, 201, job)
        return job

    def is_suspended_at_creation(self, labels=((QUEUE, "any"),), namespace="default"):
        code, job = self.submit(dict(labels), namespace, dry=True)
        return code == 201 and job["spec"]["suspend"]

    def edit(self, job, patch):
        return self.request("PATCH", "/apis/batch/v1/namespaces/{namespace}/jobs/{name}".format(**job["metadata"]), patch)

    def assert_refused(self, answer, *parts):
        self.assertGreaterEqual(answer[0], 400, answer)
        for part in parts:
            self.assertIn(part, answer[1]["message"])

    def namespace(self, default_queue=None, labels=None):
        name = f"team-{next(NUMBERS)}"
        self.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        if default_queue:
            self.create_kueue(f"namespaces/{name}/localqueues", "LocalQueue", "default", {"clusterQueue": default_queue})
        return name

    def calls(self, replica, path):
        text = replica.get("metrics", "/metrics", (self.dir / "token").read_text())[1]
        return sum(int(line.split()[-1]) for line in text.splitlines()
                   if line.startswith("sluice_webhook_requests_total") and f'"{path}"' in line)

    def stored(self, key):
        return base64.b64decode(self.request("GET", SECRET)[1].get("data", {}).get(key, "")).decode()

    def registration(self):
        return [{webhook["name"]: webhook for webhook in self.request("GET", path)[1]["webhooks"]} for path in CONFIGURATIONS]
