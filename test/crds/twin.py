"""A control plane whose every write is also put to pkg/schema, which must give the same verdict and defaults."""

import json
import os
import subprocess
from pathlib import Path

from control_plane import ControlPlaneTest


def merged(target, patch):
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def without(document, *keys):
    return {key: value for key, value in document.items() if key not in keys}


class TwinTest(ControlPlaneTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.judge = cls.enterClassContext(subprocess.Popen(
            [Path(os.environ["SLUICE"]).parent / "test/crds/judge"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))

    def verdict(self, **question):
        print(json.dumps(question), file=self.judge.stdin, flush=True)
        return json.loads(self.judge.stdout.readline())

    def request(self, method, path, body=None):
        target, _, query = path.partition("?")
        old = super().request("GET", target)[1] if method == "PATCH" else None
        code, answer = super().request(method, path, body)
        if method not in ("POST", "PATCH") or code not in (200, 201, 400, 422):
            return code, answer
        written = body if old is None else merged(old, body)
        ours = self.verdict(object=written, old=old, strict="fieldValidation=Strict" in query)
        self.assertIn("faults", ours, "pkg/schema does not know the kind")
        self.assertEqual(code < 300, not ours["faults"],
                         f"the server says {answer.get('message')}, pkg/schema says {ours['faults']}, of {written}")
        if code < 300 and ("x-k8s.io" in path or "sluice.dev" in path):
            ignored = ("metadata",) if target.endswith("/status") else ("metadata", "status")
            self.assertEqual(without(ours["object"], *ignored), without(answer, *ignored))
        return code, answer

    def expect(self, answer, error=None):
        code, body = answer
        if error is None:
            self.assertLess(code, 300, body.get("message"))
        else:
            self.assertIn(code, (400, 422))
            self.assertIn(error, body["message"])
        return body
