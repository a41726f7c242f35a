// The state of a debate or an evaluation, alike wherever it is shown.

import { h } from "./dom.js";
import { say } from "./i18n.js";

const TONES = { running: "live", complete: "good", failed: "bad", interrupted: "warning", paused: "warning" };

/** Reaching the budget is no failure. */
export function stateOf(status, code) {
  return status === "failed" && code === "budget-reached" ? "paused" : status;
}

export function stateBadge(status, code) {
  const state = stateOf(status, code);
  return h(`span.badge.${TONES[state]}`, say(`state.${state}`));
}
