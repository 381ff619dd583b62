// Draws pieces, and boards too small to play on. The sides never differ by colour alone.

import { html, svg } from "./dom.js";
import { familyOf } from "./words.js";

const LOOKS = new Map([
  ["connect4", "discs"],
  ["gomoku", "stones"],
]);

/** How a game is drawn: as marks, discs or stones. */
export function lookOf(game) {
  return LOOKS.get(familyOf(game)) ?? "marks";
}

export function piece(side, { game, markers }) {
  const marker = markers?.[side === "X" ? 0 : 1];
  const face = marker ? html("span", {}, marker) : svg("svg", { viewBox: "0 0 1 1" }, glyph(side, 0, 0));
  return html("span", { class: `piece ${lookOf(game)} side-${side}`, "aria-hidden": true }, face);
}

/** A board as a picture, with the cells that differ from `earlier` picked out. */
export function thumbnail(board, earlier = board) {
  const rows = board.split("/");
  const width = rows[0].length;
  if (!rows.every((row) => row.length === width && /^[XO.]+$/.test(row))) {
    return html("pre", { class: "thumbnail" }, rows.join("\n"));
  }
  const cells = rows.flatMap((row, y) =>
    [...row].flatMap((mark, x) => {
      const fresh = mark !== earlier[y * (width + 1) + x];
      const tile = { x: x + 0.04, y: y + 0.04, width: 0.92, height: 0.92, rx: 0.16 };
      return [svg("rect", { ...tile, class: fresh ? "fresh" : "" }), mark !== "." && glyph(mark, x, y)];
    }),
  );
  const frame = { class: "thumbnail", viewBox: `0 0 ${width} ${rows.length}`, "aria-hidden": true };
  return svg("svg", frame, ...cells);
}

function glyph(side, x, y) {
  const style = `glyph side-${side}`;
  return side === "X"
    ? svg("path", { class: style, d: `M${x + 0.28} ${y + 0.28}l.44 .44m0 -.44l-.44 .44` })
    : svg("circle", { class: style, cx: x + 0.5, cy: y + 0.5, r: 0.24 });
}
