// Who takes which side.

import { button, field, fill, h, select } from "../dom.js";
import { modelField } from "../models.js";
import { language, say } from "../words.js";
import { MAX_SEATS, MIN_SEATS } from "./wishes.js";

export function seatLabel(seat, choices) {
  return seat.option ?? choices.stances.find(({ name }) => name === seat.stance)?.label[language()] ?? seat.stance;
}

/** `changed` is called when a seat comes or goes, which no input event tells of. */
export function seatEditor(wishes, choices, changed) {
  const rows = h("div.stack");
  const stances = choices.stances.map(({ name, label }) => [name, label[language()]]);

  function row(seat, index) {
    const name = say("start.seat", { number: index + 1 });
    const stance = select(stances, seat.stance, { input: () => wishes.changeSeat(index, { stance: stance.value }) });
    const remove = () => reseat(() => wishes.removeSeat(index));
    return h(`div.seat-row.seat-${index}`, { role: "group", "aria-label": name },
      seat.option ? field(say("start.defends"), h("input", { value: seat.option, readonly: true })) : field(say("start.stance"), stance),
      modelField(say("start.model"), ["", ...choices.models, "human"], seat.model, (model) => wishes.changeSeat(index, { model })),
      !wishes.comparing && wishes.seats.length > MIN_SEATS &&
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
      wishes.seats.map(row),
      !wishes.comparing && wishes.seats.length < MAX_SEATS && h("div", button(say("start.addSeat"), () => reseat(() => wishes.addSeat()))));
  }

  const options = h("textarea", {
    placeholder: say("start.optionsPlaceholder"),
    input() {
      wishes.set({ options: options.value });
      check();
      draw();
    },
  }, wishes.values.options);
  const check = () => options.setCustomValidity(wishes.options.length && !wishes.comparing ? say("start.optionCount") : "");
  check();
  draw();
  return [rows, field(say("start.options"), options, say("start.optionsHint"))];
}
