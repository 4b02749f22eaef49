"""What is measured on a rig. Each scenario returns its figures by name."""

import queue
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from manager import JOBS, KUEUE

QUEUES, COHORTS, CLIENTS = 30, 5, 4
WORKLOADS = f"{KUEUE}/workloads"


def create(rig, path, kind, name, spec):
    rig.request("POST", f"{KUEUE}/{path}", {
        "apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": {"name": name}, "spec": spec})


def add_queue(rig, name, slots, **spec):
    create(rig, "clusterqueues", "ClusterQueue", name, spec | {"namespaceSelector": {}, "resourceGroups": [{
        "coveredResources": ["cpu"],
        "flavors": [{"name": "batch", "resources": [{"name": "cpu", "nominalQuota": slots}]}]}]})
    create(rig, "namespaces/default/localqueues", "LocalQueue", name, {"clusterQueue": name})


def add_queues(rig, slots):
    """Queues q0, q1, … in cohorts, and beside them the roomy queue "spare"."""
    create(rig, "resourceflavors", "ResourceFlavor", "batch", {"nodeLabels": {"pool": "batch"}})
    for number in range(QUEUES):
        add_queue(rig, f"q{number}", slots, cohortName=f"c{number % COHORTS}")
    add_queue(rig, "spare", 1_000_000)


def add_job(rig, name, queue_name):
    rig.request("POST", JOBS, {
        "metadata": {"name": name, "labels": {"kueue.x-k8s.io/queue-name": queue_name}},
        "spec": {"suspend": True, "template": {"spec": {"restartPolicy": "Never", "containers": [
            {"name": "main", "image": "busybox", "resources": {"requests": {"cpu": "1"}}}]}}}})


def add_jobs(rig, count, queues=QUEUES):
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda number: add_job(rig, f"job-{number}", f"q{number % queues}"), range(count)))


def end_job(rig, name):
    now = time.strftime("%FT%TZ", time.gmtime())
    rig.request("PATCH", f"{JOBS}/{name}/status", {"status": {"startTime": now, "completionTime": now, "conditions": [
        {"type": each, "status": "True", "lastTransitionTime": now} for each in ("SuccessCriteriaMet", "Complete")]}})


def follow_starts(rig, on_start=lambda name: None):
    """Return a live mapping from each Job that has started to when that was seen."""
    starts = {}

    def hear(job):
        name = job["metadata"]["name"]
        if not job["spec"]["suspend"] and name not in starts:
            starts[name] = time.monotonic()
            on_start(name)
    rig.follow(JOBS, hear)
    return starts


def follow_conditions(rig):
    """Return a live mapping from a condition's type and status to the Workloads that have had it."""
    having = defaultdict(set)

    def hear(workload):
        for condition in workload.get("status", {}).get("conditions", []):
            having[condition["type"], condition["status"]].add(workload["metadata"]["name"])
    rig.follow(WORKLOADS, hear)
    return having


def start_spare_job(rig, manager, starts, name):
    """Return when its creation was sent, and when it was seen to have started."""
    sent = time.monotonic()
    add_job(rig, name, "spare")
    return sent, manager.wait_for(f"{name} starts", lambda: starts.get(name))


def time_spare_jobs(rig, manager, starts, goes_on):
    """Return the milliseconds that each takes to start, one at a time, while goes_on(count so far)."""
    times = []
    while goes_on(len(times)):
        sent, started = start_spare_job(rig, manager, starts, f"timed-{len(times)}")
        times.append(1000 * (started - sent))
        time.sleep(0.1)
    return times


def warm_up(rig):
    manager, starts = rig.start(), follow_starts(rig)
    start_spare_job(rig, manager, starts, "warm-up")
    rig.await_last_write(manager)
    return manager, starts


def drain(rig, jobs):
    add_queues(rig, 5)
    add_jobs(rig, jobs)
    endings = queue.SimpleQueue()
    with ThreadPoolExecutor(CLIENTS) as clients:
        follow_starts(rig, lambda name: endings.put(clients.submit(end_job, rig, name)))
        having = follow_conditions(rig)
        time.sleep(2)  # for the watch to have sent the Jobs that exist

        def has_drained():
            while not endings.empty():
                endings.get().result()
            return len(having["Finished", "True"]) == jobs
        writes, plane = rig.writes(), rig.cpu_seconds()
        manager = rig.start()
        manager.wait_for("every Workload has finished", has_drained)
        seconds = time.monotonic() - manager.started
    writes = rig.await_last_write(manager) - writes
    return {"Jobs a second": jobs / seconds,
            "writes per Job": writes / jobs,
            "manager's CPU per Job, ms": 1000 * manager.cpu_seconds() / jobs,
            "control plane's CPU per Job, ms": 1000 * (rig.cpu_seconds() - plane) / jobs,
            "peak memory, MiB": manager.peak_mib()}


def latency(rig, jobs):
    add_queues(rig, 1)
    manager, starts = warm_up(rig)
    times = time_spare_jobs(rig, manager, starts, lambda count: count < jobs)
    return {"median, ms": statistics.median(times),
            "p95, ms": statistics.quantiles(times, n=20, method="inclusive")[-1]}


def backlog(rig, jobs):
    add_queues(rig, 1)
    add_jobs(rig, jobs)
    starts, having = follow_starts(rig), follow_conditions(rig)
    manager = rig.start()
    manager.wait_for("the queues are full", lambda: len(having["Admitted", "True"]) >= min(jobs, QUEUES))
    writes = rig.await_last_write(manager)
    manager.kill()
    manager = rig.start()
    _, started = start_spare_job(rig, manager, starts, "after-restart")
    time.sleep(10)  # for a manager that goes over its objects after it has admitted the new one
    return {"restart to first admission, s": started - manager.started,
            "writes after the restart": rig.await_last_write(manager) - writes,
            "peak memory, MiB": manager.peak_mib()}


def flood(rig, jobs):
    add_queues(rig, 1)
    manager, starts = warm_up(rig)
    with ThreadPoolExecutor(1) as background:
        flooding = background.submit(add_jobs, rig, jobs, queues=1)
        times = time_spare_jobs(rig, manager, starts, lambda count: count == 0 or not flooding.done())
    flooding.result()
    return {"another queue's median start, ms": statistics.median(times),
            "another queue's slowest start, ms": max(times)}


# With the usual number of Jobs.
SCENARIOS = {"drain": (drain, 3000), "latency": (latency, 100), "backlog": (backlog, 10000), "flood": (flood, 10000)}
