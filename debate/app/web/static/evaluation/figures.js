// What the sections of every evaluation are made of.

import { h, table } from "../dom.js";
import { percent, say } from "../i18n.js";

export function section(name, ...content) {
  return h("section", h("h2", say(`evaluation.${name}`)), content);
}

export function headings(columns) {
  return columns.map((column) => say(`evaluation.${column}`));
}

/** Each model's rating, and its share of wins against each other one, which is named by its rank. */
export function headToHead({ ratings, head_to_head: pairs }) {
  const wins = (model, other) => pairs.find((pair) => pair.model === model && pair.opponent === other)?.wins ?? {};
  return ratings.length > 0 && section("headToHead",
    h("p.note", say("evaluation.ratingMeans")),
    table(say("evaluation.headToHead"),
      [...headings(["model", "rating", "debates"]), ...ratings.map((_, at) => say("evaluation.versus", { rank: at + 1 }))],
      ratings.map(({ model, rating, debates }, at) => [`${at + 1}. ${model}`, rating, debates, ...ratings.map((other) => interval(wins(model, other.model)))])));
}

export function interval({ rate, low, high }) {
  const bound = (share) => percent(share != null && (share < 0.0005 || share >= 0.9995) ? Math.round(share) : share);
  return rate == null ? "–" : [h("strong", percent(rate)), " ", h("span.quiet", `(${bound(low).slice(0, -1)}–${bound(high)})`)];
}

export function points({ rate, low, high }) {
  const signed = (share) => Math.round(100 * share).toLocaleString("en", { signDisplay: "exceptZero" });
  return rate == null ? "–" : say("evaluation.points", { rate: signed(rate), low: signed(low), high: signed(high) });
}
