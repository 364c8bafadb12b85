// The words that the page knows, and finding one as it was typed.

class Vocabulary {
  constructor({ words, labels, tokenizer }) {
    this.words = words;
    this.tokenizer = tokenizer.rule === "words" ? tokenizer : null;
    this.labels = words.map((word, row) => labels[row] ?? word);
    this.folded = words.map(fold);
    this.exact = new Map();
    this.loose = new Map();
    // Backwards, so that the commonest of several spellings has the last word.
    for (let row = words.length - 1; row >= 0; row--) {
      this.exact.set(words[row], row);
      this.loose.set(this.folded[row], row);
    }
  }

  /** The row that the command would use, or else one that differs in case or spacing only. */
  find(typed) {
    if (!typed) return undefined;
    const { exact, loose, tokenizer } = this;
    const token = tokenizer && tokenized(typed, tokenizer) || typed.trim();
    const row = exact.get(typed) ?? exact.get(typed.normalize("NFC")) ?? exact.get(token);
    // Where the model was told to keep case, another case is another word, and is only suggested.
    return tokenizer?.keep_case ? row : row ?? loose.get(fold(typed)) ?? loose.get(fold(token));
  }

  /** The rows that a word which is not found may have meant. */
  suggestions(typed, most) {
    return likelyRows(this.tokenizer && tokenized(typed, this.tokenizer) || typed, this.folded, most);
  }
}
