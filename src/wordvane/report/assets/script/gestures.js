// The pointer, fingers, wheel, keys and buttons of a map.
// `on` has `pick(row)`, `pan()` for each step of a gesture, and `leap()` for a button.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
const KEY_STEP = 60, CLICK_SLACK = 6; // pixels

function listen(map, on) {
  const move = (...how) => {
    map.camera.jump(map.camera.moved(...how));
    on.pan();
  };
  listenToPointers(map, move, on.pick);
  listenToKeys(map, move, on.pick);
  for (const button of map.frame.querySelectorAll("[data-zoom]")) {
    button.onclick = () => {
      const { zoom } = button.dataset;
      map.camera.fly(zoom === "all" ? WHOLE : map.camera.moved(Number(zoom), map.middle));
      on.leap();
    };
  }
}

function listenToPointers(map, move, pick) {
  const { canvas } = map, held = new Map();
  const place = (event) => [event.offsetX, event.offsetY];
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  let travelled = 0, reach = 10;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    travelled = held.size ? Infinity : 0;
    reach = event.pointerType === "touch" ? 22 : 10;
    held.set(event.pointerId, place(event));
  };
  canvas.onpointermove = (event) => {
    const before = held.get(event.pointerId), now = place(event);
    if (!before) return map.hover(map.rowAt(now, reach));
    const other = [...held.values()].find((finger) => finger !== before);
    held.set(event.pointerId, now);
    travelled += apart(now, before);
    const by = [0, 1].map((i) => (now[i] - before[i]) / held.size);
    if (!other) return move(1, now, by);
    const between = [0, 1].map((i) => (before[i] + other[i]) / 2);
    move(apart(now, other) / (apart(before, other) || 1), between, by);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => held.delete(event.pointerId);
  canvas.onpointerleave = canvas.onblur = () => map.hover(undefined);
  canvas.onclick = (event) => {
    const row = map.rowAt(place(event), reach);
    if (travelled < CLICK_SLACK && row !== undefined) pick(row);
  };
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // the page scrolls on
    event.preventDefault();
    // A trackpad's pinch comes as many small turns with Ctrl, and a mouse's as a few large ones.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    move(2 ** (-pixels / (Math.abs(pixels) < 40 ? 80 : 250)), place(event));
  }, { passive: false });
}

function listenToKeys(map, move, pick) {
  const status = map.frame.querySelector("[role=status]");
  const cursor = () => (map.hovered === undefined ? map.middle : map.at(map.hovered));
  const step = (direction, panOnly) => {
    const row = panOnly ? undefined : map.rowBeyond(cursor(), direction);
    if (row === undefined) return move(1, map.middle, direction.map((sign) => -sign * KEY_STEP));
    map.hover(row);
    status.textContent = map.labels[row];
  };
  map.canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) step(ARROWS[event.key], event.shiftKey);
    else if (event.key in ZOOM_KEYS) move(ZOOM_KEYS[event.key], cursor());
    else if (event.key === "Enter") pick(map.hovered ?? map.rowAt(map.middle, Infinity));
    else return;
    event.preventDefault();
  };
}
