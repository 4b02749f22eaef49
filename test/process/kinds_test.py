"""The recipe in docs/job-kinds.md, followed as it is written."""

import re

import yaml

from control_plane import ROOT
from manager import ManagerTest

WIDGETS = "/apis/example.com/v1/namespaces/default/widgets"


class InHouseKind(ManagerTest):
    def test_the_recipe_queues_a_kind_whose_crd_comes_after_the_manager(self):
        widget, settings, roles = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/job-kinds.md").read_text(), re.S)
        widget = yaml.safe_load(widget)
        self.kubectl("apply", "-f", ROOT / "config/components/rbac/manager.yaml", "-f", "-", stdin=roles)
        token = self.kubectl("-n", "sluice-system", "create", "token", "sluice-controller-manager").strip()
        manager = self.manager(kubeconfig=self.kubeconfig({"token": token}), settings=yaml.safe_load(settings))
        self.assert_admits(manager)

        self.kubectl("create", "-f", ROOT / "test/crds/foreign/widgets.yaml")
        self.kubectl("wait", "--for=condition=Established", "crd/widgets.example.com")
        widget["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] = self.queue(slots=widget["spec"]["size"])
        for name in "first", "second":
            self.create(WIDGETS, widget | {"metadata": widget["metadata"] | {"name": name}})

        def suspend_of(name):
            return self.request("GET", f"{WIDGETS}/{name}")[1]["spec"].get("suspend")

        manager.wait_for("only the first runs", lambda: (suspend_of("first"), suspend_of("second")) == (False, True))
        self.request("PATCH", f"{WIDGETS}/first/status", {"status": {"phase": "Done"}})
        manager.wait_for("the second runs", lambda: suspend_of("second") is False)
