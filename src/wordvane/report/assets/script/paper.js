// Room for labels in one frame of a map, kept as a grid of cells that are free or taken.

const CELL = 4;
const SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, 1], [1, 1], [-1, -1]];

const around = ([x, y], reach) => [x - reach, y - reach, x + reach, y + reach];

class Paper {
  /** `widths` keeps the measured texts from one frame to the next. */
  constructor(pen, width, height, family, widths) {
    Object.assign(this, { pen, width, height, family, widths });
    this.columns = Math.ceil(width / CELL) + 1;
    this.cells = new Uint8Array(this.columns * (Math.ceil(height / CELL) + 1));
  }

  /** Call `visit` with the cells of each row of a box, until it returns true. */
  some([left, top, right, bottom], visit) {
    const cell = (at, size) => Math.floor(Math.min(Math.max(at, 0), size) / CELL);
    const first = cell(left, this.width), end = cell(right, this.width) + 1;
    for (let y = cell(top, this.height), last = cell(bottom, this.height); y <= last; y++) {
      if (visit(y * this.columns + first, y * this.columns + end)) return true;
    }
    return false;
  }

  take(box) {
    this.some(box, (first, end) => !this.cells.fill(1, first, end));
  }

  isFree(box) {
    const inside = box[0] >= 0 && box[1] >= 0 && box[2] <= this.width && box[3] <= this.height;
    return inside && !this.some(box, (first, end) => {
      while (first < end && !this.cells[first]) first++;
      return first < end;
    });
  }

  measure(text, { size, weight }) {
    const key = `${weight} ${size} ${text}`;
    if (!this.widths.has(key)) {
      this.pen.font = `${weight} ${size}px ${this.family}`;
      this.widths.set(key, this.pen.measureText(text).width);
    }
    return this.widths.get(key);
  }

  /** Take a box for a label beside its dot, or further off if it may be `far`. */
  place(text, [x, y], style) {
    if (style.pad > 1 && !this.isFree(around([x, y], 0))) return null;
    const wide = this.measure(text, style) / 2, high = style.size / 2, pad = style.pad ?? 0;
    for (const further of style.far ? [0, 4, 16, 30, 46, 64] : [0]) {
      for (const [dx, dy] of SIDES.slice(0, style.far ? 8 : pad > 1 ? 2 : 4)) {
        const gap = (style.gap + further) / Math.hypot(dx, dy);
        const cx = x + dx * (gap + wide), cy = y + dy * (gap + high);
        const box = [cx - wide, cy - high, cx + wide, cy + high];
        if (this.isFree(box)) {
          this.take([box[0] - 2 * pad - 2, box[1] - pad, box[2] + 2 * pad + 2, box[3] + pad]);
          return box;
        }
      }
    }
    return null;
  }

  write(text, [left, top, right, bottom], [x, y], style) {
    const { pen } = this;
    const edge = [Math.min(Math.max(x, left), right), Math.min(Math.max(y, top), bottom)];
    if (Math.hypot(edge[0] - x, edge[1] - y) > 14) {
      Object.assign(pen, { strokeStyle: style.color, lineWidth: 0.6 });
      pen.stroke(new Path2D(`M${x},${y}L${edge}`));
    }
    this.plate([left - 1, top - 1, right - left + 2, bottom - top + 2], "#ffffffd0");
    pen.font = `${style.weight} ${style.size}px ${this.family}`;
    Object.assign(pen, { textBaseline: "middle", fillStyle: style.color });
    pen.fillText(text, left, (top + bottom) / 2);
  }

  plate(rectangle, color) {
    this.pen.fillStyle = color;
    this.pen.beginPath();
    this.pen.roundRect(...rectangle, 4);
    this.pen.fill();
  }

  /** A name over everything else, for the point under the pointer. */
  tip(text, [x, y]) {
    const { pen } = this, wide = this.measure(text, { size: 13, weight: 700 }) + 14;
    const left = Math.max(2, Math.min(x - wide / 2, this.width - wide - 2));
    const top = y > 36 ? y - 32 : y + 10;
    this.plate([left, top, wide, 22], "#111820");
    Object.assign(pen, { fillStyle: "white", font: `700 13px ${this.family}`, textBaseline: "middle" });
    pen.fillText(text, left + 7, top + 11.5);
  }
}
