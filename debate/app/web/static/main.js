// Shows the view that the address names. Addresses live after the `#`, so that any of them survives a reload.

import { coachView } from "./coach/view.js";
import { button, setTitle, fill, h } from "./dom.js";
import { evaluationView } from "./evaluation/view.js";
import { errorText } from "./forms.js";
import { historyView } from "./history.js";
import { drawHeader } from "./header.js";
import { debateView } from "./debate/view.js";
import { startView } from "./start/view.js";
import { say } from "./i18n.js";

const VIEWS = new Map([
  ["", ["start", startView]],
  ["debates", [null, debateView]],
  ["history", ["history", historyView]],
  ["evaluations", ["history", evaluationView]],
  ["coach", ["coach", coachView]],
]);

const main = document.getElementById("view");
let visit = new AbortController();

/** A view is an async function to an element. Its `signal` aborts when the reader leaves. */
async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, ...parts] = path.split("/");
  const [place, view] = VIEWS.get(name) ?? VIEWS.get("");
  drawHeader(place, show);
  setTitle("");
  let page;
  try {
    page = await view({ parts: parts.map(decodeURIComponent), query: new URLSearchParams(query), signal });
  } catch (error) {
    page = h("div.page", { role: "alert" }, errorText(error), button(say("error.retry"), show));
  }
  if (!signal.aborted) fill(main, page);
}

async function arrive() {
  await show();
  scrollTo(0, history.state?.scroll ?? 0);
  (main.querySelector("[data-first]") ?? main).focus({ preventScroll: true });
}

addEventListener("hashchange", arrive);
arrive();
