"""Doing the arithmetic of a worked formula, as a student with a calculator would."""

import math
import re


def values_of(worked):
    """The value of each line that has numbers only."""
    lines = re.findall(r"&= (.*?) (?:\\\\\[|\\end)", worked)
    sums = [_as_python(line) for line in lines]
    numeric = [each for each in sums if not re.search(r"[a-df-zA-Z\\]", each.replace("sqrt", ""))]
    return [eval(each, {"sqrt": math.sqrt}) for each in numeric]


def _as_python(line):
    line = re.sub(r"\{\\times\}10\^\{(-?\d+)\}", r"e\1", line)
    line = re.sub(r"\\cdot(?!s)|\\,", "*", line).replace("^", "**").replace("}{", ")/(")
    line = re.sub(r"\\frac|\\left|\\right", "", line).replace(r"\sqrt", "sqrt")
    return line.replace("{", "(").replace("}", ")").replace(")(", ")*(")
