// Says what minimax did at a node.

import { counted, scoreLabel, sideName } from "../common/labels.js";

/** The child whose score its parent took, if there is one. */
export function carriedChild(node) {
  const equal = node.children.filter((child) => child.score !== null && child.score === node.score);
  return equal.find((child) => child.best) ?? equal.find((child) => child.bound === node.bound) ?? equal[0];
}

export function nodeLabel(node, root) {
  return scoreLabel(node, root.game);
}

export function placeOf(path) {
  return path.length === 1 ? "At the top," : `After ${path.slice(1).map((each) => each.move).join(" ")},`;
}

/** `path` leads from the root to the node that is open. */
export function explain(path) {
  const [root, node] = [path[0], path.at(-1)];
  const [chooser, other, pick] = node.role === "max" ? ["MAX", "MIN", "highest"] : ["MIN", "MAX", "lowest"];
  const where = placeOf(path);
  if (node.cutoff) {
    return `${where} nothing was searched: another move had already settled the node above, so this one could not matter.`;
  }
  if (node.score === null) return `${where} the search had no value yet when it stopped.`;
  const fresh = node.fresh ? " This score is from a new search, not from the request." : "";
  if (!node.children.length) return `${where} ${whyLeaf(node, root)}${fresh}`;
  const carried = carriedChild(node);
  const cut = node.children.filter((child) => child.cutoff).length;
  const choice = `${where} ${chooser} takes the ${pick} score below${carried ? `, which ${carried.move} gives` : ""}.`;
  const kind = node.proved ? "It is proved." : `It is an estimate${root.depth ? ` at depth ${root.depth}` : ""}.`;
  if (!cut) return `${choice} ${kind}${fresh}`;
  const why = path.length === 1 ? "That settles what was asked" : `That is enough for ${other} to go elsewhere`;
  return `${choice} ${kind} ${why}, so ${counted(cut, "move")} went unsearched.${fresh}`;
}

export function whyLeaf(node, root) {
  if (node.leaf === "over") return `the game is over: ${node.winner ? `${sideName(node.winner, root)} has won` : "it is a draw"}.`;
  if (node.leaf === "depth") return `the look-ahead of ${root.depth} is used up, so the score is the heuristic's estimate.`;
  const source = node.proved ? "The score is proved by the search below it." : "The score is the search's estimate.";
  if (node.leaf === "time") return `there was no time to lay out the moves. ${source}`;
  return `the game goes on, but no more levels are shown. ${source}`;
}
