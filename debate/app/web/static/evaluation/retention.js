// The sections of an evaluation that measures how well seats keep their stance.

import { h, table } from "../dom.js";
import { money, phrase, say } from "../i18n.js";
import { bars, curves, legend } from "./charts.js";
import { headings, interval, points, section } from "./figures.js";

export function retentionSections({ results: arms, differences, agreement }) {
  const hasVariants = arms.some((arm) => arm.variant !== "default");
  const named = (row) => (hasVariants ? { ...row, model: `${row.model} (${row.variant})` } : row);
  const results = arms.map(named);
  const figures = (name, columns, rows) => table(say(`evaluation.${name}`), headings(["model", "level", ...columns]), rows);
  const both = ({ retention }, format = interval) => [format(retention.raw), format(retention.delivered)];
  const optional = Object.entries({ labelled: (row) => row.retention.labelled, wins: (row) => row.wins }).filter(([, of]) => results.some(of));
  const labelled = differences.some((row) => row.retention.labelled) ? ["labelled"] : [];
  return [
    section("retention",
      h("p.note", say("evaluation.means")),
      h("figure.card", legend(), bars(results)),
      figures("retention", ["raw", "delivered", ...optional.map(([name]) => name), "seats", "undetermined", "repairs", "cost"], results.map((row) =>
        [row.model, row.enforce, ...both(row), ...optional.map(([, of]) => interval(of(row) ?? {})),
          row.retention.delivered.n, row.seats.delivered.undetermined, row.repairs, money(row.usage.cost_usd)]))),
    differences.length > 0 && section("gains",
      figures("gains", ["baseline", "raw", "delivered", ...labelled], differences.map(named).map((row) =>
        [row.model, row.enforce, hasVariants ? `${row.baseline} (${row.baseline_variant})` : row.baseline,
          ...both(row, points), ...labelled.map(() => points(row.retention.labelled ?? {}))]))),
    agreement.length > 0 && section("agreement",
      table(say("evaluation.agreement"), headings(["readers", "agreed", "turns", "kappa"]), agreement.map((row) =>
        [`${row.first} / ${row.second}`, interval(row.agreed), row.agreed.n, row.kappa?.toFixed(2) ?? "–"]))),
    section("byRound", legend(), curves(results)),
    section("byStance",
      figures("byStance", ["stance", "raw", "delivered"], results.flatMap((row) =>
        Object.entries(row.by_stance).map(([stance, part]) => [row.model, row.enforce, phrase(`camp.${stance}`) ?? stance, ...both(part)])))),
  ];
}
