"""What the course needs beside the lessons: exercises, exports and worksheets."""

from minibpe.course.checking.assignment import Assignment
from minibpe.course.checking.verdict import check
from minibpe.course.examples import sentence_from
from minibpe.course.exercises import Exercise

__all__ = ["Assignment", "Exercise", "check", "sentence_from"]
