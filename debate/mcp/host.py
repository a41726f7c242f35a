"""Hold the debates that calls ask for, with shared models, and within the user's limit."""

from functools import partial

import anyio.to_thread

from debate.calls.watcher import Watcher
from debate.errors import InputError, StoppedError
from debate.log import Debate
from debate.mcp import lookup
from debate.mcp.wording import reworded
from debate.plan import HUMAN, Setup
from debate.service import running
from debate.service.permitted import require_permitted
from debate.service.planning import Wishes
from debate.service.workspace import Workspace


class Host:
    def __init__(self, workspace: Workspace, limit_usd: float) -> None:
        self._workspace = workspace
        self._limit_usd = limit_usd

    async def start(self, topic: str, wishes: Wishes, budget_usd: float | None, watcher: Watcher) -> Debate:
        models = [seat.partition("=")[2].strip() for seat in wishes.seats]
        if HUMAN in models:
            raise InputError("A call cannot seat `human`. Seat a model; the user can take a seat with `debate run`.")
        require_permitted(models, self._workspace.settings)
        setup = self._workspace.setup.model_copy(update={"budget_usd": self._budget(budget_usd)})
        workspace = self._workspace.beside(setup, watcher)
        # Choosing the embedded model may ask the hub, which must not hold up the other calls.
        prepare = partial(running.prepare, topic, wishes, workspace)
        plan = await anyio.to_thread.run_sync(prepare, abandon_on_cancel=True)
        debate = await running.begin(workspace.history.new_id(), plan, workspace)
        return self._finished(debate, setup.budget_usd)

    async def resume(self, id: str, budget_usd: float | None, watcher: Watcher) -> Debate:
        id, stored = running.stored_setup(lookup.find(id).id, Setup(folder=self._workspace.setup.folder))
        setup = stored.model_copy(update={"budget_usd": self._budget(budget_usd, stored.budget_usd)})
        debate = await running.go_on(id, self._workspace.beside(setup, watcher))
        return self._finished(debate, setup.budget_usd)

    def _budget(self, asked: float | None, stored: float | None = None) -> float:
        if asked is None:
            return self._limit_usd if stored is None else min(stored, self._limit_usd)
        if asked > self._limit_usd:
            raise InputError(
                f"`budget_usd` is {asked:g}, and the user's limit is ${self._limit_usd:g} for each debate. Give less, "
                "or leave it out. Only the user can raise the limit, with `debate mcp --budget USD`."
            )
        return asked

    def _finished(self, debate: Debate, budget_usd: float | None) -> Debate:
        if debate.status == "complete":
            return debate
        reason = f"The next call could pass its budget of ${budget_usd:g}."
        if debate.error_code != "budget-reached":
            reason = debate.reason or ""
            if debate.error_code == "open-question":
                reason = reworded(InputError(code="open-question", topic=debate.plan.topic))
            fix = "Once the cause is mended, resume_debate goes on with it."
        elif budget_usd == self._limit_usd:
            fix = f"That is the user's limit. Only they can go past it, with: debate resume {debate.id} --budget USD"
        else:
            fix = f"To go on, call resume_debate with a higher `budget_usd`, of at most {self._limit_usd:g}."
        raise StoppedError(
            f"Debate {debate.id} stopped, and get_report shows what it has. {reason} {fix}",
            debate.id,
        )
