"""What is printed when a debate has ended, a question is answered, or a run is only estimated."""

from debate import report
from debate.app.cli.console import money, notice, print_json, say, say_wrapped
from debate.core.plan import Plan
from debate.core.result import Answer, claims_of, to_result
from debate.core.state import Debate, Totals
from debate.engine.planning.disclosure import disclosure, transcription_notice
from debate.engine.planning.estimate import DryRun
from debate.report.analysis import is_flagged
from debate.report.brief import outdated_text
from debate.report.evidence import sources_text
from debate.report.summary import summarise
from debate.report.wording import Wording, get_wording, percent

_EXIT_CODES = {"complete": 0, "failed": 1, "running": 1, "interrupted": 130}


def print_dry_run(plan: Plan, expected: DryRun, *, as_json: bool) -> None:
    if as_json:
        print_json(expected.model_dump(mode="json"))
        return
    wording = get_wording(plan.language)
    for seat in plan.seats:
        say(wording.pair(seat.label, seat.model))
    say(wording.pair(wording("health.moderator"), wording.series(plan.moderators)))
    say(wording.pair(wording("screen.judge"), plan.judge or wording("health.no_judge")))
    if plan.sources:
        say(disclosure(plan.sources, expected.destinations, plan.language))
        say(wording("screen.will_read" if expected.sources[0].read == "whole" else "screen.will_search"))
    for text in filter(None, (transcription_notice(source, plan.language) for source in plan.sources)):
        say(text)
    if expected.search:
        say(wording("web.sent", service=expected.search))
        say(wording("web.expected", count=expected.searches))
    cost = cost_text(Totals(cost_usd=expected.cost_usd), wording)
    say(wording("screen.expected", rounds=plan.rounds, calls=expected.calls, cost=cost), "bold")


def print_answer(debate: Debate, answer: Answer, *, as_json: bool) -> None:
    plan, answered = debate.plan, debate.answers[-1]
    wording = get_wording(plan.language)
    if as_json:
        print_json(answer.model_dump(mode="json"))
    else:
        say(wording.speaker(plan, answered.agent), "bold")
        say_wrapped(answer.answer)
        turns = [wording("common.turn", round=round, seat=plan.seat(agent).label) for round, agent in answered.related]
        if turns:
            say(wording("answers.related") + " · ".join(turns), "dim")
        if debate.report:
            notice(wording("screen.report", path=debate.report), "dim")
    print_usage(answer.usage, wording)


def cost_text(usage: Totals, wording: Wording) -> str:
    return wording("screen.cost_unknown") if usage.cost_usd is None else money(usage.cost_usd)


def print_usage(usage: Totals, wording: Wording) -> None:
    tokens, cost = f"{usage.tokens:,}", cost_text(usage, wording)
    cost = wording.series([wording("web.paid", count=usage.searches), cost]) if usage.searches else cost
    notice(wording("screen.usage", calls=usage.calls, cached=usage.cached_calls, tokens=tokens, cost=cost), "dim")


def _print_recommendation(debate: Debate, wording: Wording) -> None:
    say(f"\n{wording.pair(wording('section.recommendation'), report.headline(debate))}", "bold")
    summary = summarise(debate)
    if text := summary.advice or summary.why:
        say_wrapped(text)
    for leaning in (each for each in summary.leanings if each.reasons):
        say_wrapped(wording.pair(leaning.label, leaning.reasons[0]))
    for number, step in enumerate(summary.steps, 1):
        say_wrapped(f"{number}. {step}")
    for outcome in summary.outcomes[1:] if debate.plan.options else ():
        say(wording.pair(outcome.name, percent(outcome.probability)), "dim")
    if summary.first_answer:
        say_wrapped(summary.first_answer)
    if summary.question:
        say_wrapped(wording.pair(wording("decision.settle"), summary.question))
    if outdated := outdated_text(debate, wording):
        say(outdated, "yellow")
    elif debate.verdict and debate.verdict.lacks_analysis:
        say(wording("screen.no_analysis", command=f"debate resume {debate.id}"), "yellow")
    if flagged := {claim.text for claim in claims_of(debate) if is_flagged(claim)}:
        say(wording("web.flagged" if debate.pages else "screen.flagged", count=len(flagged)), "yellow")


def print_outcome(debate: Debate, *, as_json: bool) -> int:
    wording = get_wording(debate.plan.language)
    if any(source.read == "searched" for source in debate.sources_read):  # research has raised the shares
        notice(wording("opening.sources", text=sources_text(debate.sources_read, wording)), "dim")
    print_usage(debate.usage, wording)
    if as_json:
        print_json(to_result(debate).model_dump(mode="json"))
    else:
        if debate.verdict:
            _print_recommendation(debate, wording)
        if debate.report:
            say(wording("screen.report", path=debate.report))
        if debate.status == "complete":
            commands = (wording(f"screen.next_{name}", id=debate.id) for name in ("ask", "extend"))
            say(
                "\n  ".join((wording("screen.next"), *commands, f"debate export {debate.id} brief.docx --brief")), "dim"
            )
    if debate.status != "complete":
        notice(wording("screen.error", reason=debate.reason) if debate.reason else wording("screen.interrupted"), "red")
        flag = " --budget USD" if debate.error_code == "budget-reached" else ""
        notice(wording("screen.resume", command=f"debate resume {debate.id}{flag}"), "bold")
        if failed := debate.failed_model:
            notice(wording("screen.replace", command=f"debate resume {debate.id} --replace {failed}=MODEL"), "")
    return _EXIT_CODES[debate.status]
