"""What is missing is said plainly, and the manager goes on by itself once it is there."""

import re
import signal

from manager import JOBS, ManagerTest


class Recovery(ManagerTest):
    def test_missing_crd_is_installed_later(self):
        self.kubectl("delete", "crd", "cohorts.kueue.x-k8s.io")
        manager = self.manager()
        manager.wait_for_log("the CRD cohorts.kueue.x-k8s.io is not installed")
        job = self.job(self.queue())
        self.assertFalse(manager.is_ready())
        self.assertFalse(self.is_running(job))
        self.plane("crds")
        self.assert_admits(manager.wait_ready(), job)
        self.assertEqual(manager.log.count("is not installed"), 1)

    def test_missing_permissions_are_granted_later(self):
        account, token = self.account()
        manager = self.manager(kubeconfig=self.kubeconfig({"token": token}))
        manager.wait_for_log(f"cannot list jobs: missing permission: .*{account}")
        self.assertFalse(manager.is_ready())
        self.grant(account, {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]})
        job = self.job(self.queue())
        manager.wait_for_log('cannot create resource "workloads"')
        self.grant(account)
        self.assert_admits(manager, job)
        self.assertEqual(manager.log.count("cannot list jobs"), 1)

    def test_api_server_goes_away_and_comes_back(self):
        queue = self.queue()
        running = self.manager()
        first = self.job(queue)
        self.assert_admits(running, first)
        self.plane("stop")
        running.wait_for_log("cannot reach the API server")
        newcomer = self.manager(settings={"leaderElection": {
            "leaderElect": True, "resourceNamespace": "none"}})
        newcomer.wait_for_log("cannot reach the API server")
        # Held still, so that the deletion is one that only a new list can show.
        running.child.send_signal(signal.SIGSTOP)
        self.addCleanup(running.child.send_signal, signal.SIGCONT)
        self.plane("start")
        self.request("DELETE", f"{JOBS}/{first}", {"propagationPolicy": "Background"})
        second = self.job(queue)
        running.child.send_signal(signal.SIGCONT)
        self.assert_admits(running, second)
        self.assertIn("the API server answers again", running.log)
        newcomer.wait_ready().wait_for_log('cannot use the Lease none/.*namespaces "none" not found')

    def test_a_list_of_several_pages(self):
        for i in range(520):
            self.create("/api/v1/namespaces/kube-public/limitranges", {"metadata": {"name": f"range-{i}"}})
        manager = self.manager("--zap-log-level=debug").wait_ready()
        self.assertRegex(manager.log, r"GET /api/v1/limitranges\?limit=500&continue=\S+: 200")

    def test_client_connection_limits_the_rate(self):
        for _ in range(3):
            self.queue()
        manager = self.manager("--zap-log-level=debug", settings={"clientConnection": {"qps": 0.0001, "burst": 2}})

        def sent():
            return re.findall(r"debug +[A-Z]+ /(?!\S*\?(?:limit=|watch))\S+: \d", manager.log)
        manager.wait_for("the burst is spent", lambda: len(sent()) >= 2)
        manager.stop()
        self.assertEqual(len(sent()), 2)
