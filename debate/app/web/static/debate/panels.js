// The panel under the controls: the live debate, or its report.

import { fill, h, redrawn } from "../dom.js";
import { errorText, noticeList } from "../forms.js";
import { say } from "../i18n.js";
import { lookupList, withCitations } from "./evidence.js";
import { followUp } from "./followup.js";
import { humanTurnForm } from "./human.js";
import { outcome } from "./outcome.js";
import { report } from "./report.js";
import { rounds } from "./rounds.js";

export function livePanel(debate, reconnect) {
  const [board, more] = [rounds(debate), followUp(debate, reconnect)];
  const [humanTurn, pause, ending, footnotes] = [h("div"), h("div", { role: "status" }), h("div"), h("div.footnotes")];
  const [drawHumanTurn, drawPause, drawEnding, drawFootnotes] = [humanTurn, pause, ending, footnotes].map(redrawn);

  function update() {
    board.update();
    more.update();
    drawHumanTurn([debate.humanTurn?.agent, debate.humanTurn?.round], () => {
      // The focus is taken only if it is idle, and the page does not move: there may be a speech to finish reading.
      queueMicrotask(() => document.activeElement.matches("body, main") && humanTurn.querySelector("textarea")?.focus({ preventScroll: true }));
      return debate.humanTurn && humanTurnForm(debate);
    });
    const awaited = debate.running && doing(debate);
    const lookups = debate.lookups(debate.plan.rounds.length + 1, null);
    drawPause([awaited, lookups], () => awaited && [h("p.waiting", awaited), lookups && lookupList(debate, lookups)]);
    drawEnding([debate.verdict, debate.verdict && debate.status], () => {
      // Someone who watched to the end is far below it.
      if (isJudged(debate) && debate.witnessed) requestAnimationFrame(() => scrollTo(0, 0));
      return debate.verdict && withCitations(outcome(debate, reconnect), debate);
    });
    drawFootnotes([debate.prefilled, debate.notices.size], () => [
      debate.prefilled && h("p.note", say("debate.prefilled")),
      debate.notices.size > 0 && h("details", h("summary", say("debate.notices")), noticeList([...debate.notices.values()])),
    ]);
  }

  return { element: [ending, more.element, board.element, humanTurn, pause, footnotes], update };
}

export function reportPanel(debate) {
  const element = h("div");
  let [shown, asked] = [null, 0];

  async function update() {
    const moment = `${debate.status} ${debate.round} ${debate.isHeard(debate.round)} ${debate.answers.length} ${debate.verdict?.seq}`;
    if (moment === shown) return;
    shown = moment;
    const mine = ++asked;
    const content = await report(debate.plan).then((page) => withCitations(page, debate)).catch(errorText);
    if (mine === asked) fill(element, content);
  }

  return { element, update };
}

const isJudged = ({ verdict }) => verdict && !verdict.outdated;

function doing(debate) {
  if (!debate.round) return say("debate.preparing");
  return !isJudged(debate) && debate.plan.moderators.length > 0 && debate.isHeard(debate.plan.rounds.length) && say("debate.weighing");
}
