#!/usr/bin/env python3
"""Time from ending the leader until the standby has started a Job, with the default Lease times.

Usage: [SLUICE=build/sluice] [BACKLOG=3000] [ROUNDS=3] test/bench/handover.py
"""

import os
import random
import signal
import sys
import time
import unittest
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("support", "process")]
from manager import KUEUE, ManagerTest  # noqa: E402

BACKLOG, ROUNDS = int(os.environ.get("BACKLOG", 3000)), int(os.environ.get("ROUNDS", 3))
RETRY_PERIOD = 2


class Handover(ManagerTest):
    def replica(self):
        return self.manager(settings={"leaderElection": {"leaderElect": True}}).wait_ready()

    def test_handover(self):
        full, free, leader = self.queue(0), self.queue(1000), self.replica()
        for _ in range(BACKLOG):
            self.job(full)
        leader.wait_for("the backlog is queued", lambda: self.request(
            "GET", f"{KUEUE}/clusterqueues/{full}")[1].get("status", {}).get("pendingWorkloads") == BACKLOG)
        for how, status in (signal.SIGTERM, 0), (signal.SIGKILL, -signal.SIGKILL):
            seconds = []
            for _ in range(ROUNDS):
                standby = self.replica()
                time.sleep(RETRY_PERIOD * (1 + random.random()))  # any moment between two renewals
                start = time.monotonic()
                leader.stop(how, status)
                self.assert_admits(standby, self.job(free))
                seconds.append(time.monotonic() - start)
                leader = standby
            print(f"{how.name}, {BACKLOG} waiting Jobs:", ", ".join(f"{value:.2f} s" for value in seconds))


if __name__ == "__main__":
    unittest.main()
