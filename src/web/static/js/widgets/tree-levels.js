// Draws a tree as rows: each holds the children of the node that is open in the row above.

import { html, svg } from "../common/dom.js";
import { scoreLabel } from "../common/labels.js";
import { thumbnail } from "./pieces.js";
import { carriedChild } from "./tree-caption.js";

const ROLES = { max: ["▲ MAX", "takes the highest"], min: ["▼ MIN", "takes the lowest"] };

export class TreeLevels {
  #element;
  #onOpen;
  #rows = [];
  #toTheEnd = false;

  /** `onOpen` gets the nodes from the root to the one that was opened. */
  constructor(element, viewClosed, onOpen) {
    this.#element = element;
    this.#onOpen = onOpen;
    addEventListener("resize", () => this.#arrange(), { signal: viewClosed });
  }

  clear() {
    this.#rows = [];
    this.#element.replaceChildren();
  }

  /** In a search to the end of the game, a score of 0 is a draw. */
  show(root, title, { toTheEnd = false } = {}) {
    this.#toTheEnd = toTheEnd;
    this.clear();
    this.#addRow([], [root], title);
    this.#open([root]);
  }

  #open(path) {
    const node = path.at(-1);
    for (const row of this.#rows.splice(path.length)) row.element.remove();
    const row = this.#rows.at(-1);
    row.buttons.forEach((button, at) => (button.ariaExpanded = String(row.nodes[at] === node)));
    if (node.children.length) this.#addRow(path, node.children);
    this.#arrange();
    this.#onOpen(path);
  }

  #addRow(path, nodes, title) {
    const parent = path.at(-1);
    const carried = parent && carriedChild(parent);
    const buttons = nodes.map((node) => this.#button(node, path, node === carried, title));
    const edges = svg("svg", { class: "edges", "aria-hidden": true });
    const strip = html("div", { class: "nodes", scroll: () => this.#connect() }, ...buttons);
    // After an extra turn, a node has its parent's role.
    const usual = nodes.find((node) => node.role !== parent?.role) ?? nodes[0];
    const [role, rule] = ROLES[usual.role];
    const label = html("p", { class: "role" }, html("b", {}, role), html("span", {}, rule));
    const element = html("section", { class: `level ${usual.role}` }, parent && edges, label, strip);
    this.#rows.push({ element, edges, strip, buttons, nodes, carried });
    this.#element.append(element);
    if (carried) strip.scrollLeft = centreOf(buttons[nodes.indexOf(carried)]) - centreOf(strip);
  }

  #button(node, path, carried, title) {
    const { kind, text } = scoreLabel({ ...node, outcome: this.#toTheEnd && node.score === 0 ? "draw" : null });
    return html(
      "button",
      {
        class: `node ${node.best ? "best" : ""} ${node.cutoff ? "cutoff" : ""}`,
        "aria-expanded": false,
        click: () => this.#open([...path, node]),
      },
      html("b", {}, node.move ?? title, node.best && node.move && " ★", carried && " ↑"),
      node.role === path.at(-1)?.role && html("small", {}, `${ROLES[node.role][0]} again`),
      thumbnail(node.board, { earlier: path.at(-1)?.board }),
      html("span", { class: `chip ${kind}` }, node.cutoff ? "✂ cut off" : text),
    );
  }

  /** Slides each row under its parent, as far as there is room. */
  #arrange() {
    this.#rows.forEach(({ strip, buttons }, depth) => {
      const room = strip.getBoundingClientRect();
      const width = buttons.at(-1).getBoundingClientRect().right - buttons[0].getBoundingClientRect().left;
      const centre = depth ? this.#openCentre(depth - 1) - room.left : room.width / 2;
      const slack = room.width - width - 2 * parseFloat(getComputedStyle(strip).paddingLeft);
      buttons[0].style.marginLeft = `${Math.max(0, Math.min(centre - room.width / 2 + slack / 2, slack))}px`;
    });
    this.#connect();
  }

  #connect() {
    this.#rows.slice(1).forEach(({ edges, buttons, nodes, carried }, above) => {
      const { left, width, height } = edges.getBoundingClientRect();
      const from = this.#openCentre(above) - left;
      const paths = nodes.flatMap((node, at) => {
        const to = centreOf(buttons[at]) - left;
        if (Math.abs(to - width / 2) > width && node !== carried) return [];
        const style = node === carried ? "carried" : node.cutoff ? "cutoff" : "";
        return svg("path", { class: style, d: `M${from} 0C${from} ${height} ${to} 0 ${to} ${height}` });
      });
      edges.replaceChildren(...paths, ...paths.filter((path) => path.matches(".carried")));
    });
  }

  #openCentre(depth) {
    return centreOf(this.#rows[depth].buttons.find((button) => button.ariaExpanded === "true"));
  }
}

function centreOf(element) {
  const { left, width } = element.getBoundingClientRect();
  return left + width / 2;
}
