"""Concurrency groups behind the registered webhooks: order across kills, CronJobs, and an old Tekton."""

import contextlib
import http.client
import json
import random
import ssl

from control_plane import ROOT
from manager import JOBS
from webhook_fixture import WebhookTest

GROUP = "sluice.dev/concurrency-group"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
CRON_JOBS = "/apis/batch/v1/namespaces/default/cronjobs"
TASK_RUNS = "/apis/tekton.dev/v1/namespaces/default/taskruns"
LONG_AGO = "2020-01-01T00:00:00Z"


class Groups(WebhookTest):
    def watch(self, path):
        """Return every version of the objects at path that is stored from now on, in the order stored."""
        version = self.request("GET", path)[1]["metadata"]["resourceVersion"]
        connection = self.enterContext(contextlib.closing(http.client.HTTPSConnection(
            self.connection.host, self.connection.port, timeout=90,
            context=ssl.create_default_context(cafile=self.dir / "ca.crt"))))
        connection.request("GET", f"{path}?watch&resourceVersion={version}",
                           headers={"Authorization": "Bearer " + (self.dir / "token").read_text()})
        return (json.loads(line)["object"] for line in connection.getresponse())

    def set_status(self, job, **status):
        code, answer = self.request("PATCH", f"{JOBS}/{job}/status", {"status": status})
        self.assertEqual(code, 200, answer)

    def test_200_jobs_run_one_at_a_time_in_order_across_three_kills(self):
        # The first manager is slow, so that most Jobs have no Workload yet when it is killed.
        manager, versions = self.installed(clientConnection={"qps": 2, "burst": 2}), self.watch(JOBS)
        names = [f"turn-{number}" for number in random.Random(1).sample(range(200), 200)]
        for name in names:
            self.create(JOBS, {"metadata": {"name": name, "annotations": {GROUP: "turns"}}, "spec": {"template": {
                "spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "none"}]}}}})

        started, running = [], set()
        for job in versions:
            name = job["metadata"]["name"]
            if name not in names:
                continue
            if job["spec"]["suspend"] or "completionTime" in job["status"]:
                running.discard(name)
                if len(started) == len(names) and not running:
                    break
                continue
            if name in running:
                continue
            self.assertEqual(running, set(), f"{name} started beside another")
            self.assertEqual(name, names[len(started)], f"after {started}")
            running.add(name)
            started.append(name)
            if len(started) == 1:
                manager.kill()
                for waiting in reversed(names[1:]):  # The Job controller, too, scrambles their versions.
                    self.set_status(waiting, conditions=[{"type": "Suspended", "status": "True"}])
                manager = self.route_to(self.replica())
            elif len(started) == 70:
                manager.kill()
                manager = self.route_to(self.replica())
                self.assert_admits(manager)  # It has decided something, while the slot is taken.
            self.set_status(name, startTime=LONG_AGO, completionTime=LONG_AGO, conditions=[
                {"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")])
            if len(started) == 140:  # while it hands the slot on
                manager.kill()
                manager = self.route_to(self.replica())
        self.assertEqual(started, names)

    def test_a_cron_job_with_a_bad_group_is_refused(self):
        def submit(group):
            return self.request("POST", f"{CRON_JOBS}?dryRun=All", {"metadata": {"name": "c"}, "spec": {
                "schedule": "@daily", "jobTemplate": {"metadata": {"annotations": {GROUP: group}}, "spec": {"template": {
                    "spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "none"}]}}}}}})

        self.installed().wait_for("it refuses", lambda: "at character 4" in submit("db-$(kind")[1].get("message", ""))
        self.assertEqual(submit("db-$(kind)")[0], 201)

    def test_a_tekton_that_cannot_hold_task_runs_is_named(self):
        def submit():
            return self.request("POST", f"{TASK_RUNS}?dryRun=All", {
                "apiVersion": "tekton.dev/v1", "kind": "TaskRun", "metadata": {"name": "t", "annotations": {GROUP: "g"}},
                "spec": {"taskRef": {"name": "t"}}})

        def release(version):
            self.request("PATCH", f"{CRDS}/taskruns.tekton.dev", {"metadata": {"labels": {"pipeline.tekton.dev/release": version}}})

        manager = self.installed(integrations={"frameworks": ["batch/job", "tekton.dev/taskrun"]})
        self.apply((ROOT / "test/crds/foreign/taskruns.yaml").read_text())
        self.kubectl("wait", "--for=condition=Established", "crd/taskruns.tekton.dev")
        for old, new in ("v1.10.2", "v1.11.0"), ("v0.68.0", "devel"), ("v1.9.0", "v2.0.0"):
            release(old)
            manager.wait_for("it refuses", lambda: f"Tekton {old} lacks TaskRunPending" in submit()[1].get("message", ""))
            release(new)
            manager.wait_for("it holds", lambda: submit()[1].get("spec", {}).get("status") == "TaskRunPending")
