"""The webhooks as users meet them: Jobs, queues, an outage, certificates and bad requests."""

import base64
import contextlib
import http.client
import json
import shutil
import socket
import ssl
import subprocess

from manager import KUEUE, scratch, wait_for
from webhook_fixture import CONFIGURATIONS, FINALIZER, QUEUE, SECRET, Service, WebhookTest, encode, free_port, served_by

HOSTS = "subjectAltName=IP:127.0.0.1,DNS:sluice-webhook-service.sluice-system.svc"


class Webhooks(WebhookTest):
    def test_plain_jobs_wait_their_turn(self):
        queue, manager = self.queue(), self.installed()
        before = self.calls(manager, "/validate-job")
        first, second = self.accepted({QUEUE: queue}), self.accepted({QUEUE: queue})
        self.assertTrue(first["spec"]["suspend"] and second["spec"]["suspend"])
        self.assert_admits(manager, first["metadata"]["name"])
        self.assertEqual(self.calls(manager, "/validate-job"), before + 2, "the manager's own patch was reviewed")

        manager.wait_for("the refusal gives the reason", lambda: "insufficient unused quota" in (
            self.edit(second, {"spec": {"suspend": False}})[1]["message"]))
        self.assert_refused(self.edit(first, {"metadata": {"labels": {QUEUE: "other"}}}), "while the Job runs")
        self.assert_refused(self.edit(first, {"metadata": {"labels": {QUEUE: None}}}), "while the Job runs")
        self.assert_refused(self.edit(second, {"metadata": {"annotations": {"kueue.x-k8s.io/job-min-parallelism": "x"}}}),
                            "job-min-parallelism]")
        self.assert_refused(self.submit({QUEUE: "No_Name", "kueue.x-k8s.io/max-exec-time-seconds": "0"}),
                            f"metadata.labels[{QUEUE}]", "max-exec-time-seconds]")
        self.assertTrue(self.accepted(annotations={"kueue.x-k8s.io/prebuilt-workload-name": "w"}, dry=True)["spec"]["suspend"])
        self.assertEqual(self.edit(second, {"metadata": {"labels": {QUEUE: self.queue()}}})[0], 200)
        self.assert_admits(manager, second["metadata"]["name"])
        self.assertNotRegex(manager.log, "(?i)error|warn")

    def test_queues_and_flavors(self):
        def cluster_queue(name, **more):
            return {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "ClusterQueue", "metadata": {"name": name}, "spec": {
                "cohortName": "all", "resourceGroups": [{"coveredResources": ["cpu"], "flavors": [
                    {"name": "absent", "resources": [{"name": "cpu", "nominalQuota": 1, **more}]}]}]}}
        invalid = cluster_queue("invalid", lendingLimit=2)
        invalid["metadata"] |= {"finalizers": ["example.com/keep"], "annotations": {"sluice.dev/min-run-time": "long"}}
        self.create(f"{KUEUE}/clusterqueues", invalid)
        self.installed()

        self.assertEqual(self.create_kueue("resourceflavors", "ResourceFlavor", "held", {})["metadata"]["finalizers"], [FINALIZER])
        self.assertEqual(self.create(f"{KUEUE}/clusterqueues", cluster_queue("held"))["metadata"]["finalizers"], [FINALIZER])
        self.connection.request("POST", f"{KUEUE}/clusterqueues?dryRun=All", json.dumps(cluster_queue("warned")), {
            "Authorization": "Bearer " + (self.dir / "token").read_text(), "Content-Type": "application/json"})
        with self.connection.getresponse() as reply:
            self.assertEqual(json.load(reply)["kind"], "ClusterQueue")
            self.assertIn("flavors[0].name: ResourceFlavor absent doesn't exist", reply.getheader("Warning"))
        self.assert_refused(self.request("POST", f"{KUEUE}/clusterqueues", invalid | {"metadata": invalid["metadata"] | {"name": "again"}}),
                            "spec.resourceGroups[0].flavors[0].resources[0].lendingLimit", "min-run-time]")
        self.assert_refused(self.request("PATCH", f"{KUEUE}/clusterqueues/held", {"spec": invalid["spec"]}), "lendingLimit")
        self.assertEqual(self.request("PATCH", f"{KUEUE}/clusterqueues/invalid", {"spec": {"stopPolicy": "Hold"}})[0], 200)
        self.request("DELETE", f"{KUEUE}/clusterqueues/invalid")
        self.assertEqual(self.request("PATCH", f"{KUEUE}/clusterqueues/invalid", {"metadata": {"finalizers": None}})[0], 200)

    def test_default_queues_and_an_outage(self):
        queue, manager = self.queue(), self.installed()
        caught, left = self.namespace(queue), self.namespace(queue)
        manager.wait_for("both are listed", lambda: all(self.is_suspended_at_creation((), name) for name in (caught, left)))
        self.request("DELETE", f"{KUEUE}/namespaces/{left}/localqueues/default")
        manager.wait_for("one is dropped", lambda: left not in str(self.registration()))
        running = self.accepted(namespace=caught)
        self.assertEqual(running["metadata"]["labels"][QUEUE], "default")
        manager.wait_for("it starts", lambda: not self.edit(running, {})[1]["spec"]["suspend"])
        waiting = self.accepted(namespace=caught)
        manager.stop()

        wait_for("the API server has dropped it too", lambda: self.submit(namespace=left, dry=True)[0] == 201)
        for answer in (self.submit({QUEUE: queue}), self.submit(namespace=caught), self.edit(waiting, {"spec": {"suspend": False}}),
                       self.edit(running, {"spec": {"parallelism": 9}})):
            self.assert_refused(answer, "failed calling webhook")
        for labels, namespace in [({"app": "x"}, "default"), ({QUEUE: queue}, "kube-system"), ({QUEUE: queue}, "sluice-system")]:
            self.assertFalse(self.accepted(labels, namespace, dry=True)["spec"]["suspend"])
        for patch in ({"metadata": {"finalizers": None}}, {"metadata": {"labels": {"a": "b"}, "annotations": {"c": "d"}}},
                      {"spec": {"suspend": True}}):
            code, answer = self.edit(running, patch)
            self.assertEqual(code, 200, answer)
        self.queue()

    def test_every_job_in_selected_namespaces(self):
        chosen, other = self.namespace(labels={"batch": "yes"}), self.namespace()
        self.install()
        manager = self.replica(manageJobsWithoutQueueName=True, managedJobsNamespaceSelector={"matchLabels": {"batch": "yes"}})
        self.service.endpoints = [manager.wait_ready().port("webhooks")]
        manager.wait_for("it catches them", lambda: self.is_suspended_at_creation((), chosen))
        job = self.accepted(namespace=chosen)
        manager.wait_for("it guards them", lambda: self.request(
            "PATCH", f"/apis/batch/v1/namespaces/{chosen}/jobs/{job['metadata']['name']}?dryRun=All",
            {"spec": {"suspend": False}})[0] == 403)
        manager.stop()
        self.assertFalse(self.accepted({QUEUE: "any"}, other, dry=True)["spec"]["suspend"])

    def test_applying_again_keeps_what_the_leader_added(self):
        namespace, manager = self.namespace("any"), self.installed()
        manager.wait_for("it is listed", lambda: self.is_suspended_at_creation((), namespace))
        manager.stop()  # so that nothing can be repaired
        kept = self.registration()
        self.install()
        self.assertEqual(self.registration(), kept)
        manager = self.replica().wait_ready()
        for path in CONFIGURATIONS:
            self.request("DELETE", path)
        self.install()
        manager.wait_for("it has repaired them", lambda: self.registration() == kept)

    def foreign_keys(self):
        """Return the data of a Secret that something else has made, as Kueue would have."""
        folder = scratch(self)
        for name, more in ("ca", []), ("tls", ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE", "-addext", HOSTS]):
            subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", f"/CN={name}",
                            "-keyout", f"{name}.key", "-out", f"{name}.crt", *more], cwd=folder, check=True, capture_output=True)
        return {path.name: path.read_text() for path in folder.iterdir()}

    def nearly_expired(self, keys):
        """Return tls.crt with its dates changed, and signed again. Only `openssl ca` can backdate."""
        folder = scratch(self)
        for name, text in (keys | {"index": "", "ca.conf": "[ca]\ndefault_ca=c\n[c]\ndatabase=index\nserial=serial\npolicy=p\n"
                                   "copy_extensions=copy\n[p]\ncommonName=supplied\n"}).items():
            (folder / name).write_text(text)
        for command in (f"req -new -key tls.key -subj /CN=tls -addext {HOSTS} -out request",
                        "ca -batch -notext -config ca.conf -cert ca.crt -keyfile ca.key -md sha256 -create_serial -outdir . "
                        "-startdate 20200101000000Z -days 1 -in request -out old.crt"):
            subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
        return (folder / "old.crt").read_text()

    def test_two_replicas_agree_and_rotate_without_a_failed_request(self):
        self.install()
        replicas = [self.replica(leaderElection={"leaderElect": True}) for _ in range(2)]
        self.route_to(*replicas)
        first, bundle = self.stored("tls.crt"), scratch(self) / "bundle"
        self.assertEqual([served_by(replica) for replica in replicas], [first, first])
        self.assertEqual(sum(replica.log.count("updated secrets/") for replica in replicas), 1)

        def rotated():
            self.assertTrue(self.accepted({QUEUE: "any"}, dry=True)["spec"]["suspend"])
            bundle.write_bytes(base64.b64decode(self.registration()[1]["job.sluice.dev"]["clientConfig"]["caBundle"]))
            served = {served_by(replica, bundle) for replica in replicas}
            return first not in served and served == {self.stored("tls.crt")}
        self.request("PATCH", SECRET, {"data": None})
        replicas[0].wait_for("both serve the new certificate", rotated)
        self.assertEqual(self.stored("ca.crt").count("BEGIN"), 2)
        self.service = Service(self)  # The API server has yet to connect to the new certificate.
        self.service.endpoints = [replicas[1].port("webhooks")]
        self.install()
        replicas[1].wait_for("the API server trusts it", lambda: rotated() and self.service.turns)

    def test_keys_in_the_secret_are_taken_over_and_renewed(self):
        keys = self.foreign_keys()
        self.install()
        self.request("PATCH", SECRET, {"data": {name: encode(keys[name]) for name in ("ca.crt", "ca.key", "tls.crt", "tls.key")}})
        manager = self.route_to(self.replica())
        self.assertEqual((served_by(manager), self.stored("ca.crt")), (keys["tls.crt"], keys["ca.crt"]))

        old = self.nearly_expired(keys)
        self.request("PATCH", SECRET, {"data": {"tls.crt": encode(old)}})
        manager.wait_for("it is renewed", lambda: served_by(manager) == self.stored("tls.crt") != old)
        self.assertEqual(self.stored("ca.crt"), keys["ca.crt"])

    def test_certificate_from_a_folder(self):
        folder, keys = scratch(self), self.foreign_keys()
        self.install(authority=keys["ca.crt"] + (self.dir / "ca.crt").read_text())
        bundles = [webhooks["job.sluice.dev"]["clientConfig"] for webhooks in self.registration()]
        manager = self.replica(internalCertManagement={"enable": False},
                               webhook={"host": "127.0.0.1", "port": free_port(), "certDir": str(folder)})
        manager.wait_for_log("webhook.certDir: .*tls.crt")
        manager.wait_for("it says why it is not ready", lambda: "no certificate" in manager.get("probes", "/readyz")[1])
        for kind in "crt", "key":
            shutil.copy(self.dir / f"server.{kind}", folder / f"tls.{kind}")
        self.route_to(manager)
        for name in "tls.crt", "tls.key":
            (folder / name).write_text(keys[name])
        manager.wait_for("it reloads", lambda: served_by(manager) == keys["tls.crt"])
        self.assertEqual([webhooks["job.sluice.dev"]["clientConfig"] for webhooks in self.registration()], bundles)
        self.assertEqual(self.stored("tls.crt"), "")

    def test_a_bare_api_server(self):
        manager = self.replica(self.dir / "kubeconfig", namespace="kueue-system", internalCertManagement={"enable": True})
        self.assert_admits(manager.wait_ready())
        manager.wait_for_log("found no webhook configurations")
        manager.wait_for_log('cannot create secrets/kueue-webhook-server-cert: namespaces "kueue-system" not found')
        self.create("/api/v1/namespaces", {"metadata": {"name": "kueue-system"}})
        manager.wait_for_log("serving the certificate")

    def test_no_right_to_the_secret_or_the_configurations(self):
        account, token = self.account()
        self.grant(account, {"apiGroups": ["batch", "kueue.x-k8s.io", "node.k8s.io", "scheduling.k8s.io"], "resources": ["*"], "verbs": ["*"]},
                   {"apiGroups": [""], "resources": ["namespaces", "limitranges", "pods", "events"], "verbs": ["*"]})
        manager = self.replica(self.kubeconfig({"token": token}))
        self.assert_admits(manager.wait_ready())
        self.assertIn("cannot list secrets: missing permission", manager.log)

    def test_bad_requests_hold_up_nothing(self):
        manager = self.installed()
        port, tls = manager.port("webhooks"), ssl.create_default_context(cadata=self.stored("ca.crt"))
        for text in b"", b"POST /mutate-job HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{":
            self.enterContext(tls.wrap_socket(socket.create_connection(("127.0.0.1", port)), server_hostname="127.0.0.1")).sendall(text)
        for method, path, body, length, want in [
                ("POST", "/mutate-job", b"{", 1, 400), ("POST", "/validate-job", b"[" * 9999, 9999, 400),
                ("POST", "/validate-quota", b"{}", 2, 400), ("POST", "/mutate-job", b"", (8 << 20) + 1, 413),
                ("GET", "/mutate-job", b"", 0, 405), ("POST", "/other", b"", 0, 404)]:
            with self.subTest(want), contextlib.closing(http.client.HTTPSConnection("127.0.0.1", port, context=tls)) as connection:
                connection.request(method, path, body, {"Content-Length": str(length)})
                self.assertEqual(connection.getresponse().status, want)
        self.assert_admits(manager, self.accepted({QUEUE: self.queue()})["metadata"]["name"])
