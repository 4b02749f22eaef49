"""How soon a RunnerJob's script starts, beside a plain Job's, and the rate through four runners.

Each script's first act is to connect to this program, so one clock times both ends, and the figures
include starting the shell and nc. `make bench-runners` runs it; STARTS and COUNT set the sizes.
"""

import http.client
import json
import os
import socket
import ssl
import statistics
import time
from pathlib import Path
from urllib.parse import urlsplit

import yaml

STARTS, COUNT = int(os.environ.get("STARTS", 20)), int(os.environ.get("COUNT", 200))
RUNNERS, PATIENCE = 4, 900
IMAGE = "localhost/busybox:local"
GROUPS = "/apis/sluice.dev/v1alpha1/jobrunnergroups"
RUNNER_JOBS = "/apis/sluice.dev/v1alpha1/namespaces/sluice-runners/runnerjobs"
JOBS = "/apis/batch/v1/namespaces/sluice-runners/jobs"


class Cluster:
    def __init__(self):
        config = yaml.safe_load(Path(os.environ["KUBECONFIG"]).read_text())
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        context = ssl.create_default_context(cafile=cluster["certificate-authority"])
        context.load_cert_chain(user["client-certificate"], user["client-key"])
        self.server = urlsplit(cluster["server"])
        self.connection = http.client.HTTPSConnection(self.server.netloc, context=context)

    def request(self, method, path, body=None):
        self.connection.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"})
        reply = self.connection.getresponse()
        answer = json.load(reply)
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path}: {answer['message']}")
        return answer

    def create(self, path, kind, name, spec):
        version = "/".join(path.split("/")[2:4])
        self.request("POST", path, {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec})

    def wait(self, path, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds(seen := self.request("GET", path)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{path}: {seen.get('status')}")
            time.sleep(0.1)

    def wait_until_warm(self, group):
        self.wait(f"{GROUPS}/{group}", lambda seen: all(
            seen.get("status", {}).get(count) == RUNNERS for count in ("pods", "readyPods")))

    def wait_until_done(self, name):
        self.wait(f"{RUNNER_JOBS}/{name}", lambda seen: "finishedAt" in seen.get("status", {}))


def time_starts(cluster, label, create, settle):
    with socket.create_server((cluster.server.hostname, 0)) as listener:
        listener.settimeout(PATIENCE)
        script = "nc {} {} </dev/null".format(*listener.getsockname())
        times = []
        for number in range(STARTS):
            before = time.monotonic()
            create(f"{label}-start-{number}", script)
            listener.accept()[0].close()
            times.append((time.monotonic() - before) * 1000)
            settle(f"{label}-start-{number}")
    return f"median {statistics.median(times):.0f} ms, from {min(times):.0f} to {max(times):.0f} ms, of {STARTS}"


def measure_group(cluster, group, reuse):
    def create(name, script):
        cluster.create(RUNNER_JOBS, "RunnerJob", name, {"runnerGroup": group, "script": script})

    def settle(name):
        cluster.wait_until_done(name)
        used = cluster.request("GET", f"{RUNNER_JOBS}/{name}")["status"]["podUID"]
        cluster.wait(f"/api/v1/namespaces/sluice-runners/pods?labelSelector=sluice.dev/runner-group={group}",
                     lambda seen: reuse or used not in [pod["metadata"]["uid"] for pod in seen["items"]])
        cluster.wait_until_warm(group)

    cluster.create(GROUPS, "JobRunnerGroup", group, {
        "cluster": "bench", "image": IMAGE, "reusePods": reuse, "scaling": {"manual": {"desiredPods": RUNNERS}}})
    cluster.wait_until_warm(group)
    print(f"RunnerJob, reusePods {reuse}: creation to script:", time_starts(cluster, group, create, settle), flush=True)

    before = time.monotonic()
    for number in range(COUNT):
        create(f"{group}-{number}", "true")
    for number in reversed(range(COUNT)[-RUNNERS:]):
        cluster.wait_until_done(f"{group}-{number}")
    cluster.wait(f"{RUNNER_JOBS}?fieldSelector=status.phase=Running", lambda seen: not seen["items"])
    seconds = time.monotonic() - before
    others = cluster.request("GET", f"{RUNNER_JOBS}?fieldSelector=status.phase!=Succeeded")["items"]
    if others:
        raise RuntimeError(f"{len(others)} jobs did not succeed, such as {others[0].get('status')}")
    print(f"RunnerJob, reusePods {reuse}: {COUNT} jobs through {RUNNERS} runners in {seconds:.1f} s,",
          f"{COUNT / seconds:.1f} a second", flush=True)
    cluster.request("DELETE", f"{GROUPS}/{group}")
    cluster.wait(GROUPS, lambda seen: not seen["items"])


def measure_plain_jobs(cluster):
    def create(name, script):
        cluster.create(JOBS, "Job", name, {"template": {"spec": {
            "restartPolicy": "Never", "containers": [{"name": "main", "image": IMAGE, "command": ["sh", "-c", script]}]}}})

    def settle(name):
        cluster.wait(f"{JOBS}/{name}", lambda seen: "completionTime" in seen["status"])

    print("Job, unqueued, its image on the node: creation to script:", time_starts(cluster, "plain", create, settle))


def main():
    cluster = Cluster()
    measure_group(cluster, "reused", True)
    measure_group(cluster, "fresh", False)
    measure_plain_jobs(cluster)


if __name__ == "__main__":
    main()
