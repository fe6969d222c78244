"""What changed between two audits."""

from typing import Any

from reporter.record.audit import Record
from reporter.record.changes import changed, flattened
from reporter.render.formats import amount
from reporter.render.templates import with_record


def render_diff(old: Record, new: Record) -> str:
    before, after = _outline(old), _outline(new)
    measures = [
        (label, change)
        for label in {**before["measures"], **after["measures"]}
        for change in changed(before["measures"].get(label, {}), after["measures"].get(label, {}))
        if (change.old or {}).get("value") != (change.new or {}).get("value")
    ]
    parts = {name: changed(before[name], after[name]) for name in before if name != "measures"}
    template = with_record(new).get_template("diff.txt.jinja")
    return template.render(
        parts, measures=measures, old=old.provenance.model_dump(), old_status=old.status
    ).strip()


def _outline(record: Record) -> dict[str, dict[str, Any]]:
    """What a reader would want to see compared, by name."""
    data, suggestion, several = record.data, record.recommendation, len(record.events) > 1
    kept = {"recall", "precision", "f1", "average_precision"}
    measures = {"": record.metrics | (record.tail.metrics if record.tail else {})}
    for event in record.events:
        label = event.label if several else ""
        measures[label] = measures.get(label, {}) | {
            k: v for k, v in event.metrics.items() if k in kept or not several
        }
    return {
        "data": {
            f"{one.role} file": f"{one.name} ({(one.sha256 or 'no hash')[:8]})"
            for one in record.provenance.inputs
        }
        | {
            "task": record.task,
            "target": data.target,
            "rows read": data.rows_read,
            "rows used": data.rows_used,
        }
        | {
            "event": None if several else record.events[0].label,
            "model": f"{record.subject.kind}, {record.subject.name}",
        }
        | {f"rows of {label}": rows for label, rows in data.classes.items()}
        | {f"column {column.name}": f"{column.role}, {column.kind}" for column in data.columns},
        "settings": flattened({k: v for k, v in record.provenance.settings.items() if k != "target"}),
        "versions": dict(record.provenance.versions),
        "recommendation": {"strategy": suggestion.strategy, "threshold": amount(suggestion.threshold)}
        if suggestion
        else {},
        "measures": {
            label: {k: v.model_dump() for k, v in metrics.items()} for label, metrics in measures.items()
        },
        "findings_changed": {
            one.code: f"{'waived' if one.waiver else 'raised'} ({one.severity})"
            if one.outcome == "raised"
            else one.outcome
            for one in record.findings
        },
    }
