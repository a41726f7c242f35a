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
        // A key may hold private words too: the name of a conversation.
        if (value === null) window[storage].removeItem(`debate.${key}`);
        else window[storage].setItem(`debate.${key}`, JSON.stringify(value));
      } catch {
        // It lasts until the next reload.
      }
    },
    /** Renames every key that starts with `prefix`. With no `replacement`, they are removed. */
    move(prefix, replacement) {
      let stored = [];
      try {
        stored = Object.keys(window[storage]).map((key) => key.replace(/^debate\./, ""));
      } catch {
        // Only the fallback has any.
      }
      for (const key of [...new Set([...stored, ...fallback.keys()])].filter((each) => each.startsWith(prefix))) {
        if (replacement) this.set(replacement + key.slice(prefix.length), this.get(key));
        this.set(key, null);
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

/** The drafts of one thing, such as a conversation. They follow it when it gets a name, and go when it is deleted. */
export class DraftScope {
  #prefix;

  constructor(...key) {
    this.#prefix = JSON.stringify(key);
  }

  get(name) {
    return drafts.get(this.#prefix + name);
  }

  set(name, value) {
    drafts.set(this.#prefix + name, value);
  }

  kept(name, control, initial = "") {
    control.value = this.get(name) ?? initial;
    control.addEventListener("input", () => this.set(name, control.value));
    return control;
  }

  rename(...key) {
    const before = this.#prefix;
    this.#prefix = JSON.stringify(key);
    if (before !== this.#prefix) drafts.move(before, this.#prefix);
  }

  clear() {
    drafts.move(this.#prefix);
  }
}

/** Changes a control's text as typing would, so that its listeners run. */
export function retype(control, text) {
  control.value = text;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Takes `sent` out of a control. What was typed while it was under way stays. */
export function dropSent(control, sent) {
  if (sent) retype(control, control.value.replace(sent, "").trimStart());
}
