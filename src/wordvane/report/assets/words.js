// The words and their vectors: finding what was typed, and searching by cosine.

class Vocabulary {
  constructor(words, labels) {
    this.words = words;
    this.labels = words.map((word, row) => labels[row] ?? word);
    this.folded = words.map(Vocabulary.fold);
    this.exact = new Map();
    this.loose = new Map();
    // Backwards, so that the commonest of several spellings has the last word.
    for (let row = words.length - 1; row >= 0; row--) {
      this.exact.set(words[row], row);
      this.loose.set(this.folded[row], row);
    }
  }

  static fold(word) {
    return word.trim().normalize("NFC").toLowerCase().replace(/[’‘]/g, "'").replace(/\s+/g, "_");
  }

  /** The row of the exact word, or else of one that differs in case or spacing only. */
  find(typed) {
    const { exact, loose } = this;
    return exact.get(typed) ?? exact.get(typed.trim()) ?? loose.get(Vocabulary.fold(typed));
  }

  /** The commonest words that begin with as much as possible of what was typed. */
  completions(typed, most) {
    const folded = Vocabulary.fold(typed).slice(0, 40);
    for (let size = folded.length; size >= Math.max(1, folded.length / 2); size--) {
      const start = folded.slice(0, size);
      const rows = [];
      for (let row = 0; row < this.words.length && rows.length < most; row++) {
        if (this.folded[row].startsWith(start)) rows.push(row);
      }
      if (rows.length) return rows;
    }
    return [];
  }
}

class Space {
  /** `packed` is base 64 of little-endian 16-bit integers, with `dim` for each word. */
  constructor(packed, dim) {
    const bytes = atob(packed);
    const units = new Float32Array(bytes.length / 2);
    for (let first = 0; first < units.length; first += dim) {
      let squares = 0;
      for (let i = first; i < first + dim; i++) {
        units[i] = (bytes.charCodeAt(2 * i) << 16 | bytes.charCodeAt(2 * i + 1) << 24) >> 16;
        squares += units[i] * units[i];
      }
      const length = Math.sqrt(squares) || 1;
      for (let i = first; i < first + dim; i++) units[i] /= length;
    }
    Object.assign(this, { units, dim });
  }

  /** The best rows for a sum of [row, sign] terms, other than theirs, as [row, cosine]. */
  nearest(terms, most) {
    const { units, dim } = this;
    const query = new Float64Array(dim);
    for (const [row, sign] of terms) {
      for (let j = 0; j < dim; j++) query[j] += sign * units[row * dim + j];
    }
    const length = Math.hypot(...query) || 1;
    const best = [];
    for (let row = 0, first = 0; first < units.length; row++, first += dim) {
      let cosine = 0;
      for (let j = 0; j < dim; j++) cosine += query[j] * units[first + j];
      cosine /= length;
      if (best.length === most && cosine <= best[most - 1][1]) continue;
      if (terms.some(([own]) => own === row)) continue;
      best.push([row, cosine]);
      best.sort((a, b) => b[1] - a[1]).splice(most);
    }
    return best;
  }
}
