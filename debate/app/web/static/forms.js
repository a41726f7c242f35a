// Sending a form: only on purpose, only once at a time, and with any failure shown in place.

import { field, fill, h } from "./dom.js";
import { language, phrase, say } from "./i18n.js";

/** Safari ends the composition before the key that confirms it arrives, and marks that key only with code 229. */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/** An empty element for an error, which a screen reader announces when it is filled. */
export function errorBox() {
  return h("div.errors", { role: "alert" });
}

/** An error of the page's own, whose message is already in its language. */
export class FormError extends Error {}

export function errorText(error) {
  if (error instanceof FormError) return h("div.box.stopped", h("p", h("strong", error.message)));
  const words = cause(error.code, error.facts) ?? phrase(`error.${error.status}`) ?? say("error.other");
  return h("div.box.stopped", h("p", h("strong", words)), technicalDetail(error.message));
}

/** The page's own words for one of the server's error codes, if it has any. */
export function cause(code, facts = {}) {
  const name = phrase(`field.${facts.field}`) ?? facts.field;
  return phrase(`cause.${code}`) && say(`cause.${code}`, { model: say("cause.someModel"), ...facts, field: name });
}

/** One of the server's notices, in the page's language. One without a code is in English or in the debate's language. */
export function notice({ code, facts, text }) {
  const isEnglish = !/[\u3040-\u30ff]/.test(text);
  if (!code && (!isEnglish || language() === "en")) return withoutCommands(text);
  const words = say(`notice.${code ?? "other"}`, facts);
  return [h("span", words), isEnglish && words !== text && technicalDetail(text)];
}

export function noticeList(notices) {
  return notices.length > 0 && h("ul.notices", notices.map((each) => h("li", notice(each))));
}

/** A field that keeps a text of over `most` characters, and says so. `maxlength` would cut it without a word. */
export function limitedField(label, control, most, hint) {
  const [whole, excess] = [field(label, control, hint), h("p.note.excess", { role: "status" })];
  const check = () => {
    const count = [...control.value].length;
    control.setCustomValidity(count > most ? say("error.tooLong", { count, most }) : "");
    fill(excess, control.validity.customError && control.validationMessage);
  };
  control.addEventListener("input", check);
  control.after(excess);
  check();
  return whole;
}

/** A message of the server's without its advice for the command line. */
export function withoutCommands(message) {
  const isCommand = (sentence) => /(^|\s)--?[a-z]|\bdebate (run|resume|rejudge|extend|list|coach)\b/.test(sentence);
  return message.split(/(?<=\.\)?)\s+/).filter((sentence) => !isCommand(sentence)).join(" ");
}

/** The server's English message, folded. */
export function technicalDetail(message) {
  const text = withoutCommands(message ?? "");
  return text && h("details", h("summary", say("error.detail")), h("p.note.verbatim", { lang: "en" }, text));
}

/** A line that counts the seconds while `work` runs. */
export async function timed(spot, label, work) {
  const [start, seconds] = [Date.now(), h("span", { "aria-hidden": "true" })];
  const timer = setInterval(() => fill(seconds, " ", say("common.seconds", { count: Math.round((Date.now() - start) / 1000) })), 1000);
  fill(spot, h("span.waiting", label, seconds));
  try {
    return await work();
  } finally {
    clearInterval(timer);
    fill(spot);
  }
}

/** A listener that runs `action` unless it is still running. The button keeps the focus, which `disabled` would drop. */
export function attempt(action, spot, control) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy || event?.detail > 1) return; // the second click of a double click
    const pressed = control ?? event.currentTarget;
    busy = true;
    pressed.setAttribute("aria-disabled", "true");
    fill(spot);
    try {
      await action();
    } catch (error) {
      fill(spot, errorText(error)).scrollIntoView({ block: "nearest" });
    } finally {
      busy = false;
      pressed.removeAttribute("aria-disabled");
    }
  };
}

/** `form` is sent by its submit button, or by Ctrl or ⌘ with Enter. Enter in a field never sends it. */
export function sending(form, action, spot) {
  form.addEventListener("submit", attempt(action, spot, form.querySelector("[type=submit]")));
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    const deliberate = (event.ctrlKey || event.metaKey) && !isComposing(event);
    if (deliberate || event.target.matches("input:not([type=file]), select")) event.preventDefault();
    if (deliberate) form.requestSubmit();
  });
  // The browser cannot point at a bad value inside a closed fold.
  form.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);
  return form;
}

export function submitButton(label) {
  return h("button.primary", { type: "submit", "aria-keyshortcuts": "Control+Enter Meta+Enter" }, label);
}
