// What a debate would cost, read and send, shown while the form is filled in.

import { route, send } from "../api.js";
import { fill, h } from "../dom.js";
import { errorText, noticeList } from "../forms.js";
import { money, say } from "../i18n.js";

const TYPING_MS = 700;

/** `request` gives the form's body. Until it `isReady`, nothing is shown: starting says what is missing. */
export function estimate(request, isReady) {
  const element = h("div.expected", { role: "status" });
  let [timer, asked, read] = [null, 0, ""];

  async function update(mine, documents) {
    const content = isReady() && await request().then((body) => send(route`/estimate`, body)).then(described, errorText);
    if (mine !== asked) return;
    fill(element, content);
    if (content) read = documents;
  }

  return {
    element,
    /** A large document takes a while to read, and the cost without it would mislead. */
    soon(names) {
      const documents = names.join("\n");
      if (documents !== read) fill(element, documents && isReady() && h("p.waiting", say("start.reading")));
      clearTimeout(timer);
      timer = setTimeout(update, TYPING_MS, ++asked, documents);
    },
    /** Starting shows the same error. */
    dropError() {
      asked++;
      element.querySelector(".stopped, .waiting")?.remove();
    },
  };
}

function described({ calls: count, cost_usd: cost, sources, destinations, search, searches, notices }) {
  const listed = (texts) => texts.join(say("common.comma"));
  const read = Object.entries(Object.groupBy(sources, (source) => source.read));
  return [
    h("p.note", say("start.expected", { count, amount: money(cost) })),
    read.map(([how, files]) => h("p.note", say(`start.${how}`, { names: listed(files.map((file) => file.name)) }))),
    h("p.note", destinations.length ? say("start.sentTo", { services: listed(destinations) }) : say("start.staysHere")),
    search && h("p.note", say("start.searches", { count: searches, service: search })),
    noticeList(notices),
  ];
}
