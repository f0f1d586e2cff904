"use strict";
// Text from the file reaches the page only as text nodes.
const ROW_HEIGHT = 20;
// Browsers cap an element's height, so a longer list scrolls faster than its rows.
const TALLEST = 8e6;
const FIELDS = ["name", "mangled", "target", "object", "limit", "vgprs", "agprs", "sgprs", "spills", "scratch", "lds", "code", "occupancy"];
const TEXT_FIELDS = FIELDS.slice(0, 5);
const COLUMNS = Object.entries({
  name: "Kernel", target: "Target", vgprs: "VGPRs", agprs: "AGPRs", sgprs: "SGPRs", spills: "Spills",
  scratch: "Scratch", lds: "LDS", code: "Code", occupancy: "Occupancy", limit: "Limit",
});
const FILES = ["sgprs", "vgprs", "agprs"];

const $ = (id) => document.getElementById(id);
const read = (id) => $(id) && JSON.parse($(id).textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A list that has elements only for the rows in view.
function longList(scroller, holder, render) {
  let items = [];
  const stretch = () => {
    const room = scroller.clientHeight - ROW_HEIGHT, height = items.length * ROW_HEIGHT;
    return height > TALLEST ? (height - room) / (TALLEST - room) : 1;
  };
  function draw() {
    holder.style.height = `${Math.min(items.length * ROW_HEIGHT, TALLEST)}px`;
    const top = scroller.scrollTop, skipped = top * stretch(), first = Math.floor(skipped / ROW_HEIGHT);
    holder.replaceChildren(...items.slice(first, first + 2 + scroller.clientHeight / ROW_HEIGHT).map((item, index) => {
      const row = render(item);
      row.style.top = `${top - skipped + (first + index) * ROW_HEIGHT}px`;
      return row;
    }));
  }
  function reveal(index) {
    scroller.scrollTop = (Math.max(0, index - 3) * ROW_HEIGHT) / stretch();
    draw();
  }
  scroller.addEventListener("scroll", draw);
  addEventListener("resize", draw);
  return { draw, reveal, set(list) { items = list; reveal(0); } };
}

// The table.
const { texts, rows } = read("table");
const lowered = texts.map((text) => text.toLowerCase());
rows.forEach((row, index) => row.push(index));
const numberOf = (row) => row[FIELDS.length];
const raw = (row, field) => row[FIELDS.indexOf(field)];
const value = (row, field) => (TEXT_FIELDS.includes(field) ? texts[raw(row, field)] : raw(row, field));
let ordered = rows, sorted = {}, shown = {};

const table = longList($("kernels"), $("kernel-rows"), (row) => {
  const number = numberOf(row), name = value(row, "name");
  const link = element("a", { href: `#${number}`, title: name, className: $(`kernel-${number}`) ? "" : "faint" }, name);
  const cells = COLUMNS.slice(1).map(([field]) => {
    const isBad = (field === "spills" || field === "scratch") && raw(row, field) > 0;
    return element("span", { className: isBad ? "bad" : "" }, value(row, field) ?? "-");
  });
  return element("div", { className: number === shown.number ? "kernel chosen" : "kernel" }, link, ...cells);
});

function search() {
  const fields = ["name", "mangled", "target"].map((field) => FIELDS.indexOf(field));
  let found = $("with-code").checked ? ordered.filter((row) => $(`kernel-${numberOf(row)}`)) : ordered;
  for (const word of $("search").value.toLowerCase().split(/\s+/).filter(Boolean)) {
    const has = lowered.map((text) => text.includes(word));
    found = found.filter((row) => fields.some((field) => has[row[field]]));
  }
  const all = `${rows.length.toLocaleString("en")} kernel${rows.length === 1 ? "" : "s"}`;
  $("count").textContent = found.length === rows.length ? all : `${found.length.toLocaleString("en")} of ${all}`;
  table.set(found);
}

// The first click puts the worst first.
function sort(field) {
  const isText = TEXT_FIELDS.includes(field), at = FIELDS.indexOf(field);
  sorted = { field, sign: sorted.field === field ? -sorted.sign : isText || field === "occupancy" ? 1 : -1 };
  const ranks = [];
  if (isText) {
    const used = [...new Set(rows.map((row) => row[at]))];
    used.sort((a, b) => (lowered[a] > lowered[b]) - (lowered[a] < lowered[b])).forEach((text, rank) => (ranks[text] = rank));
  }
  const key = (row) => (isText ? ranks[row[at]] : (row[at] ?? -1));
  ordered = rows.slice().sort((a, b) => sorted.sign * (key(a) - key(b)));
  COLUMNS.forEach(([own, title]) => ($(`by-${own}`).textContent = title + (own !== field ? "" : sorted.sign > 0 ? "▲" : "▼")));
  search();
}

// One kernel. The address bar holds its number, and after a slash a step of its code.
const stepLink = (step, className, text) => element("a", { href: `#${shown.number}/${step}`, className }, text);

const code = longList($("code"), $("code-rows"), ({ kind, text, step }) => {
  if (kind) return element("div", { className: `line ${kind}` }, text);
  const [address, sgprs, vgprs, agprs, instruction, target, , pointee] = shown.code[step];
  const counts = [sgprs, vgprs, agprs].slice(0, shown.files.length);
  return element(
    "div",
    { className: step === shown.step ? "line chosen" : "line" },
    element("span", { className: "faint" }, address.padStart(7)),
    ...counts.map((count, file) => element("span", { className: FILES[file] }, String(count).padStart(5))),
    `  ${instruction}`,
    shown.labels.has(target) ? stepLink(shown.labels.get(target), "", target) : (target ?? ""),
    element("span", { className: "faint" }, pointee ? `  ; ${pointee}` : ""),
  );
});

function showCode() {
  const lines = [], peaks = FILES.map(() => ({ count: 0, step: 0 }));
  Object.assign(shown, { labels: new Map(), lineOf: [] });
  shown.code.forEach((line, step) => {
    shown.lineOf[step] = lines.length;
    if (!line) return;
    const [label, , source] = line.slice(6);
    if (label) lines.push({ kind: "label", text: `${label}:` });
    if (label) shown.labels.set(label, step);
    if (source) lines.push({ kind: "source", text: source });
    lines.push({ step });
    peaks.forEach((peak, file) => line[1 + file] > peak.count && Object.assign(peak, { count: line[1 + file], step }));
  });
  shown.files = FILES.slice(0, peaks[2].count ? 3 : 2);
  const title = (file) => file.slice(0, 4).toUpperCase();
  $("code-headings").textContent = `address ${shown.files.map(title).join(" ")}`;
  $("peaks").replaceChildren(...shown.files.map((file, at) => stepLink(peaks[at].step, file, `peak ${peaks[at].count} ${title(file)}s`)));
  const top = 1.08 * Math.max(1, ...peaks.map((peak) => peak.count));
  $("plot").setAttribute("viewBox", `0 0 ${shown.code.length} ${top}`);
  $("plot").replaceChildren(...shown.files.map((file, at) => {
    const path = document.createElementNS($("plot").namespaceURI, "path");
    path.setAttribute("class", file);
    path.setAttribute("d", `M0 ${top}${shown.code.map((line) => `V${top - (line?.[1 + at] ?? 0)}h1`).join("")}`);
    return path;
  }));
  $("caveats").textContent = shown.caveats.map((caveat) => `Inexact because of ${caveat}.`).join(" ");
  $("graph").replaceChildren(new DOMParser().parseFromString(shown.graph, "image/svg+xml").documentElement);
  $("graph").querySelector(".block")?.scrollIntoView({ block: "nearest", inline: "center" });
  code.set(lines);
}

function showKernel(number) {
  const row = rows[number], detail = read(`kernel-${number}`);
  shown = { ...detail, number };
  $("name").textContent = detail?.signature ?? value(row, "name");
  $("origin").textContent = `${value(row, "target")} in ${value(row, "object")}`;
  $("detail").hidden = !detail;
  $("absent").hidden = Boolean(detail);
  document.querySelectorAll(".pane").forEach((pane) => (pane.hidden = !shown.code));
  table.draw();
  if (!detail) {
    const quoted = (field) => `'${value(row, field).replaceAll("'", "'\\''")}'`;
    const flags = element("code", {}, `--target=${quoted("target")} --kernel=${quoted("mangled")}`);
    return $("absent").replaceChildren("This page does not hold its code. To get it, run gfxobj report with ", flags);
  }
  $("resources").textContent = detail.resources;
  $("configuration").textContent = detail.configuration;
  const findings = detail.findings.map(({ severity, name, address, reason }) => {
    const step = detail.code?.findIndex((line) => line?.[0] === address) ?? -1;
    const place = step < 0 ? [] : [" at ", stepLink(step, "", address)];
    return element("li", {}, element("b", { className: severity }, `${severity}[${name}]`), ` ${reason}`, ...place);
  });
  $("findings").replaceChildren(...(findings.length ? findings : [element("li", {}, "None")]));
  if (shown.code) showCode();
}

function followAddress() {
  const [number, step] = location.hash.slice(1).split("/").map(Number);
  const wanted = rows[number] ? number : 0;
  if (wanted !== shown.number) showKernel(wanted);
  if (!shown.code?.[step]) return;
  shown.step = step;
  code.reveal(shown.lineOf[step]);
  const blocks = [...$("graph").querySelectorAll(".block")], own = blocks.findLast((block) => block.dataset.step <= step);
  blocks.forEach((block) => block.classList.toggle("chosen", block === own));
  own?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function goTo(step) {
  location.hash = `${shown.number}/${step}`;
  followAddress();
}

$("graph").addEventListener("click", (event) => {
  const block = event.target.closest(".block");
  if (block) goTo(block.dataset.step);
});
// A click goes to the step with the most live VGPRs within a few pixels.
$("plot").addEventListener("click", (event) => {
  const { left, width } = $("plot").getBoundingClientRect(), last = shown.code.length - 1;
  const stepAt = (x) => Math.max(0, Math.min(last, Math.floor(((x - left) / width) * shown.code.length)));
  const height = (step) => shown.code[step]?.[2] ?? -1;
  let best = stepAt(event.clientX);
  for (let step = stepAt(event.clientX - 4); step <= stepAt(event.clientX + 4); step++) if (height(step) > height(best)) best = step;
  goTo(best);
});
$("headings").append(...COLUMNS.map(([field, title]) => element("button", { id: `by-${field}`, onclick: () => sort(field) }, title)));
$("only").hidden = Boolean($(`kernel-${rows.length - 1}`));
$("search").addEventListener("input", search);
$("with-code").addEventListener("change", search);
addEventListener("hashchange", followAddress);
search();
followAddress();
