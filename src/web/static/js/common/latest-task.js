// Runs one asynchronous task at a time: starting another aborts the one before.

import { ApiError, sentenceOf } from "./api.js";

export class LatestTask {
  #current = new AbortController();
  #onError;

  /** It ends when `viewClosed` aborts. `onError` gets a sentence to show. */
  constructor(viewClosed, onError) {
    this.#onError = onError;
    viewClosed.addEventListener("abort", () => this.stop());
  }

  async run(work) {
    this.stop();
    const { signal } = (this.#current = new AbortController());
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      this.#onError(sentenceOf(error));
    }
  }

  stop() {
    this.#current.abort();
  }
}
