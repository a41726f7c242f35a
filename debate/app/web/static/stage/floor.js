// Where a person writes their turn.

import { route, send } from "../api.js";
import { field, h } from "../dom.js";
import { sending, submitButton, troubleSpot } from "../forms.js";
import { kept, retype } from "../memory.js";
import { say } from "../words.js";

export function floorTitle(debate) {
  return say("turn.yoursAs", { seat: debate.seat(debate.floor.agent).label, round: debate.floor.round });
}

export function floorForm(debate) {
  const { id, seats } = debate.plan;
  const { agent, round, claim } = debate.floor;
  const words = kept(`turn.${id}.${round}.${agent}`, h("textarea", { required: true, dir: "auto" }));
  const spot = troubleSpot();
  const form = h(`form.card.stack.floor.seat-${seats.indexOf(debate.seat(agent))}`,
    field(floorTitle(debate), words, claim && say("debate.position", { text: claim })),
    spot,
    h("div.row", h("span.note.keys", say("common.shortcut")), h("div.end", submitButton(say("turn.speak")))));
  return sending(form, async () => {
    await send(route`/debates/${id}/turns`, { agent, round, text: words.value });
    retype(words, "");
  }, spot);
}
