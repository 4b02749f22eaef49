"""kubectl sluice through real kubectl, against the manager behind the API server's service proxy.

All have the shipped roles: the manager its own, "admin" a batch admin's, and "alice" and "bob" a batch user's in
team-a and team-b. Alice has a client certificate and the others have tokens.
"""

import functools
import json
import os
import subprocess

import yaml

from control_plane import KUBE_BIN
from manager import KUEUE, NUMBERS, RBAC, SLUICE, ManagerTest, clean_environment, components, wait_for

QUEUE = "kueue.x-k8s.io/queue-name"
SYSTEM = "/api/v1/namespaces/sluice-system"
MANIFESTS = "rbac/manager.yaml", "rbac/users.yaml", "visibility/gateway.yaml", "visibility/roles.yaml"


@functools.cache
def own_address():
    """One of this machine's, since the API server proxies to no loopback address."""
    listed = subprocess.run(["hostname", "--all-ip-addresses"], check=True, capture_output=True, text=True).stdout.split()
    assert listed, "these tests need a network interface besides loopback"
    return listed[0]


def quota(flavor, **resources):
    return {"name": flavor, "resources": [
        {"name": name} | (amount if isinstance(amount, dict) else {"nominalQuota": amount})
        for name, amount in resources.items()]}


class PluginTest(ManagerTest):
    maxDiff = None

    def setUp(self):
        if "homes" not in vars(type(self)):
            self.install()

    def apply(self, *objects):
        self.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=yaml.safe_dump_all(objects))

    def install(self):
        self.apply(*components(*MANIFESTS))
        type(self).homes = {"admin": "default", "alice": "team-a", "bob": "team-b"}
        credentials = {"alice": self.certificate("alice", "/CN=alice/O=scientists"), "root": None,
                       "manager": self.token("sluice-system", "sluice-controller-manager")}
        for name, home in self.homes.items():
            self.request("POST", "/api/v1/namespaces", {"metadata": {"name": home}})
            subject = {"kind": "User", "name": name}
            if name not in credentials:
                self.create(f"/api/v1/namespaces/{home}/serviceaccounts", {"metadata": {"name": name}})
                credentials[name], subject = self.token(home, name), {"kind": "ServiceAccount", "namespace": home, "name": name}
            self.create(f"{RBAC}/clusterrolebindings" if name == "admin" else f"{RBAC}/namespaces/{home}/rolebindings", {
                "metadata": {"name": f"batch-{name}"}, "subjects": [subject],
                "roleRef": {"kind": "ClusterRole", "name": f"sluice-batch-{'admin' if name == 'admin' else 'user'}-role"}})
        for name, user in credentials.items():
            (self.dir / name).mkdir(exist_ok=True)
            path = self.kubeconfig(user, self.dir / name)
            config = yaml.safe_load(path.read_text())
            config["contexts"][0]["context"]["namespace"] = self.homes.get(name, "default")
            path.write_text(yaml.safe_dump(config))
        self.create(f"{SYSTEM}/pods", {"metadata": {"name": "manager"}, "spec": {"containers": [{"name": "c", "image": "none"}]}})
        self.request("PATCH", f"{SYSTEM}/pods/manager/status", {"status": {"podIP": own_address(), "podIPs": [{"ip": own_address()}]}})
        self.await_pass_policy(True)

    def await_pass_policy(self, in_force):
        forged = {"apiVersion": "sluice.dev/v1alpha1", "kind": "Pass", "metadata": {"name": "x"}, "spec": {"username": "x"}}
        path = "/apis/sluice.dev/v1alpha1/namespaces/default/passes?dryRun=All"
        wait_for("the policy on Passes has changed", lambda: (self.request("POST", path, forged)[0] != 201) == in_force)

    def token(self, namespace, account):
        return {"token": self.create(f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token", {"spec": {}})["status"]["token"]}

    def certificate(self, name, subject, authority="ca"):
        files = {"client-certificate": str(self.dir / f"{name}.crt"), "client-key": str(self.dir / f"{name}.key")}
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1",
                        "-subj", subject, "-CA", self.dir / f"{authority}.crt", "-CAkey", self.dir / f"{authority}.key",
                        "-addext", "basicConstraints=CA:FALSE", "-out", files["client-certificate"], "-keyout", files["client-key"]],
                       check=True, capture_output=True)
        return files

    def serve(self, **settings):
        """Start a manager, and make it the Service's one endpoint."""
        manager = self.manager(kubeconfig=self.dir / "manager/kubeconfig", settings={
            "visibilityServer": {"bindAddress": own_address(), "bindPort": 0}} | settings).wait_ready()
        self.request("DELETE", f"{SYSTEM}/endpoints/sluice-visibility-server")
        self.create(f"{SYSTEM}/endpoints", {"metadata": {"name": "sluice-visibility-server"}, "subsets": [{
            "addresses": [{"ip": own_address(), "targetRef": {"kind": "Pod", "namespace": "sluice-system", "name": "manager"}}],
            "ports": [{"name": "https", "port": manager.port("visibility")}]}]})
        return manager

    def environment(self, user, **more):
        return {name: value for name, value in clean_environment(self.dir).items() if name not in ("NO_COLOR", "SLUICE_NAMESPACE")} | {
            "PATH": f"{SLUICE.parent}:{os.environ['PATH']}", "KUBECONFIG": str(self.dir / user / "kubeconfig")} | more

    def sluice(self, *args, user="admin", status=0, stdin=""):
        """Run `kubectl sluice ARGS`, and check its exit status unless that is None. "root" may do anything."""
        result = subprocess.run([KUBE_BIN / "kubectl", "sluice", *args], input=stdin, capture_output=True, text=True,
                                env=self.environment(user), timeout=120)
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        if status is not None:
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def ask(self, *args, **options):
        return json.loads(self.sluice(*args, "-o", "json", **options).stdout)

    def queues(self, *flavors, **spec):
        """Return the name of a new ClusterQueue, and of a LocalQueue for it in each team's namespace."""
        name = f"queue-{next(NUMBERS)}"
        for flavor in flavors:
            self.request("POST", f"{KUEUE}/resourceflavors", {
                "apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "ResourceFlavor", "metadata": {"name": flavor["name"]}})
        self.create_kueue("clusterqueues", "ClusterQueue", name, {"namespaceSelector": {}, "resourceGroups": [{
            "coveredResources": [resource["name"] for resource in flavors[0]["resources"]], "flavors": list(flavors)}]} | spec)
        for namespace in "team-a", "team-b":
            self.create_kueue(f"namespaces/{namespace}/localqueues", "LocalQueue", name, {"clusterQueue": name})
        return name

    def submit(self, name, queue, then=None, namespace="team-a", cpu=1, pods=1, labels=None, **metadata):
        """Create a Job. With then, wait until its Workload's QuotaReserved has that status."""
        job = self.create(f"/apis/batch/v1/namespaces/{namespace}/jobs", {
            "metadata": {"name": name, "labels": ({QUEUE: queue} if queue else {}) | (labels or {})} | metadata,
            "spec": {"suspend": True, "parallelism": pods, "template": {"spec": {"restartPolicy": "Never", "containers": [
                {"name": "main", "image": "none", "resources": {"requests": {"cpu": cpu}}}]}}}})
        if then is not None:
            self.await_condition(job, "QuotaReserved", then)
        return job

    def workload(self, job):
        metadata = job["metadata"]
        path = f"{KUEUE}/namespaces/{metadata['namespace']}/workloads?labelSelector=kueue.x-k8s.io/job-uid={metadata['uid']}"
        return next(iter(self.request("GET", path)[1]["items"]), {})

    def await_condition(self, job, kind, status):
        wait_for(lambda: f"{job['metadata']['name']} has {kind}={status}: {self.workload(job).get('status')}", lambda: any(
            (c["type"], c["status"]) == (kind, str(status)) for c in self.workload(job).get("status", {}).get("conditions", [])))

    def exists(self, job):
        return self.request("GET", f"/apis/batch/v1/namespaces/{job['metadata']['namespace']}/jobs/{job['metadata']['name']}")[0] == 200
