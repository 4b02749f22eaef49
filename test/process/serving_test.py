"""Kueue's own settings, /metrics and its guard, and bad requests while Jobs are admitted."""

import shutil
import socket

from manager import ManagerTest, scratch

READ_METRICS = {"nonResourceURLs": ["/metrics"], "verbs": ["get"]}


class Serving(ManagerTest):
    def test_settings_and_flags_written_for_kueue(self):
        manager = self.manager(
            "--zap-log-level=2", "--feature-gates=TopologyAwareScheduling=true", "--zap-time-encoding=iso8601", settings={
                "leaderElection": {"leaderElect": True, "resourceName": "c1f6bfd2.kueue.x-k8s.io"},
                "controller": {"groupKindConcurrency": {"Job.batch": 5, "Pod": 5}},
                "clientConnection": {"qps": 300, "burst": 500},
                "integrations": {"frameworks": ["batch/job", "ray.io/rayjob", "pod", "sparkoperator.k8s.io/sparkapplication"]}})
        self.assert_admits(manager)
        for name in "TopologyAwareScheduling", "zap-time-encoding", "groupKindConcurrency", "sparkapplication":
            self.assertRegex(manager.log, f"(?i)warn.*{name}")

    def test_metrics_need_a_token_that_may_get_them(self):
        stranger, (reader, token) = self.account()[1], self.account()
        self.grant(reader, READ_METRICS)
        manager = self.manager()
        self.assert_admits(manager)
        for given, want in [(None, 401), ("made-up", 401), (stranger, 403), (token, 200)]:
            with self.subTest(want):
                status, text = manager.get("metrics", "/metrics", given)
                self.assertEqual((status, "kueue_admitted_workloads_total" in text), (want, want == 200))
        self.assertNotIn(token, manager.log)

    def test_metrics_stay_closed_when_the_token_cannot_be_checked(self):
        manager = self.manager(kubeconfig=self.kubeconfig({"token": self.account()[1]}))
        self.assertEqual(manager.get("metrics", "/metrics", (self.dir / "token").read_text())[0], 503)
        self.assertIn("cannot create a TokenReview: missing permission", manager.log)

    def test_metrics_with_a_given_certificate(self):
        folder = scratch(self)
        for kind in "crt", "key":
            shutil.copy(self.dir / f"server.{kind}", folder / f"tls.{kind}")
        manager = self.manager(f"--metrics-cert-path={folder}")
        self.assertEqual(manager.get("metrics", "/metrics", (self.dir / "token").read_text(), self.dir / "ca.crt")[0], 200)

    def test_metrics_over_plain_http(self):
        status, text = self.manager("--metrics-secure=false").wait_ready().get("metrics", "/metrics")
        self.assertEqual(status, 200)
        self.assertRegex(text, r'requests_total\{.*code="200".*\} [1-9]')

    def test_bad_requests_hold_up_nothing(self):
        manager = self.manager().wait_ready()
        for name in "probes", "metrics":
            for text in b"", b"GET /hea", b"\x16\x03\x01\x20", b"\0\xff\r\n\r\n", b"GET /" + b"a" * 40000:
                self.enterContext(socket.create_connection(("127.0.0.1", manager.port(name)))).sendall(text)
        self.assert_admits(manager)
        self.assertTrue(manager.is_ready())
        self.assertEqual(manager.get("metrics", "/metrics")[0], 401)
