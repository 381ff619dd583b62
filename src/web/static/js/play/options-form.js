// The form for the game, the sides, the strength, the markers and the seed.

import { strengthName } from "../common/labels.js";
import { readTerms, spellTerms } from "./terms.js";

const TERM_OF = { engine: "engine", level: "level", seed: "seed", x: "markers", o: "markers" };

export class OptionsForm {
  #form;
  #strength;
  #problem;
  /** The terms that are being typed, or were typed wrong. Nothing overwrites those. */
  #drafts = new Set();

  /** `onGame` gets another game's name, and `onTerms` one sound term that has changed. */
  constructor({ options, strength, problem }, onGame, onTerms) {
    [this.#form, this.#strength, this.#problem] = [options, strength, problem];
    options.addEventListener("submit", (event) => event.preventDefault());
    options.addEventListener("input", ({ target }) => {
      if (target.name !== "game") this.#drafts.add(TERM_OF[target.name]);
      this.#nameStrength();
    });
    options.addEventListener("change", ({ target }) => {
      if (target.name === "game") return onGame(target.value);
      const name = TERM_OF[target.name];
      const { terms, problems } = this.#check();
      if (name in problems) return;
      this.#drafts.delete(name);
      if (name in terms) onTerms({ [name]: terms[name] });
    });
  }

  /** Without those that are typed wrong. */
  get terms() {
    return this.#check().terms;
  }

  show(match) {
    const { elements } = this.#form;
    for (const choice of elements.game) choice.checked = choice.value === match.game;
    for (const [name, value] of Object.entries(spellTerms(match))) {
      if (!this.#drafts.has(TERM_OF[name])) elements[name].value = value ?? "";
    }
    this.#nameStrength();
  }

  #check() {
    const read = readTerms(Object.fromEntries(new FormData(this.#form)));
    for (const name of ["seed", "x", "o"]) this.#form.elements[name].ariaInvalid = TERM_OF[name] in read.problems;
    this.#problem.textContent = Object.values(read.problems).join(" ");
    return read;
  }

  #nameStrength() {
    const level = Number(this.#form.elements.level.value);
    this.#strength.textContent = `${level} · ${strengthName(level)}`;
  }
}
