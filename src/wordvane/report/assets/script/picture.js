// Keeping a finding: the view as a picture, or its link.

const PICTURE_SCALE = 2, LINE = 20, INSET = 12;

/** A canvas of the map as it is now, above a caption and a legend of { name, color }. */
function pictureOf(map, caption, legend) {
  const { clientWidth: width, clientHeight: height } = map.frame;
  const canvas = element("canvas", {}), pen = canvas.getContext("2d"), font = `13px ${map.family}`;
  // Words and entries flow into lines. They are measured first, since resizing clears a canvas.
  pen.font = font;
  let x = INSET, y = height + LINE;
  const flow = (items) => items.map(({ name, color }, i) => {
    const wide = pen.measureText(`${name} `).width + (color ? 26 : 0);
    if (x > INSET && (i === 0 || x + wide > width - INSET)) [x, y] = [INSET, y + LINE];
    x += wide;
    return { name, color, left: x - wide, middle: y };
  });
  const pieces = [...flow(legend), ...flow(caption.split(/\s+/).map((name) => ({ name })))];
  [canvas.width, canvas.height] = [width * PICTURE_SCALE, (y + LINE) * PICTURE_SCALE];
  pen.scale(PICTURE_SCALE, PICTURE_SCALE);
  map.paint(pen);
  pen.fillStyle = "white";
  pen.fillRect(0, height, width, y + LINE - height);
  Object.assign(pen, { font, textBaseline: "middle" });
  for (const { name, color, left, middle } of pieces) {
    pen.fillStyle = color ?? "white";
    if (color) pen.fillRect(left, middle - 5, 10, 10);
    pen.fillStyle = "#1f2933";
    pen.fillText(name, left + (color ? 14 : 0), middle);
  }
  return canvas;
}

/** Make the buttons under a map work. `describe` gives the picture's `finding` and `legend`. */
function offerKeeping(map, describe) {
  const figure = map.frame.closest("figure"), copy = figure.querySelector(".copy");
  figure.querySelector(".save").onclick = () => {
    const { finding, legend } = describe();
    const caption = `${document.title}. ${finding} ${figure.dataset.caption}`;
    const href = pictureOf(map, caption, legend).toDataURL();
    element("a", { href, download: "map.png" }).click();
  };
  const label = copy.textContent;
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(address.link);
      copy.textContent = "Copied";
    } catch { // a page that is served without HTTPS has no clipboard
      copy.textContent = "Copy it from the address bar";
    }
    setTimeout(() => { copy.textContent = label; }, 3000);
  };
}
