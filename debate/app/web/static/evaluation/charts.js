// Shares as bars with their intervals, retention round by round, and calibration.

import { h, svg } from "../dom.js";
import { percent, say } from "../i18n.js";

const VERSIONS = { raw: "first-draft", delivered: "delivered" };

export function legend() {
  return h("div.row.legend", Object.entries(VERSIONS).map(([key, tone]) => h(`span.dot.${tone}`, say(`evaluation.${key}`))));
}

export function bars(results) {
  return results.map((result) => h("div.bars",
    h("div", h("strong", result.model), h("div.note", say(`enforce.${result.enforce}`))),
    Object.entries(VERSIONS).map(([key, tone]) => [bar(result.retention[key], say(`evaluation.${key}`), tone), h("span", percent(result.retention[key].rate))])));
}

export function bar({ rate, low, high }, label, tone) {
  const at = (share) => `${100 * share}%`;
  return svg(`svg.${tone}`, { role: "img", "aria-label": label },
    svg("rect.track", { width: "100%", height: "100%", rx: 3 }),
    rate != null && svg("rect.share", { width: at(rate), height: "100%", rx: 3 }),
    low != null && [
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

/** How often the answers of each probability were right, with 95% intervals. */
export function calibration(bins) {
  const [x, y] = [(share) => 40 + 186 * share, (share) => 168 - 160 * share];
  const label = ({ probability, accuracy }) => say("evaluation.bin", { given: percent(probability), right: percent(accuracy.rate), count: accuracy.n });
  return svg("svg.delivered", { viewBox: "0 0 240 202", role: "img", "aria-label": bins.map(label).join(" ") },
    [0, 0.25, 0.5, 0.75, 1].map((share) => [
      svg("line", { x1: x(0), x2: x(1), y1: y(share), y2: y(share) }),
      svg("text", { x: 34, y: y(share) + 3, "text-anchor": "end" }, percent(share)),
      svg("text", { x: x(share), y: 183, "text-anchor": "middle" }, percent(share)),
    ]),
    svg("text", { x: x(0.5), y: 198, "text-anchor": "middle" }, say("evaluation.given")),
    svg("line.ideal", { x1: x(0), y1: y(0), x2: x(1), y2: y(1) }),
    bins.map((bin) => {
      const [at, { rate, low, high }] = [x(bin.probability), bin.accuracy];
      return svg("g", svg("title", label(bin)), svg("line.interval", { x1: at, x2: at, y1: y(low), y2: y(high) }), svg("circle", { cx: at, cy: y(rate), r: 4 }));
    }));
}
