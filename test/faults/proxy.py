"""A loopback proxy between the manager and a throwaway API server, which does all that a network can."""

import collections
import contextlib
import http.client
import http.server
import json
import random
import socket
import ssl
import subprocess
import threading
import time

STATUSES = (401, 403, 409, 410, 429, 500, 503, 504)
# "silent" faults leave the connection open, so they cost the manager a whole timeout.
REQUEST_FAULTS = ("delay", "drop request", "drop reply", "cut reply", "late", "500 after", *STATUSES)
WATCH_FAULTS = ("watch cut", "watch expired", "watch delay")
SILENT_FAULTS = ("silent before", "silent after")
HOP_HEADERS = {"authorization", "connection", "content-length", "host", "transfer-encoding", "accept-encoding"}


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def setup(self):
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.upstream = self.server.connect()
        super().setup()

    def finish(self):
        self.upstream.close()
        super().finish()
        self.request.close()

    def refuse(self, code):
        body = json.dumps({"kind": "Status", "status": "Failure", "code": code, "message": "made up by the proxy"}).encode()
        self.send_response(code)
        if code == 429:
            self.send_header("Retry-After", "1")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def hang_up(self):
        self.close_connection = True
        self.request.shutdown(socket.SHUT_RDWR)

    def stay_silent(self):
        self.close_connection = True
        self.rfile.read(1)

    def forward(self, body):
        headers = {name: value for name, value in self.headers.items() if name.lower() not in HOP_HEADERS}
        self.upstream.request(self.command, self.path, body, headers | {"Authorization": f"Bearer {self.server.admin_token}"})
        return self.upstream.getresponse()

    def stream(self, reply):
        self.close_connection = True
        self.send_response(reply.status)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        while chunk := reply.read1(65536):
            fault = self.server.choose(WATCH_FAULTS, ("watch silent",), 0.1)
            if fault == "watch silent":
                return self.stay_silent()
            if fault == "watch delay":
                time.sleep(self.server.dice.random())
            if fault == "watch expired":
                chunk = b'{"type": "ERROR", "object": {"kind": "Status", "code": 410}}\n'
            self.wfile.write(b"%x\r\n%s" % (len(chunk), chunk[:len(chunk) // 2] if fault == "watch cut" else chunk + b"\r\n"))
            if fault in ("watch cut", "watch expired"):
                return self.hang_up()
        self.wfile.write(b"0\r\n\r\n")

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
        if self.headers.get("Authorization") != f"Bearer {self.server.token}":
            return self.refuse(401)
        fault = self.server.choose(REQUEST_FAULTS, SILENT_FAULTS)
        if fault in STATUSES:
            return self.refuse(fault)
        if fault == "silent before":
            return self.stay_silent()
        if fault in ("drop request", "late"):
            self.hang_up()
        if fault in ("delay", "late"):
            time.sleep(self.server.dice.random() / 2)
        if fault == "drop request":
            return
        reply = self.forward(body)
        if "watch=" in self.path and reply.status == 200:
            return self.stream(reply) if fault in (None, "delay") else self.hang_up()
        content = reply.read()
        if fault == "silent after":
            return self.stay_silent()
        if fault == "500 after":
            return self.refuse(500)
        if fault in ("drop reply", "late"):
            return self.hang_up()
        self.send_response(reply.status)
        for name, value in reply.getheaders():
            if name.lower() not in HOP_HEADERS:
                self.send_header(name, value)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content[:len(content) // 2] if fault == "cut reply" else content)
        if fault == "cut reply":
            self.hang_up()

    def serve(self):
        try:
            self.relay()
        except (OSError, http.client.HTTPException):
            self.close_connection = True

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve


class Proxy(http.server.ThreadingHTTPServer):
    """folder gets ca.crt and token, which its clients must use. rate is the share of requests that fail."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 128

    def __init__(self, plane, folder, seed, handler=Handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.plane, self.folder, self.dice = plane, folder, random.Random(seed)
        self.admin_token = (plane / "token").read_text()
        self.upstream_tls = ssl.create_default_context(cafile=plane / "ca.crt")
        self.rate = self.silent_rate = 0
        self.struck, self.clients = collections.Counter(), set()
        self.rotate_token()
        self.rotate_authority()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def connect(self):
        return http.client.HTTPSConnection((self.plane / "server").read_text().removeprefix("https://"), context=self.upstream_tls)

    def choose(self, faults, silent_faults, scale=1):
        """The least used fault comes next, so that a short run meets them all."""
        roll = self.dice.random() / scale
        choices = silent_faults if roll < self.silent_rate else faults if roll < self.rate else None
        if choices is None:
            return None
        fault = min(self.dice.sample(choices, len(choices)), key=self.struck.__getitem__)
        self.struck[fault] += 1
        return fault

    def replace(self, name, text):
        (self.folder / "new").write_text(text)
        (self.folder / "new").rename(self.folder / name)

    def rotate_token(self):
        self.token = f"{self.dice.getrandbits(64):x}"
        self.replace("token", self.token)

    def rotate_authority(self):
        """Ends every connection, so that no client gets by on the old one."""
        certificate, key = self.folder / "server.crt", self.folder / "server.key"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=proxy", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
                       check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self.tls = tls
        self.replace("ca.crt", certificate.read_text())
        for client in list(self.clients):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def finish_request(self, request, address):
        with request.dup() as twin, contextlib.suppress(OSError):
            self.clients.add(twin)
            try:
                super().finish_request(request, address)
            finally:
                self.clients.discard(twin)

    def close(self):
        self.shutdown()
        self.server_close()
