// The tree explorer: fetches the tree of a position, or of an earlier request.

import { get, post } from "../common/api.js";
import { treeMenu } from "../common/appearances.js";
import { html, onPress, setEnabled } from "../common/dom.js";
import { gameTitle } from "../common/labels.js";
import { LatestTask } from "../common/latest-task.js";
import { linkTo, replaceRoute, requestOf } from "../common/route.js";
import { explain } from "../tree/caption.js";
import { TreeLevels } from "../tree/levels.js";
import { Steps } from "../tree/steps.js";

// Small enough to see to its end, and it has wins, losses, draws and cutoffs.
const EXAMPLE = { game: "tictactoe", moves: "b2 b1 a1 c3" };
const MAX_LEVELS = 6;
const MAX_NODES = 20_000;
const MAX_NODES_IN_STEPS = 4000;
const SEARCH_MS = 2000;

export function openTree(parts, params, viewClosed) {
  const setStatus = (words) => (parts.status.textContent = words);
  const task = new LatestTask(viewClosed, setStatus);
  const levels = new TreeLevels(parts.levels, viewClosed, showCaption);
  let asked;
  let steps;

  function showCaption(path) {
    const [root, node] = [path[0], path.at(-1)];
    setStatus(explain(path));
    const moves = [asked.moves ?? "", ...path.slice(1).map((each) => each.move)].join(" ").trim();
    const start = asked.id ? { game: root.game, board: node.board, to_move: node.to_move } : { ...asked, moves };
    parts.deeper.hidden = path.length === 1 || node.leaf === "over";
    parts.deeper.href = linkTo("tree", start);
  }

  function open(wanted) {
    asked = wanted;
    replaceRoute("tree", asked);
    levels.clear();
    for (const part of [parts.deeper, parts.teach, parts.stepper]) part.hidden = true;
    const problem = problemWith(asked);
    setStatus(problem ?? "Searching…");
    if (problem) return task.stop();
    task.run(async (signal) => {
      const root = await (asked.id ? storedTree(asked.id, signal) : searchedTree(asked, signal));
      const reach = root.depth === null ? "" : `, depth ${root.depth}`;
      if (!asked.id) fillIn(parts.position, (asked = { ...asked, game: root.game }));
      levels.show(root, (asked.id ? `Request ${asked.id}` : `${root.to_move} to move`) + reach);
      parts.teach.hidden = Boolean(asked.id || asked.step) || !root.children.length;
      if (asked.step) startSteps(root);
    });
  }

  function startSteps(root) {
    if (root.minimax_nodes === null) return setStatus("This search is too large to step through. Look fewer plies ahead.");
    steps = new Steps(root);
    parts.step.max = steps.length;
    parts.stepper.hidden = false;
    goTo(Number(asked.step));
  }

  function goTo(wanted) {
    const number = Math.max(1, Math.min(wanted, steps.length));
    const { path, words, stateOf, tally } = steps.at(number - 1);
    levels.showStep(path, stateOf);
    setStatus(words);
    parts.tally.textContent = tally;
    parts.step.value = number;
    parts.deeper.hidden = true;
    setEnabled(parts.back, number > 1);
    setEnabled(parts.forward, number < steps.length);
    replaceRoute("tree", { ...asked, step: number });
  }

  function openForm(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget));
    // A link may have given a board, for which the form has no field.
    const start = fields.game && fields.game === asked.game && { board: asked.board, to_move: asked.to_move };
    open({ ...start, ...fields });
  }

  parts.request.addEventListener("submit", openForm);
  parts.position.addEventListener("submit", openForm);
  parts.position.addEventListener("change", ({ target }) => {
    if (target.name === "game") parts.position.elements.moves.value = "";
    if (target.tagName === "SELECT") parts.position.requestSubmit();
  });
  onPress(parts.teach, () => open({ ...asked, method: null, step: 1 }));
  onPress(parts.leave, () => open({ ...asked, step: null }));
  onPress(parts.back, () => goTo(Number(parts.step.value) - 1));
  onPress(parts.forward, () => goTo(Number(parts.step.value) + 1));
  parts.step.addEventListener("input", () => goTo(Number(parts.step.value)));

  parts.position.elements.game.append(...treeMenu().map(([value, label]) => html("option", { value }, label)));
  const first = Object.keys(params).length ? params : EXAMPLE;
  if (!problemWith(first)) fillIn(parts.position, first);
  fillIn(parts.request, first);
  open(first);
}

function problemWith({ depth, method, step }) {
  if (depth && !/^[1-9]\d{0,2}$/.test(depth)) return "This link's depth is not a number of plies.";
  if (method && method !== "minimax") return "This link's method is not known. It may be minimax, or left out.";
  return step && !/^\d+$/.test(step) ? "This link's step is not a number." : null;
}

function fillIn(form, params) {
  for (const field of form.querySelectorAll("[name]")) {
    const value = params[field.name] ?? "";
    if (!value && field.name === "game") continue;
    if (field.options && ![...field.options].some((option) => option.value === value)) {
      field.append(html("option", { value }, field.name === "game" ? gameTitle(value) : `${value} plies`));
    }
    field.value = value;
  }
}

async function searchedTree({ game, board, to_move, moves, depth, method, step }, signal) {
  const position = await get("v1/position", { game, board, to_move, moves }, signal);
  const width = Math.max(position.legal_moves.length, 2);
  const fitting = Math.floor(Math.log(step ? MAX_NODES_IN_STEPS : MAX_NODES) / Math.log(width));
  const query = `levels=${Math.max(1, Math.min(fitting, MAX_LEVELS))}&textbook=${Boolean(step)}`;
  const full_tree = method === "minimax" && !step;
  // With no depth, it solves what it can in the time, and else shows the deepest finished depth.
  return post(`v1/tree?${query}`, { ...requestOf(position), depth: depth || null, full_tree, time_ms: SEARCH_MS }, signal);
}

/** The game is not known beforehand, and so neither is how many levels the server will give. */
async function storedTree(id, signal, levels = MAX_LEVELS) {
  try {
    return await get("v1/tree", { id, levels }, signal);
  } catch (error) {
    if (error.code !== "over_limit" || levels === 1) throw error;
    return storedTree(id, signal, levels - 1);
  }
}
