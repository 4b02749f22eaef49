"""Runner groups on a control plane with no nodes, where the test is the kubelet; and the two stores."""

import os
import random
import shutil
import socket
import subprocess
import tempfile
import uuid
import xml.etree.ElementTree as xml
from pathlib import Path

from control_plane import KUBE_BIN, ROOT
from manager import NUMBERS, scratch, wait_for
from runner_pod import RunnerPod

SLUICE_API = "/apis/sluice.dev/v1alpha1"
RUNNER_JOBS = f"{SLUICE_API}/namespaces/team-a/runnerjobs"
PODS = "/api/v1/namespaces/team-a/pods"


class Directory:
    def __init__(self, test):
        self.folder = scratch(test)
        self.output, self.env = {"directory": str(self.folder)}, {}

    def read(self, key):
        return (self.folder / key).read_bytes()

    def write(self, keys):
        for key in keys:
            (self.folder / key).parent.mkdir(exist_ok=True)
            (self.folder / key).touch()

    def keys(self):
        return sorted(os.path.relpath(f"{top}/{name}", self.folder) for top, _, names in os.walk(self.folder) for name in names)


class Seaweed:
    """One server, with the bucket `output`, for the length of a test class."""

    def __init__(self, cls):
        folder = Path(tempfile.mkdtemp(prefix="sluice-seaweed."))
        cls.addClassCleanup(shutil.rmtree, folder)
        while not all(map(self.is_free, range(port := random.randrange(10000, 30000), port + 8))):
            pass
        self.endpoint = f"http://127.0.0.1:{port}"
        with open(folder / "log", "wb") as log:
            server = subprocess.Popen([ROOT / "test/support/seaweed.sh", folder, "127.0.0.1", str(port)],
                                      stdout=log, stderr=log, env=os.environ | {"KUBE_BIN": str(KUBE_BIN)})

        def stop():
            server.kill()
            server.wait()
            for grpc in range(port + 1, port + 8, 2):
                for path in Path("/tmp").glob(f"seaweedfs-*-grpc-{grpc}.sock"):
                    path.unlink()
        cls.addClassCleanup(stop)
        wait_for(lambda: "SeaweedFS serves:\n" + (folder / "log").read_text()[-2000:],
                 lambda: self.curl("-X", "PUT", f"{self.endpoint}/output", check=False).returncode == 0)

    @staticmethod
    def is_free(port):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) != 0

    def curl(self, *args, check=True):
        return subprocess.run(["curl", "-sSf", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", "test:secret",
                               "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", *args], capture_output=True, check=check)


class Bucket:
    def __init__(self, test, seaweed):
        self.seaweed, self.prefix, self.spool = seaweed, f"p{next(NUMBERS)}", Directory(test)
        self.url = f"{seaweed.endpoint}/output"
        self.output = self.spool.output | {"s3": {"endpoint": seaweed.endpoint, "bucket": "output", "prefix": self.prefix}}
        self.env = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "secret"}

    def read(self, key):
        return self.seaweed.curl(f"{self.url}/{self.prefix}/{key}").stdout

    def write(self, keys):
        self.seaweed.curl("-X", "PUT", "-d", "", *(f"{self.url}/{self.prefix}/{key}" for key in keys))

    def keys(self, after=""):
        page = self.seaweed.curl(f"{self.url}?list-type=2&prefix={self.prefix}%2F" + (after and f"&start-after={after}")).stdout
        keys = [key.text for key in xml.fromstring(page).iterfind(".//{*}Key")]
        more = self.keys(keys[-1].replace("/", "%2F")) if len(keys) == 1000 else []
        return sorted([key.removeprefix(self.prefix + "/") for key in keys] + more)


def runner_settings(store, **output):
    return {"runners": {"executorImage": "executor", **({"output": store.output | output} if store else {})}}


class Runners:
    """For a ManagerTest."""

    def group(self, **spec):
        self.group_name = f"group-{next(NUMBERS)}"
        self.gate = scratch(self) / "gate"
        self.create(f"{SLUICE_API}/jobrunnergroups", {
            "apiVersion": "sluice.dev/v1alpha1", "kind": "JobRunnerGroup", "metadata": {"name": self.group_name},
            "spec": {"cluster": "test", "namespace": "team-a", "image": "none", "reusePods": True,
                     "scaling": {"manual": {"desiredPods": 1}}} | spec})
        self.addCleanup(self.request, "DELETE", RUNNER_JOBS)
        self.addCleanup(self.request, "DELETE", f"{SLUICE_API}/jobrunnergroups/{self.group_name}")

    def start_pod(self, manager, fingerprint=None, between=None):
        """Run the group's next pod. Its status gets `fingerprint`, if given, in place of the true one.

        `between` is given the pod's address to listen at, and the port of an executor that listens elsewhere.
        """
        pod = manager.wait_for("a runner pod is made", lambda: next((
            pod for pod in self.request("GET", f"{PODS}?labelSelector=sluice.dev/runner-group={self.group_name}")[1]["items"]
            if "podIP" not in pod["status"]), None))
        main, = pod["spec"]["containers"]
        authority, = (variable["value"] for variable in main["env"] if variable["name"] == "SLUICE_AUTHORITY")
        ip = "127." + ".".join(str(1 + byte % 254) for byte in uuid.UUID(pod["metadata"]["uid"]).bytes[:3])
        port = main["ports"][0]["containerPort"]
        runner = RunnerPod(self, pod["metadata"]["uid"], authority, listen="127.0.0.1:0" if between else f"{ip}:{port}")
        if between:
            between((ip, port), runner.port)
        runner.path = f"{PODS}/{pod['metadata']['name']}"
        code, answer = self.request("PATCH", f"{runner.path}/status", {"status": {
            "phase": "Running", "podIP": ip, "podIPs": [{"ip": ip}],
            "containerStatuses": [{"name": main["name"], "ready": True, "state": {"running": {}}}],
            "initContainerStatuses": [{"name": "sluice-job-executor-init", "state": {
                "terminated": {"exitCode": 0, "message": fingerprint or runner.fingerprint}}}]}})
        self.assertEqual(code, 200, answer)
        return runner

    def why_not_ready(self):
        status = self.request("GET", f"{SLUICE_API}/jobrunnergroups/{self.group_name}")[1].get("status", {})
        return "".join(condition["message"] for condition in status.get("conditions", []))

    def held(self):
        """A line of script that waits until the test calls self.gate.touch()."""
        return f"until [ -e {self.gate} ]; do sleep 0.01; done"

    def runner_job(self, script, **spec):
        metadata = self.create(RUNNER_JOBS, {
            "apiVersion": "sluice.dev/v1alpha1", "kind": "RunnerJob", "metadata": {"name": f"job-{next(NUMBERS)}"},
            "spec": {"runnerGroup": self.group_name, "script": script} | spec})["metadata"]
        return metadata["name"], metadata["uid"]

    def status(self, name):
        return self.request("GET", f"{RUNNER_JOBS}/{name}")[1].get("status", {})

    def settled(self, manager, name):
        return manager.wait_for(f"{name} has its output", lambda: (status := self.status(name)).get("output") and status)
