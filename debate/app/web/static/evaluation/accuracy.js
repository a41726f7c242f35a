// The sections of an evaluation on questions with known answers.

import { h, table } from "../dom.js";
import { language, money, percent, say } from "../i18n.js";
import { bar, calibration } from "./charts.js";
import { headings, interval, points, section } from "./figures.js";

export function accuracySections({ results: arms, differences, conclusions }) {
  const hasLevels = new Set(arms.map((arm) => arm.enforce).filter(Boolean)).size > 1;
  const protocol = (arm) => [say(`protocol.${arm.protocol}`), hasLevels && arm.enforce, arm.variant !== "default" && arm.variant].filter(Boolean).join(" · ");
  const title = (arm) => [h("strong", protocol(arm)), h("div.note", arm.model)];
  const figures = (name, columns, rows, cells) => rows.length > 0 &&
    table(say(`evaluation.${name}`), headings(["model", "protocol", ...columns]), rows.map((row) => [row.model, protocol(row), ...cells(row)]));
  const optional = (name, ...rest) => rest[1].length > 0 && section(name, figures(name, ...rest));
  const reading = ({ low, high }) => (low == null ? "–" : say(`evaluation.${low > 0 ? "higher" : high < 0 ? "lower" : "unclear"}`));
  const calibrated = arms.filter((arm) => arm.calibration.length);
  return [
    section("accuracy",
      // The server words these in English only. The table of differences says the same.
      language() === "en" && conclusions.map((text) => h("p", h("strong", text))),
      h("p.note", say("evaluation.accuracyMeans")),
      h("figure.card", arms.map((arm) =>
        h("div.bars.single", h("div", title(arm)), bar(arm.accuracy, say("evaluation.accuracy"), "delivered"), h("span", percent(arm.accuracy.rate))))),
      figures("accuracy", ["accuracy", "answers", "brier", "undecided", "failed", "cost"], arms, (arm) =>
        [interval(arm.accuracy), arm.accuracy.n, arm.brier?.toFixed(3) ?? "–", percent(arm.undecided), arm.failed, money(arm.usage.cost_usd)])),
    optional("gains", ["baseline", "difference", "pairs", "reading"], differences, ({ baseline, ...row }) =>
      [[protocol(baseline), baseline.model !== row.model && h("div.quiet", baseline.model)], points(row), row.n, reading(row)]),
    optional("changed", ["firstRight", "madeRight", "madeWrong"], arms.filter((arm) => arm.first_answer), ({ first_answer: first }) =>
      [interval(first.accuracy), first.better, first.worse]),
    calibrated.length > 0 && section("calibration",
      h("p.note", say("evaluation.calibrationMeans")),
      h("div.curves", calibrated.map((arm) => h("figure.card", h("figcaption", title(arm)), calibration(arm.calibration))))),
    optional("bySet", ["set", "accuracy", "answers"], arms.flatMap((arm) => Object.entries(arm.by_set).map(([set, stats]) => ({ ...arm, ...stats, set }))),
      (row) => [row.set, interval(row.accuracy), row.accuracy.n]),
  ];
}
