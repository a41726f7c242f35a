// The bar that stays in sight: the state, the cost, stop or resume, and whatever holds the debate up.

import { route, send } from "../api.js";
import { stateBadge, stateOf } from "../badges.js";
import { button, field, fill, h, redrawn } from "../dom.js";
import { attempt, cause, errorBox, FormError, notice, technicalDetail } from "../forms.js";
import { money, say } from "../i18n.js";
import { replacements } from "../models.js";

const SILENT_SECONDS = 20;

export function controls(debate, reading, reconnect, signal) {
  const { id } = debate.plan;
  const [state, cost, spot] = [h("span.state", { role: "status" }), h("span.note.cost"), errorBox()];
  const [halt, alerts, silence, timeLeft] = [h("div"), h("div", { role: "status" }), h("div"), h("span.note.time-left")];
  const [drawState, drawHalt, drawAlerts] = [state, halt, alerts].map(redrawn);
  const stop = button(say("debate.stop"), attempt(() => send(route`/debates/${id}/stop`), spot));
  const tab = (name, path, current) => h("a", { href: `#/debates/${id}${path}`, "aria-current": current && "page" }, say(`debate.${name}`));
  const bar = h("div.controls",
    h("div.row.strip",
      h("nav.tabs", { "aria-label": say("debate.views") }, tab("live", "", !reading), tab("report", "/report", reading)),
      h("div.row.end", state, timeLeft, cost, stop)),
    halt, alerts, silence, spot);

  function update() {
    const { status, code, running, reason, plan, note, judgeFails, isReplay } = debate;
    drawState([status, code], () => stateBadge(status, code));
    fill(cost, say("debate.cost", { amount: money(debate.cost) }), plan.budget != null && ` / ${money(plan.budget)}`);
    const hadFocus = document.activeElement === stop;
    stop.hidden = !running;
    drawHalt([status, reason, plan.budget, debate.failedModel], () => {
      if (running || status === "complete") return null;
      if (debate.witnessed) requestAnimationFrame(() => halt.scrollIntoView({ block: "nearest" }));
      return resumeBox(debate, spot, reconnect);
    });
    if (hadFocus && !running) halt.querySelector("button")?.focus({ preventScroll: true });
    drawAlerts([running && note, running && judgeFails], () => running && [
      note && h("div.alert", notice(note)),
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
    const seconds = debate.running && debate.endsAt ? (debate.endsAt - Date.now()) / 1000 : 0;
    fill(timeLeft, seconds > 90 ? say("debate.minutesLeft", { count: Math.round(seconds / 60) })
      : seconds > 0 && say("debate.secondsLeft", { count: 10 * Math.ceil(seconds / 10) }));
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
  const { plan, failedModel: model, code } = debate;
  const state = stateOf(debate.status, code);
  const [budget, models] = [budgetField(debate), replacements()];
  if (state === "failed") models.offer(model ? [model] : debate.models);
  const resume = attempt(async () => {
    if (state === "paused" && !(budget.value() > plan.budget)) throw new FormError(say("debate.needsBudget", { amount: money(plan.budget) }));
    await send(route`/debates/${plan.id}/resume`, { budget: budget.value(), replace: models.value() });
    reconnect();
  }, spot);
  return h(`div.box.${state === "failed" ? "stopped" : "open"}`,
    h("p", h("strong", say(`debate.${state}`)), " ", state === "failed" && cause(code, model ? { model } : {}), " ", h("span.note", say("debate.resumable"))),
    state === "failed" && technicalDetail(debate.reason),
    h("div.row.resuming", budget.element, models.element, button(say("debate.resume"), resume, "primary")));
}
