"""Cross-fitted choices: each fold gets the ratio and the rule that did best on the other folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.evaluation.comparison import gain
from reporter.evaluation.metrics import AppliedRule, Evaluation
from reporter.evaluation.rules import Chooser, Rule, plain_chooser, recalibrating_chooser
from reporter.scoring.predictions import Predictions
from reporter.stats.arrays import Bools, bracket
from reporter.stats.thresholds import finite_threshold


@dataclass(frozen=True, eq=False)
class Tuned(AppliedRule):
    candidates: Sequence[Evaluation]  # a model under each ratio
    rules: list[Rule]  # each candidate's, on all rows
    best: int  # the candidate chosen on all rows
    picks: list[int]  # for each fold
    fold_rules: list[Rule]
    default: Evaluation  # each fold's candidate at its default decision

    @property
    def rule(self) -> Rule:
        return self.rules[self.best]

    @property
    def floors_met(self) -> bool:
        return all(choice.floors_met for choice in self.rule.choices.values())


def tune(candidates: Sequence[Evaluation], choosers: Sequence[Chooser] = ()) -> Tuned:
    choosers = choosers or [plain_chooser(candidate) for candidate in candidates]
    rules = [choose(None, slice(None)) for choose in choosers]
    best = _best(rules)
    model, rule = candidates[best], rules[best]
    flagged = np.empty_like(rule.flagged)

    def serve(part: tuple[Bools, Bools]) -> tuple[int, Rule]:
        among, served = part[0], np.flatnonzero(part[1])
        tried = [choose(among, served) for choose in choosers]
        flagged[:, served] = tried[pick := _best(tried)].flagged
        return pick, tried[pick]

    chosen = model.cases.each(serve, model.cases.parts())
    picks, fold_rules = [pick for pick, _ in chosen], [rule for _, rule in chosen]
    default = model if set(picks) == {best} else _mixed(candidates, picks, best)
    own = model.deciding(rule.flagged)
    expected = (
        own if default is model and np.array_equal(flagged, rule.flagged) else default.deciding(flagged, own)
    )
    thresholds = {
        index: finite_threshold(choice.threshold, scored.ranking)
        for index, choice in rule.choices.items()
        if rule.kind == "threshold" and (scored := model.scored[index])
    }
    return Tuned(rule.kind, thresholds, own, expected, candidates, rules, best, picks, fold_rules, default)


def at_its_best(plain: Tuned) -> Tuned:
    """A rule on recalibrated scores is harder to run, so it must clearly cost less than the plain one."""
    choosers = [chooser for one in plain.candidates if (chooser := recalibrating_chooser(one))]
    if not choosers:
        return plain
    finer = tune(plain.candidates, choosers)
    clearly = (gain(finer.expected, plain.expected, "cost").low or 0) > 0
    return finer if finer.rule.curves and clearly and finer.floors_met >= plain.floors_met else plain


def _best(rules: list[Rule]) -> int:
    return int(np.argmax([rule.merit for rule in rules]))


def _mixed(candidates: Sequence[Evaluation], picks: list[int], best: int) -> Evaluation:
    """Each fold's rows from the candidate picked for it.

    Ratios shift the scale of scores, which would spoil a pooled ranking. So each candidate's
    scores are carried to the same quantiles of the published one's, which uses no label.
    """
    cases, common = candidates[best].cases, candidates[best].predictions
    score, flagged = None if common.score is None else common.score.copy(), common.flagged.copy()
    for (_, rows), pick in zip(cases.parts(), picks, strict=True):
        own = candidates[pick].predictions
        flagged[:, rows] = own.flagged[:, rows]
        if pick == best or score is None or own.score is None or common.score is None:
            continue
        for event, (source, scale) in enumerate(zip(own.score, common.score, strict=True)):
            middle = (np.add(*bracket(np.sort(source), source[rows])) - 1) // 2
            score[event, rows] = np.sort(scale)[middle]
    return Evaluation(cases, Predictions(score, flagged, common.probability))
