"""What a running Kueue leaves in a cluster: its installation, and its jobs in the shape that it stores them.

Nothing of Kueue runs. Its webhooks lead to a closed port, as they do once it has stopped.
"""

import base64
import copy
import hashlib
import json
import os
import subprocess
import time

import yaml

from control_plane import KUBE_BIN, ROOT
from manager import JOBS, KUEUE, SLUICE, ManagerTest, clean_environment, wait_for
from webhook_fixture import free_port

K = "kueue.x-k8s.io/"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
DEPLOYMENTS = "/apis/apps/v1/namespaces/kueue-system/deployments"
PODS = "/api/v1/namespaces/default/pods"
JOB_SETS = "/apis/jobset.x-k8s.io/v1alpha2/namespaces/default/jobsets"
TRAIN_JOBS = "/apis/trainer.kubeflow.org/v1alpha1/namespaces/default/trainjobs"
WORKLOADS = f"{KUEUE}/namespaces/default/workloads"
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/{}webhookconfigurations/{}"
KUEUE_LABELS = {"app.kubernetes.io/name": "kueue"}
FRAMEWORKS = ["batch/job", "pod", "statefulset", "jobset.x-k8s.io/jobset"]
POD_SPEC = {"restartPolicy": "Never", "containers": [{"name": "c", "image": "none", "resources": {"requests": {"cpu": "1"}}}]}
FLAVOR = {"nodeSelector": {"pool": "a"}, "tolerations": [{"key": "spot", "operator": "Exists", "effect": "NoSchedule"}]}
ROLE = "4b0469f7"  # Kueue's hash of POD_SPEC.


def reference(owner, controller=True):
    return {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"],
            "uid": owner["metadata"]["uid"]} | ({"controller": True, "blockOwnerDeletion": True} if controller else {})


def workload_name(owner):
    group = owner["apiVersion"].rpartition("/")[0]
    digest = hashlib.sha1("\n".join([owner["kind"], group, owner["metadata"]["name"], owner["metadata"]["uid"]]).encode())
    return f"{owner['kind'].lower()}-{owner['metadata']['name']}-{digest.hexdigest()[:5]}"


def placed(queue, workload, pod_set="main"):
    """What Kueue's admission adds to a pod or a template."""
    return {"metadata": {"labels": {K + "podset": pod_set, K + "local-queue-name": queue, K + "cluster-queue-name": queue},
                         "annotations": {K + "workload": workload}}, "spec": copy.deepcopy(FLAVOR)}


class TakeoverTest(ManagerTest):
    maxDiff = None

    def get(self, path):
        return self.request("GET", path)[1]

    def patch(self, path, body):
        code, answer = self.request("PATCH", path, body)
        self.assertEqual(code, 200, answer)
        return answer

    def environment(self):
        return clean_environment(self.dir) | {
            "PATH": f"{KUBE_BIN}:{SLUICE.parent}:{os.environ['PATH']}", "KUBECONFIG": str(self.dir / "kubeconfig")}

    def preflight(self, *args, status=0):
        result = subprocess.run(["kubectl", "sluice", "preflight", *args], capture_output=True, text=True, env=self.environment())
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout

    def script(self, *args, status=0, meanwhile=lambda: None):
        """Run hack/takeover.sh, and stand in for the Deployment controller until it ends."""
        with open(self.dir / "script.log", "w") as log:
            child = subprocess.Popen([ROOT / "hack/takeover.sh", *args], stdout=log, stderr=log, env=self.environment())
        self.addCleanup(child.wait)
        self.addCleanup(child.kill)

        def has_ended():
            meanwhile()
            for deployment in self.get(DEPLOYMENTS)["items"]:
                self.patch(f"{DEPLOYMENTS}/{deployment['metadata']['name']}/status", {"status": dict.fromkeys(
                    ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"], deployment["spec"]["replicas"],
                ) | {"observedGeneration": deployment["metadata"]["generation"]}})
            time.sleep(0.5)
            return child.poll() is not None
        wait_for((self.dir / "script.log").read_text, has_ended, timeout=240)
        self.assertEqual(child.returncode, status, (self.dir / "script.log").read_text())
        return (self.dir / "script.log").read_text()

    def configure_kueue(self, **settings):
        self.kubectl("apply", "--server-side", "-f", "-", stdin=json.dumps({
            "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kueue-manager-config", "namespace": "kueue-system"},
            "data": {"controller_manager_config.yaml": yaml.safe_dump({
                "apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration", "webhook": {"port": 9444},
                "integrations": {"frameworks": FRAMEWORKS}} | settings)}}))

    def add_v1beta1(self, plural, stored=False, **spec):
        path = f"{CRDS}/{plural}.kueue.x-k8s.io"
        version = self.get(path)["spec"]["versions"][-1]
        self.patch(path, {"spec": {"versions": [version | {"name": "v1beta1", "storage": stored}, version | {"storage": not stored}]} | spec})

    def install_kueue(self):
        labels = KUEUE_LABELS | {"app.kubernetes.io/component": "controller"}
        self.kubectl("apply", "-f", ROOT / "test/crds/foreign/jobsets.yaml", "-f", ROOT / "test/crds/foreign/trainjobs.yaml")
        self.create("/api/v1/namespaces", {"metadata": {"name": "kueue-system"}})
        self.configure_kueue()
        self.create(DEPLOYMENTS, {"metadata": {"name": "kueue-controller-manager", "labels": labels}, "spec": {
            "replicas": 3, "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {
                "containers": [{"name": "manager", "image": "none", "args": ["--feature-gates=PartialAdmission=false"]}],
                "volumes": [{"name": "manager-config", "configMap": {"name": "kueue-manager-config"}}]}}}})
        self.add_v1beta1("resourceflavors", stored=True)
        self.create_kueue("resourceflavors", "ResourceFlavor", "f", {"nodeLabels": FLAVOR["nodeSelector"], "tolerations": FLAVOR["tolerations"]})
        self.add_v1beta1("resourceflavors")

    def register_kueue(self):
        """After this, nothing that its webhooks intercept can be written."""
        client = {"url": f"https://127.0.0.1:{free_port()}/", "caBundle": base64.b64encode((self.dir / "ca.crt").read_bytes()).decode()}
        self.add_v1beta1("clusterqueues", conversion={
            "strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": client}})
        self.create(WEBHOOKS.format("validating", ""), {
            "metadata": {"name": "kueue-validating-webhook-configuration", "labels": KUEUE_LABELS},
            "webhooks": [{"name": "vpod.kb.io", "clientConfig": client, "admissionReviewVersions": ["v1"], "sideEffects": "None", "rules": [
                {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["pods", "jobs", "workloads"], "operations": ["CREATE", "UPDATE"]}]}]})
        self.create("/apis/apiregistration.k8s.io/v1/apiservices", {
            "metadata": {"name": "v1beta2.visibility.kueue.x-k8s.io", "labels": KUEUE_LABELS},
            "spec": {"group": "visibility.kueue.x-k8s.io", "version": "v1beta2", "groupPriorityMinimum": 100, "versionPriority": 100,
                     "insecureSkipTLSVerify": True, "service": {"name": "kueue-visibility-server", "namespace": "kueue-system"}}})

    def add_queue(self, name, cpu):
        self.create_kueue("clusterqueues", "ClusterQueue", name, {"namespaceSelector": {}, "resourceGroups": [{
            "coveredResources": ["cpu"], "flavors": [{"name": "f", "resources": [{"name": "cpu", "nominalQuota": cpu}]}]}]})
        self.create_kueue("namespaces/default/localqueues", "LocalQueue", name, {"clusterQueue": name})

    def add_workload(self, owners, queue, running, template, pod_set="main", group=None):
        """Return its name."""
        name, count = group or workload_name(owners[0]), len(owners)
        marks = {"annotations": {K + "is-group-workload": "true"}} if group else {"labels": {K + "job-uid": owners[0]["metadata"]["uid"]}}
        made = self.create(WORKLOADS, {
            "apiVersion": K + "v1beta2", "kind": "Workload",
            "metadata": marks | {"name": name, "finalizers": [K + "resource-in-use"],
                                 "ownerReferences": [reference(owner, not group) for owner in owners]},
            "spec": {"active": True, "priority": 0, "queueName": queue, "podSets": [{
                "name": pod_set, "count": count, "template": template,
                "topologyRequest": {"podIndexLabel": "batch.kubernetes.io/job-completion-index"}}]}})
        conditions = [("PodsReady", "False", "WaitForStart")] + running * [("QuotaReserved", "True", "QuotaReserved"), ("Admitted", "True", "Admitted")]
        admission = {"clusterQueue": queue, "podSetAssignments": [
            {"name": pod_set, "count": count, "flavors": {"cpu": "f"}, "resourceUsage": {"cpu": str(count)}}]}
        self.patch(f"{WORKLOADS}/{name}/status", {"status": {"admission": admission if running else None, "conditions": [
            {"type": kind, "status": status, "reason": reason, "message": "", "observedGeneration": 1,
             "lastTransitionTime": made["metadata"]["creationTimestamp"]} for kind, status, reason in conditions]}})
        return name

    def add_job(self, name, queue, running, **metadata):
        job = self.create(JOBS, {"metadata": {"name": name, "labels": {K + "queue-name": queue}} | metadata,
                                 "spec": {"suspend": True, "template": {"spec": POD_SPEC}}})
        workload = self.add_workload([job], queue, running, {
            "metadata": {"labels": {"batch.kubernetes.io/job-name": name}}, "spec": job["spec"]["template"]["spec"]})
        if running:
            self.patch(f"{JOBS}/{name}", {"spec": {"suspend": False, "template": placed(queue, workload)}})
        return workload

    def add_pods(self, names, queue, running, group=None):
        pods = [self.create(PODS, {
            "metadata": {"name": name, "finalizers": [K + "managed"],
                         "labels": {K + "queue-name": queue, K + "managed": "true"} | ({K + "pod-group-name": group} if group else {}),
                         "annotations": {K + "role-hash": ROLE} | ({K + "pod-group-total-count": str(len(names))} if group else {})},
            "spec": POD_SPEC | {"schedulingGates": [{"name": K + "admission"}, {"name": K + "topology"}]}}) for name in names]
        pod_set = ROLE if group else "main"
        workload = self.add_workload(pods, queue, running, {"metadata": {}, "spec": pods[0]["spec"]}, pod_set, group)
        for pod in pods * running:
            start = placed(queue, workload, pod_set)
            start["spec"] |= {"schedulingGates": None, "tolerations": pod["spec"]["tolerations"] + FLAVOR["tolerations"]}
            self.patch(f"{PODS}/{pod['metadata']['name']}", start)
        return workload

    def add_running_job_set(self, name, queue):
        """With its Job and that Job's pod, which are both called NAME-w."""
        def replicated(template):
            return [{"name": "w", "replicas": 1, "template": {"spec": {"parallelism": 1, "completions": 1, "template": template}}}]
        job_set = self.create(JOB_SETS, {
            "apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet", "metadata": {"name": name, "labels": {K + "queue-name": queue}},
            "spec": {"suspend": True, "replicatedJobs": replicated({"spec": POD_SPEC})}})
        workload = self.add_workload([job_set], queue, True, {"metadata": {}, "spec": POD_SPEC}, "w")
        template = placed(queue, workload, "w") | {"spec": POD_SPEC | FLAVOR}
        self.patch(f"{JOB_SETS}/{name}", {"spec": {"suspend": False, "replicatedJobs": replicated(template)}})
        job = self.create(JOBS, {"metadata": {"name": f"{name}-w", "ownerReferences": [reference(job_set)]}, "spec": {"template": template}})
        self.create(PODS, template | {"metadata": template["metadata"] | {"name": f"{name}-w", "ownerReferences": [reference(job)]}})
        return workload
