"""The witness notices each broken promise."""

import unittest

from witness import Job, Version, Workload, judge

FAIR = [("Workload", "w1", Workload("a", "q", True)), ("Job", "a", Job("a", True, "g"))]


class Judging(unittest.TestCase):
    def faults(self, *more, gaps=(), quota=1):
        return " ".join(judge([Version(i, *v) for i, v in enumerate([*FAIR, *more])], gaps, quota, 1)[0])

    def test_each_fault_is_found(self):
        second = ("Workload", "w2", Workload("b", "q", True))
        self.assertEqual(self.faults(), "")
        self.assertIn("past its quota", self.faults(second))
        self.assertIn("b runs without quota", self.faults(("Job", "b", Job("b", True, None))))
        self.assertIn("a runs without quota", self.faults(("Workload", "w1", None)))
        self.assertIn("group g runs 2", self.faults(second, ("Job", "b", Job("b", True, "g")), quota=2))
        self.assertIn("two Workloads", self.faults(("Workload", "w2", Workload("a", None, False))))
        self.assertIn("started 2 times", self.faults(("Job", "a", Job("a", False, "g")), FAIR[1]))

    def test_only_a_gap_in_the_record_is_excused(self):
        self.assertEqual(self.faults(("Workload", "w1", None), gaps=[(1, 2)]), "")
        self.assertNotEqual(self.faults(("Workload", "w1", None), gaps=[(0, 1)]), "")
