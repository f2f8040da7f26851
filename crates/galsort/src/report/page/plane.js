// The listed rows in any two quantities.

function setUpPlane() {
  const { values, order_by: order } = facts.features;
  const position = (name) => quantities.findIndex((quantity) => quantity.name === name);
  // Classes are numbered along the vertical axis, if the page has that quantity.
  const up = Math.max(0, position(order ?? values[0]));
  const across = Math.max(0, values.map(position).findLast((j) => j >= 0 && j !== up) ?? 0);
  for (const [id, chosen] of [["plane-x", across], ["plane-y", up]]) {
    byId(id).append(...quantities.map((quantity, j) => new Option(heading(quantity), j, false, j === chosen)));
    byId(id).onchange = paintPlane;
  }
}

function paintPlane() {
  const { view, pick } = state;
  const [across, up] = ["plane-x", "plane-y"].map((id) => Number(byId(id).value));
  const axis = (j) => ({ range: quantities[j].range, label: heading(quantities[j]) });
  const sheet = surface(byId("plane"), 362);
  const [{ pen }, { x, y }] = [sheet, axes(sheet, axis(across), axis(up))];
  const [xs, ys, all] = [members.values[across], members.values[up], [...members.ids.keys()]];
  const colourOf = (row) => (view ? (view.classes[members.classes[view.index][row]]?.colour ?? NO_CLASS) : "#0072b2");
  const scatter = (rows, colour) => {
    const size = Math.min(5, Math.max(1.6, 190 / Math.sqrt(rows.length)));
    pen.globalAlpha = rows.length > 1000 ? 0.6 : 0.9;
    for (const row of rows) {
      pen.fillStyle = colour(row);
      pen.fillRect(x(xs[row]) - size / 2, y(ys[row]) - size / 2, size, size);
    }
  };
  if (pick) scatter(all, () => "#d3d7de");
  scatter(pickedRows(), colourOf);

  Object.assign(pen, { globalAlpha: 1, textAlign: "center", strokeStyle: "#fff", lineWidth: 1.5 });
  (view?.method ? view.classes : []).forEach(({ name, quartiles, colour, lettering }, index) => {
    const medians = [quartiles[across][1], quartiles[up][1]];
    if (medians.includes(null) || (pick && pick.class !== index)) return;
    pen.beginPath();
    pen.arc(x(medians[0]), y(medians[1]), 9, 0, 2 * Math.PI);
    pen.fillStyle = colour;
    pen.fill();
    pen.stroke();
    pen.fillStyle = lettering;
    pen.fillText(name, x(medians[0]), y(medians[1]) + 0.5);
  });
  const within = (value, [low, high]) => Math.abs((value - low) / (high - low) - 0.5) < 0.500001;
  const absent = all.filter((row) => !within(xs[row], quantities[across].range) || !within(ys[row], quantities[up].range)).length;
  byId("plane-note").textContent =
    plural(all.length, "row") + (absent ? `, of which ${count(absent)} lie beyond the axes or lack a value.` : ".") + (view?.method ? " Numbers stand at the medians." : "");
}
