// Which region of a map is in view, and moving to another.

const MAX_ZOOM = 400, MARGIN = 26, FLIGHT_MS = 450;
const WHOLE = { x: 0, y: 0, zoom: 1 };

class Camera {
  /** `points` are x, y, x, y... about the origin. `redraw` hears of every change of `view`. */
  constructor(frame, points, redraw) {
    Object.assign(this, { frame, points, redraw, count: points.length / 2 });
    this.view = this.goal = WHOLE; // they differ during a flight
    this.extent = this.boxOf(Array(this.count).keys());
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

  /** The view that shows these rows with their surroundings. */
  around(rows) {
    if (!rows.length) return WHOLE;
    const box = this.boxOf(rows);
    const zoom = this.view.zoom * this.fit(box, 90) / this.scale;
    return { x: box.x, y: box.y, zoom: Math.min(zoom, Math.sqrt(this.count / 130)) };
  }

  fly(goal) {
    const from = this.view, to = this.goal = this.bounded(goal), began = performance.now();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const step = () => {
      const t = still ? 1 : Math.min(1, (performance.now() - began) / FLIGHT_MS);
      const between = (a, b) => a + (b - a) * t * t * (3 - 2 * t);
      const zoom = 1 / between(1 / from.zoom, 1 / to.zoom);
      this.view = t < 1 ? { x: between(from.x, to.x), y: between(from.y, to.y), zoom } : to;
      this.redraw();
      if (t < 1) this.flight = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.flight);
    this.flight = requestAnimationFrame(step);
  }

  /** The nearest view from which the points cannot be lost. */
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
    this.view = this.goal = view;
    this.redraw();
  }

  /** The region as text for the address. The whole map has none. */
  get region() {
    const { x, y, zoom } = this.goal;
    return zoom === 1 ? undefined : [x, y, zoom].map((n) => Number(n.toFixed(5))).join("_");
  }

  set region(text) {
    const [x, y, zoom] = (text ?? "").split("_").map(Number);
    this.jump([x, y, zoom].every(Number.isFinite) ? this.bounded({ x, y, zoom }) : WHOLE);
  }
}
