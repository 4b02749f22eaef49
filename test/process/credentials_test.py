"""Each way of finding a real API server, and of proving to it who we are."""

import base64
import json
import select
import shutil
import socket
import socketserver
import sys
import threading

from manager import Manager, ManagerTest, scratch

PLUGIN = """import json, os, sys
request = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
assert request["spec"]["cluster"]["server"] == os.environ["SERVER"]
print(json.dumps(request | {"status": json.load(open(sys.argv[1]))}))
"""


class Tunnel(socketserver.StreamRequestHandler):
    """An HTTP proxy that leads to the test's API server, whatever is asked for."""

    def handle(self):
        self.server.asked.add(self.rfile.readline().decode().split()[1])
        while self.rfile.readline().strip():
            pass
        with socket.create_connection(self.server.target) as upstream:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {upstream: self.connection, self.connection: upstream}
            try:
                while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[source].sendall(data)
            except ConnectionError:
                pass


class Credentials(ManagerTest):
    def text(self, name):
        return (self.dir / name).read_text()

    def assert_works(self, user=None, **cluster):
        self.assert_admits(self.manager(kubeconfig=self.kubeconfig(user, **cluster)))

    def plugin(self, folder, status):
        (folder / "plugin").write_text(f"#!{sys.executable}\n{PLUGIN}")
        (folder / "plugin").chmod(0o700)
        (folder / "status").write_text(json.dumps(status))
        return self.kubeconfig({"exec": {
            "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "./plugin",
            "args": [str(folder / "status")], "env": [{"name": "SERVER", "value": self.text("server")}],
            "provideClusterInfo": True}}, folder)

    def test_embedded_client_certificate(self):
        self.assert_works({f"client-{field}-data": base64.b64encode(self.text(file).encode()).decode()
                           for field, file in [("certificate", "admin.crt"), ("key", "admin.key")]})

    def test_client_certificate_by_relative_path_is_reread_when_refused(self):
        folder = scratch(self)
        for kind in "crt", "key":
            shutil.copy(self.dir / f"accounts.{kind}", folder / f"me.{kind}")
        manager = self.manager(kubeconfig=self.kubeconfig({"client-certificate": "me.crt", "client-key": "me.key"}, folder))
        manager.wait_for_log("does not accept the credentials|missing permission")
        for kind in "crt", "key":
            shutil.copy(self.dir / f"admin.{kind}", folder / f"me.{kind}")
        self.assert_admits(manager)

    def test_token_file_is_reread_when_refused(self):
        folder = scratch(self)
        (folder / "token").write_text("stale\n")
        manager = self.manager(kubeconfig=self.kubeconfig({"tokenFile": "token"}, folder))
        manager.wait_for_log("does not accept the credentials")
        (folder / "token").write_text(self.text("token") + "\n")
        self.assert_admits(manager)

    def test_plugin_is_run_again_when_refused(self):
        folder = scratch(self)
        manager = self.manager(kubeconfig=self.plugin(folder, {"token": "stale"}))
        manager.wait_for_log("does not accept the credentials")
        (folder / "status").write_text(json.dumps({"token": self.text("token")}))
        self.assert_admits(manager)

    def test_plugin_gives_a_client_certificate(self):
        status = {"clientCertificateData": self.text("admin.crt"), "clientKeyData": self.text("admin.key")}
        self.assert_admits(self.manager(kubeconfig=self.plugin(scratch(self), status)))

    def test_missing_plugin_is_named_with_its_hint(self):
        manager = self.manager(kubeconfig=self.kubeconfig({"exec": {
            "apiVersion": "client.authentication.k8s.io/v1beta1", "command": "no-such-plugin", "installHint": "get it"}}))
        manager.wait_for_log("exec plugin no-such-plugin: No such file or directory; get it")

    def test_impersonation(self):
        user = {"token": self.text("token"), "as": "nobody"}
        self.manager(kubeconfig=self.kubeconfig(user)).wait_for_log('missing permission: .*User "nobody"')
        self.assert_works(user | {"as-groups": ["system:masters"]})

    def test_kubeconfig_from_the_environment_or_the_home_folder(self):
        home = scratch(self)
        (home / ".kube").mkdir()
        path = self.kubeconfig(folder=home).rename(home / ".kube/config")
        for env in {"KUBECONFIG": f"{home}/none:{path}"}, {"HOME": str(home)}:
            with self.subTest(env):
                Manager(self, None, env=env).wait_ready().stop()

    def test_the_servers_certificate_is_verified(self):
        for cluster, message in [({"certificate_authority": str(self.dir / "accounts.crt")}, "certificate verification"),
                                 ({"tls_server_name": "other.invalid"}, "other.invalid")]:
            with self.subTest(cluster):
                manager = self.manager(kubeconfig=self.kubeconfig(**cluster))
                manager.wait_for_log(f"cannot reach the API server at .*{message}")
                self.assertFalse(manager.is_ready())
        self.assert_works(certificate_authority=None, insecure_skip_tls_verify=True, tls_server_name="other.invalid")

    def test_proxy_and_tls_server_name(self):
        proxy = self.enterContext(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel))
        proxy.daemon_threads, proxy.asked = True, set()
        proxy.target = "127.0.0.1", int(self.text("server").rsplit(":", 1)[1])
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        self.addCleanup(proxy.shutdown)
        self.assert_works(server="https://api.invalid:6443", tls_server_name="localhost",
                          proxy_url=f"http://127.0.0.1:{proxy.server_address[1]}")
        self.assertEqual(proxy.asked, {"api.invalid:6443"})
