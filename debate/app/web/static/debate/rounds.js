// The rounds, each with its seats side by side.

import { h, redrawn } from "../dom.js";
import { say } from "../i18n.js";
import { lookupList } from "./evidence.js";
import { drafting, spoken, vacant } from "./turn.js";

export function rounds(debate) {
  const element = h("div");
  const cards = [];

  function addRound(round) {
    const turns = debate.plan.seats.map((seat, index) => {
      const card = h(`article.card.turn.seat-${index}`, { "aria-label": say("common.turn", { seat: seat.label, round }) });
      cards.push({ round, seat, draw: redrawn(card) });
      return card;
    });
    const note = debate.plan.notes.find((each) => each.round === round);
    element.append(h("section.round",
      h("h2", say("common.round", { number: round }), " ", h("span.quiet", debate.plan.rounds[round - 1].label)),
      note && h("p.box.decided.verbatim", { dir: "auto" }, say("common.pair", { name: say("followUp.note"), value: note.text })),
      h("div.turns", turns)));
  }

  function update() {
    while (element.childElementCount < Math.max(debate.round, 1)) addRound(element.childElementCount + 1);
    for (const { round, seat, draw } of cards) {
      const [turn, draft] = [debate.turn(round, seat.agent), debate.drafts.get(seat.agent)];
      const yours = debate.humanTurn?.agent === seat.agent && debate.humanTurn.round === round;
      const lookups = debate.lookups(round, seat.agent);
      const research = () => lookups?.length > 0 && h("details", { open: !turn },
        h("summary", say("lookup.count", { count: lookups.length })), lookupList(debate, lookups));
      const why = yours ? "yours" : debate.running ? "waiting" : "silent";
      // A draft comes first, since it may be taking the place of a failed turn.
      if (draft?.round === round) draw([draft, lookups], () => [drafting(seat, draft, debate.plan.language), research()]);
      else if (turn) draw([turn], () => [spoken(seat, turn, debate), research()]);
      else draw([why, lookups], () => [vacant(seat, why), research()]);
    }
  }

  return { element, update };
}
