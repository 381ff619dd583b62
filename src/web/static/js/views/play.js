// A game against the engine, or between two people.

import { post } from "../common/api.js";
import { appearanceOf, playMenu } from "../common/appearances.js";
import { html, onPress, setEnabled } from "../common/dom.js";
import { resultOf, sideName, scoreLabel } from "../common/labels.js";
import { LatestTask } from "../common/latest-task.js";
import { advance, canUndo, isEnginesTurn, matchParams, openMatch, requestOf, undo } from "../common/match.js";
import { linkTo, positionParams, replaceRoute } from "../common/route.js";
import { Analysis } from "../widgets/analysis.js";
import { Board } from "../widgets/board.js";
import { OptionsForm } from "../widgets/options-form.js";
import { piece } from "../widgets/pieces.js";

const HINT_MS = 700;

export function openPlay(parts, params, viewClosed) {
  for (const [value, label] of playMenu()) {
    parts.games.append(html("label", {}, html("input", { type: "radio", name: "game", value }), label));
  }
  new PlayView(parts, viewClosed).open(params);
}

class PlayView {
  #parts;
  #board;
  #analysis;
  #options;
  #task;
  #match;

  constructor(parts, viewClosed) {
    this.#parts = parts;
    this.#board = new Board(parts.board, (move) => this.#task.run((signal) => this.#advance(move, signal)));
    this.#analysis = new Analysis(parts.analysis, this.#board, viewClosed);
    this.#options = new OptionsForm(parts.options, parts.strength, (changed) => this.#changeOptions(changed));
    this.#task = new LatestTask(viewClosed, (message) => this.#recover(message));
    onPress(parts.restart, () => this.open({ game: this.#match?.game, ...this.#options.read() }));
    onPress(parts.undo, () => this.#task.run(async (signal) => this.#show(await undo(this.#match, signal))));
    onPress(parts.hint, () => this.#task.run((signal) => this.#hint(signal)));
    onPress(parts.share, () => this.#share());
    parts.analyse.addEventListener("change", () => this.#analyse());
    for (const button of [parts.undo, parts.hint, parts.share]) setEnabled(button, false);
  }

  open(params) {
    this.#task.run(async (signal) => {
      this.#show(await openMatch(params, signal));
      this.#options.show(this.#match);
      if (isEnginesTurn(this.#match)) await this.#advance(undefined, signal);
    });
  }

  /** Another strength, seed or marker goes on from the same position. */
  #changeOptions(changed) {
    const options = this.#options.read();
    const goesOn = this.#match && !this.#match.over && !["game", "engine"].includes(changed);
    this.open({ game: this.#match?.game, ...options, ...(goesOn && positionParams(this.#match)) });
  }

  async #advance(move, signal) {
    this.#board.showPendingMove(move);
    this.#analyse();
    for (const button of [this.#parts.undo, this.#parts.hint]) setEnabled(button, false);
    if (this.#match.engine) this.#setStatus(this.#match.engine, "Plystorm is thinking…");
    try {
      this.#show(await advance(this.#match, move, signal));
    } catch (error) {
      // Another tab has moved in this game.
      if (error.code !== "conflict") throw error;
      this.#show(await openMatch(matchParams(this.#match), signal));
    }
  }

  async #hint(signal) {
    this.#setStatus(this.#match.to_move, "Looking for a good move…");
    const reply = await post("v1/analyze", { ...requestOf(this.#match), time_ms: HINT_MS }, signal);
    const value = scoreLabel(reply);
    const outlook = { win: `: it ${value.text}`, draw: ": it holds the draw", loss: ": it resists longest" };
    this.#board.showHint(reply.move);
    this.#setStatus(this.#match.to_move, `Try ${reply.move}${outlook[value.kind] ?? ""}`);
  }

  async #share() {
    const link = linkTo("play", positionParams(this.#match));
    try {
      await navigator.clipboard.writeText(location.origin + location.pathname + link);
      this.#setStatus(null, "The link to this position is copied");
    } catch {
      // Browsers keep the clipboard from a page that is not on HTTPS or localhost.
      this.#setStatus(null, html("a", { href: link }, "Copy this link to the position"));
    }
  }

  #show(match) {
    const yourTurn = !match.over && !isEnginesTurn(match);
    this.#match = match;
    this.#board.show(match, yourTurn);
    this.#analyse();
    setEnabled(this.#parts.undo, canUndo(match));
    setEnabled(this.#parts.hint, yourTurn);
    setEnabled(this.#parts.share, true);
    this.#parts.explore.href = linkTo("tree", { ...positionParams(match), depth: depthToExplore(match) });
    this.#setStatus(match.over ? match.winner : match.to_move, statusOf(match));
    replaceRoute("play", matchParams(match));
  }

  #analyse() {
    if (!this.#parts.analyse.checked) this.#analysis.pause("Turn this on to see what each move is worth, on the board.");
    else if (this.#board.playable) this.#analysis.start(this.#match);
    else this.#analysis.pause(this.#match?.over ? "The game is over." : "Waiting for the move…");
  }

  #recover(message) {
    if (this.#match) {
      this.#show(this.#match);
      this.#options.show(this.#match);
    }
    this.#setStatus(null, html("small", {}, message));
  }

  #setStatus(side, words) {
    this.#parts.status.replaceChildren(side ? piece(side, this.#match) : "", html("span", {}, words));
  }
}

function statusOf(match) {
  if (match.over) return resultOf(match);
  if (!match.engine) return `${sideName(match.to_move, match)} to move`;
  const answer = match.moves.slice(match.sides.lastIndexOf(match.to_move) + 1);
  return match.id && answer.length ? `Your move. Plystorm played ${answer.join(", ")}` : "Your move";
}

/** Only a small game can be searched to its end while someone waits. */
function depthToExplore(match) {
  return appearanceOf(match.game).explore_to_end ? null : match.legal_moves.length > 20 ? 2 : 4;
}
