"""The manager with real executors: what it runs on them, and what reaches each store."""

import hashlib
import http.server
import json
import select
import socket
import socketserver
import ssl
import subprocess
import threading
import uuid

from manager import ManagerTest, scratch
from runner_fixture import RUNNER_JOBS, Bucket, Directory, Runners, Seaweed, runner_settings


class RelayTest(Runners, ManagerTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.seaweed = Seaweed(cls)

    def setUp(self):
        for name in "sluice-system", "team-a":
            self.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        self.group()

    def start(self, store, env=None, **output):
        return self.manager(settings=runner_settings(store, **output), env=(store.env if store else {}) | (env or {}))

    def bucket(self):
        return Bucket(self, self.seaweed)

    def serve(self, server):
        threading.Thread(target=self.enterContext(server).serve_forever, args=(0.01,)).start()
        self.addCleanup(server.shutdown)

    def keeps_output_for_as_long_as_its_job(self, store):
        manager = self.start(store, maxLogSize="1Ki", maxArtifactsSize="4Mi")
        self.start_pod(manager)
        name, uid = self.runner_job('echo "$SLUICE_JOB_NAME"; seq 400000 >a; : >b; echo x >c; chmod +x c; exit 3', artifacts=["*"])
        status = self.settled(manager, name)
        numbers = "".join(f"{n}\n" for n in range(1, 400001)).encode()
        self.assertEqual((status["phase"], status["exitCode"], status["output"]), ("Failed", 3, {
            "state": "Stored", "logBytes": len(name) + 1, "artifacts": 3, "artifactBytes": len(numbers) + 2}))
        self.assertEqual(store.read(f"{uid}/log"), f"{name}\n".encode())
        self.assertTrue(store.read(f"{uid}/artifacts") == numbers + b"x\n")
        self.assertEqual(json.loads(store.read(f"{uid}/index.json"))["artifacts"], [
            {"name": name, "offset": offset, "size": len(data), "executable": name == "c", "sha256": hashlib.sha256(data).hexdigest()}
            for name, offset, data in [("a", 0, numbers), ("b", len(numbers), b""), ("c", len(numbers), b"x\n")]])

        large, large_uid = self.runner_job("seq 1000; head -c 4194305 /dev/zero >large", artifacts=["large"])
        status = self.settled(manager, large)
        self.assertEqual((status["phase"], status["output"]["state"]), ("Succeeded", "Stored"))
        self.assertRegex(status["output"]["message"], "^the log is cut at its limit of 1024 bytes; large is left out")

        self.request("DELETE", f"{RUNNER_JOBS}/{name}")
        kept = [f"{large_uid}/{part}" for part in ("artifacts", "index.json", "log")]
        manager.wait_for("the first job's output goes", lambda: store.keys() == kept)
        manager.stop()

        # More than one page of a bucket's listing lies before the orphans.
        foreign = [f"0-not-ours/{n}" for n in range(1000)]
        store.write([*foreign, f"{uuid.uuid4()}/log", f"{uid}/index.json"])
        manager = self.start(store)
        manager.wait_for_log("deleting the output of 2 RunnerJobs")
        manager.wait_for("what has no job goes", lambda: store.keys() == sorted(foreign + kept))

    def test_a_directory_keeps_output_for_as_long_as_its_job(self):
        self.keeps_output_for_as_long_as_its_job(Directory(self))

    def test_a_bucket_keeps_output_for_as_long_as_its_job(self):
        bucket = self.bucket()
        self.keeps_output_for_as_long_as_its_job(bucket)
        self.assertEqual(list(bucket.spool.folder.iterdir()), [])

    def test_a_new_manager_takes_a_job_over_and_keeps_all_of_its_log(self):
        store = self.bucket()
        manager = self.start(store)
        pod = self.start_pod(manager)
        name, uid = self.runner_job(f"echo before; {self.held()}; echo after")
        manager.wait_for("the job runs", pod.container_log)
        manager.kill()
        self.gate.touch()
        store.output["directory"] = Directory(self).output["directory"]
        status = self.settled(self.start(store), name)
        self.assertEqual((status["phase"], status["output"]["state"]), ("Succeeded", "Stored"))
        self.assertEqual((store.read(f"{uid}/log"), pod.container_log()), (b"before\nafter\n",) * 2)

    def test_connections_that_break_in_the_log_and_in_the_artifacts_lose_nothing(self):
        # Each is 2 MB, so the first two cuts fall in the log and the third in the artifacts.
        budgets = [700_000, 700_000, 1_500_000]

        def between(address, port):
            class Cutter(socketserver.BaseRequestHandler):
                def handle(self):
                    left = budgets.pop(0) if budgets else float("inf")
                    with socket.create_connection(("127.0.0.1", port)) as executor:
                        while left > 0:
                            source = select.select([self.request, executor], [], [])[0][0]
                            if not (data := source.recv(65536)):
                                return
                            (self.request if source is executor else executor).sendall(data)
                            left -= len(data)
            server = socketserver.ThreadingTCPServer(address, Cutter)
            server.daemon_threads = True
            self.serve(server)

        store = Directory(self)
        manager = self.start(store)
        self.start_pod(manager, between=between)
        name, uid = self.runner_job("seq 300000 | tee a", artifacts=["a"])
        status = self.settled(manager, name)
        self.assertEqual((status["phase"], status["output"]["state"], status["output"]["artifacts"], budgets),
                         ("Succeeded", "Stored", 1, []))
        numbers = "".join(f"{n}\n" for n in range(1, 300001)).encode()
        self.assertTrue(store.read(f"{uid}/log") == store.read(f"{uid}/artifacts") == numbers)

    def test_what_was_stored_survives_a_lost_status_and_a_lost_pod(self):
        store = self.bucket()
        manager = self.start(store)
        pod = self.start_pod(manager)
        name, uid = self.runner_job("echo log; echo file >a", artifacts=["a"])
        before = self.settled(manager, name)
        manager.stop()
        self.assertEqual(self.request("PATCH", f"{RUNNER_JOBS}/{name}/status", {"status": {"output": None}})[0], 200)
        self.request("DELETE", pod.path)
        after = self.settled(self.start(store), name)
        self.assertEqual((after["phase"], after["output"]), ("Succeeded", before["output"]))
        self.assertEqual((store.read(f"{uid}/log"), store.read(f"{uid}/artifacts")), (b"log\n", b"file\n"))

    def test_a_pod_that_dies_leaves_its_log_so_far(self):
        store = Directory(self)
        manager = self.start(store)
        pod = self.start_pod(manager)
        name, uid = self.runner_job("echo last words; while kill -0 $PPID; do sleep 0.01; done")
        manager.wait_for("the log is fetched", lambda: f"{uid}/log" in store.keys() and store.read(f"{uid}/log"))
        pod.kill()
        self.request("DELETE", pod.path)
        status = self.settled(manager, name)
        self.assertEqual((status["reason"], status["output"]["state"]), ("RunnerLost", "Failed"))
        self.assertIn("the log is kept only as far as it was fetched", status["output"]["message"])
        self.assertEqual(store.read(f"{uid}/log"), b"last words\n")

    def test_deleting_a_running_job_stops_it_and_leaves_nothing(self):
        store = Directory(self)
        manager = self.start(store)
        pod = self.start_pod(manager)
        name, uid = self.runner_job("trap 'echo stopped; exit' TERM; echo up; sleep 1000 & wait")
        manager.wait_for("the job runs", lambda: store.keys() and pod.container_log())
        self.request("DELETE", f"{RUNNER_JOBS}/{name}")
        manager.wait_for("it stops", lambda: pod.container_log() == b"up\nstopped\n" and not store.keys())
        self.assertEqual(self.settled(manager, self.runner_job("true")[0])["phase"], "Succeeded")
        self.assertNotIn(f"{uid}/log", store.keys())

    def test_a_store_that_fails_is_named_and_the_result_stands(self):
        missing, unwritable = self.bucket(), Directory(self)
        missing.output["s3"]["bucket"] = "no..such"
        unwritable.output["directory"] += "/absent"
        pod = None
        for store, env, state, cause in [
            (self.bucket(), {"AWS_SECRET_ACCESS_KEY": "wrong"}, "Failed", "the bucket output answers 403 SignatureDoesNotMatch"),
            (missing, {}, "Failed", "the bucket no..such answers 40"),
            (unwritable, {}, "Failed", "cannot write to .*/absent: No such file or directory"),
            (None, {}, "NotKept", "no store is configured"),
        ]:
            with self.subTest(cause):
                manager = self.start(store, env)
                pod = pod or self.start_pod(manager)
                status = self.settled(manager, self.runner_job("echo a | tee a", artifacts=["a"])[0])
                manager.stop()
                self.assertEqual((status["phase"], status["exitCode"], status["output"]["state"]), ("Succeeded", 0, state))
                self.assertRegex(status["output"]["message"], cause)

    def test_an_upload_over_https_is_repeated_whole_after_a_passing_fault(self):
        logs = []

        class Busy(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_PUT(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                logs.extend([body] if self.path.endswith("/log") else [])
                self.send_response(503 if len(logs) == 1 else 200)
                self.send_header("Content-Length", "0")
                self.end_headers()
            do_GET = do_DELETE = do_PUT

            def log_message(self, *_):
                pass

        pem = scratch(self) / "pair.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=s3",
                        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem], check=True, capture_output=True)
        server, tls = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Busy), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(pem)
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        self.serve(server)
        store = self.bucket()
        store.output["s3"]["endpoint"] = f"https://127.0.0.1:{server.server_port}"
        manager = self.start(store, {"AWS_CA_BUNDLE": str(pem)})
        self.start_pod(manager)
        self.assertEqual(self.settled(manager, self.runner_job("echo whole")[0])["output"]["state"], "Stored")
        self.assertEqual(logs, [b"whole\n"] * 2)

    def test_a_bucket_needs_its_keys(self):
        manager = self.start(self.bucket(), {"AWS_SECRET_ACCESS_KEY": ""})
        manager.stop(None, 1)
        self.assertIn("runners.output.s3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", manager.log)

    def test_no_script_goes_to_another_executor_than_the_pods_own(self):
        manager = self.start(None)
        name, _ = self.runner_job("echo private")
        pod = self.start_pod(manager, fingerprint="0" * 64)
        manager.wait_for("the group says why", lambda: "its certificate is not the one in the pod's status" in self.why_not_ready())
        manager.wait_for("the job waits", lambda: self.status(name))
        self.assertEqual((self.status(name)["phase"], pod.container_log()), ("Queued", b""))

    def test_pods_are_replaced_with_their_authority(self):
        manager = self.start(None)
        old = self.start_pod(manager)
        self.settled(manager, self.runner_job("true")[0])
        self.request("PATCH", "/api/v1/namespaces/sluice-system/secrets/sluice-runner-authority", {"data": None})
        new = self.start_pod(manager)
        self.assertEqual(self.settled(manager, self.runner_job("echo new")[0])["phase"], "Succeeded")
        self.assertEqual((old.container_log(), new.container_log()), (b"", b"new\n"))
