"""hack/deps.sh on a machine without micromamba, with a loopback server standing in for the releases."""

import hashlib
import http.server
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import unittest
from pathlib import Path

from control_plane import ROOT

SCRIPT = ROOT / "hack/deps.sh"
ETCD = "etcd-v{}-linux-{}".format(re.search(r"etcd_version=(\S+)", SCRIPT.read_text())[1],
                                  {"x86_64": "amd64", "aarch64": "arm64"}.get(os.uname().machine, os.uname().machine))
BASICS = "awk bash curl cut dirname flock gzip install ln md5sum mkdir mktemp mv openssl realpath rm sed sha256sum tar uname jq"


def archive_of(name):
    content = b"released " + name.rpartition("/")[2].encode()
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


class Releases(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.dir / "path"
        self.path.mkdir()
        for name in BASICS.split():
            (self.path / name).symlink_to(shutil.which(name))
        (self.path / "python3").symlink_to(sys.executable)

        files = self.files = {name: f"released {name}".encode() for name in ("kubectl", "kube-apiserver", "kube-scheduler")}
        files.update({f"{name}.sha256": hashlib.sha256(data).hexdigest().encode() for name, data in files.items()})
        archive = files[f"{ETCD}.tar.gz"] = archive_of(f"{ETCD}/etcd")
        files["SHA256SUMS"] = f"{'0' * 64}  other.zip\n{hashlib.sha256(archive).hexdigest()}  {ETCD}.tar.gz\n".encode()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(files[self.path.rpartition("/")[2]])

            def log_message(self, *_):
                pass

        self.server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.shutdown)

    def deps(self, group="test"):
        url = f"http://127.0.0.1:{self.server.server_port}"
        result = subprocess.run([SCRIPT, group], capture_output=True, text=True, env={
            "PATH": self.path, "KUBE_BIN": self.dir / "bin", "KUBERNETES_RELEASES": url, "ETCD_RELEASES": url,
            "GRPCURL_RELEASES": url, "SEAWEEDFS_RELEASES": url})
        return result, {file.name: file.read_text() for file in (self.dir / "bin").iterdir() if os.access(file, os.X_OK)}

    def test_takes_what_is_on_path_and_downloads_the_rest(self):
        (self.path / "kubectl").write_text("local kubectl")
        (self.path / "kubectl").chmod(0o755)
        result, installed = self.deps()
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(installed, {"etcd": "released etcd", "kube-apiserver": "released kube-apiserver",
                                     "kube-scheduler": "released kube-scheduler", "kubectl": "local kubectl"})

    def test_downloads_the_tools_that_test_runners(self):
        arch = ETCD.rpartition("-")[2]
        grpcurl = "grpcurl_" + re.search(r"grpcurl_version=(\S+)", SCRIPT.read_text())[1]
        name = f"{grpcurl}_linux_{arch.replace('amd64', 'x86_64')}.tar.gz"
        self.files[name], self.files[f"linux_{arch}.tar.gz"] = archive_of("grpcurl"), (weed := archive_of("weed"))
        self.files[f"{grpcurl}_checksums.txt"] = f"{hashlib.sha256(self.files[name]).hexdigest()}  {name}\n".encode()
        self.files[f"linux_{arch}.tar.gz.md5"] = hashlib.md5(weed).hexdigest().encode()
        result, installed = self.deps("runners")
        self.assertEqual(installed, {"grpcurl": "released grpcurl", "weed": "released weed"}, result.stderr)

    def test_refuses_a_download_that_differs_from_its_checksum(self):
        self.files["kube-apiserver"] = b"cut short"
        result, installed = self.deps()
        self.assertEqual(result.returncode, 1)
        self.assertIn("kube-apiserver has SHA-256", result.stderr)
        self.assertNotIn("kube-apiserver", installed)

    def test_refuses_a_download_that_has_no_checksum(self):
        self.files["SHA256SUMS"] = b""
        result, installed = self.deps()
        self.assertEqual((result.returncode, installed), (1, {}))
        self.assertIn("says nothing of it", result.stderr)
