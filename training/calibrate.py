"""Fit a lean moderator's weights on accuracy evaluations, and print them as an entry for `calibration` in config.yaml.

    pip install scipy
    python training/calibrate.py ID...

The evaluations need the arm `debate`, and `vote` for the weight `sampled`. Measure the result on other questions.
A bias is the midpoint between the mean log-odds where the answer is yes and where it is no. The weights then maximise
the likelihood of the right answers to the questions with documents.

For the biases without documents, add an evaluation of `opposites.csv`: model-written pairs of opposite motions,
marked yes and no at will. A model with no bias gives each pair log-odds that cancel.
"""

import argparse
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

import numpy as np
import yaml
from scipy.optimize import minimize

from debate.core.storage.history import History
from debate.engine.log import RunListener
from debate.engine.moderator.odds import bias_group, log_odds
from debate.engine.planning.planning import make_run_options
from debate.engine.session import Session
from debate.evaluation.plan import StoredEvaluation

MIN_ANSWERS = 5  # of each kind, for a bias
MIN_WEIGHT = 0.01


class Row(NamedTuple):
    answer: str
    has_documents: bool
    group: tuple[str, str] | None
    """The kind and the language of a motion. Options have none."""
    odds: dict[str, dict[str, float]]
    """By the kind of ballot, and then by camp."""


def read_rows(ids):
    """By moderator."""
    rows, session = defaultdict(list), Session(make_run_options(), RunListener())
    with History() as history:
        for stored in (StoredEvaluation.find(id, history) for id in ids):
            for case, debate in stored.cases():
                if not (debate and debate.verdict) or case.protocol == "single":
                    continue
                plan, model = debate.plan, debate.plan.moderators[0]
                ballots = [each for each in debate.verdict.ballots if each.moderator == model]
                kinds = {"first": debate.first_ballots(model) or (), "final": ballots}
                kinds = kinds if case.protocol == "debate" else {"sampled": ballots}
                odds = {kind: log_odds(each, plan.camps) for kind, each in kinds.items()}
                kind = bias_group(plan, debate.motion, session.phrases(plan.language))
                group = (kind, plan.language) if kind else None
                if all(odds.values()):
                    rows[model].append(Row(stored.plan.topics[case.topic].answer, bool(plan.sources), group, odds))
    return rows


def fit_biases(rows):
    """By group and kind of ballot."""
    leans = defaultdict(lambda: {"for": [], "against": []})
    for row in rows:
        for kind, odds in row.odds.items() if row.group else ():
            # With documents the two ballots have one prompt, and must not differ by their bias alone.
            for shared in ("first", "final") if row.has_documents and kind != "sampled" else (kind,):
                leans[row.group, shared][row.answer].append(odds["for"] - odds["against"])
    known = {key: each.values() for key, each in leans.items() if min(map(len, each.values())) >= MIN_ANSWERS}
    return {key: round(fmean(map(fmean, each)), 2) for key, each in known.items()}


def margins(rows, biases, kinds):
    """For each wrong outcome: by how much each kind of ballot preferred the right one."""

    def score(row, kind, camp):
        return row.odds[kind][camp] - biases.get((row.group, kind), 0) * (camp == "for")

    return np.array(
        [
            [score(row, kind, row.answer) - score(row, kind, camp) for kind in kinds]
            for row in rows
            for camp in row.odds.get(kinds[0], ())
            if camp != row.answer
        ]
    )


def fit_weights(margins):
    count = margins.shape[1]
    found = minimize(lambda w: np.logaddexp(0, -margins @ w).sum(), [0.1] * count, bounds=[(MIN_WEIGHT, 2)] * count)
    return [round(float(weight), 3) for weight in found.x]


def calibration(rows):
    biases, entry = fit_biases(rows), {}
    rows = [row for row in rows if row.has_documents]
    for names, kinds in ((["first", "final"],) * 2, (["alone"], ["first"]), (["sampled"],) * 2):
        if len(found := margins(rows, biases, kinds)):
            entry |= zip(names, fit_weights(found), strict=True)
    for ((form, language), kind), bias in sorted(biases.items()):
        entry.setdefault("bias", {}).setdefault(form, {}).setdefault(language, {})[kind] = bias
    return entry | {"fitted_on": sum("final" in row.odds for row in rows)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ids", nargs="+")
    entries = {model: calibration(rows) for model, rows in read_rows(parser.parse_args().ids).items()}
    print(yaml.safe_dump({"calibration": entries}, default_flow_style=None, sort_keys=False), end="")


if __name__ == "__main__":
    main()
