// Sending a form: only on purpose, only once at a time, and with any failure shown in place.

import { fill, h } from "./dom.js";
import { phrase, say } from "./i18n.js";

/** Safari ends the composition before the key that confirms it arrives, and marks that key only with code 229. */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/** An empty element for an error, which a screen reader announces when it is filled. */
export function errorBox() {
  return h("div.errors", { role: "alert" });
}

/** The server's own message names the fix. Where it has none, the status suggests one. */
export function errorText(error) {
  const advice = phrase(`error.${error.status}`);
  return h("div.box.stopped",
    h("p", h("strong", advice ?? say("error.other"))),
    error.message && h("p.verbatim", { dir: "auto" }, error.message));
}

/** A listener that runs `action` unless it is still running. The button keeps the focus, which `disabled` would drop. */
export function attempt(action, spot, control) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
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
