"""The reasons that the analyst has typed beside the changes."""

from cmmc_xl.analyses.reports.changes.baseline import chosen
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import shown
from cmmc_xl.pages.page import TABLE_PREFIX

_NAMED_BY = {"Changes": "Cause", "ElementChanges": "Element", "ChangedInputs": "Row"}


def typed_reasons(inputs: Inputs) -> list[str]:
    """Those for today's baseline, each after the name of what it explains."""
    host, baseline, found = inputs.host, str(chosen(inputs)), []
    for table, name in _NAMED_BY.items():
        area = host.outline().table(TABLE_PREFIX + table) if host else None
        if host is None or area is None:
            continue
        headers, *rows = ([*map(shown, row)] for row in host.read(area))
        for row in (dict(zip(headers, cells, strict=True)) for cells in rows):
            if row.get("Reason") and row.get("Baseline") == baseline:
                whose = row.get("Project") or row.get("Estimate") or row.get("Table")
                found.append(f"{row.get(name) or row.get('Cause')} ({whose}): {row['Reason']}")
    return [*dict.fromkeys(found)]
