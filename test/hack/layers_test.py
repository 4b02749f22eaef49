"""hack/check-layers.sh on small trees, one for each fault that it must find."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from control_plane import ROOT

TABLE = """| layer | module | peers | job |
|---|---|---|---|
| 1 | `base` | | memory |
| 2 | `queue` | `cohort` | heaps |
| 2 | `cohort` | `queue` | the ledger |
| 2 | `flavor` | | finalizers |
| edge | `kube` | | the client |
"""


class Layers(unittest.TestCase):
    def check(self, includes):
        with tempfile.TemporaryDirectory() as root:
            files = {"docs/architecture.md": TABLE, "include/sluice/base.h": "\n", "pkg/base/a.c": "\n"}
            for name, text in (files | {name: f"#include {header}\n" for name, header in includes.items()}).items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(text)
            return subprocess.run([ROOT / "hack/check-layers.sh", root], capture_output=True, text=True)

    def test_accepts_lower_layers_named_peers_and_sockets_at_the_edge(self):
        result = self.check({"pkg/queue/a.c": '"sluice/base/text.h"', "pkg/queue/b.c": '"sluice/cohort.h"',
                             "pkg/kube/a.c": "<curl/curl.h>", "pkg/kube/b.c": '"sluice/queue.h"'})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_names_each_fault(self):
        for includes, fault in [
            ({"pkg/base/a.c": '"sluice/queue.h"'}, "pkg/base/a.c:1: base includes queue, which is in a higher"),
            ({"include/sluice/queue/heap.h": '"sluice/kube.h"'}, "queue includes kube, which is in a higher"),
            ({"pkg/flavor/a.c": '"sluice/queue.h"'}, "flavor includes its peer queue"),
            ({"pkg/queue/a.c": '"sluice/cohort.h"', "pkg/cohort/a.c": '"sluice/queue.h"'}, "loop"),
            ({"pkg/queue/a.c": "<ev.h>"}, "may not include ev.h"),
            ({"pkg/base/a.c": "<sys/socket.h>"}, "may not include sys/socket.h"),
            ({"pkg/queue/a.c": '"../cohort/node.h"'}, "reaches outside its module"),
            ({"pkg/misc/a.c": "<stdio.h>"}, "misc has no row"),
        ]:
            with self.subTest(fault):
                result = self.check(includes)
                self.assertEqual(result.returncode, 1)
                self.assertIn(fault, result.stderr)
