"""An executor on loopback, set up as a runner pod's two containers would set it up."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from manager import SLUICE, wait_for

EXECUTOR = SLUICE.with_name("sluice-executor")


class RunnerPod:
    """`wrapper` goes before the main container's command. Its files go when `test` ends."""

    def __init__(self, test, uid, authority, cwd="/", wrapper=(), stdout=None, listen="127.0.0.1:0"):
        self.top = Path(tempfile.mkdtemp(prefix="sluice-runner-pod."))
        test.addCleanup(shutil.rmtree, self.top)
        self.volume = self.top / "volume"
        self.volume.mkdir()
        self.top.chmod(0o755)
        self.volume.chmod(0o777)
        subprocess.run([EXECUTOR, "install", self.volume, "--report", self.top / "report"], check=True, umask=0o077)
        self.fingerprint = (self.top / "report").read_text()
        with open(self.top / "stdout", "wb") as log, open(self.top / "stderr", "wb") as errors:
            self.process = subprocess.Popen(
                [*wrapper, self.volume / "sluice-executor", "serve", self.volume, "--listen", listen],
                cwd=cwd, stdout=stdout or log, stderr=errors,
                env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "SLUICE_POD_UID": uid, "SLUICE_AUTHORITY": authority})
        self.killed = False
        test.addCleanup(self.stop)
        self.port = int(wait_for("the executor's port", lambda: re.search(r"on port (\d+)\n", self.errors()))[1])

    def errors(self):
        return (self.top / "stderr").read_text()

    def container_log(self):
        return (self.top / "stdout").read_bytes()

    def kill(self):
        self.killed = True
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        if self.process.wait(60) != 0 and not self.killed:
            raise AssertionError(f"the executor exited with {self.process.returncode}: {self.errors()}")
