"""The executor as a process, driven by grpcurl from executor.proto."""

import base64
import hashlib
import json
import os
import socket
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path

from control_plane import KUBE_BIN, ROOT
from manager import wait_for
from runner_pod import EXECUTOR, RunnerPod

UID = "11111111-1111-1111-1111-111111111111"


class Refusal(Exception):
    pass


def is_alive(pid):
    return Path(f"/proc/{pid}").exists()


class ExecutorTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.keys = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.issue("authority", "authority")
        cls.issue("impostor", "authority")
        cls.issue("own", UID, "authority")
        cls.issue("neighbour", UID[:-1] + "2", "authority")
        cls.issue("longer", UID + "1", "authority")
        cls.issue("forged", UID, "impostor")
        cls.issue("self-signed", UID)
        cls.issue("signed-by-a-client", UID, "neighbour")
        with open(cls.keys / "signed-by-a-client.crt", "a") as chain:
            chain.write((cls.keys / "neighbour.crt").read_text())
        cls.authority = base64.b64encode((cls.keys / "authority.crt").read_bytes()).decode()

    @classmethod
    def issue(cls, name, subject, signer=None):
        signing = ["-CA", f"{signer}.crt", "-CAkey", f"{signer}.key", "-addext", "basicConstraints=CA:FALSE"]
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", f"/CN={subject}", "-keyout", f"{name}.key", "-out", f"{name}.crt",
                        *(signing if signer else [])], cwd=cls.keys, check=True, capture_output=True)

    def start(self, **options):
        self.pod = RunnerPod(self, UID, self.authority, **options)
        self.scratch = self.pod.top / "scratch"
        self.scratch.mkdir()
        self.scratch.chmod(0o777)

    def grpcurl(self, method, credential="own"):
        shown = ["-cert", self.keys / f"{credential}.crt", "-key", self.keys / f"{credential}.key"]
        return [KUBE_BIN / "grpcurl", "-import-path", ROOT / "pkg/grpc", "-proto", "executor.proto", "-emit-defaults",
                "-cacert", self.pod.volume / "certificate.pem", "-servername", "sluice-executor",
                *(shown if credential else []), "-d", "@", f"127.0.0.1:{self.pod.port}", f"sluice.v1.Executor/{method}"]

    def call(self, method, credential="own", **request):
        result = subprocess.run(self.grpcurl(method, credential), input=json.dumps(request), text=True,
                                capture_output=True, timeout=120)
        if result.returncode != 0:
            raise Refusal(result.stderr)
        return json.loads("[" + result.stdout.replace("}\n{", "},{") + "]")

    def begin(self, job_id="a", env=(), **request):
        variables = [{"name": "SCRATCH", "value": str(self.scratch)}, *env]
        return self.call("Run", job_id=job_id, env=variables, **request)[0]

    def end(self, job_id="a"):
        status = self.call("Status", job_id=job_id, wait="UNTIL_ENDED")[0]
        return status["state"], status["exitCode"]

    def log(self, job_id="a", **request):
        return b"".join(base64.b64decode(piece["data"]) for piece in self.call("Follow", job_id=job_id, **request))

    def artifacts(self, **request):
        files, notes, name = {}, [], None
        for piece in self.call("FetchArtifacts", job_id="a", **request):
            notes += filter(None, [piece["note"]])
            name = piece["name"] or name
            if not piece["note"]:
                files[name] = files.get(name, b"") + base64.b64decode(piece["data"])
        return files, notes

    def written(self, name):
        path = self.scratch / name
        return wait_for(name, lambda: path.exists() and path.read_text().strip())

    def test_reports_output_and_exit_code_and_copies_to_the_containers_log(self):
        self.start()
        status = self.begin(script='echo "$WHO"; echo err >&2; cat; printf "\\0\\377"; exit 7',
                            env=[{"name": "WHO", "value": "a $b 'c'"}])
        self.assertGreater(int(status["startedAt"]), 0)
        self.assertEqual(self.end(), ("EXITED", 7))
        self.assertEqual(self.log(), b"a $b 'c'\nerr\n\0\xff")
        self.assertEqual(self.pod.container_log(), b"a $b 'c'\nerr\n\0\xff")
        self.assertEqual(self.log(offset=9, max_bytes=3), b"err")
        self.assertRaisesRegex(Refusal, "OutOfRange", self.log, offset=16)

    def test_runs_one_kind_of_job_after_another(self):
        self.start()
        for name, request, code, output in [
            ("a command is not split", {"command": ["printf", "%s|", "a b", "$HOME"]}, 0, b"a b|$HOME|"),
            ("a script stops at an error", {"script": "false\necho on"}, 1, b""),
            ("its own interpreter", {"script": "#!/bin/cat\nhello"}, 0, b"#!/bin/cat\nhello"),
            ("a signal", {"script": "kill -9 $$"}, 137, b""),
            ("SIGPIPE is not ignored", {"script": "yes | head -1"}, 0, b"y\n"),
            ("no such program", {"command": ["nothing"]}, 127,
             b"sluice-executor: cannot run nothing: No such file or directory\n"),
            ("not a program", {"command": ["/etc/passwd"]}, 126,
             b"sluice-executor: cannot run /etc/passwd: Permission denied\n"),
            ("it leaves files", {"script": "mkdir d; touch d/f; chmod 0 d"}, 0, b""),
            ("and the next finds none", {"script": "ls -A; ls ../.. | grep -c job-"}, 0, b"1\n"),
            ("no descriptor leaks", {"command": ["ls", "/proc/self/fd"]}, 0, b"0\n1\n2\n3\n"),
            ("a large script", {"script": "#" * 2_000_000 + "\necho ok"}, 0, b"ok\n"),
        ]:
            with self.subTest(name):
                self.begin(name, **request)
                self.assertEqual((self.log(name), self.end(name)), (output, ("EXITED", code)))
        self.assertEqual(self.call("Status")[0]["jobId"], "a large script")
        self.assertEqual(self.end("a signal"), ("EXITED", 137))
        self.assertRaisesRegex(Refusal, "NotFound", self.log, "a signal")

    def test_starting_twice_runs_once(self):
        self.start()
        script = 'echo ran >>"$SCRATCH/runs"; until [ -e "$SCRATCH/go" ]; do sleep 0.01; done'
        first = self.begin(script=script)
        self.assertEqual(self.begin(script=script), first)
        self.assertRaisesRegex(Refusal, "(?s)FailedPrecondition.*another job", self.begin, "b", script="true")
        self.assertRaisesRegex(Refusal, "FailedPrecondition", self.artifacts)
        (self.scratch / "go").touch()
        self.end()
        self.begin("b", script="true")
        self.end("b")
        self.assertEqual(self.begin(script=script)["state"], "EXITED")
        self.assertEqual((self.scratch / "runs").read_text(), "ran\n")

    def test_follows_a_running_job(self):
        self.start()
        self.begin(script='echo one; until [ -e "$SCRATCH/go" ]; do sleep 0.01; done; echo two')
        self.assertEqual(self.log(until="NEWS"), b"one\n")
        self.assertEqual(self.log(until="CAUGHT_UP", offset=4), b"")
        with subprocess.Popen(self.grpcurl("Follow"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as follow:
            follow.stdin.write('{"job_id": "a"}')
            follow.stdin.close()
            while base64.b64encode(b"one\n").decode() not in (line := follow.stdout.readline()):
                self.assertTrue(line)
            (self.scratch / "go").touch()
            self.assertRegex(follow.stdout.read(), f'(?s){base64.b64encode(b"two" + bytes([10])).decode()}.*"last": true')

    def test_a_job_that_is_cancelled_first_never_runs(self):
        self.start()
        self.call("Cancel", job_id="a")
        status = self.begin(script='touch "$SCRATCH/ran"')
        self.assertEqual((status["state"], status["startedAt"]), ("CANCELED", "0"))
        self.assertRaisesRegex(Refusal, "NotFound", self.call, "Status")

    def test_cancel_lets_a_job_tidy_up_and_leaves_no_process(self):
        self.start()
        self.begin(script="""trap 'echo tidied; exit 3' TERM
            sleep 1000 & echo $! >"$SCRATCH/child"
            setsid sh -c 'sleep 1000 & echo $! >"$SCRATCH/stray"; wait' &
            wait""")
        pids = [self.written("child"), self.written("stray")]
        self.call("Cancel", job_id="a")
        self.assertEqual((self.end(), self.log()), (("CANCELED", 3), b"tidied\n"))
        self.assertEqual(list(filter(is_alive, pids)), [])

    def test_a_timeout_kills_a_job_that_ignores_sigterm(self):
        self.start()
        self.begin(script="trap '' TERM; sleep 1000", timeout_ms=1000, grace_ms=100)
        self.assertEqual(self.end(), ("TIMED_OUT", 137))

    def test_orphans_are_reaped_while_the_job_runs(self):
        self.start()
        self.begin(script='(sleep 0.1 & echo $! >"$SCRATCH/orphan"); sleep 1000')
        orphan = self.written("orphan")
        wait_for("the orphan to be reaped", lambda: not is_alive(orphan))

    def test_a_stopping_pod_ends_its_job_and_still_gives_the_log(self):
        self.start()
        self.begin(script="""trap 'echo $$ >"$SCRATCH/told"; until [ -e "$SCRATCH/go" ]; do sleep 0.01; done; echo bye; exit' TERM
            echo $$ >"$SCRATCH/up"; sleep 1000 & wait""")
        self.written("up")
        self.pod.process.terminate()
        self.written("told")
        self.assertRaisesRegex(Refusal, "the pod is stopping", self.begin, "b", script="true")
        (self.scratch / "go").touch()
        self.assertEqual(self.end()[0], "INTERRUPTED")
        self.assertEqual(self.log(), b"bye\n")
        self.assertEqual(self.pod.process.wait(60), 0)

    def test_cuts_its_own_log_at_the_limit_but_not_the_containers(self):
        self.start()
        self.begin("exact", script="printf 12345", max_log_bytes=5)
        self.assertEqual(self.log("exact"), b"12345")
        self.begin(script="printf 123456", max_log_bytes=5)
        self.assertEqual(self.log(), b"12345\nsluice-executor: the log is cut at its limit of 5 bytes\n")
        self.assertEqual(self.pod.container_log(), b"12345123456")

    def test_answers_while_the_containers_log_is_full_and_loses_nothing(self):
        self.start(stdout=subprocess.PIPE)
        self.addCleanup(self.pod.process.stdout.close)
        self.begin(script="seq 500000")
        self.assertEqual(self.call("Status", job_id="a")[0]["state"], "RUNNING")
        wanted = "".join(f"{n}\n" for n in range(1, 500001)).encode()
        self.assertTrue(self.pod.process.stdout.read(len(wanted)) == wanted)
        self.assertTrue(self.log() == wanted)

    def test_globs_choose_artifacts(self):
        self.start()
        self.begin(script="""mkdir -p out/deep a/b .git
            for f in x.xml .y.xml a/b/z.xml .git/no.xml out/.hidden 'out/deep/é f' other; do printf "$f" >"$f"; done
            : >out/empty; head -c 200000 /dev/zero >out/large""",
                   artifacts=["**/*.xml", "./out/", "out/*", "*.none"])
        self.end()
        named = {name: name.encode() for name in ["x.xml", "a/b/z.xml", "out/.hidden", "out/deep/é f"]}
        self.assertEqual(self.artifacts(),
                         ({**named, "out/empty": b"", "out/large": bytes(200000)}, ["no file matches *.none"]))
        total = 200000 + sum(map(len, named.values()))
        self.assertEqual(len(self.artifacts(max_bytes=total)[0]), 6)
        files, notes = self.artifacts(max_bytes=1000)
        self.assertEqual(files, {**named, "out/empty": b""})
        self.assertIn("out/large is left out: it would pass the limit", notes[1])

    def test_no_artifact_comes_from_outside_the_working_directory(self):
        self.start()
        (self.scratch / "private").write_text("private")
        self.begin(script="""ln -s "$SCRATCH" folder; ln -s "$SCRATCH/private" file; mkfifo pipe
            touch "$(printf 'a\\033b')"; echo ok >fine""", artifacts=["*", "folder/private", "folder/*"])
        self.end()
        files, notes = self.artifacts()
        self.assertEqual(files, {"fine": b"ok\n"})
        self.assertRegex("\n".join(notes), "\n".join([
            "no file matches folder/private", r"no file matches folder/\*", r"a\\.*b is left out: the name is not printable.*",
            "file is left out: a symbolic link.*", "folder is left out: a symbolic link.*", "pipe is left out: .*regular"]))

    def test_starts_in_the_containers_working_directory_if_it_has_one(self):
        self.start(cwd=self.keys)
        self.begin(command=["pwd"])
        self.assertEqual(self.log(), f"{self.keys}\n".encode())

    def test_names_what_is_wrong_with_a_request(self):
        self.start()
        for request, cause in [
            ({}, "exactly one of script and command"),
            ({"script": "true", "command": ["true"]}, "exactly one of script and command"),
            ({"script": "true", "job_id": ""}, "job_id must have"),
            ({"script": "true", "env": [{"name": "A=B"}]}, r"env\[1\].name"),
            ({"script": "true", "artifacts": ["ok..", "/etc/*"]}, r'artifacts\[1\]: "/etc/\*" must be a relative path'),
            ({"script": "true", "artifacts": ["a/../../b"]}, r"artifacts\[0\]"),
            ({"script": "#" * (5 << 20)}, "larger than 4 MiB"),
        ]:
            with self.subTest(cause):
                self.assertRaisesRegex(Refusal, cause, self.begin, **request)

    def test_only_this_pods_credential_is_accepted(self):
        self.start()
        self.begin(script="echo private")
        self.end()
        for credential in [None, "neighbour", "longer", "forged", "self-signed", "signed-by-a-client", "authority"]:
            for method, request in [("Run", {"job_id": "b", "script": "true"}), ("Follow", {"job_id": "a"})]:
                with self.subTest(credential=credential, method=method):
                    self.assertRaisesRegex(Refusal, "Failed to dial.*(tls|reset by peer|EOF|broken pipe)",
                                           self.call, method, credential, **request)
        self.assertEqual(self.call("Status")[0]["jobId"], "a")

    def test_reports_its_certificate_and_leaves_no_key_for_a_job(self):
        self.start()
        certificate = ssl.PEM_cert_to_DER_cert((self.pod.volume / "certificate.pem").read_text())
        self.assertEqual(self.pod.fingerprint, hashlib.sha256(certificate).hexdigest())
        self.assertEqual(sorted(os.listdir(self.pod.volume)), ["certificate.pem", "sluice-executor"])
        again = subprocess.run([EXECUTOR, "serve", self.pod.volume, "--listen", "127.0.0.1:0"], text=True,
                               capture_output=True, env={"SLUICE_POD_UID": UID, "SLUICE_AUTHORITY": self.authority})
        self.assertEqual(again.returncode, 1)
        self.assertIn("each serve needs an install before it", again.stderr)

    def test_idle_connections_do_not_keep_the_manager_out(self):
        self.start()
        for _ in range(100):
            self.enterContext(socket.create_connection(("127.0.0.1", self.pod.port)))
        self.begin(script="true")
        self.assertEqual(self.end(), ("EXITED", 0))

    def test_works_as_another_user_than_the_init_container_and_hides_its_memory(self):
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
        self.start(wrapper=nobody)
        self.begin(script='id -u >made; test ! -r "/proc/$PPID/mem"', artifacts=["made"])
        self.assertEqual(self.end(), ("EXITED", 0))
        self.assertEqual(self.artifacts()[0], {"made": f"{os.geteuid() or 65534}\n".encode()})
