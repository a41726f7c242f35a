// The bar that stays in sight, with the state, the cost, and stop or resume; and why a debate stopped.

import { route, send } from "../api.js";
import { stateBadge } from "../badges.js";
import { field, fill, h, redrawn } from "../dom.js";
import { attempt, errorBox } from "../forms.js";
import { money, say } from "../i18n.js";

export function controls(debate, reading, reconnect) {
  const { id } = debate.plan;
  const [state, cost, halt, spot] = [h("span.state", { role: "status" }), h("span.note.cost"), h("div"), errorBox()];
  const [drawState, drawHalt] = [redrawn(state), redrawn(halt)];
  const budget = h("input", { type: "number", min: 0, step: "any", inputmode: "decimal" });

  // One button does both, so that the focus stays on it.
  const toggle = h("button", {
    type: "button",
    click: attempt(async () => {
      if (debate.running) return send(route`/debates/${id}/stop`);
      await send(route`/debates/${id}/resume`, budget.value ? { budget: Number(budget.value) } : undefined);
      budget.value = "";
      reconnect();
    }, spot),
  });
  const tab = (name, path, current) => h("a", { href: `#/debates/${id}${path}`, "aria-current": current && "page" }, say(`debate.${name}`));
  const bar = h("div.row.controls",
    h("nav.tabs", { "aria-label": say("debate.views") }, tab("live", "", !reading), tab("report", "/report", reading)),
    h("div.row.end", state, cost, toggle));

  function update() {
    const { status, running, reason, plan } = debate;
    const stopped = !running && status !== "complete";
    drawState([status], () => stateBadge(status));
    fill(cost, say("debate.cost", { amount: money(debate.cost) }), plan.budget != null && ` / ${money(plan.budget)}`);
    toggle.hidden = status === "complete";
    toggle.className = running ? "" : "primary";
    toggle.textContent = say(running ? "debate.stop" : "debate.resume");
    drawHalt([status, reason], () => stopped && h(`div.box.${status === "failed" ? "stopped" : "open"}`,
      h("p", h("strong", say(`debate.${status}`))),
      reason && h("p.verbatim", reason),
      h("p.note", say("debate.resumable")),
      plan.budget != null && h("div.resuming", field(say("debate.newBudget"), budget))));
  }

  return { element: [bar, spot, halt], update };
}
