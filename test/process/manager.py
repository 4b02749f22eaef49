"""The built manager as a child process, and a control plane on which it admits Jobs."""

import http.client
import itertools
import os
import re
import signal
import ssl
import subprocess
import tempfile
import time
from pathlib import Path

import yaml

from control_plane import ROOT, ControlPlaneTest

SLUICE = Path(os.environ.get("SLUICE", ROOT / "build/sluice")).resolve()
KUEUE = "/apis/kueue.x-k8s.io/v1beta2"
JOBS = "/apis/batch/v1/namespaces/default/jobs"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
NUMBERS = itertools.count()


def wait_for(what, probe, timeout=90):
    """Return probe()'s first true result. Only a fault should reach the timeout."""
    deadline = time.monotonic() + timeout
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting until {what() if callable(what) else what}")
        time.sleep(0.01)
    return result


def scratch(test):
    folder = tempfile.TemporaryDirectory(prefix="sluice-process.")
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


def components(*names):
    """The objects in these files of config/components, with roles aggregated, which no controller does here."""
    objects = [o for name in names for o in yaml.safe_load_all((ROOT / "config/components" / name).read_text())]
    for role in (o for o in objects if "aggregationRule" in o):
        wanted = role.pop("aggregationRule")["clusterRoleSelectors"][0]["matchLabels"].items()
        role["rules"] = [rule for o in objects if wanted <= o["metadata"].get("labels", {}).items() for rule in o["rules"]]
    return objects


def write_kubeconfig(path, cluster, user):
    path.write_text(yaml.safe_dump({
        "apiVersion": "v1", "kind": "Config", "current-context": "x",
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": cluster}], "users": [{"name": "u", "user": user}]}))
    return path


def clean_environment(home):
    """Keeps the manager from finding any cluster or proxy of whoever runs the tests."""
    return {name: value for name, value in os.environ.items()
            if not re.match(r"(?i)KUBECONFIG|KUBERNETES_|.*_proxy$", name)} | {"HOME": str(home)}


class Manager:
    """Listens on free loopback ports. At the test's end it must exit cleanly, and so without leaks."""

    def __init__(self, test, kubeconfig, *flags, settings=None, env=None):
        self.test, self.folder = test, scratch(test)
        config = self.folder / "config.yaml"
        config.write_text(yaml.safe_dump({
            "apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration", "namespace": "sluice-system",
            "health": {"healthProbeBindAddress": "127.0.0.1:0"}, "metrics": {"bindAddress": "127.0.0.1:0"},
            "webhook": {"port": -1}, "internalCertManagement": {"enable": False},
            "leaderElection": {"leaderElect": False}, "clientConnection": {"qps": -1},
            "visibilityServer": {"bindAddress": "127.0.0.1", "bindPort": 0},
            "integrations": {"frameworks": ["batch/job"]}} | (settings or {})))
        with open(self.folder / "log", "wb") as log:
            self.child = subprocess.Popen(
                [SLUICE, f"--config={config}", *([f"--kubeconfig={kubeconfig}"] if kubeconfig else []), *flags],
                stdout=log, stderr=log, env=clean_environment(self.folder) | (env or {}))
        test.addCleanup(self.stop)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def wait_for(self, what, probe):
        def while_alive():
            alive, result = self.child.poll() is None, probe()
            self.test.assertTrue(alive or result, f"the manager exited before {what}:\n{self.log}")
            return result
        return wait_for(lambda: f"{what}:\n{self.log}", while_alive)

    def wait_for_log(self, pattern):
        return self.wait_for(f"it logs /{pattern}/", lambda: re.search(pattern, self.log))

    def port(self, name):
        return int(self.wait_for_log(rf"serving {name} over \w+ on port (\d+)")[1])

    def get(self, name, path, token=None, ca=None):
        """Return the status and the text of path, on the port that serves name: probes or metrics."""
        port = self.port(name)
        if f"serving {name} over HTTPS" in self.log:
            tls = ssl.create_default_context(cafile=ca)
            if ca is None:
                tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
            connection = http.client.HTTPSConnection("127.0.0.1", port, context=tls, timeout=60)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        try:
            connection.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def is_ready(self):
        return self.get("probes", "/readyz")[0] == 200

    def wait_ready(self):
        self.wait_for("it is ready", self.is_ready)
        return self

    def stop(self, how=signal.SIGTERM, status=0):
        """Send how, unless it is None, and check the exit status."""
        if getattr(self, "stopped", False):
            return
        self.stopped = True
        if how:
            self.child.send_signal(how)
        try:
            self.test.assertEqual(self.child.wait(60), status, self.log)
        finally:
            self.child.kill()
            self.child.wait()
        self.test.assertNotRegex(self.log, "Sanitizer|runtime error")

    def kill(self):
        self.stop(signal.SIGKILL, -signal.SIGKILL)


class ManagerTest(ControlPlaneTest):
    def manager(self, *flags, kubeconfig=None, **options):
        return Manager(self, kubeconfig or self.dir / "kubeconfig", *flags, **options)

    def plane(self, command):
        subprocess.run([ROOT / "hack/control-plane.sh", command, self.dir], check=True)
        self.connection.close()

    def kubeconfig(self, user=None, folder=None, **cluster):
        """The admin's, but for what is given. In the names of cluster fields, _ stands for -."""
        cluster = {"server": (self.dir / "server").read_text(), "certificate_authority": str(self.dir / "ca.crt")} | cluster
        return write_kubeconfig(
            (folder or scratch(self)) / "kubeconfig", {name.replace("_", "-"): value for name, value in cluster.items()},
            {"token": (self.dir / "token").read_text()} if user is None else user)

    def create(self, path, body):
        code, answer = self.request("POST", path, body)
        self.assertEqual(code, 201, answer)
        return answer

    def create_kueue(self, path, kind, name, spec):
        return self.create(f"{KUEUE}/{path}", {
            "apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": {"name": name}, "spec": spec})

    def account(self):
        """Return the name and a token of a new ServiceAccount, which may do nothing."""
        name, accounts = f"account-{next(NUMBERS)}", "/api/v1/namespaces/default/serviceaccounts"
        self.create(accounts, {"metadata": {"name": name}})
        return name, self.create(f"{accounts}/{name}/token", {"spec": {}})["status"]["token"]

    def grant(self, account, *rules):
        name = f"role-{next(NUMBERS)}"
        self.create(f"{RBAC}/clusterroles", {"metadata": {"name": name}, "rules": rules or [
            {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]})
        self.create(f"{RBAC}/clusterrolebindings", {
            "metadata": {"name": name}, "roleRef": {"kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": account}]})

    def queue(self, slots=1):
        """Return the name of a new LocalQueue that has room for so many Jobs."""
        name = f"queue-{next(NUMBERS)}"
        self.create_kueue("resourceflavors", "ResourceFlavor", name, {})
        self.create_kueue("clusterqueues", "ClusterQueue", name, {"namespaceSelector": {}, "resourceGroups": [{
            "coveredResources": ["cpu"], "flavors": [{"name": name, "resources": [{"name": "cpu", "nominalQuota": slots}]}]}]})
        self.create_kueue("namespaces/default/localqueues", "LocalQueue", name, {"clusterQueue": name})
        return name

    def job(self, queue):
        name = f"job-{next(NUMBERS)}"
        self.create(JOBS, {
            "metadata": {"name": name, "labels": {"kueue.x-k8s.io/queue-name": queue}},
            "spec": {"suspend": True, "template": {"spec": {"restartPolicy": "Never", "containers": [
                {"name": "main", "image": "none", "resources": {"requests": {"cpu": 1}}}]}}}})
        return name

    def is_running(self, job):
        return not self.request("GET", f"{JOBS}/{job}")[1]["spec"]["suspend"]

    def assert_admits(self, manager, job=None):
        job = job or self.job(self.queue())
        manager.wait_for(f"{job} starts", lambda: self.is_running(job))
