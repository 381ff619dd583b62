// The terms of a game: the engine's side, its level and seed, and the markers.
// A link and the form both spell them as text, in `engine`, `level`, `seed`, `x` and `o`.

export const USUAL_TERMS = { engine: "O", level: 6, seed: null, markers: null };

const READERS = {
  engine({ engine }) {
    if (!engine) return undefined;
    if (!["X", "O", "none"].includes(engine)) throw new RangeError("The engine's side must be X, O or none.");
    return engine === "none" ? null : engine;
  },
  level({ level }) {
    if (!level) return undefined;
    if (!/^([1-9]|10)$/.test(level)) throw new RangeError("The level must be from 1 to 10.");
    return Number(level);
  },
  seed({ seed }) {
    if (!seed?.trim()) return undefined;
    const fits = /^-?\d+$/.test(seed.trim()) && BigInt(seed) >= -(2n ** 63n) && BigInt(seed) < 2n ** 64n;
    if (!fits) throw new RangeError("The seed must be a whole number that fits in 64 bits.");
    return String(BigInt(seed));
  },
  markers({ x, o }) {
    const markers = [x?.trim() || "X", o?.trim() || "O"];
    if (markers[0] === markers[1]) throw new RangeError("The two markers must differ.");
    if (!markers.every((each) => /[^-._/|,;\s]/.test(each) && [...each].length <= 32)) {
      throw new RangeError("A marker needs a letter, a digit or a picture, and has 32 characters at most.");
    }
    return markers[0] === "X" && markers[1] === "O" ? null : markers;
  },
};

/** The terms that are given and sound, and what is wrong with each of the others. */
export function readTerms(text) {
  const [terms, problems] = [{}, {}];
  for (const [name, read] of Object.entries(READERS)) {
    try {
      const value = read(text);
      if (value !== undefined) terms[name] = value;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      problems[name] = error.message;
    }
  }
  return { terms, problems };
}

export function spellTerms({ engine, level, seed, markers }) {
  return { engine: engine ?? "none", level, seed, x: markers?.[0], o: markers?.[1] };
}

export function termsOf({ engine, level, seed, markers }) {
  return { engine, level, seed, markers };
}
