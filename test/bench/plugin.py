#!/usr/bin/env python3
"""kubectl sluice from the command line to its exit: explain behind a long line, and purge while admissions go on.

Usage: [SLUICE=build/sluice] [PENDING=10000] [PURGED=1000] test/bench/plugin.py
"""

import json
import os
import statistics
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("support", "process")]
from manager import KUEUE, wait_for  # noqa: E402
from plugin_fixture import PluginTest, quota  # noqa: E402

PENDING, PURGED = int(os.environ.get("PENDING", 10000)), int(os.environ.get("PURGED", 1000))


class Plugin(PluginTest):
    def fill(self, prefix, count):
        """Return a queue that runs one Job and has count more in line, once the manager has said why to the last."""
        queue = self.queues(quota("fast", cpu=1))
        jobs = [self.submit(f"{prefix}-{n}", queue) for n in range(count + 1)]
        wait_for("the last has been told to wait", lambda: time.sleep(1) or self.workload(jobs[-1]).get("status"), timeout=1800)
        return queue, jobs

    def time(self, *args, **options):
        times = []
        for _ in range(21):
            began = time.monotonic()
            self.sluice(*args, **options)
            times.append((time.monotonic() - began) * 1000)
        print(f"{' '.join(args)}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms of {len(times)}")

    def test_purge_and_then_explain(self):
        self.serve()
        queue, jobs = self.fill("purged", PURGED)
        since = self.request("GET", f"{KUEUE}/workloads?limit=1")[1]["metadata"]["resourceVersion"]
        with ThreadPoolExecutor() as pool:
            began, slots = time.monotonic(), 1
            purge = pool.submit(self.ask, "purge", f"cq/{queue}", "--yes")
            while not purge.done():
                slots += 1
                self.request("PATCH", f"{KUEUE}/clusterqueues/{queue}", {"spec": {"resourceGroups": [
                    {"coveredResources": ["cpu"], "flavors": [quota("fast", cpu=slots)]}]}})
                time.sleep(0.05)
            took, outcomes = time.monotonic() - began, purge.result()["items"]
        history = self.kubectl("get", "--raw", f"{KUEUE}/workloads?watch=1&timeoutSeconds=10&resourceVersion={since}")
        admitted = {event["object"]["metadata"]["name"] for event in map(json.loads, history.splitlines())
                    if "admission" in event["object"].get("status", {})}
        deleted = {job["workload"] for job in outcomes if job["outcome"] == "Deleted"}
        print(f"purge of {len(outcomes)}: {took:.1f} s; {len(deleted)} deleted, {len(admitted)} admitted meanwhile, "
              f"{len(deleted & admitted)} both")
        self.assertTrue(admitted and deleted and not deleted & admitted and self.exists(jobs[0]))

        self.fill("line", PENDING)
        self.time("version")
        for number in 1, PENDING:
            self.time("explain", f"job/line-{number}", user="alice", status=3)
        self.time("list", user="alice")


if __name__ == "__main__":
    unittest.main()
