// A map on a canvas. As many labels are written as fit, so zooming in brings out rarer words.

const MAX_ZOOM = 400, MARGIN = 26, FLIGHT_MS = 450;

class WordMap {
  /**
   * `points` are x, y, x, y... about the origin, and rows earlier in `order` are labelled first.
   * `choose` hears of a picked row, or of none.
   */
  constructor(frame, points, labels, { order, clusters, colors }, choose) {
    Object.assign(this, { frame, points, labels, order, clusters, colors, choose });
    this.canvas = frame.querySelector("canvas");
    this.count = points.length / 2;
    this.screen = new Float32Array(points.length);
    this.view = { x: 0, y: 0, zoom: 1 };
    this.marks = null;
    this.written = [];
    this.widths = new Map();
    this.family = getComputedStyle(frame).fontFamily;
    this.extent = this.boxOf(order);
    this.listen();
    new ResizeObserver(() => this.draw()).observe(frame);
  }

  boxOf(rows) {
    let left = Infinity, right = -Infinity, top = Infinity, bottom = -Infinity;
    for (const row of rows) {
      const x = this.points[2 * row], y = this.points[2 * row + 1];
      [left, right] = [Math.min(left, x), Math.max(right, x)];
      [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
    }
    return { x: (left + right) / 2, y: (top + bottom) / 2, wide: right - left, high: bottom - top };
  }

  /** The pixels to a unit at which a box just fits. */
  fit(box, margin) {
    const { clientWidth, clientHeight } = this.frame;
    const room = (pixels, size) => Math.max(pixels - 2 * margin, pixels / 2) / (size || 1e-3);
    return Math.min(room(clientWidth, box.wide), room(clientHeight, box.high));
  }

  get scale() {
    return this.view.zoom * this.fit(this.extent, this.count > 200 ? MARGIN : 2 * MARGIN);
  }

  /** Stress `main` and `near`, joined by lines from `from`; or one `cluster`; or, with null, all. */
  mark(marks) {
    const mapped = (rows) => (rows ?? []).filter((row) => row < this.count);
    this.marks = marks && { ...marks, main: mapped(marks.main), near: mapped(marks.near) };
    this.redraw();
  }

  flyToMarks() {
    const rows = this.marks ? [...this.marks.main, ...this.marks.near] : [];
    if (!rows.length) return this.fly({ x: 0, y: 0, zoom: 1 });
    const box = this.boxOf(rows);
    const zoom = this.view.zoom * this.fit(box, 90) / this.scale;
    this.fly({ x: box.x, y: box.y, zoom: Math.min(zoom, Math.sqrt(this.count / 130)) });
  }

  fly(goal) {
    const from = this.view, to = this.bounded(goal), began = performance.now();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const step = () => {
      const t = still ? 1 : Math.min(1, (performance.now() - began) / FLIGHT_MS);
      const between = (a, b) => a + (b - a) * t * t * (3 - 2 * t);
      const zoom = 1 / between(1 / from.zoom, 1 / to.zoom);
      this.view = t < 1 ? { x: between(from.x, to.x), y: between(from.y, to.y), zoom } : to;
      this.draw();
      if (t < 1) this.flight = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.flight);
    this.flight = requestAnimationFrame(step);
  }

  /** The nearest view from which the words cannot be lost. */
  bounded({ x, y, zoom }) {
    zoom = Math.min(Math.max(zoom, 1), MAX_ZOOM);
    const within = (at, size) => {
      const reach = size / 2 * (1 - 1 / zoom ** 2);
      return Math.min(Math.max(at, -reach), reach);
    };
    return { x: within(x, this.extent.wide), y: within(y, this.extent.high), zoom };
  }

  /** The view after zooming about a pixel, and then dragging by some pixels. */
  moved(factor, [x, y], [dx, dy] = [0, 0]) {
    const { view, scale } = this;
    factor = this.bounded({ ...view, zoom: view.zoom * factor }).zoom / view.zoom;
    const shift = (at, size, by) => ((at - size / 2) * (1 - 1 / factor) - by / factor) / scale;
    return this.bounded({
      x: view.x + shift(x, this.frame.clientWidth, dx),
      y: view.y + shift(y, this.frame.clientHeight, dy),
      zoom: view.zoom * factor,
    });
  }

  jump(view) {
    cancelAnimationFrame(this.flight);
    this.view = view;
    this.redraw();
  }

  listen() {
    const { canvas, frame } = this, held = new Map();
    const place = (event) => [event.offsetX, event.offsetY];
    const middle = () => [frame.clientWidth / 2, frame.clientHeight / 2];
    let travelled = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      travelled = held.size ? Infinity : 0;
      held.set(event.pointerId, place(event));
    };
    canvas.onpointermove = (event) => {
      const before = held.get(event.pointerId), now = place(event);
      if (!before) return this.hover(this.rowAt(now));
      const other = [...held.values()].find((finger) => finger !== before);
      const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
      held.set(event.pointerId, now);
      travelled += apart(now, before);
      const by = [0, 1].map((i) => (now[i] - before[i]) / held.size);
      if (!other) return this.jump(this.moved(1, now, by));
      const between = [0, 1].map((i) => (before[i] + other[i]) / 2);
      this.jump(this.moved(apart(now, other) / (apart(before, other) || 1), between, by));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => held.delete(event.pointerId);
    canvas.onpointerleave = () => this.hover(undefined);
    canvas.onclick = (event) => travelled < 6 && this.choose(this.rowAt(place(event)));
    canvas.addEventListener("wheel", (event) => {
      if (event.deltaY >= 0 && this.view.zoom === 1) return; // the page scrolls on
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.jump(this.moved(2 ** (-pixels / (event.ctrlKey ? 80 : 250)), place(event)));
    }, { passive: false });
    canvas.onkeydown = (event) => {
      const pan = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
      const zoom = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
      if (event.ctrlKey || event.metaKey || !(event.key in pan || event.key in zoom)) return;
      event.preventDefault();
      this.jump(this.moved(zoom[event.key] ?? 1, middle(), pan[event.key]));
    };
    for (const button of frame.querySelectorAll("[data-zoom]")) {
      button.onclick = () => {
        const all = button.dataset.zoom === "all";
        if (all) this.choose(undefined);
        this.fly(this.moved(all ? 0 : Number(button.dataset.zoom), middle()));
      };
    }
  }

  /** The row whose label is under a pixel, or else the nearest dot within reach. */
  rowAt([x, y]) {
    const under = ({ box }) => x >= box[0] && x <= box[2] && y >= box[1] && y <= box[3];
    let found = this.written.find(under)?.row, reach = 10 ** 2;
    if (found !== undefined) return found;
    for (let row = 0; row < this.count; row++) {
      const square = (this.screen[2 * row] - x) ** 2 + (this.screen[2 * row + 1] - y) ** 2;
      if (square < reach) [found, reach] = [row, square];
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
    const { canvas, view, scale, screen, points, marks, clusters } = this;
    const { clientWidth: width, clientHeight: height } = this.frame;
    const pixels = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    // While all of the map is in view, one finger scrolls the page.
    canvas.style.touchAction = view.zoom === 1 ? "pan-y" : "none";
    const pen = canvas.getContext("2d"), visible = [];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.fillStyle = "white";
    pen.fillRect(0, 0, width, height);
    for (const row of this.order) {
      const x = screen[2 * row] = width / 2 + (points[2 * row] - view.x) * scale;
      const y = screen[2 * row + 1] = height / 2 + (points[2 * row + 1] - view.y) * scale;
      if (x >= 0 && x <= width && y >= 0 && y <= height) visible.push(row);
    }
    const spacing = Math.sqrt(width * height / this.count) * Math.sqrt(view.zoom);
    const radius = Math.min(Math.max(spacing / 5, 1.2), 4);
    const stressed = marks ? [...new Set([...marks.main, ...marks.near])] : [];
    const inCluster = marks?.cluster === undefined ? null : (row) => clusters[row] === marks.cluster;
    const plain = inCluster ? visible.filter(inCluster) : visible;
    if (inCluster) this.dots(pen, visible, radius, 0.1);
    this.dots(pen, plain, radius, stressed.length ? 0.4 : 0.75);
    if (marks?.from < this.count) {
      pen.strokeStyle = "#66717e66";
      pen.lineWidth = 1;
      for (const row of marks.near) pen.stroke(new Path2D(`M${this.at(marks.from)}L${this.at(row)}`));
    }
    const paper = new Paper(pen, width, height, this.family, this.widths);
    paper.take([width - 46, 0, width, 106]); // the buttons
    for (const row of stressed) paper.take(around(this.at(row), 3));
    const main = (row) => marks.main.includes(row);
    this.written = [];
    const write = (row, style) => {
      const box = paper.place(this.labels[row], this.at(row), style);
      if (box) this.written.push({ row, box, style });
    };
    for (const row of stressed) {
      write(row, { size: main(row) ? 16 : 13, weight: 700, color: "#111820", gap: 7, far: true });
    }
    const quiet = stressed.length ? "#66717e" : "#1f2933";
    // Where words crowd, labels keep their distance, so that the colours show between them.
    const crowding = plain.length / (width * height) * 1000;
    const pad = Math.min(Math.max(crowding * 3 - 1, 0), 11);
    if (pad <= 1) for (const row of plain) paper.take(around(this.at(row), 1));
    const style = { size: 12, weight: 400, color: quiet, gap: pad <= 1 ? 6 : radius + 1, pad };
    for (const row of plain.slice(0, 8000)) if (!stressed.includes(row)) write(row, style);
    for (const { row, box, style } of [...this.written].reverse()) {
      paper.write(this.labels[row], box, this.at(row), style);
    }
    this.dots(pen, stressed, 4.5, 1, "white");
    this.dots(pen, marks?.main ?? [], 5.5, 1, "#111820");
    if (this.hovered < this.count) {
      this.dots(pen, [this.hovered], 5, 1, "#111820");
      paper.tip(this.labels[this.hovered], this.at(this.hovered));
    }
  }

  at(row) {
    return [this.screen[2 * row], this.screen[2 * row + 1]];
  }

  dots(pen, rows, radius, alpha, outline) {
    Object.assign(pen, { globalAlpha: alpha, lineWidth: 1.5, strokeStyle: outline ?? "white" });
    for (const row of rows) {
      pen.fillStyle = this.colors[this.clusters[row]];
      pen.beginPath();
      pen.arc(this.screen[2 * row], this.screen[2 * row + 1], radius, 0, 2 * Math.PI);
      pen.fill();
      if (outline) pen.stroke();
    }
    pen.globalAlpha = 1;
  }
}
