// Choosing a model: one of the server's suggestions, or any other by name.

import { get, route } from "./api.js";
import { field, fill, h, select } from "./dom.js";
import { say } from "./i18n.js";

const OTHER = "?";
const PLAIN = { "": "automatic", human: "human", local: "local", off: "off" };

export function modelName(model) {
  return Object.hasOwn(PLAIN, model) ? say(`model.${PLAIN[model]}`) : model;
}

/** `changed` receives the model's name, which is empty for the server's own choice. */
export function modelField(label, models, chosen, changed) {
  const listed = models.includes(chosen);
  const choices = [...models.map((model) => [model, modelName(model)]), [OTHER, say("model.other")]];
  const list = select(choices, listed ? chosen : OTHER, {
    input() {
      const other = list.value === OTHER;
      typed.hidden = typed.disabled = !other;
      changed(other ? typed.value.trim() : list.value);
    },
  });
  const typed = h("input", {
    "aria-label": say("model.name"),
    value: listed ? "" : chosen,
    placeholder: "ollama:qwen3",
    required: true,
    hidden: listed,
    disabled: listed,
    spellcheck: "false",
    autocapitalize: "none",
    input: () => changed(typed.value.trim()),
  });
  const whole = field(label, list);
  whole.classList.add("model");
  whole.append(typed);
  return whole;
}

/** Lets the user choose a model in place of each one that is passed to `offer`. */
export function replacements() {
  const [element, chosen] = [h("div.row.replacing"), new Map()];
  return {
    element,
    async offer(failed) {
      if (failed.every((old) => chosen.has(old) || [...chosen.values()].includes(old))) return;
      const { models } = await get(route`/choices`).catch(() => ({ models: [] }));
      chosen.clear();
      fill(element, failed.map((old) => {
        chosen.set(old, old);
        return modelField(say("debate.newModel", { model: old }), [...new Set([old, ...models])], old, (model) => chosen.set(old, model));
      }));
    },
    value: () => [...chosen].filter(([old, model]) => model && model !== old).map(([old, model]) => ({ old, new: model })),
    clear() {
      chosen.clear();
      fill(element);
    },
  };
}
