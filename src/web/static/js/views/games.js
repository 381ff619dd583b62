// The list of stored games.

import { ApiError, gamePath, get, parseJson, post, remove } from "../common/api.js";
import { html, onPress } from "../common/dom.js";
import { counted, gameTitle, resultOf, sideName } from "../common/labels.js";
import { LatestTask } from "../common/latest-task.js";
import { recall, remember } from "../common/memory.js";
import { notifyFailure } from "../common/notice.js";
import { linkTo } from "../common/route.js";
import { pieceStyleOf, thumbnail } from "../widgets/pieces.js";

const PAGE = 12;
const MAX_FILE_BYTES = 4_000_000;

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function openGames(parts, _params, viewClosed) {
  const setStatus = (words) => (parts.status.textContent = words);
  const task = () => new LatestTask(viewClosed, notifyFailure);
  const paging = task();
  const place = recall("games") ?? { count: PAGE, scroll: 0 };
  const notePlace = () => remember("games", { count: parts.list.children.length, scroll: scrollY });
  let before = null;

  async function showMore(signal) {
    const page = await get("v1/games", { limit: PAGE, before }, signal);
    parts.list.append(...page.games.map((game) => listItem(game, discard)));
    before = page.next;
    parts.more.hidden = before === null;
    setStatus(parts.list.children.length ? "" : "No games yet. Each is stored from its first move.");
  }

  async function showAsLeft(signal) {
    do await showMore(signal);
    while (before !== null && parts.list.children.length < place.count);
    scrollTo(0, place.scroll);
  }

  function discard(game, item) {
    if (!confirm(`Delete this game of ${gameTitle(game.game)}?`)) return;
    new LatestTask(viewClosed, (words) => notifyFailure(`The game was not deleted. ${words}`)).run(async (signal) => {
      await remove(gamePath(game.id), signal);
      if (recall("play")?.id === game.id) remember("play", null);
      item.remove();
      parts.heading.focus({ preventScroll: true });
      setStatus("The game is deleted.");
    });
  }

  async function importFiles(signal) {
    const files = [...parts.import.files];
    parts.import.value = "";
    const exports = (await Promise.all(files.map(exportsIn))).flat();
    const imported = [];
    try {
      for (const each of exports) {
        imported.push(await post("v1/games", each, signal));
        parts.list.prepend(listItem(imported.at(-1), discard));
      }
    } finally {
      setStatus(`Imported ${counted(imported.length, "game")}.`);
    }
  }

  onPress(parts.more, () => paging.run(showMore));
  parts.import.addEventListener("change", () => task().run(importFiles));
  // Any way of leaving the list begins with one of these, while the page is still scrolled.
  for (const event of ["click", "pagehide"]) addEventListener(event, notePlace, { signal: viewClosed, capture: true });
  paging.run(showAsLeft);
}

/** A file is one export, perhaps indented, or an export a line. */
async function exportsIn(file) {
  const refusal = new ApiError({ code: "bad_message", message: `the file ${file.name} is not an exported game` });
  if (file.size > MAX_FILE_BYTES) throw refusal;
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]]).decode(bytes);
  try {
    const games = parseJson(`[${text.trim().replace(/\}\s*[\r\n]\s*\{/g, "},{")}]`).flat();
    if (games.length && games.every((each) => each?.moves)) return games;
  } catch {
    throw refusal;
  }
  throw refusal;
}

function listItem(game, discard) {
  const { id } = game;
  const hotseat = game.markers ? `${sideName("X", game)} against ${sideName("O", game)}` : "Hotseat";
  const players = game.engine ? `Against level ${game.level}` : hotseat;
  const item = html(
    "li",
    { class: "card" },
    thumbnail(game.board, { look: pieceStyleOf(game.game) }),
    html(
      "div",
      {},
      html("h2", {}, gameTitle(game.game)),
      html("p", {}, html("b", {}, game.over ? resultOf(game) : "In play"), ` · ${counted(game.moves.length, "move")}`),
      html("p", { class: "muted" }, players),
      html("p", { class: "muted" }, dates.format(new Date(game.created))),
    ),
    html(
      "footer",
      {},
      html("a", { class: "button", href: linkTo("replay", { id }) }, "Replay"),
      !game.over && html("a", { class: "button", href: linkTo("play", { id }) }, "Resume"),
      html("a", { class: "button", href: gamePath(id, "export") }, "Export"),
      html("button", { click: () => discard(game, item) }, "Delete"),
    ),
  );
  return item;
}
