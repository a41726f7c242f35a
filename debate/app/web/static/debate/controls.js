// The bar that stays in sight: the state, the cost, stop or resume, and whatever holds the debate up.

import { get, route, send } from "../api.js";
import { stateBadge, stateOf } from "../badges.js";
import { button, field, fill, h, redrawn } from "../dom.js";
import { attempt, cause, errorBox, technicalDetail } from "../forms.js";
import { money, say } from "../i18n.js";
import { modelField } from "../models.js";

const SILENT_SECONDS = 20;

export function controls(debate, reading, reconnect, signal) {
  const { id } = debate.plan;
  const [state, cost, spot] = [h("span.state", { role: "status" }), h("span.note.cost"), errorBox()];
  const [halt, alerts, silence] = [h("div"), h("div", { role: "status" }), h("div")];
  const [drawState, drawHalt, drawAlerts] = [state, halt, alerts].map(redrawn);
  const stop = button(say("debate.stop"), attempt(() => send(route`/debates/${id}/stop`), spot));
  const tab = (name, path, current) => h("a", { href: `#/debates/${id}${path}`, "aria-current": current && "page" }, say(`debate.${name}`));
  const bar = h("div.controls",
    h("div.row.strip",
      h("nav.tabs", { "aria-label": say("debate.views") }, tab("live", "", !reading), tab("report", "/report", reading)),
      h("div.row.end", state, cost, stop)),
    halt, alerts, silence, spot);

  function update() {
    const { status, code, running, reason, plan, note, judgeFails, isReplay } = debate;
    drawState([status, code], () => stateBadge(status, code));
    fill(cost, say("debate.cost", { amount: money(debate.cost) }), plan.budget != null && ` / ${money(plan.budget)}`);
    const hadFocus = document.activeElement === stop;
    stop.hidden = !running;
    drawHalt([status, reason], () => {
      if (running || status === "complete") return null;
      if (debate.witnessed) requestAnimationFrame(() => halt.scrollIntoView({ block: "nearest" }));
      return resumeBox(debate, spot, reconnect);
    });
    if (hadFocus && !running) halt.querySelector("button")?.focus({ preventScroll: true });
    drawAlerts([running && note, running && judgeFails], () => running && [
      note && h("div.alert", say(`note.${note.code ?? "other"}`), technicalDetail(note.text)),
      judgeFails && h("div.alert", say("debate.judgeFails")),
    ]);
    drawAfterwards([isReplay, !running && judgeFails], () => [
      !running && judgeFails && h("div.box.open", h("p", say("debate.judgeFails"))),
      isReplay && h("div.box.open.row", h("p", say("debate.replay")), button(say("debate.afresh"), attempt(async () => {
        location.hash = `#/debates/${(await send(route`/debates/${id}/repeat`)).id}`;
      }, spot))),
    ]);
    tick();
  }

  function tick() {
    const count = Math.floor((Date.now() - debate.heardAt) / 1000);
    const isSilent = debate.running && !debate.humanTurn && count >= SILENT_SECONDS;
    fill(silence, isSilent && h("div.alert", say("debate.silent", { count })));
  }

  const afterwards = h("div");
  const drawAfterwards = redrawn(afterwards);
  const timer = setInterval(tick, 1000);
  signal.addEventListener("abort", () => clearInterval(timer));
  return { element: [bar, afterwards], update };
}

/** A field to raise the budget, shown only if the debate has one. */
export function budgetField({ plan }) {
  const input = h("input", { type: "number", min: 0, step: "any", inputmode: "decimal" });
  return { element: plan.budget != null && field(say("debate.newBudget"), input), value: () => (input.value ? Number(input.value) : null) };
}

/** Why it stopped, and what may be changed before it goes on. */
function resumeBox(debate, spot, reconnect) {
  const { plan, failing: old, code } = debate;
  const state = stateOf(debate.status, code);
  const budget = budgetField(debate);
  const models = h("div");
  let model = old;
  if (state === "failed" && old) {
    const offer = (names) => fill(models, modelField(say("debate.newModel"), [...new Set([old, ...names])], old, (chosen) => (model = chosen)));
    get(route`/choices`).then((choices) => offer(choices.models), () => offer([]));
  }
  const resume = attempt(async () => {
    const replace = model && model !== old ? [{ old, new: model }] : null;
    await send(route`/debates/${plan.id}/resume`, { budget: budget.value(), replace });
    reconnect();
  }, spot);
  return h(`div.box.${state === "failed" ? "stopped" : "open"}`,
    h("p", h("strong", say(`debate.${state}`)), " ", state === "failed" && cause(code, old ? { model: old } : {}), " ", h("span.note", say("debate.resumable"))),
    state === "failed" && technicalDetail(debate.reason),
    h("div.row.resuming", budget.element, models, button(say("debate.resume"), resume, "primary")));
}
