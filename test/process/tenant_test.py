"""What a user with the shipped batch role in one namespace can do to quota, groups and the manager."""

import json

import yaml

from control_plane import ROOT
from manager import KUEUE, NUMBERS, RBAC, components, wait_for
from webhook_fixture import QUEUE, WebhookTest

GROUP = "sluice.dev/concurrency-group"
LONG_AGO = "2020-01-01T00:00:00Z"


def template(cpu=1, labels=None, **spec):
    return {"metadata": {"labels": labels}, "spec": {"restartPolicy": "Never", "containers": [
        {"name": "main", "image": "none", "resources": {"requests": {"cpu": cpu}}}]} | spec}


def owner(parent):
    return [{"apiVersion": parent["apiVersion"], "kind": parent["kind"], "controller": True,
             "name": parent["metadata"]["name"], "uid": parent["metadata"]["uid"]}]


def path_of(o):
    return "/apis/{0}/namespaces/{namespace}/{1}s/{name}".format(o["apiVersion"], o["kind"].lower(), **o["metadata"])


class Tenant(WebhookTest):
    """Has a queue q of 2 cpu."""

    def setUp(self):
        super().setUp()
        self.apply(yaml.safe_dump_all(components("rbac/users.yaml")))
        self.kubectl("apply", "-f", ROOT / "test/crds/foreign/jobsets.yaml")
        self.kubectl("wait", "--for=condition=Established", "crd/jobsets.jobset.x-k8s.io")
        self.cluster_queue, self.home = self.queue(slots=2), self.namespace()
        self.create_kueue(f"namespaces/{self.home}/localqueues", "LocalQueue", "q", {"clusterQueue": self.cluster_queue})
        self.token = self.account_with("sluice-batch-user-role")
        self.sluice = self.installed(integrations={"frameworks": ["batch/job", "jobset.x-k8s.io/jobset"]})
        self.sluice.wait_for("the derived webhooks are called", lambda: self.post(
            dry=True, annotations={GROUP: "g"})[1].get("spec", {}).get("suspend"))

    def account_with(self, role):
        name, token = self.account()
        self.create(f"{RBAC}/namespaces/{self.home}/rolebindings", {
            "metadata": {"name": name}, "roleRef": {"kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": name}]})
        wait_for("the role holds", lambda: self.request("GET", self.jobs, token=token)[0] == 200)
        return token

    @property
    def jobs(self):
        return f"/apis/batch/v1/namespaces/{self.home}/jobs"

    def post(self, spec=None, dry=False, token=None, **metadata):
        return self.request("POST", self.jobs + "?dryRun=All" * dry, {
            "metadata": {"name": f"job-{next(NUMBERS)}"} | metadata, "spec": {"template": template()} | (spec or {})},
            token or self.token)

    def new(self, *args, **options):
        code, job = self.post(*args, **options)
        self.assertEqual(code, 201, job)
        return job

    def change(self, job, spec=None, **metadata):
        return self.request("PATCH", path_of(job), {"metadata": metadata, "spec": spec or {}}, self.token)

    def set_status(self, job, **status):
        code, answer = self.request("PATCH", path_of(job) + "/status", {"status": status})
        self.assertEqual(code, 200, answer)

    def now(self, o):
        return self.request("GET", path_of(o))[1]

    def started(self, job):
        return self.sluice.wait_for("it starts", lambda: not (found := self.now(job))["spec"]["suspend"] and found)

    def workload(self, job):
        path = "{}/namespaces/{namespace}/workloads?labelSelector=kueue.x-k8s.io/job-uid={uid}".format(KUEUE, **job["metadata"])
        return self.sluice.wait_for("it has a Workload", lambda: self.request("GET", path)[1]["items"])[0]

    def waiting(self, job, why="quota"):
        self.sluice.wait_for(f"it waits, for {why}", lambda: any(
            c["status"] == "False" and why in c["message"] for c in self.workload(job).get("status", {}).get("conditions", [])))
        self.assertTrue(self.now(job)["spec"]["suspend"])
        return job

    def running(self, pods=2, **metadata):
        job = self.started(self.new({"parallelism": pods}, **{"labels": {QUEUE: "q"}} | metadata))
        self.set_status(job, active=pods, startTime=LONG_AGO)
        return job

    def assert_still_admits(self):
        self.assert_admits(self.sluice, self.accepted({QUEUE: self.queue()})["metadata"]["name"])

    def test_no_admission_can_be_forged(self):
        holder = self.workload(self.running())
        marks = {"kueue.x-k8s.io/podset": "main", "kueue.x-k8s.io/cluster-queue-name": self.cluster_queue}
        plain, marked, borrower = (
            self.new({"suspend": False}, labels={QUEUE: "q"}),
            self.new({"suspend": False, "template": template(labels=marks)}, labels={QUEUE: "q"}),
            self.new(labels={QUEUE: "q", "kueue.x-k8s.io/prebuilt-workload-name": holder["metadata"]["name"]}))
        self.waiting(plain), self.waiting(marked)
        for job in plain, marked, borrower:
            self.assertTrue(job["spec"]["suspend"])
            self.assert_refused(self.change(job, {"suspend": False}), "spec.suspend: Sluice starts this Job")
        self.assert_refused(self.change(plain, {"suspend": False}, labels={QUEUE: None}), QUEUE)

        own, admission = path_of(self.workload(plain)), {"status": self.now(holder)["status"]}
        for method, path, body in [
                ("PATCH", own + "/status", admission), ("PATCH", own, {"spec": {"priority": 1000}}),
                ("DELETE", path_of(holder), None), ("POST", own.rpartition("/")[0], holder),
                ("PATCH", path_of(plain) + "/status", {"status": {"succeeded": 1}}),
                ("PATCH", f"{KUEUE}/namespaces/{self.home}/localqueues/q", {"spec": {"stopPolicy": "None"}})]:
            with self.subTest(path):
                self.assertEqual(self.request(method, path, body, self.token)[0], 403)
        self.assertTrue(self.now(borrower)["spec"]["suspend"])

    def test_edits_of_a_running_job_win_no_quota(self):
        job = self.running()
        self.assert_refused(self.change(job, labels={QUEUE: None}), QUEUE, "while the Job runs")
        self.assert_refused(self.change(job, labels={QUEUE: "other"}), QUEUE, "while the Job runs")
        self.assert_refused(self.change(job, labels={"kueue.x-k8s.io/prebuilt-workload-name": "x"}), "prebuilt")
        self.assert_refused(self.change(job, annotations={"sluice.dev/user": "admin"}), "sluice.dev/user")
        self.assert_refused(self.change(job, annotations={"sluice.dev/arrival": "1"}), "sluice.dev/arrival")

        code, grown = self.change(job, {"parallelism": 50})
        self.assertEqual((code, grown["spec"]["suspend"]), (200, True))
        rival = self.waiting(self.new(labels={QUEUE: "q"}))
        self.assertTrue(self.change(job, {"suspend": False})[1].get("spec", {"suspend": True})["suspend"])
        self.set_status(job, active=0)
        self.started(rival)
        self.assertTrue(self.now(job)["spec"]["suspend"])

    def test_orphaned_pods_keep_their_quota(self):
        for selector in {}, {"manualSelector": True, "selector": {"matchLabels": {"mine": "yes"}}}:
            with self.subTest(selector):
                job = self.started(self.new({"template": template(2, {"mine": "yes"})} | selector, labels={QUEUE: "q"}))
                pods = f"/api/v1/namespaces/{self.home}/pods"
                pod = self.create(pods, {"spec": template()["spec"], "metadata": job["spec"]["template"]["metadata"] | {"name": "orphan"}})
                self.request("DELETE", path_of(job) + "?propagationPolicy=Background", token=self.token)
                rival = self.new(labels={QUEUE: "q"})
                self.sluice.wait_for("its quota waits for the pod", lambda: any(
                    c["type"] == "QuotaReserved" and "pods" in c["message"] for c in self.workload(job)["status"]["conditions"]))
                self.waiting(rival)
                self.request("DELETE", f"{pods}/{pod['metadata']['name']}")
                self.request("DELETE", path_of(self.started(rival)) + "?propagationPolicy=Background")

    def running_job_set(self):
        return self.started(self.create(f"/apis/jobset.x-k8s.io/v1alpha2/namespaces/{self.home}/jobsets", {
            "apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet", "metadata": {"name": "set", "labels": {QUEUE: "q"}},
            "spec": {"suspend": True, "replicatedJobs": [{"name": "w", "replicas": 1, "template": {"spec": {
                "parallelism": 2, "template": template()}}}]}}))

    def test_no_job_rides_on_a_parent_that_did_not_make_it(self):
        parent = self.running_job_set()
        made_up = [owner(parent)[0] | {"name": "none"}]
        for owners in owner(parent), made_up:
            self.assert_refused(self.post(labels={QUEUE: "q"}, ownerReferences=owners), "metadata.ownerReferences", "JobSet")
        self.assert_refused(self.change(self.waiting(self.new(labels={QUEUE: "q"})), ownerReferences=owner(parent)),
                            "metadata.ownerReferences")

    def test_a_child_answers_only_to_its_controller_and_the_garbage_collector(self):
        """A JobSet's Jobs have no queue label, so it takes a default queue for a webhook to see them."""
        parent = self.running_job_set()
        self.create_kueue(f"namespaces/{self.home}/localqueues", "LocalQueue", "default", {"clusterQueue": self.cluster_queue})
        self.sluice.wait_for("the default queue is registered", lambda: self.post(dry=True)[1]["spec"]["suspend"])
        self.assert_refused(self.post(ownerReferences=owner(parent)), "metadata.ownerReferences")

        role = self.create(f"{RBAC}/clusterroles", {"metadata": {"name": f"controller-{next(NUMBERS)}"}, "rules": [
            {"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["*"]},
            {"apiGroups": ["jobset.x-k8s.io"], "resources": ["jobsets/status"], "verbs": ["patch"]}]})
        controller = self.account_with(role["metadata"]["name"])
        child = self.new({"parallelism": 2}, token=controller, ownerReferences=owner(parent))
        self.assertFalse(child["spec"]["suspend"])
        self.assert_refused(self.change(child, {"parallelism": 50}), "runs on the quota of JobSet set")
        self.assert_refused(self.change(child, ownerReferences=None), "metadata.ownerReferences")
        self.assert_refused(self.change(child, annotations=None), "sluice.dev/user")
        self.assertEqual(self.change(child, {"suspend": True})[0], 200)
        self.assert_refused(self.change(child, {"suspend": False}), "starts with it")
        self.assertEqual(self.request("PATCH", path_of(child), {"spec": {"suspend": False}}, controller)[0], 200)

        for query in "", "&propagationPolicy=Orphan", "&orphanDependents=true":
            self.assert_refused(self.request("DELETE", f"{path_of(child)}?dryRun=All{query}", token=self.token), "orphaned pods")
        self.assertEqual(self.request("DELETE", f"{path_of(child)}?dryRun=All", token=controller)[0], 200)
        collector = self.account_with("system:controller:generic-garbage-collector")
        self.sluice.stop()
        for query in "propagationPolicy=Background", "propagationPolicy=Foreground", "orphanDependents=false":
            self.assertEqual(self.request("DELETE", f"{path_of(child)}?dryRun=All&{query}", token=self.token)[0], 200)
        self.assertEqual(self.request("PATCH", path_of(child), {"metadata": {"ownerReferences": None}}, collector)[0], 200)

    def test_no_way_past_a_group(self):
        self.create(f"/apis/sluice.dev/v1alpha1/namespaces/{self.home}/concurrencypolicies", {
            "apiVersion": "sluice.dev/v1alpha1", "kind": "ConcurrencyPolicy", "metadata": {"name": "deploys"},
            "spec": {"selector": {"matchLabels": {"stage": "deploy"}}, "group": "deploys", "limit": 1}})
        deploy = {"stage": "deploy"}
        self.sluice.wait_for("the policy is registered", lambda: self.post(dry=True, labels=deploy)[1]["spec"]["suspend"])
        holder = self.running(1, labels=deploy)
        job = self.waiting(self.new(labels=deploy, annotations={
            GROUP: "deploys", "sluice.dev/concurrency-limit": "9", "sluice.dev/arrival": "1", "sluice.dev/user": "admin"}), "deploys")
        self.assertNotEqual(job["metadata"]["annotations"]["sluice.dev/arrival"], "1")
        self.assertNotEqual(job["metadata"]["annotations"]["sluice.dev/user"], "admin")

        self.assert_refused(self.change(job, {"suspend": False}), "deploys")
        self.assert_refused(self.change(job, {"suspend": False}, annotations={"sluice.dev/held": None}), "deploys")
        self.assert_refused(self.change(job, annotations={GROUP: "other"}), GROUP)
        for member in job, holder:
            self.assert_refused(self.change(member, labels={"stage": None}), "out of ConcurrencyPolicy deploys")
        self.assert_refused(self.post(labels=deploy, ownerReferences=owner(holder)), "metadata.ownerReferences")
        self.assert_refused(self.change(job, ownerReferences=owner(holder)), "metadata.ownerReferences")
        self.assertTrue(self.now(job)["spec"]["suspend"])

    def test_nothing_of_another_namespace_is_told(self):
        victim = self.running()
        self.request("PATCH", f"{KUEUE}/clusterqueues/{self.cluster_queue}", {"spec": {"preemption": {"withinClusterQueue": "LowerPriority"}}})
        self.create(f"{KUEUE}/workloadpriorityclasses", {
            "apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "WorkloadPriorityClass", "metadata": {"name": "high"}, "value": 9})
        self.create("/api/v1/namespaces", {"metadata": {"name": "secret-team"}})
        self.create_kueue("namespaces/secret-team/localqueues", "LocalQueue", "secret-queue", {"clusterQueue": self.cluster_queue})
        other = self.create("/apis/batch/v1/namespaces/secret-team/jobs", {
            "metadata": {"name": "secret-job", "labels": {QUEUE: "secret-queue", "kueue.x-k8s.io/priority-class": "high"}},
            "spec": {"template": template(2)}})
        self.sluice.wait_for("it is preempted", lambda: self.now(victim)["spec"]["suspend"])
        self.set_status(victim, active=0)
        self.started(other)
        refusal = self.change(self.waiting(victim), {"suspend": False})

        events = f"/api/v1/namespaces/{self.home}/events"
        self.sluice.wait_for("it is told", lambda: "Preempted" in json.dumps(self.request("GET", events)))
        seen = [refusal, self.request("GET", events), self.now(victim), self.workload(victim),
                self.request("GET", f"{KUEUE}/namespaces/{self.home}/localqueues")]
        self.assertNotIn("secret", json.dumps(seen))
        for path in f"{KUEUE}/namespaces/secret-team/workloads", f"{KUEUE}/workloads", path_of(other):
            self.assertEqual(self.request("GET", path, token=self.token)[0], 403)

    def test_huge_and_odd_jobs_stop_no_other(self):
        nested = "[" * 100_000
        for annotations, cause in [
                ({GROUP: "x" * 200_000}, GROUP), ({GROUP: "$(" * 400}, GROUP),
                ({"sluice.dev/affinity": nested}, "sluice.dev/affinity"),
                ({"sluice.dev/affinity": "a: &a [x, x]\n" + "".join(
                    f"{chr(98 + i)}: &{chr(98 + i)} [{', '.join(['*' + chr(97 + i)] * 9)}]\n" for i in range(20))}, "sluice.dev/affinity"),
                ({"kueue.x-k8s.io/job-min-parallelism": "9" * 40}, "job-min-parallelism")]:
            with self.subTest(cause):
                self.assert_refused(self.post(labels={QUEUE: "q"}, annotations=annotations), cause)

        too_much = [{"parallelism": 2 ** 31 - 1, "template": template("9e15")}, {"template": template("8Ei")},
                    {"template": template(3, tolerations=[{"key": f"k{i}", "operator": "Exists"} for i in range(10_000)])}]
        for spec in too_much:
            self.waiting(self.new(spec, labels={QUEUE: "q"}), "")
        self.started(self.new(labels={QUEUE: "q"}, annotations={"sluice.dev/original": nested, "note": "\x1b[2J\n%s%n"}))
        self.assert_still_admits()
