// The game being played. The server stores it from its first move, so merely opening it stores nothing.

import { gamePath, get, post } from "./api.js";
import { otherSide } from "./labels.js";
import { positionParams } from "./route.js";

const DEFAULT_LEVEL = 6;
const THINKING_MS = 600;

/** A stored game by its `id`, or else a position with the options on which to play it. */
export async function openMatch({ id, game, board, to_move, moves, engine, level, seed, x, o }, signal) {
  if (id) return get(gamePath(id), {}, signal);
  const position = await get("v1/position", { game, board, to_move, moves }, signal);
  const named = ["X", "O"].includes(engine) ? engine : otherSide(position.to_move);
  return {
    ...position,
    engine: engine === "none" ? null : named,
    level: Number(level) || DEFAULT_LEVEL,
    seed: seed || null,
    markers: x || o ? [x || "X", o || "O"] : null,
  };
}

/** What `openMatch` takes to give this match again. */
export function matchParams(match) {
  return match.id ? { id: match.id } : { ...positionParams(match), ...optionsOf(match), seed: match.seed };
}

export function optionsOf({ engine, level, markers }) {
  return { engine: engine ?? "none", level, x: markers?.[0], o: markers?.[1] };
}

export function requestOf({ game, start, first, moves }) {
  return { game, board: start, to_move: first, moves };
}

export function isEnginesTurn(match) {
  return !match.over && match.to_move === match.engine;
}

export function canUndo(match) {
  return lastOwnPly(match) >= 0;
}

/** The match after a person's move, if one is given, and the engine's. */
export function advance(match, move, signal) {
  if (match.id) return post(gamePath(match.id, "moves"), { move, ply: match.ply }, signal);
  const { engine, level, seed, markers } = match;
  const moves = move === undefined ? match.moves : [...match.moves, move];
  const options = { engine, level, seed, markers, time_ms: THINKING_MS };
  return post("v1/games", { ...requestOf(match), moves, ...options }, signal);
}

export function undo(match, signal) {
  if (match.id) return post(gamePath(match.id, "undo"), {}, signal);
  return openMatch(matchParams({ ...match, moves: match.moves.slice(0, lastOwnPly(match)) }), signal);
}

function lastOwnPly({ sides, engine }) {
  return sides.findLastIndex((side) => side !== engine);
}
