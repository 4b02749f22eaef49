"""run, logs, artifacts and cancel through real kubectl, with real executors."""

import hashlib
import http.client
import json
import os
import pty
import secrets
import signal
import ssl
import subprocess

import yaml

from control_plane import KUBE_BIN, ROOT
from manager import RBAC, scratch
from plugin_fixture import SYSTEM, PluginTest, own_address
from runner_fixture import RUNNER_JOBS, Bucket, Directory, Runners, Seaweed, runner_settings

# Several pages of it.
NUMBERS = "".join(f"{n}\n" for n in range(1, 300001))
ELECTION = {"leaderElection": {"leaderElect": True}}


class PluginRunnersTest(Runners, PluginTest):
    def setUp(self):
        super().setUp()
        self.request("POST", f"{SYSTEM}/secrets", {"metadata": {"name": "sluice-runner-authority"}})

    def start(self, store, settings=None, **group):
        self.group(**group)
        self.manager_of_pods = self.replica(store, settings)
        return self.start_pod(self.manager_of_pods)

    def replica(self, store, settings=None):
        """Start a manager, which serves from now on."""
        self.manager_env = store.env if store else {}
        return self.serve(**runner_settings(store), **(settings or {}))

    def manager(self, *flags, **options):
        return super().manager(*flags, env=self.manager_env, **options)

    def alice(self, *args, **options):
        return self.sluice(*args, user="alice", **options)

    def run_job(self, *args, **options):
        return self.alice("run", "--group", self.group_name, *args, **options)

    def background(self, *args, stdout=subprocess.PIPE):
        child = self.enterContext(subprocess.Popen([KUBE_BIN / "kubectl", "sluice", *args], env=self.environment("alice"),
                                                   stdout=stdout, stderr=subprocess.PIPE, text=True))
        self.addCleanup(child.kill)
        return child

    def route(self, user, path):
        """Ask the manager as the plugin would, but without reading the RunnerJob first. The user has a token."""
        token = yaml.safe_load((self.dir / user / "kubeconfig").read_text())["users"][0]["user"]["token"]

        def create(url, body):
            self.connection.request("POST", url, json.dumps(body), {"Authorization": f"Bearer {token}"})
            return json.load(self.connection.getresponse())
        secret, home = secrets.token_hex(32), self.homes[user]
        me = create("/apis/authentication.k8s.io/v1/selfsubjectreviews", {})["status"]["userInfo"]
        create(f"/apis/sluice.dev/v1alpha1/namespaces/{home}/passes", {
            "apiVersion": "sluice.dev/v1alpha1", "kind": "Pass", "spec": me,
            "metadata": {"name": hashlib.sha256(secret.encode()).hexdigest()}})
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        connection = http.client.HTTPSConnection(own_address(), self.manager_of_pods.port("visibility"), context=tls, timeout=60)
        self.addCleanup(connection.close)
        connection.request("GET", f"/v1/namespaces/team-a/runnerjobs/{path}", headers={"Sluice-Pass": f"{home}/{secret}"})
        reply = connection.getresponse()
        return reply.status, reply.read().decode()

    def test_run_prints_the_output_and_exits_with_the_jobs_code(self):
        self.start(Directory(self))
        result = self.run_job("-e", "A=b=c", "--name", "coded", "--ttl", "1d", "--", "sh", "-c", 'echo "$A $1"; exit 42', "-", "-n",
                              status=42)
        self.assertEqual(result.stdout, "b=c -n\n")
        self.assertEqual(self.request("GET", f"{RUNNER_JOBS}/coded")[1]["spec"]["ttlSecondsAfterFinished"], 86400)
        self.assertEqual(self.run_job("--name", "gone", "--ttl", "0s", "--script", "-",
                                      stdin="\ufeff#!/bin/sh\r\necho saved on Windows\r\n").stdout, "saved on Windows\n")
        self.manager_of_pods.wait_for("it is deleted", lambda: self.request("GET", f"{RUNNER_JOBS}/gone")[0] == 404)
        misspelt = self.background("run", "-g", "misspelt", "--", "true")
        self.assertIn("created", misspelt.stderr.readline())
        self.assertIn("it cannot start yet: JobRunnerGroup misspelt doesn't exist", misspelt.stderr.readline())
        misspelt.terminate()
        self.assertIn("TimedOut", self.run_job("--timeout", "1s", "--", "sleep", "1000", status=124).stderr)
        self.assertEqual(self.sluice("run", "-n", "team-a", "-g", self.group_name, "--", "echo", "admin").stdout, "admin\n")
        self.assertIn("forbidden", self.sluice("run", "-n", "team-a", "-g", self.group_name, "--", "true", user="bob",
                                               status=125).stderr.lower())
        for args, cause in [([], "either a command"), (["-e", "A", "--", "true"], "NAME=VALUE"),
                            (["--script", "/absent"], "/absent")]:
            self.assertIn(cause, self.run_job(*args, status=2).stderr)
        self.assertIn("must stay inside", self.run_job("-a", "../x", "--", "true", status=125).stderr)

        # A terminal gets no control from a log.
        self.assertEqual(self.run_job("--name", "loud", "--", "printf", r"\033[2Jtext").stdout, "\033[2Jtext")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.assertEqual(self.background("logs", "loud", stdout=theirs).wait(60), 0)
        self.assertEqual(os.read(ours, 100), rb"\x1b[2Jtext")

    def test_the_manager_makes_the_default_namespace_and_nobody_else_makes_a_runner_pod(self):
        self.kubectl("apply", "-f", ROOT / "config/components/rbac/runner-pods.yaml")
        self.group(namespace="")
        manager = self.replica(None)
        pods = "/api/v1/namespaces/sluice-runners/pods"
        pod, = manager.wait_for("its pod is made", lambda: self.request("GET", pods)[1]["items"])
        account, token = self.account()
        self.grant(account, {"apiGroups": [""], "resources": ["pods"], "verbs": ["create", "get", "patch"]})
        kubectl = [KUBE_BIN / "kubectl", "--kubeconfig", self.kubeconfig({"token": token}), "--cache-dir", self.dir / "cache"]

        def refusal(*args, **metadata):
            return subprocess.run([*kubectl, *args], text=True, capture_output=True,
                                  input=json.dumps({"metadata": metadata, "spec": pod["spec"]})).stderr

        labels, owners = pod["metadata"]["labels"], pod["metadata"]["ownerReferences"]
        create, patch = ("create", "-f", "-", "--raw"), ("patch", "pod", "-n", "sluice-runners", "-p")
        manager.wait_for("a copy is refused", lambda: "only Sluice makes" in refusal(
            *create, f"{pods}?dryRun=All", name="copy", labels=labels, ownerReferences=owners))
        self.assertEqual(refusal(*create, pods, name="copy", labels=labels), "")
        self.assertIn("only Sluice makes", refusal(*patch, json.dumps({"metadata": {"ownerReferences": owners}}), "copy"))
        self.assertEqual(refusal(*patch, '{"metadata": {"labels": {"a": "b"}}}', pod["metadata"]["name"]), "")
        self.request("DELETE", f"{pods}/{pod['metadata']['name']}")
        manager.wait_for("the manager makes another", lambda: any(
            "ownerReferences" in new["metadata"] and new["metadata"]["uid"] != pod["metadata"]["uid"]
            for new in self.request("GET", pods)[1]["items"]))

    def test_with_no_store_run_still_prints_all_and_logs_says_why_it_cannot(self):
        self.start(None, reusePods=False)
        self.assertTrue(self.run_job("--name", "brief", "--", "seq", "300000").stdout == NUMBERS)
        self.assertIn("no store is configured", self.alice("logs", "brief", status=1).stderr)

    def test_cancel_and_an_interrupt_stop_a_job(self):
        self.start(Directory(self))
        running = self.background("run", "-g", self.group_name, "--", "sh", "-c", "echo up; sleep 1000")
        self.assertEqual(running.stdout.readline(), "up\n")
        queued = self.run_job("--detach", "--", "echo", "never").stdout.strip()
        self.assertEqual(self.alice("logs", queued).stdout, "")
        self.assertIn("once the job has ended", self.alice("artifacts", queued, status=1).stderr)
        following = self.background("logs", "-f", queued)
        self.sluice("cancel", "-n", "team-a", queued, user="bob", status=5)
        self.assertEqual(self.alice("cancel", "absent", queued, status=4).stdout, f"{queued} is being cancelled\n")
        self.assertEqual((following.stdout.read(), following.wait()), ("", 0))
        self.assertIn("has already ended (Canceled)", self.sluice("cancel", "-n", "team-a", queued).stdout)
        running.send_signal(signal.SIGINT)
        self.assertEqual(running.wait(60), 130)
        self.assertIn("Canceled", running.stderr.read())

    def test_a_replica_that_does_not_lead_serves_a_log_and_another_goes_on_with_it(self):
        store = Bucket(self, Seaweed(type(self)))
        pod = self.start(store, ELECTION, reusePods=False)
        follower = self.replica(store, ELECTION)
        name, _ = self.runner_job(f"echo first; {self.held()}; seq 300000; seq 300000 >a; : >b", artifacts=["a", "b"])
        following = self.background("logs", "--follow", name)
        self.assertEqual(following.stdout.readline(), "first\n")
        self.assertEqual(self.alice("logs", name).stdout, "first\n")
        self.replica(store, ELECTION)
        follower.stop()
        self.gate.touch()
        self.assertTrue(following.stdout.read() == NUMBERS)
        self.assertEqual(following.wait(), 0)

        self.settled(self.manager_of_pods, name)
        pod.stop()
        folder = scratch(self)
        self.assertTrue(self.alice("logs", name).stdout == "first\n" + NUMBERS)
        self.alice("artifacts", name, "--to", folder)
        self.assertTrue({file.name: file.read_text() for file in folder.iterdir()} == {"a": NUMBERS, "b": ""})
        self.assertEqual(self.alice("logs", self.finished_in_silence()).stdout, "")

    def finished_in_silence(self):
        self.start_pod(self.manager_of_pods)
        name, _ = self.runner_job("true")
        self.settled(self.manager_of_pods, name)
        return name

    def test_only_who_may_get_a_job_reads_its_output(self):
        self.start(Directory(self))
        for name in "shared", "private":
            self.run_job("--name", name, "-a", "a", "--", "sh", "-c", f"echo {name} | tee a")
        self.create(f"{RBAC}/namespaces/team-a/roles", {"metadata": {"name": "one-job"}, "rules": [
            {"apiGroups": ["sluice.dev"], "resources": ["runnerjobs"], "resourceNames": ["shared"], "verbs": ["get"]}]})
        binding = self.create(f"{RBAC}/namespaces/team-a/rolebindings", {
            "metadata": {"name": "one-job"}, "roleRef": {"kind": "Role", "name": "one-job"},
            "subjects": [{"kind": "ServiceAccount", "namespace": "team-b", "name": "bob"}]})
        self.addCleanup(self.request, "DELETE", f"{RBAC}/namespaces/team-a/rolebindings/{binding['metadata']['name']}")
        self.assertEqual(self.sluice("logs", "-n", "team-a", "private").stdout, "private\n")
        self.assertEqual(self.ask("artifacts", "-n", "team-a", "private")[0]["size"], 8)
        self.sluice("logs", "-n", "team-a", "private", user="bob", status=5)
        self.assertEqual(self.route("bob", "shared/log?offset=1&length=3"), (200, "har"))
        self.assertEqual(self.route("bob", "shared/log?offset=100"), (200, ""))
        for path, status in [("private/log", 403), ("private/artifacts", 403), ("private/artifact-bytes", 403),
                             ("absent/log", 403), ("shared/log?offset=-1", 400), ("shared/log?length=0", 400),
                             (f"shared/log?uid={self.request('GET', f'{RUNNER_JOBS}/private')[1]['metadata']['uid']}", 404)]:
            self.assertEqual(self.route("bob", path)[0], status, path)

    def test_artifacts_are_listed_chosen_and_checked(self):
        store = Directory(self)
        self.start(store)
        self.run_job("--name", "built", "-a", "*", "--", "sh", "-c",
                     "mkdir -p out/deep; echo 1 >out/deep/a; : >out/empty; echo 22 >outer; echo 333 >tool; chmod +x tool")
        self.assertEqual(self.alice("artifacts", "built").stdout.split(),
                         "NAME BYTES out/deep/a 2 out/empty 0 outer 3 tool 4".split())
        folder = scratch(self) / "new/folder"
        self.alice("artifacts", "runnerjob/built", "out", "tool", "--to", folder)
        self.assertEqual({str(file.relative_to(folder)): (file.read_text(), os.access(file, os.X_OK))
                          for file in folder.rglob("*") if file.is_file()},
                         {"out/deep/a": ("1\n", False), "out/empty": ("", False), "tool": ("333\n", True)})
        self.assertIn("no artifact ou", self.alice("artifacts", "built", "ou", status=4).stderr)

        outside, stored = scratch(self), store.folder / self.request("GET", f"{RUNNER_JOBS}/built")[1]["metadata"]["uid"]
        (folder / "outer").symlink_to(outside / "file")
        self.assertIn("symbolic link", self.alice("artifacts", "built", "--to", folder, status=1).stderr)
        for damaged, cause in [("1\n22\n334\n", "differs from its SHA-256"), ("1\n22\n3", "only part of it")]:
            (stored / "artifacts").write_text(damaged)
            self.assertIn(cause, self.alice("artifacts", "built", "tool", "--to", outside, status=1).stderr)
        index = json.loads((stored / "index.json").read_text())
        index["artifacts"][0]["name"] = "../escaped"
        (stored / "index.json").write_text(json.dumps(index))
        self.assertIn("../escaped is refused", self.alice("artifacts", "built", "--to", outside / "in", status=1).stderr)
        self.assertEqual(list(outside.iterdir()), [])
