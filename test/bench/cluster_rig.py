"""A fresh control plane for one measurement: a client, watches, and any manager that takes Kueue's flags."""

import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from control_plane import KUBE_BIN, ROOT
from manager import clean_environment, wait_for

PATIENCE = 3600
WRITE_VERBS = {"POST", "PUT", "PATCH", "APPLY", "DELETE"}


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Contender:
    """One run of a manager, alone and without webhooks."""

    def __init__(self, program, folder):
        self.probes, metrics, webhooks = free_ports(3)
        self.log, config = folder / "manager.log", folder / "manager.yaml"
        config.write_text(yaml.safe_dump({
            "apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration", "namespace": "sluice-system",
            "health": {"healthProbeBindAddress": f"127.0.0.1:{self.probes}"},
            "metrics": {"bindAddress": f"127.0.0.1:{metrics}", "enableClusterQueueResources": True},
            "webhook": {"host": "127.0.0.1", "port": webhooks, "certDir": str(folder)},
            "internalCertManagement": {"enable": False}, "leaderElection": {"leaderElect": False},
            "clientConnection": {"qps": -1}, "integrations": {"frameworks": ["batch/job"]},
            "featureGates": {"VisibilityOnDemand": False},
            # As in Kueue's own manifests.
            "controller": {"groupKindConcurrency": {
                "Job.batch": 5, "Workload.kueue.x-k8s.io": 10,
                "LocalQueue.kueue.x-k8s.io": 5, "ClusterQueue.kueue.x-k8s.io": 5}}}))
        self.started = time.monotonic()
        with open(self.log, "wb") as log:
            self.child = subprocess.Popen([program, f"--kubeconfig={folder}/kubeconfig", f"--config={config}"],
                                          stdout=log, stderr=log, env=clean_environment(folder))

    def wait_for(self, what, probe):
        def while_alive():
            if self.child.poll() is not None:
                raise SystemExit(f"{self.child.args[0]} exited before {what}:\n{self.log.read_text()[-2000:]}")
            return probe()
        return wait_for(what, while_alive, PATIENCE)

    def is_ready(self):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.probes, timeout=10)) as connection:
            with contextlib.suppress(OSError):
                connection.request("GET", "/readyz")
                return connection.getresponse().status == 200
        return False

    def cpu_seconds(self):
        return cpu_seconds(self.child.pid)

    def peak_mib(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.child.pid}/status").read_text())[1]) / 1024

    def kill(self):
        self.child.kill()
        self.child.wait()


class Rig(contextlib.ExitStack):
    def __init__(self, program, crds):
        super().__init__()
        self.program, self.crds, self.mine = program, crds, threading.local()

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.folder, script = Path(tempfile.mkdtemp(prefix="sluice-bench.")), ROOT / "hack/control-plane.sh"
            subprocess.run([script, "up", self.folder], check=True)
            stack.callback(subprocess.run, [script, "down", self.folder], check=True)
            self.tls = ssl.create_default_context(cafile=self.folder / "ca.crt")
            self.address = urlsplit((self.folder / "server").read_text()).netloc
            self.authorization = {"Authorization": "Bearer " + (self.folder / "token").read_text()}
            for ending in "crt", "key":
                shutil.copy(self.folder / f"server.{ending}", self.folder / f"tls.{ending}")
            self.install_crds()
            self.enter_context(stack.pop_all())
        return self

    def install_crds(self):
        subprocess.run([KUBE_BIN / "kubectl", "--kubeconfig", self.folder / "kubeconfig", "--cache-dir",
                        self.folder / "cache", "create", "-f", self.crds], check=True, stdout=subprocess.DEVNULL)

        def is_established(crd):
            return any((each["type"], each["status"]) == ("Established", "True")
                       for each in crd["status"].get("conditions") or [])
        wait_for("the CRDs are served", lambda: all(map(is_established, json.loads(
            self.request("GET", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"))["items"])))

    def request(self, method, path, body=None):
        """Return the reply's text. Each thread has a connection of its own."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        # The server closes one that has been idle for 90 s.
        if time.monotonic() - getattr(self.mine, "used", float("-inf")) > 60:
            self.mine.connection = http.client.HTTPSConnection(self.address, context=self.tls)
        self.mine.connection.request(
            method, path, body and json.dumps(body), self.authorization | {"Content-Type": kind})
        reply = self.mine.connection.getresponse()
        text, self.mine.used = reply.read().decode(), time.monotonic()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path}: {reply.status} {text}")
        return text

    def follow(self, path, hear):
        """Call hear, on another thread, with each object that a collection has now or gets later."""
        def run():
            with contextlib.suppress(OSError, http.client.HTTPException):  # The control plane has gone.
                while True:
                    connection = http.client.HTTPSConnection(self.address, context=self.tls)
                    # Asked for the newest revision, the cache of a quiet kind may never answer.
                    connection.request("GET", f"{path}?watch=1&resourceVersion=0", headers=self.authorization)
                    for event in map(json.loads, connection.getresponse()):
                        if event.get("type") in ("ADDED", "MODIFIED"):
                            hear(event["object"])
                    time.sleep(0.1)
        threading.Thread(target=run, daemon=True).start()

    def start(self):
        manager = Contender(self.program, self.folder)
        self.callback(manager.kill)
        manager.wait_for("it is ready", manager.is_ready)
        return manager

    def cpu_seconds(self):
        return sum(cpu_seconds((self.folder / f"{name}.pid").read_text().split()[0])
                   for name in ("etcd", "kube-apiserver"))

    def writes(self):
        """The API server's count of a manager's sorts of write. Creating and ending Jobs is the benchmark's."""
        total = 0
        for line in self.request("GET", "/metrics").splitlines():
            if not line.startswith("apiserver_request_total{"):
                continue
            of = dict(re.findall(r'(\w+)="(.*?)"', line))
            edits_job = (of["resource"], of["subresource"]) == ("jobs", "") and of["verb"] != "POST"
            if of["verb"] in WRITE_VERBS and (edits_job or of["resource"] == "events" or "kueue" in of["group"]):
                total += int(float(line.split()[-1]))
        return total

    def await_last_write(self, manager):
        """Return the count of writes once it has stood still for 3 s."""
        counts = [self.writes()]

        def stands_still():
            time.sleep(3)
            counts.append(self.writes())
            return counts[-1] == counts[-2]
        manager.wait_for("the writes end", stands_still)
        return counts[-1]
