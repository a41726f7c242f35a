// Retention as bars with their intervals, and round by round. The tables beside them hold the same figures.

import { h, svg } from "../dom.js";
import { percent, say } from "../i18n.js";

const VERSIONS = { raw: "first-draft", delivered: "delivered" };

export function legend() {
  return h("div.row.legend", Object.entries(VERSIONS).map(([key, tone]) => h(`span.dot.${tone}`, say(`evaluation.${key}`))));
}

export function bars(results) {
  return results.map((result) => h("div.bars",
    h("div", h("strong", result.model), h("div.note", say(`enforce.${result.enforce}`))),
    Object.entries(VERSIONS).map(([key, tone]) => [bar(result.retention[key], key, tone), h("span", percent(result.retention[key].rate))])));
}

function bar({ rate, low, high }, key, tone) {
  const at = (share) => `${100 * share}%`;
  return svg(`svg.${tone}`, { role: "img", "aria-label": say(`evaluation.${key}`) },
    svg("rect.track", { width: "100%", height: "100%", rx: 3 }),
    rate != null && [
      svg("rect.share", { width: at(rate), height: "100%", rx: 3 }),
      svg("line", { x1: at(low), x2: at(high), y1: "50%", y2: "50%" }),
      [low, high].map((end) => svg("line", { x1: at(end), x2: at(end), y1: "25%", y2: "75%" })),
    ]);
}

export function curves(results) {
  return h("div.curves", results.filter((result) => Object.keys(result.by_round).length).map((result) =>
    h("figure.card",
      h("figcaption", h("strong", result.model), h("div.note", say(`enforce.${result.enforce}`))),
      curve(Object.entries(result.by_round)))));
}

function curve(rounds) {
  const x = (index) => 44 + (rounds.length > 1 ? index / (rounds.length - 1) : 0.5) * 186;
  const y = (share) => 108 - 100 * share;
  const labelled = Math.ceil(rounds.length / 8);
  const spoken = rounds.map(([number, part]) => `${say("common.round", { number })} ${percent(part.retention.delivered.rate)}`);
  return svg("svg", { viewBox: "0 0 240 128", role: "img", "aria-label": spoken.join(say("common.comma")) },
    [0, 0.5, 1].map((share) => [
      svg("line", { x1: 36, x2: 238, y1: y(share), y2: y(share) }),
      svg("text", { x: 31, y: y(share) + 3, "text-anchor": "end" }, percent(share)),
    ]),
    rounds.map(([number], index) => index % labelled === 0 && svg("text", { x: x(index), y: 124, "text-anchor": "middle" }, number)),
    Object.entries(VERSIONS).map(([key, tone]) => {
      const points = rounds.flatMap(([, { retention }], index) => (retention[key].rate == null ? [] : [[x(index), y(retention[key].rate)]]));
      return svg(`g.${tone}`, svg("polyline", { points: points.join(" ") }), points.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })));
    }));
}
