"""JUnit XML, the result format that CI systems display."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

# The complement of `Char` in XML 1.0. ElementTree writes these as they are, and parsers refuse them.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class JUnitCase:
    """One check: a failure was run and fell short, an error could not be decided."""

    name: str
    outcome: Literal["passed", "failure", "error", "skipped"]
    message: str = ""


def junit_xml(suite: str, cases: Iterable[JUnitCase]) -> str:
    """Return a document of one suite, to be saved as UTF-8."""
    listed = list(cases)
    outcomes = Counter(case.outcome for case in listed)
    counts = {
        "tests": str(len(listed)),
        "failures": str(outcomes["failure"]),
        "errors": str(outcomes["error"]),
    }
    root = ElementTree.Element("testsuites", counts)
    parent = ElementTree.SubElement(root, "testsuite", counts, name=suite, skipped=str(outcomes["skipped"]))
    for case in listed:
        element = ElementTree.SubElement(parent, "testcase", classname=suite, name=case.name)
        if case.outcome != "passed":
            # Some CI systems show only the attribute, others only the text.
            ElementTree.SubElement(element, case.outcome, message=case.message).text = case.message
    ElementTree.indent(root)
    body = _FORBIDDEN.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
