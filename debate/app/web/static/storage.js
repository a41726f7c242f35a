// What the browser remembers. Storage may be full or forbidden, and the page must still work.

function storage(storage) {
  const fallback = new Map();
  return {
    get(key) {
      try {
        return fallback.has(key) ? fallback.get(key) : JSON.parse(window[storage].getItem(`debate.${key}`));
      } catch {
        return null;
      }
    },
    set(key, value) {
      fallback.set(key, value);
      try {
        window[storage].setItem(`debate.${key}`, JSON.stringify(value));
      } catch {
        // It lasts until the next reload.
      }
    },
  };
}

export const preferences = storage("localStorage");

/** Unsent text may be private, so it is kept only for this tab. */
export const drafts = storage("sessionStorage");

/** Makes what is typed into `control` survive a reload or a change of language. */
export function kept(key, control, initial = "") {
  control.value = drafts.get(key) ?? initial;
  control.addEventListener("input", () => drafts.set(key, control.value));
  return control;
}

/** Changes a control's text as typing would, so that its listeners run. */
export function retype(control, text) {
  control.value = text;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}
