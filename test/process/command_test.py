"""The command line, bad settings, logs, signals and ports. None of this needs an API server."""

import json
import signal
import socket
import subprocess
import unittest

from manager import SLUICE, Manager, clean_environment, scratch, write_kubeconfig

HEAD = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        # Bound but not listening, so that it is ours and refuses every connection.
        self.closed = self.enterContext(socket.socket())
        self.closed.bind(("127.0.0.1", 0))
        self.server = f"https://127.0.0.1:{self.closed.getsockname()[1]}"
        self.kubeconfig = write_kubeconfig(self.folder / "kubeconfig", {"server": self.server}, {"token": "hidden"})

    def sluice(self, *flags):
        return subprocess.run([SLUICE, *flags], capture_output=True, text=True, timeout=60, cwd=self.folder,
                              env=clean_environment(self.folder))

    def assert_refused(self, status, message, *flags):
        result = self.sluice(*flags)
        self.assertIn(message, result.stderr)
        self.assertNotIn("Sanitizer", result.stderr)
        self.assertEqual(result.returncode, status)

    def test_help_and_version(self):
        for flag, want in [("--help", "--kubeconfig FILE"), ("-h", "--zap-log-level"), ("--version", r"^sluice v\d")]:
            with self.subTest(flag):
                result = self.sluice(flag)
                self.assertRegex(result.stdout, want)
                self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_bad_flags(self):
        for flags, message in [
            (["--kubeconf=x"], "unknown flag --kubeconf;"),
            (["--config"], "--config needs a value"),
            (["--metrics-secure", "false"], 'unexpected argument "false"'),
            (["--metrics-secure=no"], '--metrics-secure: "no" is not one of true, false'),
            (["-log-format", "xml"], '--log-format: "xml" is not one of text, json'),
            (["--zap-log-level=loud"], '--zap-log-level: "loud" is not'),
            (["--metrics-secure=0", "--metrics-cert-path=x"], "--metrics-cert-path has no use"),
            (["--\x1b[2J"], "unknown flag --\\"),
        ]:
            with self.subTest(flags):
                self.assert_refused(2, message, *flags)

    def test_bad_files(self):
        (self.folder / "typo.yaml").write_text(HEAD + "clientConnection:\n  qps: fast\n")
        (self.folder / "lost").write_text("kind: Config\ncurrent-context: gone\n")
        for flags, message in [
            ([], "no kubeconfig: pass --kubeconfig"),
            (["--kubeconfig=none"], "none: No such file"),
            (["--kubeconfig", "lost"], 'lost: line 2: current-context: no context is named "gone"'),
            (["--config=none.yaml"], "none.yaml: No such file"),
            (["--config=typo.yaml"], "typo.yaml: line 4: clientConnection.qps: "),
            (["--feature-gates=PartialAdmission"], "PartialAdmission"),
        ]:
            with self.subTest(flags):
                self.assert_refused(1, message, *flags)

    def test_what_keeps_a_port_from_opening_is_named(self):
        for flags, settings, message in [
            ([], {"metrics": {"bindAddress": self.server.removeprefix("https://")}},
             "metrics.bindAddress: cannot listen on 127.0.0.1:"),
            (["--metrics-cert-path=/none"], {}, "the metrics certificate: /none/tls.crt: No such file"),
        ]:
            with self.subTest(message):
                manager = Manager(self, self.kubeconfig, *flags, settings=settings)
                manager.stop(None, 1)
                self.assertIn(message, manager.log)

    def test_without_a_server_it_is_alive_but_not_ready_and_says_why_once(self):
        for how in signal.SIGTERM, signal.SIGINT:
            with self.subTest(how.name):
                manager = Manager(self, self.kubeconfig, "--zap-log-level=3")
                manager.wait_for("it has retried", lambda: manager.log.count("GET /api/v1/namespaces?") >= 3)
                self.assertEqual(manager.get("probes", "/healthz"), (200, "ok"))
                self.assertEqual(manager.get("probes", "/readyz"), (503, "the caches have not synced yet\n"))
                manager.stop(how)
                self.assertEqual(manager.log.count(f"server at {self.server}: Connection refused; retrying"), 1)
                self.assertNotIn("hidden", manager.log)

    def test_logs_have_levels_and_can_be_json(self):
        for flags, levels in [
            (["--log-format=json", "--zap-log-level=2"], {"info", "error"}),
            (["--zap-encoder=json", "--zap-log-level=error"], {"error"}),
            (["--log-format=json", "--zap-devel"], {"debug", "info", "error"}),
        ]:
            with self.subTest(flags):
                manager = Manager(self, self.kubeconfig, *flags)
                manager.wait_for_log("cannot reach")
                manager.stop()
                self.assertEqual({json.loads(line)["level"] for line in manager.log.splitlines()}, levels)

    def test_probes_follow_the_configuration(self):
        manager = Manager(self, self.kubeconfig, settings={
            "health": {"healthProbeBindAddress": "127.0.0.1:0", "livenessEndpointName": "/alive"},
            "metrics": {"bindAddress": "0"}})
        self.assertEqual([manager.get("probes", path)[0] for path in ("/alive", "/healthz")], [200, 404])
        self.assertNotIn("serving metrics", manager.log)
