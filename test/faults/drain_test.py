"""Jobs drain through a proxy with every fault on, while managers and the control plane are killed.

FAULT_JOBS and FAULT_KILLS set the size, and FAULT_SEED the faults. FAULT_SILENCE=1 adds connections
that go silent, each of which takes the manager up to 90 s to give up on. FAULT_GROWTH is the KiB by
which a warm leader's memory may grow; it is unset under ASan, which holds freed memory back.
"""

import contextlib
import http.client
import json
import os
import re
import signal
import sys
import time
import urllib.request
from pathlib import Path

from control_plane import ROOT

sys.path.append(str(ROOT / "test/process"))
from manager import JOBS, KUEUE, ManagerTest, scratch  # noqa: E402
from proxy import REQUEST_FAULTS, WATCH_FAULTS, Proxy  # noqa: E402
from witness import Witness, is_true, judge  # noqa: E402

TOTAL, KILLS, SEED = (int(os.environ.get(f"FAULT_{name}", usual)) for name, usual in (("JOBS", 150), ("KILLS", 2), ("SEED", 1)))
QUEUES, QUOTA, GROUPS, GROUP_LIMIT, BACKLOG = 3, 4, 5, 2, 50
LEASE = {"leaderElect": True, "leaseDuration": "3s", "renewDeadline": "2500ms", "retryPeriod": "200ms"}
NOW = "2030-01-01T00:00:00Z"
COMPLETE = {"status": {"startTime": NOW, "completionTime": NOW, "conditions": [
    {"type": name, "status": "True"} for name in ("SuccessCriteriaMet", "Complete")]}}
STALL_SECONDS = 300


class Drain(ManagerTest):
    def setUp(self):
        folder = scratch(self)
        self.proxy = Proxy(self.dir, folder, SEED)
        self.addCleanup(self.proxy.close)
        self.through_proxy = self.kubeconfig({"tokenFile": "token"}, folder, certificate_authority="ca.crt",
                                             server=f"https://127.0.0.1:{self.proxy.server_port}")
        self.witness = Witness(self.proxy.connect, self.proxy.admin_token)
        self.addCleanup(setattr, self.witness, "stopped", True)
        self.queues = [self.queue(QUOTA) for _ in range(QUEUES)]
        self.replicas, self.made, self.completed, self.cleared, self.memory = [], 0, set(), set(), {}

    def attempt(self, method, path, body):
        try:
            return self.request(method, path, body)[0]
        except (OSError, http.client.HTTPException, ValueError):
            self.connection.close()
            return None

    def keep_two_replicas(self):
        for replica in [r for r in self.replicas if r.child.poll() is not None]:
            self.assertRegex(replica.log, "lost the Lease")
            replica.stop(None, 1)
            self.replicas.remove(replica)
        while len(self.replicas) < 2:
            self.replicas.append(self.manager(kubeconfig=self.through_proxy, settings={"leaderElection": LEASE}))

    def leader(self):
        return next((r for r in self.replicas if "admitting work" in r.log and r.child.poll() is None), None)

    def submit(self):
        group = {"sluice.dev/concurrency-group": f"g{self.made % GROUPS}", "sluice.dev/concurrency-limit": str(GROUP_LIMIT)}
        self.made += self.attempt("POST", JOBS, {
            "metadata": {"name": f"job-{self.made}", "annotations": group if self.made % 2 else {},
                         "labels": {"kueue.x-k8s.io/queue-name": self.queues[self.made % QUEUES]}},
            "spec": {"suspend": True, "template": {"spec": {"restartPolicy": "Never", "containers": [
                {"name": "main", "image": "none", "resources": {"requests": {"cpu": 1}}}]}}}}) in (201, 409)

    def play_controllers(self):
        """Completes the Jobs that run, and collects each once its Workload has finished and let go."""
        for job in list(self.witness.current["Job"].values()):
            name = job["metadata"]["name"]
            if is_true(job, "Complete"):
                self.completed.add(name)
            elif not job["spec"]["suspend"]:
                self.attempt("PATCH", f"{JOBS}/{name}/status", COMPLETE)
        for workload in list(self.witness.current["Workload"].values()):
            meta = workload["metadata"]
            job = meta["ownerReferences"][0]["name"]
            if is_true(workload, "Finished") and not meta.get("finalizers") and job in self.completed and all(
                    self.attempt("DELETE", path, {"propagationPolicy": "Background"}) in (200, 404)
                    for path in (f"{JOBS}/{job}", f"{KUEUE}/namespaces/default/workloads/{meta['name']}")):
                self.cleared.add(job)

    def work_until(self, what, done):
        progress, deadline = None, None
        while not done():
            if progress != len(self.cleared):
                progress, deadline = len(self.cleared), time.monotonic() + STALL_SECONDS
                self.sample_memory()
            self.assertLess(time.monotonic(), deadline, f"stalled before {what}:\n" + "\n".join(r.log for r in self.replicas))
            self.keep_two_replicas()
            if self.made < min(TOTAL, len(self.cleared) + BACKLOG):
                self.submit()
            self.play_controllers()
            time.sleep(0.005)

    def sample_memory(self):
        """Of the leader alone, since a standby grows as it takes over."""
        if leader := self.leader():
            with contextlib.suppress(OSError, TypeError):
                kib = int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{leader.child.pid}/status").read_text())[1])
                self.memory.setdefault(leader.child.pid, {})[len(self.cleared)] = kib

    def take_leader(self):
        while (leader := self.leader()) is None:
            self.work_until("there is a leader", self.leader)
        self.replicas.remove(leader)
        return leader

    def kill_leader(self):
        leader = self.take_leader()
        leader.child.kill()
        leader.stop(None, leader.child.wait())

    def freeze_leader(self):
        leader = self.take_leader()
        leader.child.send_signal(signal.SIGSTOP)
        try:
            self.work_until("another leads", self.leader)
        finally:
            leader.child.send_signal(signal.SIGCONT)
        leader.stop(None, 1)

    def restart_api_server(self):
        self.plane("stop")
        self.plane("start")

    def restart_etcd(self):
        self.plane("restart-etcd")

    def compact(self):
        revision = max(version.revision for version in self.witness.versions)
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            (self.dir / "store").read_text().strip() + "/v3/kv/compaction", json.dumps({"revision": revision}).encode()).close()

    def test_nothing_is_lost_and_no_limit_is_passed(self):
        self.proxy.rate, self.proxy.silent_rate = 0.05, 0.001 * int(os.environ.get("FAULT_SILENCE", 0))
        upsets = [self.proxy.rotate_token, self.proxy.rotate_authority, self.compact, self.freeze_leader,
                  self.restart_etcd, self.restart_api_server] + [self.kill_leader] * KILLS
        self.proxy.dice.shuffle(upsets)
        # All in the first half, so that the second shows one manager's memory.
        for number, upset in enumerate(upsets, 1):
            self.work_until(upset.__name__, lambda: len(self.cleared) >= number * TOTAL / 2 / len(upsets))
            upset()
        self.work_until("all have drained", lambda: len(self.cleared) == TOTAL)
        self.proxy.rate = self.proxy.silent_rate = 0
        for replica in self.replicas:
            replica.child.terminate()
            replica.stop(None, 1 if replica.child.wait(60) and "lost the Lease" in replica.log else 0)

        faults, checked = judge(self.witness.versions, self.witness.gaps, QUOTA, GROUP_LIMIT)
        self.assertEqual(faults[:10], [])
        self.assertGreater(checked, 5 * TOTAL)
        self.assertEqual([fault for fault in REQUEST_FAULTS + WATCH_FAULTS if not self.proxy.struck[fault]], [])
        longest = max(self.memory.values(), key=lambda samples: max(samples) - min(samples))
        marks = sorted(longest)[::max(len(longest) // 5, 1)]
        print(f"\n{TOTAL} Jobs, {KILLS} kills, {len(self.memory)} leaders; {checked} revisions judged; faults: {dict(self.proxy.struck)}"
              f"\nthe longest-lived leader: " + ", ".join(f"{longest[n] / 1024:.1f} MiB at Job {n}" for n in marks))
        if "FAULT_GROWTH" in os.environ:
            warm = [kib for _, kib in sorted(longest.items())][len(longest) // 2:]
            self.assertGreater(max(longest) - min(longest), TOTAL / 10, "no leader lived long enough to judge its memory")
            self.assertLess(max(warm) - warm[0], int(os.environ["FAULT_GROWTH"]))
