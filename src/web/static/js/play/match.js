// The game being played, and the only code that changes it.
//
// The server stores a game from its first move, and from then on has the last word: each change
// names the moves that it was meant for, and after any failure the game is fetched again. Changes
// run one after another, and none is ever aborted, not even by leaving the view.

import { ApiError, gamePath, get, patch, post, sentenceOf } from "../common/api.js";
import { otherSide } from "../common/labels.js";
import { positionParams, requestOf } from "../common/route.js";
import { USUAL_TERMS, termsOf } from "./terms.js";

const THINKING_MS = 600;
const RETRY_MS = 1000;

let queue = Promise.resolve();

export class Match {
  /** A position with its terms, and with an `id` once it is stored. */
  state = null;
  /** A person's move that the server has yet to confirm. */
  pendingMove;
  #changes = 0;
  #locks = 0;
  #nextId = newId();
  #listener;
  #viewClosed;

  /** `listener.changed()` follows every change, and `listener.failed(sentence)` every failure. */
  constructor(listener, viewClosed) {
    [this.#listener, this.#viewClosed] = [listener, viewClosed];
  }

  /** Whether the position is about to change. */
  get locked() {
    return this.#locks > 0;
  }

  get settled() {
    return this.#changes === 0;
  }

  get isEnginesTurn() {
    return Boolean(this.state) && !this.state.over && this.state.to_move === this.state.engine;
  }

  get playable() {
    return Boolean(this.state) && !this.locked && !this.state.over && !this.isEnginesTurn;
  }

  get canUndo() {
    return Boolean(this.state) && !this.locked && lastOwnPly(this.state) >= 0;
  }

  /** A stored game by its `id`, or else a position. By default the engine moves second. */
  open({ id, game, board, to_move, moves }, terms) {
    this.#change(true, async () => {
      if (id) return get(gamePath(id));
      const position = await get("v1/position", { game, board, to_move, moves });
      this.#nextId = newId();
      return { ...position, ...USUAL_TERMS, engine: otherSide(position.to_move), ...terms };
    });
  }

  move(move) {
    if (!this.playable) return;
    const seen = this.state.moves;
    this.pendingMove = move;
    this.#change(true, () => {
      const { id, moves } = this.state;
      if (id) return post(gamePath(id, "moves"), { move, ply: seen.length, seen });
      return this.#store([...moves, move]);
    });
  }

  undo() {
    if (!this.canUndo) return;
    const seen = this.state.moves;
    this.#change(true, async () => {
      const { state } = this;
      if (state.id) return post(gamePath(state.id, "undo"), { seen });
      const earlier = { ...state, moves: seen.slice(0, lastOwnPly(state)) };
      return { ...state, ...(await get("v1/position", positionParams(earlier))) };
    });
  }

  /** A finished game keeps the terms on which it was played, but for its markers. */
  setTerms(terms) {
    this.#change("engine" in terms, async () => {
      const { state } = this;
      if (!state || (state.over && !("markers" in terms))) return state;
      return state.id ? patch(gamePath(state.id), { ...terms, seen: state.moves }) : { ...state, ...terms };
    });
  }

  /** For a tab that comes back into sight, since another may have moved. */
  refresh() {
    if (this.state?.id && this.settled) this.#change(false, () => this.#fetched());
  }

  #change(locks, work) {
    this.#changes += 1;
    this.#locks += locks;
    this.#listener.changed();
    const step = async () => {
      const succeeded = await this.#attempt(work);
      if (locks) this.pendingMove = undefined;
      if (!succeeded) await this.#catchUp();
      await this.#letEngineOpen();
      this.#changes -= 1;
      this.#locks -= locks;
      this.#listener.changed();
    };
    queue = queue.then(step, step);
  }

  async #attempt(work, { quietly = false } = {}) {
    try {
      this.state = await work();
      return true;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const elsewhere = "The game has changed in another tab, so that was not done. This is how it stands now.";
      if (!quietly) this.#listener.failed(error.code === "conflict" ? elsewhere : sentenceOf(error));
      return false;
    }
  }

  /** A request that failed may still have been carried out, with only its answer lost. */
  async #catchUp() {
    this.#listener.changed();
    while (this.state && !this.#viewClosed.aborted) {
      if (await this.#attempt(() => this.#fetched(), { quietly: true })) return;
      await pause();
    }
  }

  /** Only a game that is not stored yet can rest at the engine's turn. */
  async #letEngineOpen() {
    while (this.isEnginesTurn && !this.state.id && !this.#viewClosed.aborted) {
      this.#listener.changed();
      if (await this.#attempt(() => this.#store(this.state.moves))) return;
      await pause();
      await this.#catchUp();
      if (this.#changes > 1) return;
    }
  }

  /** A game that was deleted elsewhere stays on the board, and its next move stores it again. */
  async #fetched() {
    try {
      return await get(gamePath(this.state.id ?? this.#nextId));
    } catch (error) {
      if (error.code !== "unknown_id") throw error;
      return { ...this.state, id: undefined };
    }
  }

  #store(moves) {
    const meta = { ...termsOf(this.state), time_ms: THINKING_MS };
    return post("v1/games", { ...requestOf(this.state), moves, id: this.#nextId, meta });
  }
}

function lastOwnPly({ sides, engine }) {
  return sides.findLastIndex((side) => side !== engine);
}

function newId() {
  return [...crypto.getRandomValues(new Uint8Array(6))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function pause() {
  return new Promise((resolve) => setTimeout(resolve, RETRY_MS));
}
