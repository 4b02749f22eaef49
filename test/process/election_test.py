"""Two replicas on one Lease: only one writes, and the other takes over with the ledger intact."""

import signal

from manager import JOBS, NUMBERS, ManagerTest

LEASES = "/apis/coordination.k8s.io/v1/namespaces/sluice-system/leases"
WRITE = r"(PATCH|POST|DELETE) /api"


class Election(ManagerTest):
    def replicas(self, lease_duration, renew_deadline):
        """Return a leader that has admitted one Job, and its standby. A second Job waits."""
        self.lease = f"lease-{next(NUMBERS)}"
        settings = {"leaderElection": {"leaderElect": True, "resourceName": self.lease, "retryPeriod": "400ms",
                                       "leaseDuration": lease_duration, "renewDeadline": renew_deadline}}
        leader = self.manager("--zap-log-level=debug", settings=settings)
        leader.wait_for_log("won the Lease")
        standby = self.manager("--zap-log-level=debug", settings=settings).wait_ready()
        standby.wait_for_log("standing by")
        queue = self.queue()
        self.first = self.job(queue)
        self.assert_admits(leader, self.first)
        self.second = self.job(queue)
        self.assertNotRegex(standby.log, WRITE)
        return leader, standby

    def assert_takes_over(self, standby):
        self.assert_admits(standby)
        self.assertFalse(self.is_running(self.second))
        self.request("DELETE", f"{JOBS}/{self.first}", {"propagationPolicy": "Background"})
        self.assert_admits(standby, self.second)
        self.assertEqual(self.request("GET", f"{LEASES}/{self.lease}")[1]["spec"]["holderIdentity"],
                         standby.wait_for_log(r"won the Lease \S+ as (\S+)")[1])

    def test_sigterm_frees_the_lease(self):
        leader, standby = self.replicas("1h", "30m")
        leader.stop()
        self.assert_takes_over(standby)

    def test_the_lease_of_a_killed_leader_expires(self):
        leader, standby = self.replicas("5s", "4s")
        leader.kill()
        self.assert_takes_over(standby)

    def test_a_leader_that_was_paused_writes_nothing_when_it_wakes(self):
        leader, standby = self.replicas("5s", "4s")
        leader.child.send_signal(signal.SIGSTOP)
        self.addCleanup(leader.child.send_signal, signal.SIGCONT)
        self.assert_takes_over(standby)
        standby.kill()
        unseen = self.job(self.queue())
        leader.child.send_signal(signal.SIGCONT)
        leader.stop(None, 1)
        self.assertIn("lost the Lease", leader.log)
        self.assertFalse(self.is_running(unseen))
        self.assertNotIn(unseen, self.kubectl("get", "workloads"))

    def test_a_standby_that_stops_leaves_the_lease_alone(self):
        leader, standby = self.replicas("1h", "30m")
        standby.stop()
        self.assertNotIn("PUT ", standby.log)
        self.assert_admits(leader)
