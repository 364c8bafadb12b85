// One model's vectors, searched by cosine.

const BASE_64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

class Space {
  /** `vectors` has `dim` numbers for each word: each is `digits` of base 64, less half their range. */
  constructor({ vectors, dim, digits }) {
    const values = new Uint8Array(128), half = 64 ** digits / 2;
    [...BASE_64].forEach((digit, value) => { values[digit.charCodeAt(0)] = value; });
    const units = new Float32Array(vectors.length / digits);
    for (let first = 0, at = 0; first < units.length; first += dim) {
      let squares = 0;
      for (let i = first; i < first + dim; i++) {
        let number = 0;
        for (let d = 0; d < digits; d++) number = 64 * number + values[vectors.charCodeAt(at++)];
        units[i] = number - half;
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
