// The run's data, the reader's choices, and what every part of the page needs. Users' words become text nodes only.

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("run").textContent);
const { facts, views, quantities } = run;

const METHODS = { fem: "Fisher-EM", kmeans: "k-means" };
const methods = Object.keys(METHODS).filter((method) => facts[method]);
const INK = "#1a1f29";
const NO_CLASS = "#c4c9d2";

const unpack = (Type, text) => new Type(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)).buffer);
// Values come as their places in the quantity's range.
const valueAt = (place, { range: [low, high] }) => (place === null ? null : low + place * (high - low));
const members = {
  ids: run.members.ids,
  values: run.members.values.map((text, j) => Float64Array.from(unpack(Float32Array, text), (place) => valueAt(place, quantities[j]))),
  classes: run.members.classes.map((text) => unpack(Uint16Array, text)),
  cells: unpack(Uint32Array, run.members.cells),
  probabilities: unpack(Float32Array, run.members.probabilities),
};
views.forEach((view, index) => {
  view.index = index;
  for (const each of view.classes) each.quartiles = each.quartiles.map((places, j) => places.map((place) => valueAt(place, quantities[j])));
  view.rows = view.classes.reduce((sum, { rows }) => sum + rows, 0);
});

const viewNamed = (name) => views.find((view) => view.name === name);
const selectedView = (method) => viewNamed(`${method}_class`);
const isSelected = (view) => view === selectedView(view.method);
const levelsOf = (view) =>
  view?.method ? views.filter(({ method }) => method === view.method).sort((a, b) => a.classes.length - b.classes.length) : [];

// `view` is undefined in a run without classes. `pick` is null, `{ class }` or `{ cell }`.
const state = { view: selectedView(methods[0]) ?? views[0], pick: null };
const painters = [];

function update(change) {
  Object.assign(state, change);
  painters.forEach((paint) => paint());
}

const pickClass = (view, index) =>
  update({ view, pick: view === state.view && state.pick?.class === index ? null : { class: index } });

function pickedRows() {
  const { view, pick } = state;
  const rows = [...members.ids.keys()];
  if (!pick) return rows;
  return rows.filter((row) => ("cell" in pick ? members.cells[row] === pick.cell : members.classes[view.index][row] === pick.class));
}

const count = (number) => number.toLocaleString("en-US");
const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
const fixed = (value, decimals) => (Number.isFinite(value) ? value.toFixed(decimals).replace(/^-(?=[0.]*$)/, "").replace("-", "−") : "–");
const listed = (items) => new Intl.ListFormat("en-GB").format(items.map(String));

function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${fixed(100 * share, share % 1 && (share < 0.1 || share > 0.99) ? 1 : 0)}%`;
}

// To about a hundredth of the range.
function measured(value, [low, high]) {
  if (!Number.isFinite(value)) return "–";
  const decimals = 2 - Math.floor(Math.log10(high - low));
  return decimals > 6 || Math.abs(value) >= 1e7 ? value.toExponential(2) : fixed(value, Math.max(0, decimals));
}

// The recipe's label for a name, with its scripts flattened, or else the name.
function named(name, unit) {
  const squeezed = (text) => text.replace(/\s/g, "");
  const own = Object.entries(facts.names).find(([key]) => squeezed(key) === squeezed(name))?.[1];
  return own?.replace(/_\{([^}]*)\}/g, "$1").replace(/\^\{([^}]*)\}/g, "^$1") ?? (unit ? `${name} [${unit}]` : name);
}
const heading = ({ name, unit }) => named(name, unit);

function viewTitle(name) {
  const [, method, kind] = /^(fem|kmeans)_(class|group)$/.exec(name) ?? [];
  if (!method) return named(name);
  return kind === "class" ? METHODS[method] : `${METHODS[method]} groups`;
}

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const chip = ({ name, colour, lettering }, onclick) =>
  element(onclick ? "button" : "span", { className: "chip", style: `background:${colour};color:${lettering}`, onclick }, name);
const tableRow = (cells, properties = {}) => element("tr", properties, cells.map((cell) => element("td", {}, cell)));

function fillTable(table, headings, rows) {
  const head = element("tr", {}, headings.filter(Boolean).map((text) => element("th", {}, text)));
  table.replaceChildren(element("thead", {}, head), element("tbody", {}, rows));
  return table;
}

// A notebook shows the page in a sandbox, which refuses `navigator.clipboard` but allows this.
function copies(button, text) {
  const label = button.textContent;
  button.onclick = () => {
    document.oncopy = (event) => {
      event.clipboardData.setData("text/plain", text());
      event.preventDefault();
    };
    button.textContent = document.execCommand("copy") ? "Copied" : "The browser refused to copy";
    document.oncopy = null;
    setTimeout(() => (button.textContent = label), 2000);
  };
}

// Clears a canvas and gives it this height. Its context draws in CSS pixels.
function surface(canvas, height) {
  const width = canvas.clientWidth;
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  return { pen, width, height };
}

function ticks([low, high], most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * ([1, 2, 5].find((times) => (high - low) / (times * power) <= most) ?? 10);
  const [first, decimals] = [Math.ceil(low / step), Math.max(0, -Math.floor(Math.log10(step) + 1e-9))];
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
  return values.map((value) => [value, decimals > 4 || Math.abs(value) >= 1e6 ? value.toExponential(1) : fixed(value, decimals)]);
}

// Draws a frame with ticks and labels, and clips to it. Returns the scales from values to pixels.
function axes({ pen, width, height }, across, up) {
  const [left, top, right, bottom] = [60, 6, width - 14, height - 40];
  const scale = ([low, high], from, to) => (value) => from + ((value - low) / (high - low)) * (to - from);
  const [x, y] = [scale(across.range, left, right), scale(up.range, bottom, top)];
  Object.assign(pen, { fillStyle: INK, strokeStyle: "#8a92a1", textAlign: "center", textBaseline: "middle" });
  pen.strokeRect(left, top, right - left, bottom - top);
  for (const [value, text] of ticks(across.range, Math.max(3, width / 80))) {
    pen.fillRect(x(value), bottom, 1, 4);
    pen.fillText(text, x(value), bottom + 13);
  }
  pen.fillText(across.label, (left + right) / 2, height - 9, right - left);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(up.label, -(top + bottom) / 2, 8, bottom - top);
  pen.restore();
  pen.textAlign = "right";
  for (const [value, text] of ticks(up.range, Math.max(3, height / 55))) {
    pen.fillRect(left - 4, y(value), 4, 1);
    pen.fillText(text, left - 7, y(value), 38);
  }
  pen.beginPath();
  pen.rect(left, top, right - left, bottom - top);
  pen.clip();
  return { x, y };
}
