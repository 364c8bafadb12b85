// Points on a canvas. As many labels are written as fit, so zooming in brings out more.

const MOST_TRIED_LABELS = 8000;
const MOST_ROUND_DOTS = 3000; // more are drawn as squares, which is far quicker

class PointMap {
  /**
   * Rows earlier in `order` are labelled first, and only while up to `labelledUpTo` are in view.
   * A row's colour is `colors[groups[row]]`. `on` is as for `listen`.
   */
  constructor(frame, { points, labels, order, groups, colors, labelledUpTo = Infinity }, on) {
    Object.assign(this, { frame, points, labels, order, groups, colors, labelledUpTo });
    this.canvas = frame.querySelector("canvas");
    this.camera = new Camera(frame, points, () => this.redraw());
    this.count = points.length / 2;
    this.screen = new Float32Array(points.length);
    this.marks = { main: [], near: [] };
    this.written = [];
    this.shown = [];
    this.widths = new Map();
    this.family = getComputedStyle(frame).fontFamily;
    listen(this, on);
    new ResizeObserver(() => this.draw()).observe(frame);
  }

  get middle() {
    return [this.frame.clientWidth / 2, this.frame.clientHeight / 2];
  }

  at(row) {
    return [this.screen[2 * row], this.screen[2 * row + 1]];
  }

  /** Stress `main` and `near`, joined by lines from `from`, and fade all but one `group`. */
  mark({ main = [], near = [], from, group }) {
    const mapped = (rows) => rows.filter((row) => row < this.count);
    this.marks = { main: mapped(main), near: mapped(near), from, group };
    this.redraw();
  }

  get viewOfMarks() {
    return this.camera.around([...this.marks.main, ...this.marks.near]);
  }

  /** The row whose label is under a pixel, or else the nearest dot within reach. */
  rowAt([x, y], reach) {
    const under = ({ box }) => x >= box[0] && x <= box[2] && y >= box[1] && y <= box[3];
    let found = this.written.find(under)?.row, least = reach ** 2;
    if (found !== undefined) return found;
    for (let row = 0; row < this.count; row++) {
      const square = (this.screen[2 * row] - x) ** 2 + (this.screen[2 * row + 1] - y) ** 2;
      if (square < least) [found, least] = [row, square];
    }
    return found;
  }

  /** The next row in a direction from a pixel: a labelled one, if the map has labels. */
  rowBeyond([x, y], [dx, dy]) {
    const labelled = this.shown.length <= this.labelledUpTo;
    let found, least = Infinity;
    for (const row of labelled ? this.written.map(({ row }) => row) : this.shown) {
      const right = this.screen[2 * row] - x, down = this.screen[2 * row + 1] - y;
      const along = right * dx + down * dy, cost = along + 2 * Math.abs(right * dy + down * dx);
      if (along > (labelled ? 0 : 20) && cost < least) [found, least] = [row, cost];
    }
    return found;
  }

  hover(row) {
    if (row === this.hovered) return;
    this.hovered = row;
    this.canvas.style.cursor = row === undefined ? "" : "pointer";
    this.redraw();
  }

  redraw() {
    this.waiting ??= requestAnimationFrame(() => {
      this.waiting = undefined;
      this.draw();
    });
  }

  draw() {
    const { canvas, frame } = this;
    const pixels = [frame.clientWidth, frame.clientHeight].map((n) => Math.round(n * devicePixelRatio));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    // While all of the map is in view, one finger scrolls the page.
    canvas.style.touchAction = this.camera.view.zoom === 1 ? "pan-y" : "none";
    const pen = canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    const paper = this.paint(pen);
    if (this.hovered < this.count) {
      this.dots(pen, [this.hovered], 5, 1, "#111820");
      paper.tip(this.labels[this.hovered], this.at(this.hovered));
    }
  }

  /** Draw the view with any pen, and give the paper that holds its labels. */
  paint(pen) {
    const { clientWidth: width, clientHeight: height } = this.frame;
    const { main, near, from, group } = this.marks;
    pen.fillStyle = "white";
    pen.fillRect(0, 0, width, height);
    const visible = this.project(width, height);
    const spacing = Math.sqrt(width * height / this.count * this.camera.view.zoom);
    const radius = Math.min(Math.max(spacing / 5, 1.2), 4);
    const stressed = [...new Set([...main, ...near])];
    this.shown = group === undefined ? visible : visible.filter((row) => this.groups[row] === group);
    if (group !== undefined) this.dots(pen, visible, radius, 0.1);
    this.dots(pen, this.shown, radius, stressed.length ? 0.6 : 0.75);
    if (from < this.count) {
      Object.assign(pen, { strokeStyle: "#66717e66", lineWidth: 1 });
      for (const row of near) pen.stroke(new Path2D(`M${this.at(from)}L${this.at(row)}`));
    }
    const paper = new Paper(pen, width, height, this.family, this.widths);
    this.label(paper, stressed, radius);
    this.dots(pen, stressed, 4.5, 1, "white");
    this.dots(pen, main, 5.5, 1, "#111820");
    return paper;
  }

  /** Put each row's pixel in `screen`, and give the rows that are in view. */
  project(width, height) {
    const { screen, points } = this, { view, scale } = this.camera, visible = [];
    for (const row of this.order) {
      const x = screen[2 * row] = width / 2 + (points[2 * row] - view.x) * scale;
      const y = screen[2 * row + 1] = height / 2 + (points[2 * row + 1] - view.y) * scale;
      if (x >= 0 && x <= width && y >= 0 && y <= height) visible.push(row);
    }
    return visible;
  }

  label(paper, stressed, radius) {
    const { shown } = this, tools = this.frame.querySelector(".tools");
    paper.take([tools.offsetLeft - 4, 0, paper.width, tools.offsetTop + tools.offsetHeight + 4]);
    for (const row of stressed) paper.take(around(this.at(row), 3));
    this.written = [];
    const write = (row, style) => {
      const box = paper.place(this.labels[row], this.at(row), style);
      if (box) this.written.push({ row, box, style });
    };
    for (const row of stressed) {
      const size = this.marks.main.includes(row) ? 16 : 13;
      write(row, { size, weight: 700, color: "#111820", gap: 7, far: true });
    }
    if (shown.length <= this.labelledUpTo) {
      // Where points crowd, labels keep their distance, so that the colours show between them.
      const crowding = shown.length / (paper.width * paper.height) * 1000;
      const pad = Math.min(Math.max(crowding * 3 - 1, 0), 11);
      if (pad <= 1) for (const row of shown) paper.take(around(this.at(row), 1));
      const color = stressed.length ? "#56616e" : "#1f2933";
      const style = { size: 12, weight: 400, color, gap: pad <= 1 ? 6 : radius + 1, pad };
      for (const row of shown.slice(0, MOST_TRIED_LABELS)) if (!stressed.includes(row)) write(row, style);
    }
    for (const { row, box, style } of [...this.written].reverse()) {
      paper.write(this.labels[row], box, this.at(row), style);
    }
  }

  dots(pen, rows, radius, alpha, outline) {
    Object.assign(pen, { globalAlpha: alpha, lineWidth: 1.5, strokeStyle: outline ?? "white" });
    const { screen } = this, square = rows.length > MOST_ROUND_DOTS, side = 1.8 * radius;
    const byGroup = this.colors.map(() => []);
    for (const row of rows) byGroup[this.groups[row]].push(row);
    byGroup.forEach((members, group) => {
      pen.fillStyle = this.colors[group];
      for (const row of members) {
        const x = screen[2 * row], y = screen[2 * row + 1];
        if (square) {
          pen.fillRect(x - side / 2, y - side / 2, side, side);
          continue;
        }
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
        if (outline) pen.stroke();
      }
    });
    pen.globalAlpha = 1;
  }
}
