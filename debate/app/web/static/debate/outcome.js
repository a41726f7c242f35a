// The verdict in brief. The report has the rest.

import { route, send } from "../api.js";
import { button, h } from "../dom.js";
import { attempt, errorBox } from "../forms.js";
import { say } from "../i18n.js";

export function outcome(debate, reconnect) {
  const { winner, withheld, summary, changes, outdated, lacks_analysis: lacksAnalysis } = debate.verdict;
  const labelled = (key, text) => text && [h("p.label", say(`verdict.${key}`)), h("p", text)];
  return h(`section.box.outcome.${summary.caveat ? "open" : "decided"}`,
    h("h2", say("verdict.title")),
    outdated && h("p.note", say("verdict.outdated")),
    h("p.lead", summary.result),
    summary.caveat && h("p", summary.caveat),
    summary.advice && h("p", summary.advice),
    summary.steps.length > 0 && h("ol", summary.steps.map((text) => h("li", text))),
    changes.map(({ label, lines }) => h("div.change", h("p.label", label), h("ul", lines.map((text) => h("li", text))))),
    labelled("sure", [summary.confidence, summary.first_answer].filter(Boolean).join(" ")),
    labelled("why", summary.why),
    summary.conditions.length > 0 && [h("p.label", say("verdict.conditions")), h("ul", summary.conditions.map((text) => h("li", text)))],
    labelled("against", summary.objection),
    labelled("settle", summary.question),
    labelled("next", summary.next_step),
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
