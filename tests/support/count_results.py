# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the totals of JUnit reports."""

import sys
from xml.etree import ElementTree

cases = [case for path in sys.argv[1:] for case in ElementTree.parse(path).iter("testcase")]
outcomes = [{child.tag for child in case} for case in cases]
failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
skipped = sum("skipped" in tags for tags in outcomes)
print(
    f"{len(cases) - failed - skipped} passed, {failed} failed"
    + f", {skipped} skipped" * bool(skipped)
)
