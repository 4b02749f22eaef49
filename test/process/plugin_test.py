"""The live commands of kubectl sluice, as a batch admin and as a batch user, and the gateway behind them."""

import hashlib
import http.client
import json
import os
import pty
import re
import signal
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import yaml

from control_plane import KUBE_BIN, ROOT
from manager import KUEUE, wait_for
from plugin_fixture import SYSTEM, PluginTest, own_address, quota

FINDINGS, NOT_FOUND, FORBIDDEN, UNREACHABLE = 3, 4, 5, 6
PASSES = "/apis/sluice.dev/v1alpha1/namespaces/team-a/passes"
VISIBILITY = "/apis/visibility.kueue.x-k8s.io/v1beta2"


def rows(text):
    return [re.split(r"\s{3,}", line.strip()) for line in text.splitlines()]


class Plugin(PluginTest):
    def status(self, queue):
        return self.request("GET", f"{KUEUE}/clusterqueues/{queue}")[1].get("status", {})

    def set_quota(self, queue, *flavors):
        self.request("PATCH", f"{KUEUE}/clusterqueues/{queue}", {"spec": {"resourceGroups": [
            {"coveredResources": ["cpu"], "flavors": list(flavors)}]}})

    def on_terminal(self, *args, **environment):
        primary, secondary = pty.openpty()
        with open(primary, "rb", buffering=0) as terminal:
            subprocess.run([KUBE_BIN / "kubectl", "sluice", *args], stdout=secondary, check=True,
                           env=self.environment("admin", TERM="xterm", **environment))
            os.close(secondary)
            return terminal.read(65536).decode()

    def complete(self, *words, user="alice"):
        result = subprocess.run([KUBE_BIN / "kubectl", "__complete", "sluice", *words], capture_output=True, text=True,
                                env=self.environment(user), check=True)
        return [line.split("\t")[0] for line in result.stdout.splitlines()]

    def test_habits(self):
        commands = re.findall(r"(?m)^  ([a-z]+) +[A-Z]", self.sluice("--help").stdout)
        self.assertLessEqual({"tree", "list", "explain", "stop", "resume", "purge", "groups"}, set(commands))
        for command in commands:
            self.assertRegex(self.sluice(command, "-h").stdout, rf"(?s)Examples:\n.*kubectl sluice {command}")
        for args, status, message in [
                (["lsit"], 2, "did you mean list?"), (["list", "--namespce=x"], 2, "did you mean --namespace?"),
                (["list", "-n"], 2, "--namespace needs a value"), (["list", "-oxml"], 2, "json, yaml or wide"),
                (["list", "-l", "a in (b"], 2, "selector cannot be read"), (["explain"], 2, "needs KIND/NAME"),
                (["explain", "deploymnt/x"], 2, "did you mean deployment?"), (["stop", "job/.."], 2, "KIND/NAME"),
                (["purge", "lq/x", "--older-than", "soon"], 2, "a duration"), (["tree", "--context", "y"], 1, 'no context named "y"'),
                (["tree", "--kubeconfig", str(self.kubeconfig(server="https://127.0.0.1:1"))], UNREACHABLE, "cannot reach")]:
            with self.subTest(args):
                self.assertIn(message, self.sluice(*args, status=status).stderr)
        self.submit("to-complete", None)
        self.assertEqual(self.complete("ex"), ["explain", ":4"])
        self.assertEqual(self.complete("explain", "j"), ["job/", ":6"])
        self.assertEqual(self.complete("explain", "job/to-"), ["job/to-complete", ":4"])
        self.assertEqual(self.complete("explain", "-n", "team-a", "job", "to-", user="admin"), ["to-complete", ":4"])
        self.assertEqual(self.complete("list", "-o", "y"), ["yaml", ":4"])
        self.assertEqual(self.sluice("__complete", "list", "-o", "y").stdout, "yaml\n:4\n")
        self.assertEqual(self.complete("purge", "--old"), ["--older-than", ":4"])

    def test_tree(self):
        self.serve()
        a, b = (self.queues(quota("fast", cpu=4), cohortName="lab") for _ in range(2))
        self.submit("borrower", a, True, cpu=6)
        self.submit("waiter", a, False, cpu=3)
        wait_for("the status is written", lambda: [self.status(a).get(f"{n}Workloads") for n in ("pending", "admitted")] == [1, 1])
        by_name = {row[0]: row[1:] for row in rows(self.sluice("tree", "lab").stdout.replace("├", "└"))}
        self.assertEqual(by_name["lab"], ["1", "1", "fast", "cpu", "█████████···", "6/8"])
        self.assertEqual(by_name[f"└─ {a}"], ["Active", "1", "1", "fast", "cpu", "████████▓▓▓▓", "6/4", "2"])
        self.assertEqual(by_name[f"└─ {b}"], ["Active", "0", "0", "fast", "cpu", "░░░░░░······", "0/4", "2"])
        tree = self.ask("tree", b)
        self.assertEqual(tree["items"][0]["usage"], [
            {"flavor": "fast", "resource": "cpu", "nominal": "4", "used": "0", "borrowed": "0", "lent": "2"}])
        self.assertEqual(yaml.safe_load(self.sluice("tree", b, "-o", "yaml").stdout), tree)
        self.sluice("tree", "nowhere", status=NOT_FOUND)
        self.kubectl("label", "clusterqueue", b, "tier=gold")
        self.assertEqual([(node["name"], node["usage"][0]["used"]) for node in self.ask("tree", "-A", "-l", "tier=gold")["items"]],
                         [("lab", "6"), (b, "0")])
        self.sluice("tree", "-A", user="alice", status=FORBIDDEN)
        self.assertIn("\033[32m", self.on_terminal("tree", "lab"))
        self.assertNotIn("\033", self.on_terminal("tree", "lab", NO_COLOR="1"))
        wait_for("alice sees her use", lambda: [f"└─ {a}", "Active", "1", "1", "fast", "cpu", "6"]
                 in rows(self.sluice("tree", a, user="alice").stdout))

        with subprocess.Popen([KUBE_BIN / "kubectl", "sluice", "tree", b, "--watch"], stdout=subprocess.PIPE, text=True,
                              env=self.environment("admin")) as watch:
            self.addCleanup(watch.kill)
            self.assertTrue(any("Active" in line for line in watch.stdout))
            self.sluice("stop", "cq", b)
            self.assertTrue(any("Suspended" in line for line in watch.stdout))
            watch.send_signal(signal.SIGINT)
            watch.stdout.read()
            self.assertEqual(watch.wait(), 0)

    def test_list_and_explain(self):
        manager = self.serve()
        queue = self.queues(quota("fast", cpu=4), queueingStrategy="StrictFIFO")
        self.submit("mine", queue, True, labels={"stage": "one"})
        self.submit("secret-holder", queue, True, "team-b", cpu=2)
        self.submit("secret-head", queue, False, "team-b", cpu=2)
        wide = self.submit("wide", queue, False, pods=2, labels={"stage": "two"})
        self.submit("huge", queue, False, cpu=9)

        listed = self.sluice("list", "-q", queue, user="alice")
        self.assertEqual([row[:4] + row[5:] for row in rows(listed.stdout)], [
            ["NAME", "QUEUE", "STATE", "POSITION", "REASON"], ["job/mine", queue, "Admitted", "-", "-"],
            ["job/wide", queue, "Pending", "2", "behind the head of the line"], ["job/huge", queue, "Pending", "3", "can never fit"]])
        self.assertEqual(listed.stderr, "")
        self.assertEqual([job["name"] for job in self.ask("list", "-l", "stage in (one, two),stage!=one", user="alice")["items"]], ["wide"])
        everything = self.ask("list", "-A", "--cluster-queue", queue)
        self.assertEqual([(job["name"], job.get("position")) for job in everything["items"]], [
            ("mine", None), ("wide", 2), ("huge", 3), ("secret-holder", None), ("secret-head", 1)])

        told = self.sluice("explain", "job/wide", user="alice", status=FINDINGS).stdout
        for text in ("number 2 of 3", "a job of another namespace is first", "job/mine (1), 1 other job in this ClusterQueue (2)",
                     "withinClusterQueue is Never", f"nominalQuota of ClusterQueue {queue} for cpu in flavor fast from 4 to 7"):
            self.assertIn(text, told)
        for args in ["explain", "job/wide"], ["explain", "job/huge"], ["explain", "lq", queue], ["list"]:
            self.assertNotRegex(self.sluice(*args, "-o", "json", user="alice", status=None).stdout, "secret|team-b")
        for args in ["list", "-A"], ["list", "-n", "team-b"], ["explain", "job/secret-head", "-n", "team-b"], ["explain", "cq", queue]:
            self.assertEqual(self.sluice(*args, user="alice", status=FORBIDDEN).stdout, "")
        self.assertEqual(self.ask("list", "-n", "team-a", "--as", "alice", "-l", "stage=two", user="root")["items"][0]["name"], "wide")
        self.sluice("list", "-n", "team-b", "--as", "alice", user="root", status=FORBIDDEN)
        self.assertIn("job/secret-holder (2)", self.sluice("explain", "secret-head", user="bob", status=FINDINGS).stdout)
        answer = self.ask("explain", "job/wide", "-n", "team-a", status=FINDINGS)
        self.assertIn("job/secret-head in namespace team-b", answer["message"])
        self.assertEqual(self.ask("explain", "job/mine", user="alice")["holds"][0]["flavor"], "fast")
        self.sluice("explain", "job/absent", user="alice", status=NOT_FOUND)
        self.submit("free", None)
        self.assertIn("no label kueue.x-k8s.io/queue-name", self.sluice("explain", "free", user="alice").stdout)
        self.assertEqual(self.request("GET", "/apis/sluice.dev/v1alpha1/passes")[1]["items"], [])

        manager.stop()
        alone = self.sluice("explain", "job/wide", "-n", "team-a", "-o", "json", status=FINDINGS)
        self.assertRegex(alone.stderr, r"\Awarning: the manager does not answer.*from the objects alone\n.*default Configuration is assumed.*\n\Z")
        self.assertEqual(json.loads(alone.stdout), answer)
        self.assertEqual(self.ask("list", "-A", "--cluster-queue", queue), everything)
        self.assertEqual(self.ask("list", "-A", "--cluster-queue", queue, "-n", "absent"), everything)
        reported = self.sluice("list", "--cluster-queue", queue, user="alice")
        self.assertRegex(reported.stderr, "the manager does not answer.*last wrote")
        self.assertCountEqual([row[:4] + row[5:] for row in rows(reported.stdout)[1:]], [
            ["job/mine", queue, "Admitted", "-", "-"], ["job/wide", queue, "Pending", "-", "behind the head of the line"],
            ["job/huge", queue, "Pending", "-", "behind the head of the line"]])
        self.assertEqual([job["name"] for job in self.ask("list", "-l", "stage=two", user="alice")["items"]], ["wide"])
        self.assertIn("Blocked by JobAhead", self.sluice("explain", "wide", user="alice", status=FINDINGS).stdout)
        self.sluice("explain", "absent", user="alice", status=NOT_FOUND)
        self.sluice("explain", "lq", queue, user="alice", status=UNREACHABLE)
        for args in ["list", "-A"], ["explain", "job/secret-head", "-n", "team-b"]:
            self.assertEqual(self.sluice(*args, user="alice", status=FORBIDDEN).stdout, "")
        self.assertEqual(self.request("GET", "/apis/sluice.dev/v1alpha1/passes")[1]["items"], [])

        self.serve()
        self.set_quota(queue, quota("fast", cpu=answer["remedies"][0]["changes"][0]["to"]))
        self.await_condition(wide, "Admitted", True)

    def test_frozen_queues_finalizers_and_hostile_text(self):
        manager = self.serve()
        queue = self.queues(quota("doomed", cpu=1))
        self.submit("lasts", queue, True)
        self.set_quota(queue, quota("doomed", cpu=1), quota("missing", cpu=1))
        self.submit("frozen-out", queue, False)
        self.assertIn("missing ResourceFlavor(s): missing", self.sluice("explain", "frozen-out", user="alice", status=FINDINGS).stdout)
        for path in f"clusterqueues/{queue}", "resourceflavors/doomed":
            wait_for("it has its finalizer", lambda: self.request("GET", f"{KUEUE}/{path}")[1]["metadata"].get("finalizers"))
            self.request("DELETE", f"{KUEUE}/{path}")
        wait_for("the deletion is seen", lambda: "deletion" in self.ask("explain", "flavor/doomed", status=None))
        wait_for("the deletion is seen", lambda: "deletion" in self.ask("explain", f"cq/{queue}", status=None))
        self.assertRegex(self.sluice("explain", f"cq/{queue}", status=FINDINGS).stdout,
                         r"(?s)is Frozen.*is terminating.*waits for 1 job to give back quota: job/lasts in team-a")
        self.assertRegex(self.sluice("explain", "flavor/doomed", status=FINDINGS).stdout, f"(?s)dropped from ClusterQueue {queue}.*job/lasts")
        self.apply(next(yaml.safe_load_all((ROOT / "config/components/visibility-api/apiservice.yaml").read_text())))
        self.kubectl("create", "clusterrolebinding", "viewer", "--user=viewer",
                     "--clusterrole=sluice-clusterqueue-viewer-role")
        status, told = self.call(manager, f"/v1/explain?kind=ClusterQueue&name={queue}&namespace=team-a", {"X-Remote-User": "viewer"}, "front")
        self.assertEqual((status, told["deletion"]), (200, {"jobCount": 1, "jobs": []}))

        self.submit("hostile", self.queues(quota("fast", cpu=1)), False,
                    annotations={"kueue.x-k8s.io/admission-gated-by": "\033[2J\u009b1m\u202e\nforged"})
        for args in ["explain", "hostile"], ["explain", "hostile", "-oyaml"], ["list", "-owide"], ["list", "-ojson"]:
            shown = self.sluice(*args, user="alice", status=None).stdout
            self.assertIn("forged", shown)
            self.assertNotRegex(shown, "(?m)[\033\u009b\u202e]|^forged")

    def test_stop_and_resume(self):
        self.serve()
        queue = self.queues(quota("fast", cpu=1))
        first, second = self.submit("first", queue, True), self.submit("second", queue, False)
        for target in f"cq/{queue}", f"lq/{queue}", "job/second":
            for verb in "stop", "resume":
                self.sluice(verb, target, user="alice", status=FORBIDDEN)
        self.assertIn("--drain evicts it", self.sluice("stop", "job/first", "-n", "team-a", status=1).stderr)
        self.sluice("stop", "job/second", "-n", "team-a")
        self.sluice("stop", "job/first", "-n", "team-a", "--drain")
        self.await_condition(first, "QuotaReserved", False)
        self.assertEqual(self.ask("explain", "first", user="alice", status=FINDINGS)["firstStep"], "kubectl sluice resume job/first -n team-a")
        self.sluice("resume", "job/second", "-n", "team-a")
        self.await_condition(second, "Admitted", True)
        for kind in "clusterqueue", "localqueue":
            self.sluice("stop", kind, queue, "-n", "team-a")
            self.assertEqual(self.kubectl("get", kind, queue, "-n", "team-a", "-o", "jsonpath={.spec.stopPolicy}"), "Hold")
            self.sluice("stop", f"{kind}/{queue}", "-n", "team-a", "--drain")
            self.await_condition(second, "QuotaReserved", False)
            self.sluice(*self.ask("explain", "second", user="alice", status=FINDINGS)["firstStep"].split()[2:])
            self.await_condition(second, "Admitted", True)
        self.sluice("stop", "cq/absent", status=NOT_FOUND)

    def test_purge(self):
        self.serve()
        queue = self.queues(quota("fast", cpu=1))
        running, lucky, doomed = (self.submit(f"purge-{n}", queue, n == 0) for n in range(3))
        others = self.submit("purge-bob", queue, False, "team-b")
        self.assertEqual([row[0] for row in rows(self.sluice("purge", f"lq/{queue}", "--dry-run=client", user="alice").stdout)],
                         ["NAME", "job/purge-1", "job/purge-2"])
        self.assertIn("No pending jobs", self.sluice("purge", f"cq/{queue}", "--older-than", "1d", "--yes").stderr)
        for answer in "", "n\n":
            self.assertIn("nothing was deleted", self.sluice("purge", f"cq/{queue}", stdin=answer, status=1).stderr)
        self.sluice("purge", f"cq/{queue}", "--yes", user="alice", status=FORBIDDEN)
        self.sluice("purge", "lq/absent", "--yes", user="alice", status=NOT_FOUND)

        for user, target, slots in ("alice", f"lq/{queue}", 2), ("admin", f"cq/{queue}", 3):
            with subprocess.Popen([KUBE_BIN / "kubectl", "sluice", "purge", target], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                  stderr=subprocess.PIPE, env=self.environment(user)) as purge:
                self.assertIn(b"Delete 2 pending jobs", purge.stderr.read1())
                self.set_quota(queue, quota("fast", cpu=slots))
                self.await_condition(lucky, "Admitted", True)
                self.assertIn(b"1 deleted; 1 admitted or moved meanwhile", purge.communicate(b"y\n")[0])
                self.assertEqual(purge.returncode, 0)
            self.assertEqual([self.exists(job) for job in (running, lucky, doomed)], [True, True, False])
            lucky, doomed = others, self.submit(f"purge-{user}", queue, False)

    def test_purge_starts_none_that_the_head_held_back(self):
        self.serve()
        for user in "admin", "alice":
            queue = self.queues(quota("fast", cpu=20), queueingStrategy="StrictFIFO")
            self.submit(f"{user}-head", queue, False, cpu=21)
            jobs = [self.submit(f"{user}-{n}", queue) for n in range(20)]
            self.await_condition(jobs[-1], "QuotaReserved", False)
            self.assertEqual(self.sluice("purge", f"lq/{queue}", "-n", "team-a", "--yes", user=user).stdout.splitlines()[-1], "21 deleted")

    def test_purge_races_with_admission(self):
        self.serve()
        queue = self.queues(quota("fast", cpu=0))
        jobs = [self.submit(f"race-{n}", queue) for n in range(40)]
        self.await_condition(jobs[-1], "QuotaReserved", False)
        since = self.request("GET", f"{KUEUE}/namespaces/team-a/workloads?limit=1")[1]["metadata"]["resourceVersion"]
        with ThreadPoolExecutor() as pool:
            purge = pool.submit(self.ask, "purge", f"cq/{queue}", "--yes")
            wait_for("the purge has begun", lambda: not self.exists(jobs[-1]))
            self.set_quota(queue, quota("fast", cpu=40))
            deleted = {job["workload"] for job in purge.result()["items"] if job["outcome"] == "Deleted"}
        history = self.kubectl("get", "--raw", f"{KUEUE}/namespaces/team-a/workloads?watch=1&timeoutSeconds=1&resourceVersion={since}")
        admitted = {event["object"]["metadata"]["name"] for event in map(json.loads, history.splitlines())
                    if "admission" in event["object"].get("status", {})}
        self.assertEqual(deleted & admitted, set())
        self.assertEqual(sum(not self.exists(job) for job in jobs), len(deleted))

    def test_groups(self):
        self.serve()
        parent = [{"apiVersion": "batch/v1", "kind": "CronJob", "name": "nightly", "uid": "1", "controller": True}]
        jobs = []
        for n, slots in enumerate([True, False, False]):
            jobs.append(self.submit(f"night-{n}", None, ownerReferences=parent if n < 2 else [], annotations={
                "sluice.dev/concurrency-group": "deploy", "sluice.dev/concurrency-policy": "Enqueue"}))
            self.await_condition(jobs[-1], "sluice.dev/Slots", slots)
        wait_for("the group is shown", lambda: ["deploy", "Enqueue", "1", "1", "2", "job/night-0", "job/night-1,job/night-2"]
                 in rows(self.sluice("groups", user="alice").stdout))
        self.assertEqual(rows(self.sluice("groups", "cronjob/nightly", user="alice").stdout)[1][3:], ["1", "1", "night-0", "night-1"])
        self.assertEqual(rows(self.sluice("groups", "-A").stdout)[1][:2], ["team-a", "deploy"])
        for flags in [], ["--from-objects"]:
            self.assertRegex(self.sluice("explain", "night-2", "-n", "team-a", *flags, status=FINDINGS).stdout,
                             r"(?s)Blocked by Group.*1 of 1 slot taken: job/night-0.*1 waits: job/night-1")
        self.assertIn("stopping or stuck", self.sluice("groups", "release", "job/night-0", "-n", "team-a", status=1).stderr)

        holder = "/apis/batch/v1/namespaces/team-a/jobs/night-0"
        self.request("PATCH", f"{holder}/status", {"status": {"active": 1, "startTime": "2020-01-01T00:00:00Z"}})
        self.sluice("stop", "job/night-0", "-n", "team-a", "--drain")
        wait_for("it is told to stop", lambda: self.request("GET", holder)[1]["spec"]["suspend"])
        self.sluice("groups", "release", "job/night-0", user="alice", status=FORBIDDEN)
        self.sluice("groups", "release", "job/night-0", "-n", "team-a")
        self.await_condition(jobs[1], "sluice.dev/Slots", True)
        wait_for("an Event names who asked", lambda: "default:admin" in self.kubectl(
            "get", "events", "-n", "team-a", "--field-selector", "reason=SlotsReleased", "-o", "jsonpath={.items[*].message}"))

    def call(self, manager, path, headers=None, certificate=None):
        tls = ssl.create_default_context()
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        if certificate:
            tls.load_cert_chain(self.dir / f"{certificate}.crt", self.dir / f"{certificate}.key")
        connection = http.client.HTTPSConnection(own_address(), manager.port("visibility"), context=tls, timeout=60)
        self.addCleanup(connection.close)
        connection.request("GET", path, headers=headers or {})
        reply = connection.getresponse()
        return reply.status, json.load(reply)

    def store_pass(self, secret, user):
        return self.request("POST", PASSES, {"apiVersion": "sluice.dev/v1alpha1", "kind": "Pass", "spec": user,
                                             "metadata": {"name": hashlib.sha256(secret.encode()).hexdigest()}})[0]

    def test_a_pass_works_once_and_only_for_its_creator(self):
        manager = self.serve()
        me = self.create("/apis/authentication.k8s.io/v1/selfsubjectreviews", {})["status"]["userInfo"]
        header = {"Sluice-Pass": "team-a/" + "a" * 64}
        for other in me | {"username": "alice"}, me | {"groups": me["groups"] + ["more"]}, me | {"extra": {"a": ["b"]}}:
            self.assertEqual(self.store_pass("a" * 64, other), 422)
        for headers in {}, header, {"Sluice-Pass": "../" + "a" * 64}, {"Sluice-Pass": "team-a"}, {"X-Remote-User": "admin"}:
            self.assertEqual(self.call(manager, "/v1/jobs", headers)[0], 401)
        self.assertEqual(self.store_pass("a" * 64, me), 201)
        name = hashlib.sha256(b"a" * 64).hexdigest()
        self.assertEqual(self.request("PATCH", f"{PASSES}/{name}", {"spec": {"username": "alice"}})[0], 422)
        self.assertEqual([self.call(manager, "/v1/jobs", header)[0] for _ in range(2)], [200, 401])

        self.kubectl("delete", "validatingadmissionpolicybinding", "sluice-pass-names-its-creator")
        self.addCleanup(self.await_pass_policy, True)
        self.addCleanup(self.kubectl, "apply", "--server-side", "-f", ROOT / "config/components/visibility/gateway.yaml")
        self.await_pass_policy(False)
        self.assertIn("is not in force", self.sluice("explain", "lq/any", user="alice", status=UNREACHABLE).stderr)

    def test_the_visibility_api(self):
        manager = self.serve()
        binding, service = yaml.safe_load_all((ROOT / "config/components/visibility-api/apiservice.yaml").read_text())
        # Nothing routes a cluster IP here.
        service["spec"]["service"] |= {"name": "direct", "port": manager.port("visibility")}
        self.create(f"{SYSTEM}/services", {"metadata": {"name": "direct"}, "spec": {"type": "ExternalName", "externalName": own_address()}})
        self.apply(binding, service)
        self.addCleanup(self.kubectl, "delete", "apiservice", service["metadata"]["name"])
        queue = self.queues(quota("fast", cpu=0))
        jobs = [self.submit(f"line-{n}", queue, False, namespace) for n, namespace in enumerate(["team-a", "team-b", "team-a"])]
        self.kubectl("wait", "--for=condition=Available", "--timeout=60s", "apiservice", service["metadata"]["name"])

        def get(path, user):
            result = subprocess.run([KUBE_BIN / "kubectl", "get", "--raw", VISIBILITY + path], capture_output=True, text=True,
                                    env=self.environment(user))
            return result.stderr or [(item["metadata"]["ownerReferences"][0]["name"], item["positionInClusterQueue"],
                                      item["positionInLocalQueue"]) for item in json.loads(result.stdout)["items"]]

        whole, own = f"/clusterqueues/{queue}/pendingworkloads", f"/namespaces/team-a/localqueues/{queue}/pendingworkloads"
        self.assertEqual(get(whole, "admin"), [("line-0", 0, 0), ("line-1", 1, 0), ("line-2", 2, 1)])
        self.assertEqual(get(whole + "?offset=1&limit=1", "admin"), [("line-1", 1, 0)])
        self.assertEqual(get(own + "?offset=1", "alice"), [("line-2", 2, 1)])
        self.assertIn("Forbidden", get(whole, "alice") + get(own, "bob"))
        self.assertIn("NotFound", get("/clusterqueues/absent/pendingworkloads", "admin"))
        self.assertIn("BadRequest", get(whole + "?limit=many", "admin"))
        self.assertIn("localqueues/pendingworkloads", self.kubectl("get", "--raw", VISIBILITY))
        wait_for("discovery lists it", lambda: "visibility.kueue.x-k8s.io/v1beta2" in self.kubectl("api-versions", check=False))

        alice = {"X-Remote-User": "alice"}
        status, summary = self.call(manager, VISIBILITY + own, alice, "front")
        self.assertEqual((status, summary["kind"], summary["items"][0]["metadata"]["name"], summary["items"][0]["localQueueName"]),
                         (200, "PendingWorkloadsSummary", self.workload(jobs[0])["metadata"]["name"], queue))
        self.certificate("other-authority", "/CN=front-proxy")
        self.certificate("other-name", "/CN=someone", "front-ca")
        for certificate, headers, wanted in [("other-authority", alice, 401), ("other-name", alice, 401), ("front", {}, 401),
                                             ("front", {"X-Remote-User": "nobody"}, 403),
                                             ("front", {"X-Remote-User": "nobody", "X-Remote-Group": "system:masters"}, 200)]:
            self.assertEqual(self.call(manager, VISIBILITY + own, headers, certificate)[0], wanted, certificate)
