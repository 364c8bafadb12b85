// From what a person typed to the key that it stands for, or to those that it may have meant.

/** The same for spellings that differ only in case, width, spacing or the kind of apostrophe. */
function fold(word) {
  return word.trim().normalize("NFKC").toLowerCase().replace(/[’‘]/g, "'").replace(/\s+/g, "_");
}

// The rule "words" of text/words.py, as far as a typed word needs it. A test compares the two.
const RUN = String.raw`[\p{L}\p{N}\p{Co}][\p{L}\p{N}\p{Co}\p{M}]*`;
const PARTING = String.raw`[\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Terminal_Punctuation}"<>|…]`;
const INNER = String.raw`(?!${PARTING})[\p{P}\p{Sm}\p{Sc}\p{Sk}]|-(?!-)|\.(?!\.)|[:\u05be\u200c\u200d]`
  + String.raw`|,(?=\d)|"(?=[א-ת])`;
const WORD = `${RUN}(?:(?:${INNER})+${RUN})*`;
const SYMBOLS = [
  String.raw`(?:https?:/{2}|www\.)[^\s\p{Ps}\p{Pe}\p{Pi}\p{Pf}<>"|…—]*${RUN}`,
  String.raw`\p{L}#(?![\p{L}\p{N}])`,
  String.raw`${WORD}(?:\+\+)?`,
  String.raw`[#@](?=[\d_]*\p{L})_*${WORD}`,
  String.raw`\.(?:net|Net|NET)(?![\p{L}\p{N}])`,
  String.raw`(?![©®™])[\p{Extended_Pictographic}\p{Regional_Indicator}]`
    + String.raw`(?:[\ufe0f\p{Emoji_Modifier}\p{Regional_Indicator}]|\u200d.)*`,
].join("|");
const INVISIBLE = /[\xad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g;

/** A word or phrase as the model's tokenizer would have spelled it. */
function tokenized(typed, { keep_case: keepCase, symbols, language }) {
  let text = typed.replace(INVISIBLE, "").replace(/[’‘]/g, "'").replace(/[\u2010\u2011]/g, "-");
  text = text.replace(/[ﬀ-ﬆĳĲſ]/g, (ligature) => ligature.normalize("NFKC"));
  if (!keepCase) text = text.toLocaleLowerCase(language || "en").replaceAll("i\u0307", "i");
  const words = text.normalize("NFC").match(new RegExp(symbols ? SYMBOLS : WORD, "gu"));
  return (words ?? []).join("_");
}

// A place has one way to swap or omit a letter but many to add or change one, so those cost less.
const SWAP_COST = 0.75, OMISSION_COST = 0.875, COMPLETION_COST = 1.5;
const LONGEST_TYPED = 60;

/** A function that gives a word's Damerau-Levenshtein distance from `typed`, if up to `most`. */
function distanceFrom(typed, most) {
  let [older, above, row] = [0, 1, 2].map(() => new Float32Array(typed.length + 1));
  return (word) => {
    if (Math.abs(word.length - typed.length) > most) return Infinity;
    for (let j = 0; j <= typed.length; j++) row[j] = j;
    for (let i = 1; i <= word.length; i++) {
      [older, above, row] = [above, row, older];
      let least = row[0] = i * OMISSION_COST;
      for (let j = 1; j <= typed.length; j++) {
        const changed = word[i - 1] === typed[j - 1] ? 0 : 1;
        row[j] = Math.min(above[j] + OMISSION_COST, row[j - 1] + 1, above[j - 1] + changed);
        const swapped = word[i - 1] === typed[j - 2] && word[i - 2] === typed[j - 1];
        if (swapped) row[j] = Math.min(row[j], older[j - 2] + SWAP_COST);
        least = Math.min(least, row[j]);
      }
      if (least > most) return Infinity;
    }
    return row[typed.length] <= most ? row[typed.length] : Infinity;
  };
}

/** The rows of the `folded` words that `typed` may be a slip for, or begin; likeliest first. */
function likelyRows(typed, folded, most) {
  const start = fold(typed).slice(0, LONGEST_TYPED), found = [];
  const distance = distanceFrom(start, start.length > 4 ? 2 : 1);
  folded.forEach((word, row) => {
    const cost = Math.min(distance(word), word.startsWith(start) ? COMPLETION_COST : Infinity);
    if (cost < Infinity) found.push({ row, cost });
  });
  return found.sort((a, b) => a.cost - b.cost).slice(0, most).map(({ row }) => row);
}
