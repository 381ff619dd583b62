// A message that floats over any view, so that it is seen wherever the page is scrolled to.

const SHOWN_MS = 6000;
const FAILURE_SHOWN_MS = 20_000;

let timer;

/** A link stays until the next notice. */
export function notify(words, { failed = false } = {}) {
  const element = document.getElementById("notice");
  element.replaceChildren(words);
  element.classList.toggle("failed", failed);
  clearTimeout(timer);
  if (typeof words === "string") timer = setTimeout(() => element.replaceChildren(), failed ? FAILURE_SHOWN_MS : SHOWN_MS);
}

export function notifyFailure(words) {
  notify(words, { failed: true });
}
