// The verdict in brief. The report has the rest.

import { route, send } from "../api.js";
import { button, h, table } from "../dom.js";
import { bar } from "../evaluation/charts.js";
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
    summary.leanings.map(({ label, reasons }) => reasons.length > 0 && [h("p.label", label), reasons.map((text) => h("p", text))]),
    summary.advice && h("p", summary.advice),
    summary.steps.length > 0 && h("ol", summary.steps.map((text) => h("li", text))),
    changes.map(({ label, lines }) => h("div.change", h("p.label", label), h("ul", lines.map((text) => h("li", text))))),
    labelled("sure", [summary.confidence, summary.first_answer].filter(Boolean).join(" ")),
    summary.outcomes.length > 0 && probabilities(summary.outcomes),
    labelled("why", summary.why),
    summary.figures.length > 0 && table(say("verdict.figures"), ["what", "figure", "source"].map((name) => say(`verdict.${name}`)),
      summary.figures.map(({ label, value, source }) => [label, h("strong", value), source])),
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

/** The outcomes in rank, each with its probability now and before the debate. */
function probabilities(outcomes) {
  const hasFirst = outcomes.some(({ first }) => first != null);
  const figure = (share) => (share >= 0.995 ? ">99%" : share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`); // as in the report
  const share = (rate, name, tone) => [bar({ rate }, say(`verdict.${name}`), tone), h("span", rate == null ? "–" : figure(rate))];
  return h("div.probabilities",
    hasFirst && h("div.row.legend", h("span.dot.delivered", say("verdict.after")), h("span.dot.first-draft", say("verdict.before"))),
    outcomes.map(({ name, probability, first }, index) => h(hasFirst ? "div.bars" : "div.bars.single",
      h("strong", { dir: "auto" }, `${index + 1}. ${name}`),
      share(probability, "after", "delivered"),
      hasFirst && share(first, "before", "first-draft"))));
}

function askAgain(id, reconnect) {
  const spot = errorBox();
  return h("div", button(say("verdict.askAgain"), attempt(() => send(route`/debates/${id}/resume`).then(reconnect), spot)), spot);
}
