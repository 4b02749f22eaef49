"""hack/check-hardening.sh on a small program, built with the release's flags and then without each."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from control_plane import ROOT

SOURCE = """#include <string.h>
int main(int count, char **words) { char copy[8]; return strcpy(copy, words[count - 1])[1]; }
"""
RELEASE = " ".join(re.findall(r"^HARDEN(?:_LINK)? := (.*)", (ROOT / "GNUmakefile").read_text(), re.M)).split()
UNDONE_BY = {
    "position independence": "-no-pie",
    "read-only relocations": "-Wl,-z,norelro",
    "immediate binding": "-Wl,-z,lazy",
    "a stack that cannot run": "-Wl,-z,execstack",
    "stack protectors": "-fno-stack-protector",
    "fortified calls": "-U_FORTIFY_SOURCE",
}


class Hardening(unittest.TestCase):
    def check(self, *flags):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a.c").write_text(SOURCE)
            for step in (["-c", "a.c"], ["-o", "a", "a.o"]):
                subprocess.run(["cc", "-O2", *RELEASE, *flags, *step], cwd=folder, check=True)
            result = subprocess.run([ROOT / "hack/check-hardening.sh", "a", "a.o"], cwd=folder,
                                    capture_output=True, text=True)
            return result.returncode, result.stderr

    def test_accepts_the_flags_of_a_release(self):
        self.assertEqual(self.check(), (0, ""))

    def test_names_what_is_missing(self):
        for what, flag in UNDONE_BY.items():
            with self.subTest(what):
                self.assertEqual(self.check(flag), (1, f"a lacks {what}\n"))
