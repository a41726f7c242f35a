// Where a person writes their turn.

import { route, send } from "../api.js";
import { field, h } from "../dom.js";
import { sending, submitButton, errorBox } from "../forms.js";
import { kept, retype } from "../storage.js";
import { say } from "../i18n.js";

export function humanTurnTitle(debate) {
  return say("turn.yoursAs", { seat: debate.seat(debate.humanTurn.agent).label, round: debate.humanTurn.round });
}

export function humanTurnForm(debate) {
  const { id, seats } = debate.plan;
  const { agent, round, claim } = debate.humanTurn;
  const words = kept(`turn.${id}.${round}.${agent}`, h("textarea", { required: true, dir: "auto" }));
  const spot = errorBox();
  const form = h(`form.card.stack.human-turn.seat-${seats.indexOf(debate.seat(agent))}`,
    field(humanTurnTitle(debate), words, claim && say("debate.position", { text: claim })),
    spot,
    h("div.row", h("span.note.keys", say("common.shortcut")), h("div.end", submitButton(say("turn.speak")))));
  return sending(form, async () => {
    await send(route`/debates/${id}/turns`, { agent, round, text: words.value });
    retype(words, "");
  }, spot);
}
