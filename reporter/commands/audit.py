"""What `audit` does around the pipeline, and the result that the Python API returns."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reporter.commands.destinations import NAMES
from reporter.commands.documents import Outputs, Warn
from reporter.commands.saved_scores import scores_file
from reporter.commands.stopping import check_stop, stoppable
from reporter.errors import InputError
from reporter.inputs import DataSource, Dialogue
from reporter.pipeline import run_audit
from reporter.record.audit import Record
from reporter.record.conclusions import Finding, Status
from reporter.render.html import render_notebook
from reporter.render.language import load_language
from reporter.render.text import render_terminal
from reporter.scoring.experiment import Experiment
from reporter.settings import Settings

if TYPE_CHECKING:
    from reporter.commands.saved_model import Recommended

ONLY_SCORES = (
    "Scores come with no model to save. Give --model FILE, or leave --save-model out: "
    "the report's recommendation has the code that applies its rule to your scores."
)
Pipeline = Callable[[DataSource, Settings, Dialogue], tuple[Record, Experiment]]
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
SUFFIXES = {"--save-scores": (".csv", ".parquet"), "--save-model": (".skops",)}


@dataclass(frozen=True, repr=False)
class Audit:
    record: Record
    settings: Settings
    paths: list[Path]  # what the audit itself wrote
    _outputs: Outputs
    _recommended: "Callable[[], Recommended]"

    @cached_property
    def model(self) -> Any:
        """The recommended model and rule as one scikit-learn estimator, trained when first asked for."""
        model = self._recommended()
        for instruction in model.instructions():
            warnings.warn(instruction, stacklevel=3)
        return model.estimator

    @property
    def status(self) -> Status:
        return self.record.status

    @property
    def findings(self) -> list[Finding]:
        """Every check's finding, raised or not, the gravest first."""
        return self.record.findings

    @property
    def raised(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.outcome == "raised"]

    def save(self, folder: str | os.PathLike[str], warn: Warn = warnings.warn) -> list[Path]:
        """Write the documents that the `format` setting names, and return their paths."""
        outputs = replace(self._outputs, folder=Path(folder), saved={})
        outputs.check()
        return outputs.write(self.record, warn)

    def __repr__(self) -> str:
        return render_terminal(self.record, self._outputs.language)

    def _repr_html_(self) -> str:
        return render_notebook(self.record, self.settings.templates, self._outputs.language)


def default_folder(data: Path, monitoring: bool = False) -> Path:
    stem = "stdin" if str(data) == "-" else data.resolve().stem
    stem = Path(stem).stem if data.suffix.lower() in COMPRESSED else stem
    return Path(f"{stem}-{'monitor' if monitoring else 'audit'}")


@stoppable()
def perform(
    source: DataSource,
    settings: Settings,
    dialogue: Dialogue,
    config: Path | None = None,
    warn: Warn = warnings.warn,
    run: Pipeline = run_audit,
) -> Audit:
    """Run an audit, having made sure that its outputs have somewhere to go, and write them."""
    with _outputs(source, settings, config).with_printer(settings.jobs) as outputs:
        return _perform(source, settings, dialogue, outputs, warn, run)


def _perform(
    source: DataSource, settings: Settings, dialogue: Dialogue, outputs: Outputs, warn: Warn, run: Pipeline
) -> Audit:
    outputs.check()
    if outputs.no_pdf:
        warn(f"{outputs.no_pdf} The other files will still be written.")

    def progress(done: int, planned: int) -> None:
        check_stop()
        dialogue.progress(done, planned)
        if done == 1:  # the workers fit meanwhile, where afterwards all would wait
            outputs.load_charts()

    cores_free = outputs.printer.start if outputs.printer else dialogue.cores_free
    record, experiment = run(source, settings, replace(dialogue, progress=progress, cores_free=cores_free))
    saved = {}
    if settings.save_scores is not None:
        saved["--save-scores"] = scores_file(experiment, settings, settings.save_scores.suffix.lower())
    # Scores need their rows no more, and drawing needs the memory.
    recommended = partial(
        _recommended, None if record.subject.kind == "scores" else experiment, record, settings
    )
    del experiment
    if settings.save_model is not None:
        from reporter.commands.saved_model import model_file

        model = recommended()
        saved["--save-model"], described = model_file(model, settings.save_model.name)
        provenance = record.provenance.model_copy(update={"saved_model": described})
        record = record.model_copy(update={"provenance": provenance})
        for instruction in model.instructions():
            warn(f"{settings.save_model}: {instruction}")
    paths = outputs.write(record, warn, saved)
    result = Audit(record, settings, paths, replace(outputs, printer=None), recommended)
    if settings.save_model is not None:
        vars(result)["model"] = model.estimator  # the one in the file, not another like it
    return result


def _recommended(experiment: Experiment | None, record: Record, settings: Settings) -> "Recommended":
    if record.monitoring is not None:
        raise InputError("monitor recommends no model. Take the model from the result of an audit.")
    if experiment is None:
        raise InputError(ONLY_SCORES)
    from reporter.commands.saved_model import recommended_model

    return recommended_model(experiment, record, settings)


def _outputs(source: DataSource, settings: Settings, config: Path | None) -> Outputs:
    asked = {"--save-scores": settings.save_scores, "--save-model": settings.save_model}
    saved = {option: path for option, path in asked.items() if path is not None}
    for option, path in saved.items():
        if path.suffix.lower() not in SUFFIXES[option] or path.is_dir():
            raise InputError(
                f"{option} writes a {' or '.join(SUFFIXES[option])} file. "
                f"Give a name such as {path.stem or 'saved'}{SUFFIXES[option][0]}."
            )
    if settings.save_model is not None and settings.has_scores:
        raise InputError(ONLY_SCORES)
    given = [source, config, settings.train, settings.labels, settings.model if settings.has_model else None]
    given += [settings.previous, *settings.challenger, *(rival.source for rival in settings.challengers)]
    paths = [Path(one) for one in given if isinstance(one, str | os.PathLike)]
    for report in (Path(one) for one in settings.baseline if isinstance(one, str | os.PathLike)):
        paths += [report / NAMES[kind] for kind in ("json", "pdf")] if report.is_dir() else [report]
    inputs = [path if path == Path("-") else path.absolute() for path in paths]
    language = load_language(settings.language, settings.templates)
    return Outputs(
        settings.out, settings.format, settings.templates, settings.paper, inputs, saved, (), language
    )
