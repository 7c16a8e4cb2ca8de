// Charts are laid out as HTML. A download traces one, at a fixed width, into plain SVG shapes and
// text, which drawing programs can edit.
const PAINT = [
  "fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin",
  "opacity", "paint-order", "font-family", "font-size", "font-weight", "text-anchor",
];
const PNG_SCALE = 3;

function shape(parent, name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) {
    made.setAttribute(key, typeof value === "number" ? +value.toFixed(2) : value);
  }
  parent?.append(made);
  return made;
}

function traceBox(svg, element, style, { x, y, width, height }) {
  const [right, bottom] = [x + width, y + height];
  if (style.backgroundColor !== "rgba(0, 0, 0, 0)") {
    const rx = Math.min(parseFloat(style.borderRadius), height / 2);
    shape(svg, "rect", { x, y, width, height, rx, fill: style.backgroundColor });
  }
  const edges = {
    Top: [x, y, right, y], Bottom: [x, bottom, right, bottom],
    Left: [x, y, x, bottom], Right: [right, y, right, bottom],
  };
  const lines = Object.entries(edges);
  if (element.matches(".whisker")) lines.push(["Left", [x, y + height / 2, right, y + height / 2]]);
  for (const [side, [x1, y1, x2, y2]] of lines) {
    const thickness = parseFloat(style[`border${side}Width`]);
    if (!thickness) continue;
    shape(svg, "line", {
      x1, y1, x2, y2, stroke: style[`border${side}Color`], "stroke-width": thickness,
      "stroke-dasharray": style[`border${side}Style`] === "solid" ? "none" : "3 3",
    });
  }
}

function traceText(svg, node, style, place) {
  const range = document.createRange();
  let line, top;
  for (const { 0: piece, index } of node.data.matchAll(/\s*\S/gu)) {
    range.setStart(node, index + piece.length - piece.trimStart().length);
    range.setEnd(node, index + piece.length);
    const box = place(range);
    if (line && Math.abs(box.y - top) < box.height / 2) {
      line.textContent += piece.replace(/[ \n]+/, " ");
      continue;
    }
    top = box.y;
    line = shape(svg, "text", {
      x: box.x, y: box.y + box.height / 2 + 0.35 * parseFloat(style.fontSize), fill: style.color,
      "font-family": style.fontFamily, "font-size": style.fontSize, "font-weight": style.fontWeight,
    });
    line.textContent = piece.trimStart();
  }
}

function traceDrawing(svg, drawing, box) {
  // A stretched plot is in percent. Its points are scaled here, so that lines keep their width.
  const stretched = drawing.getAttribute("preserveAspectRatio") === "none";
  const view = stretched ? { overflow: "visible" } : { viewBox: drawing.getAttribute("viewBox") };
  const frame = shape(svg, "svg", { ...box, ...view });
  const across = (value) => +(value * box.width / 100).toFixed(2);
  const down = (value) => +(value * box.height / 100).toFixed(2);
  for (const child of drawing.children) {
    const [style, twin] = [getComputedStyle(child), frame.appendChild(child.cloneNode(true))];
    for (const name of PAINT) twin.setAttribute(name, style.getPropertyValue(name));
    for (const name of ["class", "data-posts"]) twin.removeAttribute(name);
    for (const { name, value } of stretched ? child.attributes : []) {
      if (name === "x" || name === "width") twin.setAttribute(name, across(value));
      if (name === "y" || name === "height") twin.setAttribute(name, down(value));
      if (name === "d") {
        const scaled = (_, x, y) => `${across(x)},${down(y)}`;
        twin.setAttribute(name, value.replace(/(-?[\d.]+),(-?[\d.]+)/g, scaled));
      }
    }
  }
}

function trace(figure) {
  const sheet = document.body.appendChild(document.createElement("div"));
  sheet.className = "sheet";
  sheet.append(figure.cloneNode(true));
  const { left, top, width, height } = sheet.getBoundingClientRect();
  const place = (thing) => {
    const box = thing.getBoundingClientRect();
    return { x: box.x - left, y: box.y - top, width: box.width, height: box.height };
  };
  const svg = shape(null, "svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  (function walk(element) {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    if (element instanceof SVGElement) return traceDrawing(svg, element, place(element));
    traceBox(svg, element, style, place(element));
    for (const node of element.childNodes) {
      if (node instanceof Text) traceText(svg, node, style, place);
      else walk(node);
    }
  })(sheet);
  sheet.remove();
  return new XMLSerializer().serializeToString(svg);
}

async function download(figure, kind) {
  const source = trace(figure);
  let file = new Blob([source], { type: "image/svg+xml" });
  if (kind === "png") {
    const [image, canvas] = [new Image(), document.createElement("canvas")];
    image.src = `data:image/svg+xml,${encodeURIComponent(source)}`;
    await image.decode();
    [canvas.width, canvas.height] = [PNG_SCALE * image.width, PNG_SCALE * image.height];
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    file = await new Promise((done) => canvas.toBlob(done));
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `${figure.dataset.name}.${kind}`;
  link.click();
}
