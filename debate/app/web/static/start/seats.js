// Who takes which side.

import { button, field, fill, h, select } from "../dom.js";
import { modelField } from "../models.js";
import { language, say } from "../i18n.js";
import { MAX_SEATS, MIN_SEATS } from "./form.js";

export function seatLabel(seat, choices) {
  return seat.option ?? seat.adviser ?? choices.stances.find(({ name }) => name === seat.stance)?.label[language()] ?? seat.stance;
}

/** `changed` is called when a seat is added or removed, which fires no input event. */
export function seatEditor(inputs, choices, changed) {
  const rows = h("div.stack");
  const stances = choices.stances.map(({ name, label }) => [name, label[language()]]);

  const isFree = () => !inputs.comparing && !inputs.isPanel;

  function row(seat, index) {
    const name = say("start.seat", { number: index + 1 });
    const stance = select(stances, seat.stance, { input: () => inputs.changeSeat(index, { stance: stance.value }) });
    const remove = () => reseat(() => inputs.removeSeat(index));
    return h(`div.seat-row.seat-${index}`, { role: "group", "aria-label": name },
      seat.stance && !seat.option
        ? field(say("start.stance"), stance)
        : field(say(seat.option ? "start.defends" : "start.adviser"), h("input", { value: seatLabel(seat, choices), readonly: true })),
      modelField(say("start.model"), ["", ...choices.models, "human"], seat.model, (model) => inputs.changeSeat(index, { model })),
      isFree() && inputs.seats.length > MIN_SEATS &&
        button(say("common.remove"), remove, "plain", { "aria-label": say("common.removeNamed", { name }) }));
  }

  function reseat(change) {
    change();
    draw();
    changed();
    // The button that was pressed is gone.
    [...rows.querySelectorAll(".seat-row")].at(-1).querySelector("select").focus();
  }

  function draw() {
    fill(rows,
      inputs.seats.map(row),
      isFree() && inputs.seats.length < MAX_SEATS && h("div", button(say("start.addSeat"), () => reseat(() => inputs.addSeat()))));
  }

  const options = h("textarea", {
    placeholder: say("start.optionsPlaceholder"),
    input() {
      inputs.set({ options: options.value });
      check();
      draw();
    },
  }, inputs.values.options);
  const advisers = h("textarea", {
    placeholder: say("start.advisersPlaceholder"),
    input() {
      inputs.set({ advisers: advisers.value });
      check();
      draw();
    },
  }, inputs.values.advisers);

  function check() {
    options.setCustomValidity(inputs.options.length && !inputs.comparing ? say("start.optionCount") : "");
    const isWrong = inputs.advisers.length > MAX_SEATS || inputs.advisers.some((line) => !/\S\s*[:：]\s*\S/.test(line));
    advisers.setCustomValidity(inputs.comparing && advisers.value.trim() ? say("start.optionsOrAdvisers") : isWrong ? say("cause.persona") : "");
  }

  check();
  draw();
  return [rows, field(say("start.options"), options, say("start.optionsHint")), field(say("start.advisers"), advisers, say("start.advisersHint"))];
}
