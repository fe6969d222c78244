"""The `audit` command."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from reporter.cli import options as o
from reporter.cli.console import complain, dialogue, show

if TYPE_CHECKING:
    from reporter.commands.audit import Audit

EXAMPLES = """**Examples**

Let the audit find the target and train a reference model:

    imbreport audit data.csv

With costs, and capacity to review 50 cases:

    imbreport audit data.csv --cost-fn 20 --cost-fp 1 --top-k 50

Your own model, checked against its training file:

    imbreport audit test.csv --model model.skops --train train.csv

Scores from any system, as a gate in CI:

    imbreport audit scores.csv --score p --held-out --config audit.toml --gate
"""
GATE_FAILED = 3


def audit(
    context: typer.Context,
    data: Path = typer.Argument(
        metavar="DATA", help="CSV, Parquet, Excel or another table; - for standard input."
    ),
    target: list[str] | None = o.data("COL", "The outcome; guessed if left out. Repeat for multilabel."),
    positive: str | None = o.data("LABEL", "The event. Default: the rarer class."),
    event: str | None = o.data("RULE", "The event of a numeric target, such as '>= 100'."),
    drop: list[str] | None = o.data("COL", "Not a feature. Repeatable."),
    group: str | None = o.data("COL", "Keep each entity in one fold."),
    time: str | None = o.data("COL", "Train on the past and test on the future."),
    by: list[str] | None = o.data("COL", "Report these subgroups. Repeatable."),
    flag_benefits: bool | None = o.data(
        None, "Being flagged is a benefit: turn impact ratios round.", "--flag-benefits"
    ),
    grade: str | None = o.data("COL", "Rating grades to back-test."),
    weight: str | None = o.data("COL", "Row weights."),
    labels: str | None = o.data("FILE", "The outcomes, where they are in another file."),
    id: str | None = o.data("COL", "The column that names each case, and joins --labels or --previous."),
    previous: str | None = o.data("FILE", "An earlier period's rows, to show moves between grades."),
    prevalence: float | None = o.data("P", "The event rate in real use."),
    model: str | None = o.model("FILE|NAME", "A fitted model; or logistic, boosting or forest to train one."),
    engine: str | None = o.model("NAME", "What boosts the reference model: lightgbm or scikit-learn."),
    trust_model: bool | None = o.model(
        None, "Allow a model file that runs code when loaded.", "--trust-model"
    ),
    score: list[str] | None = o.model("COL", "Scores already in the file. Repeat for each class or label."),
    prediction: list[str] | None = o.model("COL", "Decisions, or numeric predictions, already in the file."),
    train: str | None = o.model("FILE", "The model's training data."),
    held_out: bool | None = o.model(None, "Declare that DATA is new to the model.", "--held-out"),
    internal_validation: bool | None = o.model(
        None, "Declare that cross-validated copies of the model are evidence enough.", "--internal-validation"
    ),
    challenger: list[str] | None = o.model(
        "FILE|COL", "Another model to compare on the same rows. Repeatable."
    ),
    threshold: float | None = o.decision("T", "The cut in use: a score of at least T is flagged."),
    flag_below: bool | None = o.decision(
        None, "Low scores mean risk: a score under the threshold is flagged.", "--flag-below"
    ),
    cost_fn: str | None = o.decision("X", "The cost of a miss: a number or a column."),
    cost_fp: str | None = o.decision("X", "The cost of a false alarm: a number or a column."),
    top_k: int | None = o.decision("K", "How many rows can be reviewed."),
    per: str | None = o.decision("COL", "Apply --top-k to each day or query."),
    min_recall: float | None = o.decision("R", "A floor for the suggested threshold."),
    min_precision: float | None = o.decision("P", "A floor for the suggested threshold."),
    strategies: str | None = o.study(
        "A,B",
        "Default: none, weights, undersample, oversample, smote. "
        "Also: borderline-smote, adasyn, smote-enn, balanced-bagging.",
    ),
    ratios: str | None = o.study(
        "R,S", "Rare-to-common ratios to try. Default: the promising of 0.1,0.33,1."
    ),
    folds: int | None = o.study("N", "Default: 5, or fewer to keep five events in each."),
    repeats: int | None = o.study("N", "Default: 1, or 3 under 100 events."),
    skip: list[str] | None = o.study("NAME", "Leave out drivers, segments or stress. Repeatable."),
    seed: int | None = o.study("N", "Default: 0."),
    jobs: int | None = o.study("N", "Cores to use. Default: all."),
    scheduler: str | None = o.study("ADDRESS", "Run the fits on this Dask cluster."),
    out: Path | None = o.output("DIR", "Default: DATA's name with -audit, in this folder."),
    format: str | None = o.FORMAT,
    save_scores: Path | None = o.output("FILE", "Write row-level scores, to audit again without refitting."),
    save_model: Path | None = o.output("FILE", "Write the recommended model and rule, as .skops."),
    config: Path | None = o.output("FILE", "Settings in TOML; the command line wins."),
    templates: Path | None = o.TEMPLATES,
    paper: str | None = o.PAPER,
    language: str | None = o.LANGUAGE,
    gate: bool | None = o.output(None, "Exit 3 if the status is blocked or insufficient-evidence.", "--gate"),
    fail_on: list[str] | None = o.output(
        "NAME", "Also fail the gate on this finding, or on any warning with review. Implies --gate."
    ),
    quiet: bool | None = o.output(None, "Print only warnings and errors.", "--quiet"),
    header: bool | None = o.HEADER,
    sheet: str | None = o.SHEET,
    encoding: str | None = o.ENCODING,
    separator: str | None = o.SEPARATOR,
    decimal: str | None = o.DECIMAL,
    date_order: str | None = o.DATE_ORDER,
    missing: list[str] | None = o.MISSING,
    skip_rows: list[str] | None = o.SKIP_ROWS,
    keep_rows: list[str] | None = o.KEEP_ROWS,
) -> None:
    """Audit a classifier on DATA, and write the report."""
    from reporter.scoring.workers import head_start
    from reporter.settings import make_settings

    settings = make_settings(o.given(context.params, "data", "config"), config)
    with head_start(settings) as pool:
        from reporter.commands.audit import default_folder, perform
        from reporter.pipeline import run_audit

        with dialogue(settings.quiet) as user:
            settings = settings.model_copy(update={"out": settings.out or default_folder(data)})
            result = perform(data, settings, user, config, complain, partial(run_audit, pool=pool))
    finish(result)


def finish(result: "Audit") -> None:
    """Say what was found and written, and apply the gate."""
    settings = result.settings
    if not settings.quiet:
        show(f"{result!r}\n")
        show("\n".join(map(str, result.paths)))
    if (settings.gate or settings.fail_on) and result.record.verdict.fails_gate:
        raise typer.Exit(GATE_FAILED)
