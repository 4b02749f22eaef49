"""A control plane from hack/control-plane.sh, with the CRDs, for the length of a test class."""

import http.client
import json
import os
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
KUBE_BIN = Path(os.environ.get("KUBE_BIN", ROOT / ".tools/bin"))


class ControlPlaneTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.dir = Path(tempfile.mkdtemp(prefix="sluice-control-plane."))
        script = ROOT / "hack/control-plane.sh"
        subprocess.run([script, "up", cls.dir], check=True)
        cls.addClassCleanup(subprocess.run, [script, "down", cls.dir], check=True)
        subprocess.run([script, "crds", cls.dir], check=True)
        cls.connection = http.client.HTTPSConnection(
            urlsplit((cls.dir / "server").read_text()).netloc,
            context=ssl.create_default_context(cafile=cls.dir / "ca.crt"))
        cls.addClassCleanup(cls.connection.close)

    def request(self, method, path, body=None, token=None):
        """Return the status code and the decoded answer. A PATCH is a merge patch; the user is the admin by default."""
        self.connection.request(method, path, None if body is None else json.dumps(body), {
            "Authorization": "Bearer " + (token or (self.dir / "token").read_text()),
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json"})
        reply = self.connection.getresponse()
        return reply.status, json.load(reply)

    def kubectl(self, *args, stdin=None, check=True):
        result = subprocess.run(
            [KUBE_BIN / "kubectl", "--kubeconfig", self.dir / "kubeconfig", "--cache-dir", self.dir / "cache", *args],
            input=stdin, capture_output=True, text=True)
        if check:
            self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout
