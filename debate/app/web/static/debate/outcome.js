// The verdict in brief. The report has the rest.

import { route, send } from "../api.js";
import { button, h } from "../dom.js";
import { attempt, errorBox } from "../forms.js";
import { phrase, say } from "../i18n.js";

export function headline(debate) {
  const { winner, withheld, ballots } = debate.verdict;
  if (withheld) return say("verdict.none");
  if (winner === null) return ballots.find((each) => each.recommendation).recommendation; // a panel of advisers
  const name = phrase(`camp.${winner}`) ?? debate.plan.seats.find((seat) => seat.camp === winner)?.label ?? winner;
  const claim = winner === "for" ? debate.motion.claim : winner === "against" ? debate.motion.counterclaim : "";
  return claim ? say("common.pair", { name, value: claim }) : name;
}

export function outcome(debate, reconnect) {
  const { winner, withheld, ballots, moderators, small, digest, outdated, lacks_analysis: lacksAnalysis } = debate.verdict;
  const chosen = !withheld && winner !== "undecided";
  const caveat = chosen ? moderators.every((model) => small.includes(model)) && "weak" : withheld ?? "undecided";
  const ballot = !caveat && ballots.find((each) => each.winner === winner);
  return h(`section.box.outcome.${caveat ? "open" : "decided"}`,
    h("h2", say("verdict.title")),
    outdated && h("p.note", say("verdict.outdated")),
    h("p.lead", headline(debate)),
    caveat && h("p", say(`verdict.${caveat}`)),
    ballot?.recommendation && !headline(debate).includes(ballot.recommendation.slice(0, -1)) && h("p", ballot.recommendation),
    ballot?.reasoning && [h("p.label", say("verdict.why")), h("p", ballot.reasoning)],
    ballot?.conditions?.length > 0 && [h("p.label", say("verdict.conditions")), h("ul", ballot.conditions.map((text) => h("li", text)))],
    ballot?.objection && [h("p.label", say("verdict.against")), h("p", ballot.objection)],
    winner === "undecided" && digest.questions.length > 0 && [h("p.label", say("verdict.settle")), h("p", digest.questions[0].question)],
    digest.next_steps.length > 0 && [h("p.label", say("verdict.next")), h("p", digest.next_steps[0])],
    lacksAnalysis && h("p.note", say("verdict.noAnalysis")),
    lacksAnalysis && debate.status === "complete" && askAgain(debate.plan.id, reconnect),
    h("div.row",
      h("a.button.primary", { href: `#/debates/${debate.plan.id}/report` }, say("verdict.read")),
      h("span.note", say(winner === null && !withheld ? "verdict.advisers" : "verdict.assigned"))));
}

function askAgain(id, reconnect) {
  const spot = errorBox();
  return h("div", button(say("verdict.askAgain"), attempt(() => send(route`/debates/${id}/resume`).then(reconnect), spot)), spot);
}
