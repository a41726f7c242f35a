// The state of a debate or an evaluation, alike wherever it is shown.

import { h } from "./dom.js";
import { say } from "./i18n.js";

const TONES = { running: "live", complete: "good", failed: "bad", interrupted: "warning" };

export function stateBadge(status) {
  return h(`span.badge.${TONES[status]}`, say(`state.${status}`));
}
