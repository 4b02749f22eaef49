"""Records every version of the Jobs and Workloads, straight from the API server, and judges the record."""

import collections
import http.client
import json
import threading
import time

PATHS = {"Job": "/apis/batch/v1/jobs", "Workload": "/apis/kueue.x-k8s.io/v1beta2/workloads"}
Version = collections.namedtuple("Version", "revision kind uid state")  # state is None once deleted
Job = collections.namedtuple("Job", "name runs group")
Workload = collections.namedtuple("Workload", "job queue admitted")  # queue is None without quota


def is_true(obj, condition):
    return any(c["type"] == condition and c["status"] == "True" for c in obj.get("status", {}).get("conditions", []))


def state_of(kind, obj):
    meta = obj["metadata"]
    if kind == "Job":
        return Job(meta["name"], not obj["spec"]["suspend"] and not is_true(obj, "Complete"),
                   meta.get("annotations", {}).get("sluice.dev/concurrency-group"))
    admission = None if is_true(obj, "Finished") else obj.get("status", {}).get("admission")
    return Workload(meta["labels"]["kueue.x-k8s.io/job-uid"], admission and admission["clusterQueue"],
                    bool(admission) and is_true(obj, "Admitted"))


class Witness:
    def __init__(self, connect, token):
        self.connect, self.headers = connect, {"Authorization": f"Bearer {token}"}
        self.versions, self.gaps, self.stopped = [], [], False
        self.current = {kind: {} for kind in PATHS}
        for kind in PATHS:
            threading.Thread(target=self.follow, args=(kind,), daemon=True).start()

    def note(self, kind, revision, uid, obj):
        self.versions.append(Version(revision, kind, uid, obj and state_of(kind, obj)))
        if obj:
            self.current[kind][uid] = obj
        else:
            self.current[kind].pop(uid, None)

    def relist(self, kind, connection, since):
        """What happened after since is known only by its result."""
        connection.request("GET", PATHS[kind], headers=self.headers)
        listing = json.load(connection.getresponse())
        revision, items = int(listing["metadata"]["resourceVersion"]), {o["metadata"]["uid"]: o for o in listing["items"]}
        self.gaps.append((since, revision))
        for uid in self.current[kind].keys() | items.keys():
            self.note(kind, revision, uid, items.get(uid))
        return revision

    def follow(self, kind):
        revision, expired = 0, True
        while not self.stopped:
            connection = self.connect()
            try:
                if expired:
                    revision, expired = self.relist(kind, connection, revision), False
                connection.request("GET", f"{PATHS[kind]}?watch=1&resourceVersion={revision}", headers=self.headers)
                for line in connection.getresponse():
                    event = json.loads(line)
                    if event.get("type") in (None, "ERROR"):
                        expired = event.get("object", event).get("code") in (410, 504)
                        break
                    meta = event["object"]["metadata"]
                    revision = int(meta["resourceVersion"])
                    self.note(kind, revision, meta["uid"], None if event["type"] == "DELETED" else event["object"])
            except (OSError, http.client.HTTPException, ValueError, KeyError):
                pass
            connection.close()
            time.sleep(0.05)


def judge(versions, gaps, quota, group_limit):
    """Return the broken promises, and at how many revisions they were checked. Every Job asks for one unit."""
    states, starts, faults, checked = {"Job": {}, "Workload": {}}, collections.Counter(), [], 0
    for version in sorted(versions, key=lambda v: v.revision):
        before = states[version.kind].pop(version.uid, None)
        if version.state:
            states[version.kind][version.uid] = version.state
        if version.kind == "Job" and version.state and version.state.runs and not (before and before.runs):
            starts[version.state.name] += 1
        if any(low < version.revision <= high for low, high in gaps):
            continue
        checked += 1
        workloads, running = states["Workload"].values(), {uid: j for uid, j in states["Job"].items() if j.runs}
        admitted = {w.job for w in workloads if w.admitted}
        found = [f"{job.name} runs without quota" for uid, job in running.items() if uid not in admitted]
        found += [f"{queue} has {used} Workloads, past its quota" for queue, used in
                  collections.Counter(w.queue for w in workloads if w.queue).items() if used > quota]
        found += [f"group {group} runs {count} Jobs" for group, count in
                  collections.Counter(j.group for j in running.values() if j.group).items() if count > group_limit]
        if len({w.job for w in workloads}) < len(workloads):
            found.append("a Job has two Workloads")
        faults += [f"at revision {version.revision}, {fault}" for fault in found]
    return faults + [f"{name} was started {count} times" for name, count in starts.items() if count > 1], checked
