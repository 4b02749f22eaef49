"""hack/takeover.sh and kubectl sluice preflight, from Kueue to Sluice and back."""

import json

import yaml

from manager import JOBS, KUEUE, scratch, wait_for
from takeover_fixture import CRDS, DEPLOYMENTS, JOB_SETS, POD_SPEC, PODS, TRAIN_JOBS, WEBHOOKS, WORKLOADS, K, TakeoverTest
from webhook_fixture import free_port

AFFINITY = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
    {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["a"]}]}]}}


class Takeover(TakeoverTest):
    def findings(self, *args, status):
        report = json.loads(self.preflight("-o", "json", *args, status=status))
        return {weight: [f"{f['object']}: {f['message']}" for f in report[weight]] for weight in ("blockers", "warnings")}

    def assert_found(self, findings, *patterns):
        self.assertEqual(len(findings), len(patterns), findings)
        for finding, pattern in zip(findings, patterns):
            self.assertRegex(finding, pattern)

    def steps_done(self, *args):
        return [step["done"] for step in json.loads(self.preflight("-o", "json", *args))["steps"]]

    def holds_quota(self, workload):
        return "admission" in self.get(f"{WORKLOADS}/{workload}")["status"]

    def specs(self):
        """A restart, or a second Workload, would change this."""
        return {(path, o["metadata"]["name"]): (o["metadata"]["uid"], o["metadata"]["generation"], o.get("status", {}).get("admission"))
                for path in (JOBS, PODS, JOB_SETS, WORKLOADS) for o in self.get(path)["items"]}

    def start_manager_once_applied(self):
        paths = [WEBHOOKS.format(phase, f"sluice-{phase}-webhook-configuration") for phase in ("mutating", "validating")]
        if self.sluice is not None or self.request("GET", paths[1])[0] != 200:
            return
        port = free_port()
        for path in paths:
            webhooks = self.get(path)["webhooks"]
            for webhook in webhooks:
                webhook["clientConfig"] = {"url": f"https://127.0.0.1:{port}{webhook['clientConfig']['service']['path']}"}
            self.patch(path, {"webhooks": webhooks})
        system = "/api/v1/namespaces/kueue-system"
        token = self.create(f"{system}/serviceaccounts/sluice-controller-manager/token", {"spec": {}})["status"]["token"]
        settings = yaml.safe_load(self.get(f"{system}/configmaps/sluice-manager-config")["data"]["configuration.yaml"])
        self.assertEqual(settings["featureGates"], {"PartialAdmission": False})
        self.assertNotIn("webhook", settings)
        self.sluice = self.manager(kubeconfig=self.kubeconfig({"token": token}), settings=settings | {
            "namespace": "kueue-system", "webhook": {"host": "127.0.0.1", "port": port}})

    def check_blockers(self):
        self.configure_kueue(multiKueue={"gcInterval": "1m"}, leaderElection={"resourceName": "other"})
        self.create_kueue("resourceflavors", "ResourceFlavor", "racks", {"nodeLabels": {"a": "b"}, "topologyName": "racks"})
        self.add_queue("odd", 1)
        unlabelled = self.add_job("unlabelled", "odd", True)
        elastic = self.add_job("elastic", "odd", False, annotations={K + "elastic-job": "true"})
        self.patch(f"{JOBS}/unlabelled", {"spec": {"suspend": True}})
        self.patch(f"{JOBS}/unlabelled", {"spec": {"suspend": False, "template": {"metadata": {"labels": {K + "podset": None}}}}})
        spark = self.add_workload([{"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "SparkApplication",
                                    "metadata": {"name": "pi", "uid": "1"}}], "odd", False, {"spec": POD_SPEC})
        found = self.findings(status=3)
        self.assert_found(found["blockers"], "^Job default/elastic: .*elastic jobs are not supported",
                          "^Job default/unlabelled: runs, and Sluice would stop it", "^ResourceFlavor racks: spec.topologyName",
                          f"^Workload default/{unlabelled}: Sluice would evict it: ", f"^Workload default/{spark}: its owner is a SparkApplication")
        self.assert_found(found["warnings"], "^Configuration: leaderElection: ", "^Configuration: multiKueue.gcInterval: ")
        self.assertIn("nothing was changed", self.script("stop-kueue", self.saved, status=1))
        self.assertEqual(self.get(f"{DEPLOYMENTS}/kueue-controller-manager")["spec"]["replicas"], 3)

        for workload in unlabelled, elastic, spark:
            self.patch(f"{WORKLOADS}/{workload}", {"metadata": {"finalizers": None}})
            self.request("DELETE", f"{WORKLOADS}/{workload}")
        for path in f"{JOBS}/unlabelled", f"{JOBS}/elastic", f"{KUEUE}/resourceflavors/racks":
            self.request("DELETE", f"{path}?propagationPolicy=Background")
        self.configure_kueue(resources={"deviceClassMappings": [{"name": "gpu", "deviceClassNames": ["gpu"]}]})
        self.assertIn("Configuration: resources.deviceClassMappings: ", self.preflight(status=3))
        self.preflight("--print-config", status=1)
        self.configure_kueue()

    def add_old_writer(self, queue):
        entries = [{"manager": "flux", "operation": "Update", "apiVersion": K + version, "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {field: {}}}}
                   for version, field in (("v1beta1", "f:cohort"), ("v1beta2", "f:stopPolicy"))]
        wait_for("the server knows v1beta1", lambda: len(self.patch(
            f"{KUEUE}/clusterqueues/{queue}", {"metadata": {"managedFields": entries}})["metadata"].get("managedFields", [])) == 2)

    def check_order(self, first, waiting):
        """Kueue's order is by the second of creation, and then by UID."""
        line = sorted((self.get(f"{WORKLOADS}/{name}")["metadata"] for name in waiting), key=lambda m: (m["creationTimestamp"], m["uid"]))
        for metadata in line:
            self.request("DELETE", f"{JOBS}/{first}?propagationPolicy=Background")
            started = wait_for("the next Job is admitted", lambda: [name for name in waiting if self.holds_quota(name)])
            self.assertEqual(started, [metadata["name"]])
            waiting.remove(metadata["name"])
            first = metadata["ownerReferences"][0]["name"]

    def check_eviction(self, job, job_set):
        for workload in job_set, job:
            self.patch(f"{WORKLOADS}/{workload}", {"spec": {"active": False}})
        wait_for("the JobSet is restored", lambda: self.get(f"{JOB_SETS}/set")["spec"]["replicatedJobs"][0]["template"]["spec"]["template"] == {"spec": POD_SPEC})
        wait_for("the Job gives its quota back", lambda: not self.holds_quota(job))
        spec = self.get(f"{JOBS}/running")["spec"]
        self.assertTrue(spec["suspend"])
        self.assertNotRegex(json.dumps(spec["template"]), "kueue|pool|spot")
        # A later admission shows that the manager has had its chance.
        self.assert_admits(self.sluice, self.job("wide"))
        self.assertTrue(self.holds_quota(job_set))
        self.patch(f"{PODS}/set-w/status", {"status": {"phase": "Failed"}})
        wait_for("the JobSet gives its quota back", lambda: not self.holds_quota(job_set))

    def check_pods(self, pod, group):
        for name in "pod", "group-0", "group-1":
            self.patch(f"{PODS}/{name}/status", {"status": {"phase": "Succeeded"}})
        for path in f"{WORKLOADS}/{pod}", f"{WORKLOADS}/{group}", f"{PODS}/pod", f"{PODS}/group-0", f"{PODS}/group-1":
            wait_for(f"{path} loses its finalizer", lambda: "finalizers" not in self.get(path)["metadata"])
        for name in "late-0", "late-1":
            wait_for(f"{name} loses both gates", lambda: "schedulingGates" not in self.get(f"{PODS}/{name}")["spec"])

    def check_blockers_of_the_way_back(self):
        self.patch(f"{KUEUE}/resourceflavors/f", {"spec": {"nodeAffinity": AFFINITY}})
        job = None
        while job is None or "affinity" not in self.get(f"{JOBS}/{job}")["spec"]["template"]["spec"]:
            self.assert_admits(self.sluice, job := self.job("wide"))
        self.assert_found(self.findings("--to-kueue", status=3)["blockers"],
                          f"^Job default/{job}: has node affinity from its flavor", "^ResourceFlavor f: spec.nodeAffinity")
        self.patch(f"{KUEUE}/resourceflavors/f", {"spec": {"nodeAffinity": None}})
        self.request("DELETE", f"{JOBS}/{job}?propagationPolicy=Background")

    def check_kueue_can_evict(self, workload):
        """It clears an admission by applying a status that has none."""
        self.assertTrue(self.holds_quota(workload))
        self.kubectl("apply", "--server-side", "--force-conflicts", "--field-manager=kueue-admission", "--subresource=status", "-f", "-",
                     stdin=json.dumps({"apiVersion": K + "v1beta2", "kind": "Workload", "metadata": {"name": workload}, "status": {}}))
        self.assertFalse(self.holds_quota(workload))

    def test_there_and_back(self):
        self.saved, self.sluice = scratch(self), None
        self.install_kueue()
        self.check_blockers()
        for name, cpu in ("wide", 20), ("line", 1), ("pods", 3):
            self.add_queue(name, cpu)
        job, job_set = self.add_job("running", "wide", True), self.add_running_job_set("set", "wide")
        pod, group = self.add_pods(["pod"], "pods", True), self.add_pods(["group-0", "group-1"], "pods", True, "group")
        self.add_pods(["late-0", "late-1"], "pods", False, "late")
        self.add_job("first", "line", True)
        waiting = [self.add_job(f"waiting-{number}", "line", False) for number in range(8)]
        self.add_v1beta1("clusterqueues")
        self.add_old_writer("wide")
        self.register_kueue()
        before = self.specs()
        self.assertEqual(self.steps_done(), [False] * 6)

        (self.saved / "cluster").write_text("staging")
        self.assertIn("belongs to another cluster", self.script("stop-kueue", self.saved, status=1))
        (self.saved / "cluster").unlink()
        for name in "manager", "undone":  # As an earlier takeover and its way back leave them.
            (self.saved / name).write_text("stale stale 1")
        self.script("stop-kueue", self.saved)
        self.assertEqual(self.steps_done(), [True] * 5 + [False] * 2)
        self.assertEqual([(entry["apiVersion"], entry["fieldsV1"]) for entry in self.get(f"{KUEUE}/clusterqueues/wide")["metadata"]["managedFields"]],
                         [(K + "v1beta2", {"f:spec": {"f:cohortName": {}, "f:stopPolicy": {}}})])
        plain = {"metadata": {"name": "new"}, "spec": POD_SPEC}
        self.create(f"{PODS}?dryRun=All", plain)
        refusal = self.request("POST", PODS, plain | {"metadata": {"name": "new", "labels": {K + "queue-name": "wide"}}})[1]
        self.assertIn("the queue manager is being replaced", refusal["message"])
        self.script("start-sluice", self.saved, "example.com/sluice:1", meanwhile=self.start_manager_once_applied)
        self.sluice.wait_for_log("won the Lease kueue-system/c1f6bfd2.kueue.x-k8s.io")
        self.assertIn("replaced already", self.script("stop-kueue", self.saved))
        self.assertEqual(self.steps_done(), [True] * 6)
        wait_for("it has seen the line", lambda: self.get(f"{KUEUE}/clusterqueues/line").get("status", {}).get("pendingWorkloads") == 8)
        self.assertEqual(self.specs(), before)

        self.check_order("first", waiting)
        self.check_eviction(job, job_set)
        self.check_pods(pod, group)
        self.check_blockers_of_the_way_back()

        member = self.create(PODS, plain | {"metadata": {"name": "member", "annotations": {K + "pod-suspending-parent": "statefulset"},
                                                         "labels": {K + "queue-name": "absent"}}})
        self.assertIn(K + "managed", member["metadata"]["labels"])
        train_jobs = {"bare": (True, []), "placed": (True, ["sluice.dev/placement"]), "evicted": (True, [K + "manager"]), "running": (False, [])}
        for name, (suspend, managers) in train_jobs.items():
            self.create(TRAIN_JOBS, {"apiVersion": "trainer.kubeflow.org/v1alpha1", "kind": "TrainJob", "metadata": {"name": name}, "spec": {
                "suspend": suspend, "runtimePatches": [{"manager": manager} for manager in managers] or None}})
        self.assertIn("Sluice still runs", self.script("start-kueue", self.saved, status=1))
        self.script("stop-sluice", meanwhile=lambda: self.get(f"{DEPLOYMENTS}/sluice-controller-manager")["spec"]["replicas"] or self.sluice.stop())
        self.assertNotIn(K + "managed", self.get(f"{PODS}/member")["metadata"]["labels"])
        self.assertEqual(self.get(f"{PODS}/late-0")["metadata"]["finalizers"], [K + "managed"])
        self.assertEqual({job["metadata"]["name"]: [entry["manager"] for entry in job["spec"].get("runtimePatches") or []]
                          for job in self.get(TRAIN_JOBS)["items"]},
                         {"bare": [K + "manager"], "placed": ["sluice.dev/placement", K + "manager"], "evicted": [K + "manager"], "running": []})
        self.check_kueue_can_evict("late")
        self.script("start-kueue", self.saved)
        self.assertIn("replaced already", self.script("stop-sluice"))
        self.assertIn("has been undone", self.script("start-kueue", self.saved, status=1))
        self.assertEqual(self.steps_done("--to-kueue"), [True] * 5)
        self.assertEqual(self.get(f"{DEPLOYMENTS}/kueue-controller-manager")["spec"]["replicas"], 3)
        self.assertTrue(self.get(f"{CRDS}/clusterqueues.kueue.x-k8s.io")["spec"]["versions"][0]["served"])
