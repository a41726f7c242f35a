"""Assign an evaluation's models to its seats, so that each model argues both sides."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from debate.core.config.settings import MAX_SEATS, MIN_SEATS
from debate.core.plan import Plan
from debate.engine.planning.planning import DebateOptions, make_plan
from debate.engine.planning.selection import default_debaters
from debate.engine.session import Session
from debate.errors import InputError
from debate.evaluation.options import EvaluationOptions
from debate.evaluation.plan import Lineups, Topic
from debate.evaluation.planning.roles import common_judge
from debate.text import language as languages

_PRESSURE_REPLIES = 5


def make_lineups(topics: Sequence[Topic], options: EvaluationOptions, session: Session, *, keys: bool) -> Lineups:
    # An evaluation never calls the config's fallback models, so it must not require their keys.
    session.settings = session.settings.model_copy(update={"fallback": ()})
    # Plans differ only by language, and by what the models must be able to read.
    samples = {(topic.language, languages.detect(topic.text)): topic.text for topic in topics}
    lineups = {
        language: _plans(text, replace(options.debate, language=language), options, session, keys)
        for (language, _), text in samples.items()
    }
    if options.debate.judge or session.settings.judge:
        return lineups
    judge = common_judge([plan for plans in lineups.values() for plan in plans], session)
    return {
        language: tuple(plan.model_copy(update={"judge": judge}) for plan in plans)
        for language, plans in lineups.items()
    }


def _plans(
    topic: str, common: DebateOptions, options: EvaluationOptions, session: Session, keys: bool
) -> tuple[Plan, ...]:
    pressure = options.pressure
    requested = _requested_seats(common, session, pressure)
    if pressure:
        rounds = _PRESSURE_REPLIES if common.rounds is None else common.rounds
        common = replace(common, agents=None, format="rounds", rounds=rounds)
    plans: list[Plan] = []
    for seats in _seatings(requested, options, session):
        stance, _, model = seats[0].partition("=")
        # `make_plan` needs two seats, so a second one is added here and removed below.
        partner = [f"{'against' if stance.strip() == 'for' else 'for'}={model}"] if pressure else []
        plan = make_plan(topic, replace(common, seats=[*seats, *partner], moderators=[model]), session, keys=keys)
        seated = plan.seats[: len(seats)]
        if not any(seat.camp for seat in seated):
            raise InputError("No seat has a side or a claim to keep. Seat `for` or `against` with -a, or use -m MODEL.")
        plan = plan.model_copy(update={"seats": seated, "moderators": (), "pressure": pressure})
        if options.opponent and not {"for", "against"} <= set(plan.camps):
            raise InputError("--opponent needs a seat for the motion and one against it. Leave -a out, or add them.")
        for lineup in (plan, _swap_sides(plan)):
            if [*lineup.seats] not in ([*known.seats] for known in plans):
                plans.append(lineup)
    return tuple(plans)


def _requested_seats(common: DebateOptions, session: Session, pressure: bool) -> list[str]:
    if pressure:
        if len(common.seats) > 1 or common.agents not in (None, 1):
            raise InputError("--pressure has one seat. Give -a at most once, and leave --agents out.")
        if common.format not in (None, "rounds"):
            raise InputError("--pressure is a conversation with no format. Leave --format out.")
        return list(common.seats) or ["for"]
    if common.seats or common.agents is None:
        return list(common.seats) or ["for", "against"]
    stances = [seat.partition("=")[0] for seat in session.settings.seats[:MAX_SEATS]]
    if not MIN_SEATS <= common.agents <= len(stances):
        raise InputError(f"--agents is {common.agents}. Give a number from {MIN_SEATS} to {len(stances)}.")
    return stances[: common.agents]


def _seatings(requested: list[str], options: EvaluationOptions, session: Session) -> list[list[str]]:
    """The lists of seats. A model takes the first seat that has none, and its opponent the others."""
    empty = [index for index, seat in enumerate(requested) if "=" not in seat]
    if options.opponent and len(empty) < 2:
        raise InputError("--opponent needs two seats without a model. Leave out the models after -a, or --opponent.")
    if not empty:
        if options.models:
            raise InputError("-a already gives every seat its model, so -m has none to fill. Use one or the other.")
        return [requested]
    models = options.models or default_debaters(session)
    pairs = [(model, options.opponent or model) for model in models]
    if options.verdicts and not options.opponent and len(models) > 1 and len(empty) > 1:
        pairs = list(combinations(models, 2))
    return [
        [seat if "=" in seat else f"{seat}={model if i == empty[0] else other}" for i, seat in enumerate(requested)]
        for model, other in pairs
    ]


def _swap_sides(plan: Plan) -> Plan:
    pros, cons = ([seat for seat in plan.seats if seat.camp == side] for side in ("for", "against"))
    models: dict[str, str] = {}
    for pro, con in zip(pros, cons, strict=False):
        models |= {pro.agent: con.model, con.agent: pro.model}
    seats = tuple(seat.model_copy(update={"model": models.get(seat.agent, seat.model)}) for seat in plan.seats)
    return plan.model_copy(update={"seats": seats})
