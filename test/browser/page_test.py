"""The page of `kubectl sluice simulate --html`, as Chromium lays it out. CHROMIUM names another browser."""

import base64
import csv
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "config/samples"
MARKUP = "<img src=x onerror=\"document.title='run'\"></table><script>document.title='run'</script>&amp;'"


class Browser:
    """Chromium over its debugging pipe, on which each message is JSON and a NUL."""

    def __init__(self, folder):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", os.environ.get("CHROMIUM", "chromium"),
             "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", "--remote-debugging-pipe", f"--user-data-dir={folder}",
             *["--no-sandbox"] * (os.geteuid() == 0)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers, self.unread, self.events, self.session = itertools.count(), b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "the browser has exited"
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        number = next(self.numbers)
        self.process.stdin.write(json.dumps({"id": number, "method": method, "params": params} | self.session).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != number:
            pass
        return message["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, page, width=1280):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=1400, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        with open(folder / "trace.csv", "w", newline="") as trace:
            csv.writer(trace).writerows([
                ["name", "namespace", "queue", "arrival", "duration", "cpu", 'a.b/"><i>'],
                ["first", "team-b", "main", 0, 100, 4, ""], ["second", "team-b", "main", 100, 100, 2, ""],
                [MARKUP, "team-b", "main", 150, 1, 1, 1]])
        cls.page = folder / "page.html"
        subprocess.run([os.environ["PLUGIN"], "simulate", "-f", SAMPLES, "-f", folder / "trace.csv", "--html", cls.page],
                       check=True, stdout=subprocess.DEVNULL)
        cls.browser = Browser(folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.browser.open(self.page)

    def cells(self, table):
        return self.browser.evaluate(f"[...{table}.rows].map(row => [...row.cells].map(cell => cell.innerText))")

    def filled(self, chart, x, y):
        """Whether team-b's chart shows colour at that share of its width and height."""
        return self.browser.evaluate(f"""{{
            const svg = q2.querySelector('svg[aria-label="{chart} over time"]');
            svg.scrollIntoView();
            const box = svg.getBoundingClientRect();
            document.elementFromPoint(box.left + {x} * box.width, box.bottom - {y} * box.height).tagName == 'path';
        }}""")

    def test_the_table_has_the_figures(self):
        self.assertEqual(self.cells("queues")[2], ["team-b", "3", "2", "17s", "50s", "50s", "0", "cpu 75%, memory 0%"])

    def test_the_charts_show_usage_and_waiting_over_time(self):
        self.assertEqual([self.filled("cpu", x, y) for x in (0.25, 0.75) for y in (0.3, 0.7)], [True, True, True, False])
        self.assertEqual([self.filled("waiting jobs", x, 0.5) for x in (0.7, 0.8)], [False, True])
        if "SCREENSHOT" in os.environ:
            Path(os.environ["SCREENSHOT"]).write_bytes(base64.b64decode(self.browser.call("Page.captureScreenshot")["data"]))

    def test_names_and_messages_stay_text(self):
        _, name, _, _, reason = self.cells("unfinished")[1]
        self.assertEqual(name, MARKUP)
        self.assertIn('a.b/"><i>', reason)
        self.assertEqual(self.browser.evaluate("[document.title, document.querySelectorAll('img, script, i').length]"),
                         ["Sluice simulation", 0])

    def test_it_loads_nothing_and_logs_nothing(self):
        self.assertEqual([event["request"]["url"] for event in self.browser.heard("Network.requestWillBeSent")],
                         [self.page.as_uri()])
        self.assertEqual(self.browser.heard("Log.entryAdded"), [])

    def test_it_fits_a_narrow_window(self):
        self.browser.open(self.page, width=400)
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)
