#!/usr/bin/env python3
"""How long the Job webhooks take, at the server and over a TLS connection to it.

Usage: [SLUICE=build/sluice] [JOBS=3000] [REVIEWS=10000] test/bench/webhook.py
"""

import http.client
import json
import os
import re
import ssl
import sys
import time
import unittest
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("support", "process")]
from webhook_fixture import QUEUE, WebhookTest  # noqa: E402

JOBS, REVIEWS = int(os.environ.get("JOBS", 3000)), int(os.environ.get("REVIEWS", 10000))


class Latency(WebhookTest):
    def print_histogram(self, manager, path):
        text = manager.get("metrics", "/metrics", (self.dir / "token").read_text())[1]
        buckets = [(float(re.search(r'le="(.*?)"', line)[1]), int(line.split()[-1])) for line in text.splitlines()
                   if line.startswith("sluice_webhook_duration_seconds_bucket") and f'"{path}"' in line]
        bounds = [next(bound for bound, count in buckets if count >= share * buckets[-1][1]) for share in (0.5, 0.99)]
        print(f"{path}, {buckets[-1][1]} calls by the API server, at the server: "
              f"p50 <= {bounds[0] * 1000:g} ms, p99 <= {bounds[1] * 1000:g} ms")

    def print_round_trips(self, manager, name, path, request, allowed):
        body = json.dumps({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request | {"uid": "1"}})
        connection = http.client.HTTPSConnection(
            "127.0.0.1", manager.port("webhooks"), context=ssl.create_default_context(cadata=self.stored("ca.crt")))
        self.addCleanup(connection.close)
        times = []
        for _ in range(REVIEWS):
            start = time.perf_counter()
            connection.request("POST", path, body.encode())
            answer = connection.getresponse().read()
            times.append(time.perf_counter() - start)
            self.assertIs(json.loads(answer)["response"]["allowed"], allowed)
        times.sort()
        print(f"{path}, {name}, {len(body)} bytes, round trip: "
              f"p50 {times[REVIEWS // 2] * 1000:.2f} ms, p99 {times[REVIEWS * 99 // 100] * 1000:.2f} ms")

    def test_latency(self):
        queue, manager = self.queue(JOBS // 10), self.installed()
        for _ in range(JOBS):
            suspended = self.accepted({QUEUE: queue})
        for path in "/mutate-job", "/validate-job":
            self.print_histogram(manager, path)
        plain = suspended | {"spec": suspended["spec"] | {"suspend": False}}
        self.print_round_trips(manager, "create", "/mutate-job", {"operation": "CREATE", "object": plain}, True)
        self.print_round_trips(manager, "create", "/validate-job", {"operation": "CREATE", "object": suspended}, True)
        self.print_round_trips(manager, "unsuspend", "/validate-job",
                               {"operation": "UPDATE", "oldObject": suspended, "object": plain}, False)


if __name__ == "__main__":
    unittest.main()
