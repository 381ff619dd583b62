// The board. It knows no rules: the server says which cell each legal move fills.

import { html, isRepeat, svg } from "../common/dom.js";
import { sideName, scoreLabel } from "../common/labels.js";
import { pieceStyleOf, piece } from "./pieces.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const WIDEST_WITH_WORDS = 9;
const MAX_SHORT_VALUES = 10;

export class Board {
  #frame;
  #onMove;
  #position;
  #playable = false;
  #cells = [];
  #strokes;

  constructor(frame, onMove) {
    this.#frame = frame;
    this.#onMove = onMove;
  }

  get playable() {
    return this.#playable;
  }

  /** Shows a position or a stored game, with no values and no hint. */
  show(position, playable) {
    // The cells outlive a change of markers, which may come between the press and the release of a click.
    const rebuild = position.game !== this.#position?.game;
    [this.#position, this.#playable] = [position, playable];
    this.#frame.classList.toggle("playable", playable);
    if (!position.grid) return this.#showAsText();
    if (rebuild) this.#build();

    const { last, lines, forbidden } = position.grid;
    [...position.board.replaceAll("/", "")].forEach((mark, number) => {
      this.#put(number, mark, Object.values(forbidden).includes(number));
      this.#cells[number].classList.toggle("last", number === last);
      this.#cells[number].classList.toggle("winning", lines.flat().includes(number));
    });
    this.#strokes.replaceChildren(...lines.map((line) => this.#stroke(line)));
    this.showValues([]);
    this.showHint(null);
    this.#preview(null);
    this.#reveal(last, rebuild);
  }

  /** Puts a move's piece down before the server has confirmed it. */
  showPendingMove(move) {
    const target = this.#position.grid?.targets[move];
    if (target === undefined) return;
    this.#put(target, this.#position.to_move);
    this.#cells.forEach((cell, number) => cell.classList.toggle("last", number === target));
  }

  /** `scores` are a reply's, best first. */
  showValues(scores) {
    const grid = this.#position?.grid;
    if (!grid) return;
    for (const label of this.#frame.querySelectorAll(".value")) label.remove();
    for (const cell of this.#cells) cell.ariaDescription = null;
    const hasRoom = grid.width <= WIDEST_WITH_WORDS;
    const known = scores.filter((each) => each.score !== null);
    for (const each of hasRoom ? known : known.slice(0, MAX_SHORT_VALUES)) {
      const { kind, text, short } = scoreLabel(each, this.#position.game);
      const style = `value ${kind} ${each.score === known[0].score ? "best" : ""}`;
      const cell = this.#cells[grid.targets[each.move]];
      cell.append(html("span", { class: style }, hasRoom ? text : short));
      cell.ariaDescription = text;
    }
  }

  showHint(move) {
    const target = this.#position.grid?.targets[move];
    if (target !== undefined) this.#reveal(target, false);
    this.#cells.forEach((cell, number) => cell.classList.toggle("hinted", number === target));
  }

  #build() {
    const { width, height } = this.#position.grid;
    this.#cells = Array.from({ length: width * height }, (_, number) =>
      html("button", {
        class: "cell",
        tabindex: number === Math.floor(height / 2) * width + Math.floor(width / 2) ? 0 : -1,
        click: (event) => this.#play(this.#moveAt(number), event),
        keydown: (event) => this.#step(event, number),
        focus: () => this.#takeFocus(number),
        blur: () => this.#preview(null),
        pointerenter: () => this.#preview(number),
        pointerleave: () => this.#preview(null),
      }),
    );
    this.#strokes = svg("svg", { class: "strokes", viewBox: `0 0 ${width} ${height}` });
    const ruler = (style, length, name) =>
      html("div", { class: style, "aria-hidden": true }, ...Array.from({ length }, (_, at) => html("span", {}, name(at))));
    const board = html(
      "div",
      { class: `board ${pieceStyleOf(this.#position.game)}` },
      ruler("columns", width, (x) => this.#columnName(x)),
      !this.#hasGravity() && ruler("rows", height, (y) => y + 1),
      html("div", { class: "cells", role: "group", "aria-label": "Board" }, ...this.#cells, this.#strokes),
    );
    board.style.setProperty("--width", width);
    board.style.setProperty("--height", height);
    this.#frame.replaceChildren(board);
  }

  /** A plug-in's game has no grid. */
  #showAsText() {
    const { board, legal_moves } = this.#position;
    if (this.#frame.querySelector(".text-board")?.dataset.board === JSON.stringify([board, legal_moves])) return;
    const buttons = legal_moves.map((move) => html("button", { click: (event) => this.#play(move, event) }, move));
    const drawn = html("pre", {}, board.replaceAll("/", "\n"));
    this.#cells = [];
    this.#frame.replaceChildren(html("div", { class: "card text-board", "data-board": JSON.stringify([board, legal_moves]) }, drawn, html("div", {}, ...buttons)));
  }

  #put(number, mark, isForbidden = false) {
    const cell = this.#cells[number];
    const face = JSON.stringify([mark, isForbidden, this.#position.markers]);
    if (cell.dataset.face === face) return;
    cell.dataset.face = face;
    const [x, y] = this.#coordinatesOf(number);
    const place = this.#hasGravity() ? `column ${x + 1}, row ${y + 1}` : this.#columnName(x) + (y + 1);
    cell.dataset.mark = mark;
    cell.classList.toggle("forbidden", isForbidden);
    cell.title = isForbidden ? `Forbidden to ${sideName(this.#position.to_move, this.#position)}` : "";
    cell.ariaLabel = `${place}: ${isForbidden ? "forbidden" : mark === "." ? "empty" : sideName(mark, this.#position)}`;
    cell.style.setProperty("--fall", y + 1);
    cell.replaceChildren(mark === "." ? "" : piece(mark, this.#position));
  }

  #stroke(line) {
    const [[x1, y1], [x2, y2]] = [line[0], line.at(-1)].map((cell) => this.#coordinatesOf(cell).map((at) => at + 0.5));
    return svg("line", { x1, y1, x2, y2, pathLength: 1 });
  }

  /** On a phone a large board scrolls within its frame. */
  #reveal(number, isNew) {
    const cell = this.#cells[number ?? (isNew ? Math.floor(this.#cells.length / 2) : -1)];
    if (!cell) return;
    const [frame, box] = [this.#frame, cell].map((each) => each.getBoundingClientRect());
    const isSeen = box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
    const towards = (start, size) => box[start] + box[size] / 2 - frame[start] - frame[size] / 2;
    if (isNew || !isSeen) this.#frame.scrollBy(towards("left", "width"), towards("top", "height"));
  }

  #play(move, click) {
    if (this.#playable && move !== undefined && !isRepeat(click)) this.#onMove(move);
  }

  #moveAt(number) {
    const [x, y] = this.#coordinatesOf(number);
    const move = this.#columnName(x) + (this.#hasGravity() ? "" : y + 1);
    return move in this.#position.grid.targets ? move : undefined;
  }

  /** Shows faintly where a move on this cell would land. */
  #preview(number) {
    this.#frame.querySelector(".ghost")?.remove();
    const move = number !== null && this.#playable && this.#moveAt(number);
    if (!move) return;
    const ghost = piece(this.#position.to_move, this.#position);
    ghost.classList.add("ghost");
    this.#cells[this.#position.grid.targets[move]].prepend(ghost);
  }

  /** The board is one stop for the Tab key, and the arrows move within it. */
  #takeFocus(number) {
    this.#cells.forEach((cell, each) => (cell.tabIndex = each === number ? 0 : -1));
    this.#preview(number);
  }

  #step(event, number) {
    if (!Object.hasOwn(STEPS, event.key)) return;
    event.preventDefault();
    const { width, height } = this.#position.grid;
    const [x, y] = this.#coordinatesOf(number).map((at, axis) => at + STEPS[event.key][axis]);
    if (x >= 0 && x < width && y >= 0 && y < height) this.#cells[y * width + x].focus();
  }

  #coordinatesOf(number) {
    const { width } = this.#position.grid;
    return [number % width, Math.floor(number / width)];
  }

  #columnName(x) {
    return this.#hasGravity() ? String(x + 1) : String.fromCharCode("a".charCodeAt(0) + x);
  }

  #hasGravity() {
    return pieceStyleOf(this.#position.game) === "discs";
  }
}
