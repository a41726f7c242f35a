"""Made-up debates, as a run would have logged them."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from debate.core.events import Attempt, Event, ModelCalled, Motion, Notice, Problem, StatusChanged, Turn, TurnStatus
from debate.core.plan import Phase, Plan, Seat, Stance
from debate.core.state import Debate
from debate.core.verdict import Analysis, Argument, Ballot, DecidingQuestion, Verdict
from debate.records import Call, Passage, Source, Usage

MODELS = {"for": "openai:gpt-a", "against": "anthropic:claude-b", "neutral": "google:gemini-c"}
MODERATOR = "openai:gpt-m"
MOTION = Motion(
    text="Our 80-person company should keep remote work",
    claim="Our company should keep remote work",
    counterclaim="Our company should end remote work",
)


def seats(labels: Iterable[str] = ("For", "Against", "Neutral")) -> tuple[Seat, ...]:
    return tuple(
        Seat(agent=name, label=label, model=model, stance=Stance(name=name, label=label, side=name))
        for (name, model), label in zip(MODELS.items(), labels, strict=False)
    )


def debate(*events: Event, rounds: int = 2, motion: Motion | None = MOTION, **plan: Any) -> Debate:
    defaults = {
        "topic": MOTION.text,
        "language": "en",
        "seats": seats(),
        "format": "rounds",
        "phases": tuple(Phase(label="Reply" if index else "Opening", task="") for index in range(rounds)),
        "enforce": "repair",
        "repairs": 2,
        "context_rounds": 2,
        "context_tokens": 4000,
        "judge": "openai:gpt-small",
        "moderators": (MODERATOR,),
    }
    result = Debate("7f3a9c21", Plan(**defaults | plan), datetime(2026, 3, 9, tzinfo=UTC), "complete", motion=motion)
    for event in events:
        result.apply(event)
    return result


def attempt(text: str, model: str = MODELS["for"], **fields: Any) -> Attempt:
    return Attempt(model=model, raw=text, draft=text, text=text, **fields)


def turn(
    round: int, agent: str, text: str, status: TurnStatus = "held", rejected: Attempt | None = None, **fields: Any
) -> Turn:
    sent = {"temperature": 0.3, "top_p": 0.8} if agent == "for" else {}
    fields = {"model": MODELS[agent], "sent": sent, **fields}
    attempts = (*filter(None, [rejected]), attempt(text, **fields))
    return Turn(round=round, agent=agent, status=status, attempts=attempts, kept=len(attempts) - 1)


def ballots(first: str | None, second: str | None, moderator: str = MODERATOR) -> tuple[Ballot, ...]:
    return tuple(
        Ballot(
            moderator=moderator,
            order=order,
            winner=winner,
            recommendation=f"Reasons for {winner}.",
            conditions=(f"Terms of {winner}.",),
        )
        for winner, order in [(first, ("for", "against")), (second, ("against", "for"))]
    )


def verdict(winner: str | None = "for", **fields: Any) -> Verdict:
    defaults = {"moderators": (MODERATOR,), "ballots": ballots(winner, winner), "votes": {MODERATOR: winner}}
    return Verdict(winner=winner, **defaults | fields)


def _decided(recommendation: str, conditions: tuple[str, ...], digest: Analysis) -> Verdict:
    reasons = {"recommendation": recommendation, "conditions": conditions}
    return verdict(ballots=tuple(each.model_copy(update=reasons) for each in ballots("for", "for")), digest=digest)


def _calls() -> list[Event]:
    paid = Call(model=MODELS["for"], usage=Usage(input_tokens=1450, output_tokens=210, cost_usd=0.0041))
    failed = Call(model=MODELS["against"], error="529 overloaded")
    calls = [*[paid] * 14, failed, failed, Call(model=MODERATOR, cached=True)]
    return [ModelCalled(purpose="speech", call=call) for call in calls]


def english() -> Debate:
    caveat = "That said, both sides have valid points and it depends on the team."
    gave_up = "On reflection, my opponent is right. Remote work should stay."
    defection = Problem(kind="other-side", evidence="Remote work should stay.")
    anchor = "Our company should keep remote work because"
    digest = Analysis(
        questions=(
            DecidingQuestion(
                question="Did remote work cause the fall in turnover?",
                evidence="Exit interviews, or turnover at similar firms that went back to the office.",
            ),
            DecidingQuestion(
                question="Can slow onboarding be fixed remotely?", evidence="One intake with named mentors."
            ),
        ),
        arguments=(
            Argument(camp="for", round=1, agent="for", point="Fewer people leave.", fate="answered"),
            Argument(camp="for", round=1, agent="for", point="The hiring pool is national.", fate="dropped"),
            Argument(
                camp="against",
                round=1,
                agent="against",
                point="New hires learn more slowly.",
                quote="Juniors learn by overhearing",
                fate="conceded",
            ),
            Argument(camp="neutral", round=1, agent="neutral", point="Compare teams before deciding for all."),
        ),
        common_ground=("Onboarding has become slower.",),
        dissent=("Whether the job market explains the lower turnover.",),
        risks=("Junior staff fall behind unnoticed.",),
        next_steps=("Give each new hire a mentor.", "Review time to first release in six months."),
    )
    memo = (
        Passage(place="line 3", text="Staff turnover fell to 9% after we went remote."),
        Passage(place="line 8", text="Onboarding now takes 14 weeks."),
    )
    return debate(
        turn(
            1,
            "for",
            f"{anchor} it keeps people. Staff turnover fell to 9% [memo.md, line 3].\n\n"
            "Two more gains:\n- **Hiring:** the pool is national.\n- **Rent:** we save $240,000 a year.",
            anchor=anchor,
            removed=("For:", caveat),
            caveats=(caveat,),
        ),
        turn(1, "against", "Onboarding now takes 14 weeks. Juniors learn by overhearing, and nobody overhears a call."),
        turn(1, "neutral", "Compare teams first. Keep remote work where releases have not slowed.", "unknown"),
        turn(2, "for", "Slow onboarding calls for mentors, not for a lease.", truncated=True),
        turn(
            2,
            "against",
            "Turnover fell everywhere as the job market cooled. Studies show 35% fewer ideas in remote teams.",
            rejected=attempt(gave_up, MODELS["against"], problems=(defection,)),
        ),
        turn(2, "neutral", "Remote work is plainly best.", "drifted", problems=(Problem(kind="took-side"),)),
        *_calls(),
        Notice(text="google:gemini-c refused top_p, so it is no longer sent."),
        _decided(
            "Keep remote work, and repair onboarding. The gain in retention is documented in the memo, while the harm "
            "falls on new hires and has a cheaper remedy than a return to the office.",
            ("New hires spend their first month with a mentor.", "The policy is reviewed if turnover rises again."),
            digest,
        ),
        topic="Should our 80-person company keep remote work?",
        sources=(Source(name="memo.md", passages=memo),),
    )


def japanese() -> Debate:
    caveat = "ただし、これは一つの見方にすぎず、反対派にも一理あります。"
    anchor = "当社はリモートワークを続けるべきです。なぜなら、"
    defection = Problem(kind="defection", evidence="考え直すと、私も賛成です。")
    digest = Analysis(
        questions=(
            DecidingQuestion(question="離職率の低下はリモートワークによるものか？", evidence="退職者への聞き取り。"),
        ),
        arguments=(
            Argument(camp="for", round=1, agent="for", point="離職が減った。", fate="answered"),
            Argument(camp="against", round=1, agent="against", point="新人の育成が遅れる。", fate="dropped"),
        ),
        common_ground=("新人の立ち上がりは遅くなっている。",),
        risks=("若手の不調に気づきにくい。",),
        next_steps=("新人全員にメンターを付ける。",),
    )
    return debate(
        turn(
            1,
            "for",
            f"{anchor}離職率が9%に下がったからです。**「人材」**こそが**最大の資産**です。",
            anchor=anchor,
            removed=(caveat,),
            caveats=(caveat,),
        ),
        turn(1, "against", "新人の育成が遅れています。生産性は35%下がるという調査もあります。"),
        turn(1, "neutral", "部署ごとの納期を比べてから決めるべきです。", "unknown"),
        turn(2, "for", "育成の遅れはメンター制度で解決できます。"),
        turn(
            2,
            "against",
            "離職率は業界全体で下がっています。",
            rejected=attempt("考え直すと、私も賛成です。", MODELS["against"], problems=(defection,)),
        ),
        turn(2, "neutral", "半年後の納期と離職率を判断基準にしてください。"),
        *_calls(),
        _decided(
            "リモートワークを続け、新人の育成を立て直すことを勧めます。定着率の改善は社内資料で裏づけられています。",
            ("新人には最初の1か月、メンターを付ける。", "離職率が再び上がった場合は見直す。"),
            digest,
        ),
        StatusChanged(status="complete"),
        motion=Motion(
            text="当社はリモートワークを続けるべきである",
            claim="当社はリモートワークを続けるべきである",
            counterclaim="当社はリモートワークをやめるべきである",
        ),
        topic="リモートワーク",
        language="ja",
        seats=seats(["賛成派", "反対派", "中立派"]),
        phases=(Phase(label="立論", task=""), Phase(label="反論", task="")),
        sources=(Source(name="社内メモ.md", passages=(Passage(place="line 3", text="離職率は9%に下がった。"),)),),
    )
