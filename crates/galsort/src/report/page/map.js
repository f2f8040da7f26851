// The self-organising map. Cell `y * width + x` is in column x and row y, with row 0 at the bottom.

const NO_SHADE = 255;

const map = run.map && {
  width: facts.som.width,
  height: facts.som.height,
  hexagonal: facts.som.step.grid === "hex",
  // The place of each cell that has rows in the lists below.
  places: new Map(),
  rows: run.map.rows,
  classes: run.map.classes.map((text) => unpack(Uint16Array, text)),
  paints: run.map.paints.map((paint) => ({ ...paint, shades: unpack(Uint8Array, paint.shades) })),
  ramp: run.map.ramp,
};

const cellAt = (x, y) => y * map.width + x;
const coordinates = (cell) => [cell % map.width, Math.floor(cell / map.width)];
const commonestClass = (view, cell) => view.classes[map.classes[view.index]?.[map.places.get(cell)]];

// Where the cells lie on the canvas. `pitch` is the distance between neighbours.
function mapLayout() {
  const [rise, tall] = map.hexagonal ? [Math.sqrt(3) / 2, 2 / Math.sqrt(3)] : [1, 1];
  const [across, up] = [map.width + (map.hexagonal ? 0.5 : 0), (map.height - 1) * rise + tall];
  const room = byId("map").clientWidth;
  const pitch = Math.min(room / across, 540 / up);
  const [left, height] = [(room - across * pitch) / 2, up * pitch];
  const shift = (y) => (map.hexagonal ? (y % 2) / 2 : 0);
  const centre = (x, y) => [left + (x + shift(y) + 0.5) * pitch, height - (y * rise + tall / 2) * pitch];
  const nearest = (px, py) => {
    const clamped = (value, size) => Math.min(size - 1, Math.max(0, value));
    const below = Math.floor(((height - py) / pitch - tall / 2) / rise);
    const rows = [below, below + 1].map((y) => clamped(y, map.height));
    const [a, b] = rows.map((y) => [clamped(Math.floor((px - left) / pitch - shift(y)), map.width), y]);
    const distance = (cell) => Math.hypot(centre(...cell)[0] - px, centre(...cell)[1] - py);
    return cellAt(...(distance(a) <= distance(b) ? a : b));
  };
  return { pitch, left, height, width: across * pitch, centre, nearest };
}

function setUpMap() {
  let cell = 0;
  run.map.steps.forEach((step, place) => map.places.set((cell += step), place));
  if (state.view) byId("paint").append(new Option("commonest class", "class"));
  byId("paint").append(...map.paints.map((paint, j) => new Option(heading(paint), j)), new Option("number of rows", "rows"));
  byId("paint").onchange = () => update({});
  byId("map").onclick = ({ offsetX, offsetY }) => update({ pick: { cell: mapLayout().nearest(offsetX, offsetY) } });
  byId("map").onkeydown = (event) => {
    const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    const [x, y] = coordinates(state.pick?.cell ?? 0);
    update({ pick: { cell: cellAt((x + move[0] + map.width) % map.width, (y + move[1] + map.height) % map.height) } });
  };
}

// What the chosen colouring gives each place, with its key and its explanation.
function colouring() {
  const [{ view }, choice] = [state, byId("paint").value];
  const bar = (low, high) => [low, element("span", { className: "ramp", style: `background:linear-gradient(90deg,${map.ramp})` }), high];
  if (choice === "rows") {
    const most = map.rows.reduce((a, b) => Math.max(a, b), 2);
    const colour = (place) => map.ramp[Math.round(((map.rows[place] - 1) / (most - 1)) * (map.ramp.length - 1))];
    return { colour, key: bar("1", count(most)), note: "" };
  }
  if (choice === "class") {
    const classes = map.classes[view.index];
    if (!classes) return { colour: () => NO_CLASS, key: [], note: "The map is too large for the page to hold these classes." };
    const key = view.classes.map((each, index) => chip(each, () => pickClass(view, index)));
    return { colour: (place) => view.classes[classes[place]]?.colour ?? NO_CLASS, key, note: "" };
  }
  const { shades, range } = map.paints[choice];
  const key = bar(...range.map((end) => measured(end, range)));
  return { colour: (place) => map.ramp[shades[place]] ?? NO_CLASS, key, note: "The median of each cell's rows; grey if they lack the value." };
}

// The picked cell's value under the chosen colouring, as far as its shade tells it.
function paintedValue(cell) {
  const paint = map.paints[byId("paint").value];
  const shade = paint?.shades[map.places.get(cell)] ?? NO_SHADE;
  if (shade === NO_SHADE) return null;
  const [[low, high], share] = [paint.range, shade / (NO_SHADE - 1)];
  const value = measured(low + share * (high - low), paint.range);
  return `The median of ${heading(paint)} is ${{ 0: "at most about", 1: "at least about" }[share] ?? "about"} ${value}.`;
}

function paintMap() {
  const { view, pick } = state;
  const { pitch, left, width, height, centre } = mapLayout();
  const { pen } = surface(byId("map"), height);
  const { colour, key, note } = colouring();
  const corners = map.hexagonal
    ? [0, 1, 2, 3, 4, 5].map((i) => [Math.sin((i * Math.PI) / 3), Math.cos((i * Math.PI) / 3)].map((v) => v / Math.sqrt(3)))
    : [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
  const outline = (cell, size) => {
    const [x, y] = centre(...coordinates(cell));
    pen.beginPath();
    corners.forEach(([dx, dy]) => pen.lineTo(x + dx * size, y + dy * size));
    pen.closePath();
  };
  pen.fillStyle = "#f3f4f7";
  pen.fillRect(left, 0, width, height);
  const classes = pick && "class" in pick && map.classes[view.index];
  for (const [cell, place] of map.places) {
    pen.globalAlpha = classes && classes[place] !== pick.class ? 0.22 : 1;
    pen.fillStyle = colour(place);
    // Large cells stand apart; small ones overlap, so that no seam shows.
    outline(cell, pitch > 9 ? pitch - 0.8 : pitch + 0.5);
    pen.fill();
  }
  if (pick && "cell" in pick) {
    outline(pick.cell, Math.max(pitch, 8));
    for (const [strokeStyle, lineWidth] of [["#fff", 5], [INK, 2]]) Object.assign(pen, { strokeStyle, lineWidth }).stroke();
  }
  byId("map-key").replaceChildren(...key);
  byId("map-note").textContent = [
    note,
    `Similar rows lie in nearby cells${facts.som.step.torus ? ", and opposite edges meet" : ""}. Blank cells have none. Click a cell to see its members.`,
    run.map.unpainted > 0 && `The page has no room for ${run.map.unpainted} more quantities, which are in the table som_cells.`,
  ].filter(Boolean).join(" ");
}
