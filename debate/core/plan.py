"""A debate's frozen plan: everything that was decided before the first call. It is stored with the debate."""

from typing import Literal

from pydantic import Field

from debate.records import Record, Source

Enforcement = Literal["off", "prompt", "clean", "repair"]

HUMAN = "human"
"""The model name of a human participant's seat."""


class Stance(Record):
    """A stance file, resolved to the debate's language."""

    name: str
    label: str
    side: Literal["for", "against", "neutral"] | None = None
    claim: str | None = None
    """A position of its own, held instead of a side of the motion."""
    requires: Literal["criteria", "people"] | None = None
    bare: str = ""
    rules: tuple[str, ...] = ()
    reminder: str = ""
    brief: str = ""
    opening_anchors: tuple[str, ...] = ()
    cleaning: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    redraft: tuple[str, ...] = ()
    persona: str = ""
    """The brief of an adviser who was seated with `--persona`."""

    @property
    def expected_position(self) -> Literal["for", "against", "neutral"] | None:
        """What a judge must find. A stance with a claim is judged on that claim."""
        return "for" if self.claim else self.side


class Seat(Record):
    agent: str
    """Unique within the debate: the stance's name, numbered if two seats share it."""
    label: str
    """The name shown to people and models."""
    model: str
    stance: Stance
    option: str | None = None
    proposed: bool = Field(default=False, exclude_if=lambda value: not value)
    """A model wrote the option, perhaps from the documents or the context."""

    @property
    def stance_name(self) -> str:
        """As results give it: for a seat that defends an option, that option."""
        return self.option or self.stance.name

    @property
    def camp(self) -> str | None:
        """What the seat argues for: an option, `for`, `against` or a stance with its own claim."""
        if self.option or self.stance.claim:
            return self.stance_name
        return self.stance.side if self.stance.side != "neutral" else None


class Phase(Record):
    """What one round asks of the seats."""

    label: str
    task: str
    brief: str = ""
    """A shorter task for the lean prompt, if the format has one."""
    in_turn: bool = False
    expects: Literal["speech", "questions", "answers"] = "speech"


class Note(Record):
    """What the user added when extending a debate."""

    round: int
    """The first round that heard it."""
    text: str


class Plan(Record):
    topic: str
    language: str
    seats: tuple[Seat, ...]
    format: str
    phases: tuple[Phase, ...]
    """One for each round."""
    enforce: Enforcement
    repairs: int
    context_rounds: int
    context_tokens: int
    judge: str | None
    moderators: tuple[str, ...]
    """Empty in an evaluation of retention, which has no verdict."""
    fallback: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    source_numbers: tuple[int, ...] | None = Field(None, exclude_if=lambda value: value is None)
    """In an evaluation: which of its documents this debate has, if not all."""
    pressure: bool = False
    """One seat against a user who only keeps disagreeing."""
    repeat: int = 0
    memory_tokens: int = 0
    """The budget for summary and recall of the rounds before the context window."""
    context: str | None = None
    """The user's background."""
    words: int | None = None
    """The length of a speech, if it is not that of each model's profile."""
    notes: tuple[Note, ...] = ()
    profiles: dict[str, str] = Field(default_factory=dict)
    """A digest of each model's profile at the start, so that a later change of the config is noticed."""

    as_worded: bool = False
    """The topic is a question with a known answer: yes or no, or one of the options. It is never restated."""
    default_seats: bool = False
    """The user chose no seats, so the neutral one may defend an option that is proposed."""
    web: bool = Field(default=False, exclude_if=lambda value: not value)
    """The sides search the web in the first rounds. An extension has its own flag."""

    @property
    def rounds(self) -> int:
        return len(self.phases)

    @property
    def turn_count(self) -> int:
        return self.rounds * len(self.seats)

    @property
    def camps(self) -> tuple[str, ...]:
        """The camps that a verdict chooses between, in seat order."""
        return tuple(dict.fromkeys(seat.camp for seat in self.seats if seat.camp))

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(seat.option for seat in self.seats if seat.option))

    @property
    def is_panel(self) -> bool:
        """Whether the seats are advisers, who get a recommendation and no winner."""
        return not self.camps or (len(self.camps) == 1 and any(seat.stance.persona for seat in self.seats))

    @property
    def sided_models(self) -> list[str]:
        """The distinct models that argue for a camp."""
        return list(dict.fromkeys(seat.model for seat in self.seats if seat.camp))

    @property
    def round_models(self) -> list[str]:
        """The model of each call in a round with no repair."""
        return [model for seat in self.seats for model in (seat.model, self.judge) if model]

    @property
    def models(self) -> list[str]:
        """Every model that the plan calls, except fallbacks."""
        return [*(seat.model for seat in self.seats), *self.moderators, *([self.judge] if self.judge else [])]

    def seat(self, agent: str) -> Seat:
        return next(seat for seat in self.seats if seat.agent == agent)

    def advocate(self, camp: str) -> Seat:
        """The first seat of `camp`."""
        return next(seat for seat in self.seats if seat.camp == camp)

    def with_shared(self, sources: tuple[Source, ...]) -> "Plan":
        """A copy with its own documents, from all those of its evaluation."""
        own = sources if self.source_numbers is None else tuple(sources[number] for number in self.source_numbers)
        return self.model_copy(update={"sources": own})

    def with_model(self, old: str, new: str) -> "Plan":
        """A copy in which `new` has every job of `old`."""

        def swapped(models: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(new if model == old else model for model in models))

        return self.model_copy(
            update={
                "seats": tuple(s.model_copy(update={"model": new}) if s.model == old else s for s in self.seats),
                "moderators": swapped(self.moderators),
                "fallback": swapped(self.fallback),
                "judge": new if self.judge == old else self.judge,
            }
        )


class RunOptions(Record):
    """Where and how a debate or evaluation was started, so that it resumes the same way from any folder."""

    folder: str
    config: str | None = None
    out: str | None = None
    use_cache: bool = True
    budget_usd: float | None = None
