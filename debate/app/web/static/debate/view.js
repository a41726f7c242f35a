// One debate's page: applies each message to the state, and redraws the parts.

import { get, route } from "../api.js";
import { announce, setTitle, fill, h, redrawn } from "../dom.js";
import { say } from "../i18n.js";
import { controls } from "./controls.js";
import { Debate } from "./state.js";
import { feed } from "./feed.js";
import { humanTurnTitle } from "./human.js";
import { livePanel, reportPanel } from "./panels.js";
import { statusName } from "./turn.js";

// Messages come in bursts, and a burst is drawn once. A timer does it, since a hidden tab gets no animation frames.
const BURST_MS = 50;
const LONG_TITLE = 140;

export function debateView({ parts: [id, tab], signal }) {
  const debate = new Debate();
  const offline = h("p.box.open.offline", { role: "alert", hidden: true });
  const page = h("div.page.wide.debate");
  let [parts, seated, timer] = [null, null, null];

  return new Promise((resolve, reject) => {
    function draw() {
      timer = null;
      if (signal.aborted) return;
      // The seats change once, when an open question gets its options.
      const agents = debate.plan.seats.map((seat) => seat.agent).join();
      if (agents !== seated) {
        const isReport = tab === "report";
        const [title, buttons] = parts ?? [heading(debate), controls(debate, isReport, connect, signal)];
        [parts, seated] = [[title, buttons, (isReport ? reportPanel : livePanel)(debate, connect)], agents];
        page.classList.add(`seats-${debate.plan.seats.length}`);
        fill(page, parts.map((part) => part.element), offline);
        resolve(page);
      }
      for (const part of parts) part.update();
    }

    const connect = feed(id, signal, {
      heard(message) {
        debate.apply(message);
        offline.hidden = true;
        if (debate.witnessed) tell(message, debate);
        timer ??= setTimeout(draw, BURST_MS);
      },
      lost(isFinal) {
        offline.hidden = false;
        fill(offline, say(isFinal ? "error.404" : "debate.reconnecting"));
        // A socket cannot say why it was refused, but a request can.
        if (!debate.plan) get(route`/debates/${id}`).then((found) => found.results && location.replace(`#/evaluations/${found.id}`), reject);
      },
    });
    connect();
  });
}

function heading(debate) {
  const element = h("header");
  const draw = redrawn(element);

  function update() {
    const { topic, context, sources, language } = debate.plan;
    const options = [...new Set(debate.plan.seats.map((seat) => seat.option).filter(Boolean))];
    // The motion of a choice only adds the options, which have a line of their own.
    const title = options.length ? topic : debate.motion?.text ?? topic;
    setTitle(debate.humanTurn ? `${say("turn.yours")} · ${title}` : title);
    const given = {
      motion: title.length > LONG_TITLE && title,
      topic: !topic.includes(title) && topic,
      context,
      [debate.hasProposals ? "proposed" : "options"]: options.join(" / "),
      sources: sources.join(say("common.comma")),
    };
    draw([title, sources.length, options.length, debate.hasProposals], () => [
      h(title.length > LONG_TITLE ? "h1.long" : "h1", { lang: language, dir: "auto" }, title),
      Object.entries(given).map(([name, text]) => text && shortened(say(`debate.${name}`, { text }))),
    ]);
  }

  return { element, update };
}

/** A long text takes one line until it is opened, so that the recommendation stays in sight. */
function shortened(text) {
  return text.length > LONG_TITLE ? h("details.shortened", h("summary.note", { dir: "auto" }, text)) : h("p.note", text);
}

/** Announces the end of a turn to a screen reader, but not each word of a draft. */
function tell(message, debate) {
  if (message.type === "turn") {
    const name = say("common.turn", { seat: debate.seat(message.agent).label, round: message.round });
    announce(debate.seat(message.agent).model === "human" ? name : say("common.pair", { name, value: statusName(message) }));
  } else if (message.type === "waiting") {
    announce(humanTurnTitle(debate));
  } else if (message.type === "verdict") {
    announce(say("common.pair", { name: say("verdict.title"), value: message.summary.result }));
  }
}
