"""A manager starts from an API server whose cache of Workloads is behind, and so shows quota as free."""

import sys
import threading

from control_plane import ROOT

sys.path.append(str(ROOT / "test/process"))
from manager import KUEUE, ManagerTest, scratch  # noqa: E402
from proxy import Handler, Proxy  # noqa: E402

WORKLOADS = f"{KUEUE}/namespaces/default/workloads"
MORE_THAN_A_FIRST_PAGE = 51


class LaggingHandler(Handler):
    """The cache of Workloads stays at the proxy's stale_revision, and tells nothing, until it is released."""

    def relay(self):
        proxy, about_workloads = self.server, self.path.startswith(f"{KUEUE}/workloads?")
        if about_workloads and "watch=" in self.path:
            proxy.released.wait()
        elif about_workloads and self.path.endswith("?resourceVersion=0"):
            self.path = f"{KUEUE}/workloads?resourceVersion={proxy.stale_revision}&resourceVersionMatch=Exact"
        super().relay()
        if about_workloads and "PartialObjectMetadataList" in self.headers["Accept"]:
            proxy.census_taken.set()


class StaleCache(ManagerTest):
    def workload(self, name, **spec):
        self.create_kueue("namespaces/default/workloads", "Workload", name, spec | {"podSets": [{
            "name": "main", "count": 1, "template": {"spec": {"restartPolicy": "Never", "containers": [
                {"name": "main", "image": "none", "resources": {"requests": {"cpu": 1}}}]}}}]})

    def reservation(self, name):
        """The status of QuotaReserved on the Workload of that name or Job, "" without one, or None."""
        for workload in self.request("GET", WORKLOADS)[1]["items"]:
            owners = workload["metadata"].get("ownerReferences", [])
            if name in (each["name"] for each in (workload["metadata"], *owners)):
                conditions = workload.get("status", {}).get("conditions", [])
                return next((each["status"] for each in conditions if each["type"] == "QuotaReserved"), "")
        return None

    def check_quota_holds(self, queue, holder, take_quota):
        """take_quota makes holder ask for the queue's one slot, which the cache misses."""
        for number in range(MORE_THAN_A_FIRST_PAGE):
            self.workload(f"idle-{queue}-{number}")
        folder = scratch(self)
        proxy = Proxy(self.dir, folder, 0, LaggingHandler)
        proxy.released, proxy.census_taken = threading.Event(), threading.Event()
        self.addCleanup(proxy.close)
        self.addCleanup(proxy.released.set)
        earlier = self.manager()
        earlier.wait_for("the idle ones are judged", lambda: self.reservation(f"idle-{queue}-{number}"))
        proxy.stale_revision = self.request("GET", f"{WORKLOADS}?limit=1")[1]["metadata"]["resourceVersion"]
        take_quota()
        earlier.wait_for("the slot is taken", lambda: self.reservation(holder) == "True")
        earlier.stop()

        manager = self.manager(kubeconfig=self.kubeconfig(
            {"tokenFile": "token"}, folder, certificate_authority="ca.crt",
            server=f"https://127.0.0.1:{proxy.server_port}")).wait_ready()
        manager.wait_for("it has a census, or leads", lambda: proxy.census_taken.is_set() or "admitting work" in manager.log)
        jobs = self.job(queue), self.job(queue)
        manager.wait_for("both have a Workload", lambda: None not in map(self.reservation, jobs))
        self.assertEqual(list(map(self.reservation, jobs)), ["", ""])
        self.assertNotIn("admitting work", manager.log)

        proxy.released.set()
        manager.wait_for("both are judged", lambda: all(map(self.reservation, jobs)))
        self.assertEqual(list(map(self.reservation, (holder, *jobs))), ["True", "False", "False"])
        self.request("DELETE", f"{WORKLOADS}/{holder}")
        self.assert_admits(manager, jobs[0])

    def test_the_cache_lacks_a_workload_that_has_quota(self):
        queue = self.queue()
        self.check_quota_holds(queue, "absent", lambda: self.workload("absent", queueName=queue))

    def test_the_cache_shows_it_as_it_was_before(self):
        """Its name puts it on the first page, which is current, so the manager also sees it go back in time."""
        queue = self.queue()
        self.workload("changed", queueName=queue, active=False)
        self.check_quota_holds(queue, "changed",
                               lambda: self.request("PATCH", f"{WORKLOADS}/changed", {"spec": {"active": True}}))
