"""Tekton may be installed after the manager has started, and removed again."""

from control_plane import ROOT
from manager import ManagerTest

RUNS = "/apis/tekton.dev/v1/namespaces/default/pipelineruns"
CRD = ROOT / "test/crds/foreign/pipelineruns.yaml"


class LateTekton(ManagerTest):
    def install(self):
        self.kubectl("apply", "-f", CRD)
        self.kubectl("wait", "--for=condition=Established", "-f", CRD)

    def assert_releases(self, manager, name):
        self.create(RUNS, {
            "apiVersion": "tekton.dev/v1", "kind": "PipelineRun", "spec": {"status": "PipelineRunPending"},
            "metadata": {"name": name, "annotations": {"sluice.dev/held": "true", "sluice.dev/concurrency-group": "g"}}})
        manager.wait_for(f"{name} starts", lambda: "status" not in self.request("GET", f"{RUNS}/{name}")[1]["spec"])

    def test_runs_are_released_whenever_tekton_is_there(self):
        manager = self.manager(settings={"integrations": {"frameworks": ["batch/job", "tekton.dev/pipelinerun"]}})
        self.assert_admits(manager.wait_ready())
        self.install()
        self.assert_releases(manager, "first")
        self.kubectl("delete", "-f", CRD)
        self.assert_admits(manager)
        self.install()
        self.assert_releases(manager, "second")
        self.assertNotRegex(manager.log, "is not installed")
