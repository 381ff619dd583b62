// Draws pieces, and boards too small to play on. The sides never differ by colour alone.

import { appearanceOf } from "../common/appearances.js";
import { html, svg } from "../common/dom.js";

const WIDEST_UNCROPPED = 9;
const NARROWEST_CROP = 7;

/** How a game is drawn: as marks, discs or stones. */
export function pieceStyleOf(game) {
  return appearanceOf(game).pieces;
}

export function piece(side, { game, markers }) {
  const marker = markers?.[side === "X" ? 0 : 1];
  const face = marker ? html("span", {}, marker) : svg("svg", { viewBox: "0 0 1 1" }, glyph(side, 0, 0));
  const element = html("span", { class: `piece ${pieceStyleOf(game)} side-${side}`, "aria-hidden": true }, face);
  // A long marker wraps into a square, in letters small enough to fit.
  const letters = [...new Intl.Segmenter().segment(marker ?? "")].length;
  element.style.setProperty("--across", letters <= 6 ? Math.max(letters, 1.5) : Math.ceil(1.5 * Math.sqrt(letters)) + 1);
  return element;
}

/** A board as a picture, with the cells that differ from `earlier` picked out. */
export function thumbnail(board, { earlier = board, look = "marks" } = {}) {
  const rows = board.split("/");
  const width = rows[0].length;
  if (!rows.every((row) => row.length === width && /^[XO.]+$/.test(row))) {
    return html("pre", { class: "thumbnail" }, rows.join("\n"));
  }
  const view = cropOf(rows);
  const [left, top, across, down] = view;
  const cells = rows.flatMap((row, y) =>
    [...row].flatMap((mark, x) => {
      if (x < left || x >= left + across || y < top || y >= top + down) return [];
      const fresh = mark !== earlier[y * (width + 1) + x];
      const tile = { x: x + 0.04, y: y + 0.04, width: 0.92, height: 0.92, rx: look === "marks" ? 0.16 : 0.46 };
      const style = `${fresh ? "fresh" : ""} ${mark === "." ? "" : `side-${mark}`}`;
      return [svg("rect", { ...tile, class: style }), mark !== "." && glyph(mark, x, y)];
    }),
  );
  return svg("svg", { class: `thumbnail ${look}`, viewBox: view.join(" "), "aria-hidden": true }, ...cells);
}

/** All of a small board. Of a large one, a square that holds its pieces. */
function cropOf(rows) {
  const [width, height] = [rows[0].length, rows.length];
  const taken = rows.flatMap((row, y) => [...row].flatMap((mark, x) => (mark === "." ? [] : [[x, y]])));
  if (width <= WIDEST_UNCROPPED || !taken.length) return [0, 0, width, height];
  const spans = [0, 1].map((axis) => taken.map((cell) => cell[axis])).map((at) => [Math.min(...at), Math.max(...at) + 1]);
  const side = Math.max(NARROWEST_CROP, ...spans.map(([from, to]) => to - from));
  const [left, top] = spans.map(([from, to]) => Math.max(0, Math.min(Math.floor((from + to - side) / 2), width - side)));
  return [left, top, side, side];
}

function glyph(side, x, y) {
  const style = `glyph side-${side}`;
  return side === "X"
    ? svg("path", { class: style, d: `M${x + 0.28} ${y + 0.28}l.44 .44m0 -.44l-.44 .44` })
    : svg("circle", { class: style, cx: x + 0.5, cy: y + 0.5, r: 0.24 });
}
