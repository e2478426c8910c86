"use strict";
// Text from the module reaches the page only through `textContent` and `append`.

/** @type {(id: string) => any} Each id is that of an element of its own kind. */
const byId = (id) => document.getElementById(id);

function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

function addTo(map, key, item) {
  if (map.has(key)) map.get(key).push(item);
  else map.set(key, [item]);
}

/** The lines of a listing, each written as `WORD LEVEL TEXT`. */
function read(pre) {
  return pre.textContent.split("\n").filter(Boolean).map((line) => {
    const [, word, level, text] = /^(\d+) (\d+) (.*)$/s.exec(line);
    return { word: Number(word), level: Number(level), text };
  });
}

// The two languages. Each gives the pattern of its tokens, whether a name stands where it is
// defined, what a line declares, and how a name is shown.

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const NAME = String.raw`[%@$&^](?:${STRING}|[\w.]+)(?:#\d+)?`;
const tokens = (op) => new RegExp(
  String.raw`(?<name>${NAME})|(?<comment>;.*)|(?<op>${op})|(?<literal>${STRING}|-?\b\d[\w.+-]*)`, "gs");

const IR = {
  tokens: tokens(String.raw`(?<=^|^\} |^%.* = )(?!\w+\d |true|false)[a-z]\w*(?![\w:<])|^default`),
  // What `%` and `^` name is first met at its definition, and belongs to its function.
  isLocal: (name) => "%^".includes(name[0]),
  defines: (line, at) => /^(var|fn|struct|type|const|intrinsic) $/.test(line.text.slice(0, Math.min(at, 12))),
  declares: (text) => /^(?:var|fn|struct) [@$]("[^"]*"|[\w.]+)/.exec(text)?.[1].replaceAll('"', ""),
  show: (name) => name,
};

/** The names that a module gives its ids, and names for its plain types and constants. */
function nameIds(lines) {
  const given = new Map(), shown = new Map(), taken = new Set();
  const name = (id, text) => {
    if (shown.has(id) || !/^[A-Za-z_]/.test(text)) return;
    let wanted = text.replace(/\(.*/s, "").replace(/[^\w.-]/g, "_").slice(0, 32);
    while (taken.has(wanted)) wanted += "_" + id.slice(1);
    taken.add(wanted);
    shown.set(id, wanted);
  };
  for (const { text } of lines) {
    const named = /^OpName (%\d+) "(.*)"$/s.exec(text);
    if (named) given.set(named[1], named[2]), name(named[1], named[2]);
    const [id, , op, first, second] = text.split(" ", 5);
    if (/^OpType(Void|Bool|Sampler|Image|SampledImage)$/.test(op)) name(id, op.slice(6).toLowerCase());
    else if (op === "OpTypeFloat") name(id, `f${first}`);
    else if (op === "OpTypeInt") name(id, (second === "1" ? "s" : "u") + first);
    else if (op === "OpTypeVector" && shown.has(first)) name(id, `${shown.get(first)}x${second}`);
    else if (op === "OpConstant" && shown.has(first)) name(id, `${shown.get(first)}_${second}`);
  }
  return { given, shown };
}

function spirvLanguage(lines) {
  const { given, shown } = nameIds(lines);
  return {
    tokens: tokens(String.raw`\bOp[A-Z]\w*`),
    isLocal: () => false,
    defines: (_, at) => at === 0,
    declares: (text) => given.get(/^(%\d+) = Op(?:Variable|Function|TypeStruct)\b/.exec(text)?.[1]),
    show: (id) => (shown.has(id) ? "%" + shown.get(id) : id),
  };
}

/** Gives SPIR-V the levels that fold its functions and blocks. */
function nest(lines) {
  let level = 0;
  return lines.map((line) => {
    const text = line.text.trimStart();
    const op = /^(?:%\d+ = )?(\w*)/.exec(text)[1];
    const [own, next] = { OpFunction: [0, 2], OpLabel: [2, 4], OpFunctionEnd: [0, 0] }[op] ?? [level, level];
    level = next;
    return { word: line.word, level: own, text };
  });
}

/** A step's lines, with those that it added marked and those that it removed put back. */
function compare(before, after) {
  const key = (line) => `${line.word} ${line.text}`;
  const places = new Map(), kept = new Set();
  for (let at = before.length - 1; at >= 0; at--) addTo(places, key(before[at]), at);
  const origins = after.map((line) => places.get(key(line))?.pop());
  origins.forEach((at) => kept.add(at));
  const merged = [];
  const putBack = (at) => {
    for (; at < before.length && !kept.has(at); at++) merged.push({ ...before[at], change: "removed" });
  };
  putBack(0);
  after.forEach((line, at) => {
    merged.push({ ...line, change: origins[at] === undefined ? "added" : undefined });
    if (origins[at] !== undefined) putBack(origins[at] + 1);
  });
  return merged;
}

const MAX_INDENT = 48;
/** A longer line is shown as plain text. */
const MAX_COLOURED = 4000;

/** One side of the page. */
class Pane {
  constructor(id, language) {
    this.code = byId(id).querySelector(".code");
    this.language = language;
    this.code.addEventListener("click", (event) => this.click(event.target));
  }

  show(lines) {
    this.lines = lines;
    this.byKey = new Map();
    this.definitions = new Map();
    this.mentions = new Map();
    const rows = document.createDocumentFragment(), open = [];
    let scope = 0;
    for (const line of lines) {
      line.row = Object.assign(element("div", `line ${line.change ?? ""}`), { line });
      line.row.style.setProperty("--indent", Math.min(line.level & ~1, MAX_INDENT));
      rows.append(line.row);
      if (line.change === "removed") {
        line.parent = open.findLast((it) => it.level < line.level);
        line.row.append(line.text);
        continue;
      }
      while (open.at(-1)?.level >= line.level) open.pop();
      line.parent = open.at(-1);
      if (line.parent && !line.parent.fold) this.addFold(line.parent);
      open.push(line);
      if (line.level === 0) scope++;
      this.colour(line, scope);
      const declared = this.language.declares(line.text);
      line.key = declared ? `name ${declared}` : line.word;
      if (line.key) addTo(this.byKey, line.key, line);
    }
    this.code.replaceChildren(rows);
  }

  addFold(line) {
    line.fold = Object.assign(element("button", "fold"), { ariaLabel: "Fold", ariaExpanded: "true" });
    line.row.prepend(line.fold);
  }

  colour(line, scope) {
    const { text, row } = line;
    let end = 0;
    for (const match of text.length > MAX_COLOURED ? [] : text.matchAll(this.language.tokens)) {
      const kind = Object.keys(match.groups).find((group) => match.groups[group] !== undefined);
      const token = kind === "name" ? this.link(line, match, scope) : element("span", kind, match[0]);
      row.append(text.slice(end, match.index), token);
      end = match.index + match[0].length;
    }
    row.append(text.slice(end));
  }

  link(line, { 0: name, index }, scope) {
    const { isLocal, defines, show } = this.language;
    const link = element("a", "@$&".includes(name[0]) ? "global" : "", show(name));
    if (show(name) !== name) link.title = name;
    link.symbol = isLocal(name) ? `${scope} ${name}` : name;
    if (isLocal(name) ? !this.definitions.has(link.symbol) : defines(line, index)) {
      this.definitions.set(link.symbol, line);
    }
    addTo(this.mentions, link.symbol, link);
    return link;
  }

  click(target) {
    const line = target.closest(".line")?.line;
    if (!line) return;
    if (target === line.fold) return line.folded = !line.folded, this.refold();
    // The end of a drag over some text is no choice.
    if (!getSelection().isCollapsed) return;
    choose(this, this.definitions.get(target.symbol) ?? line);
    this.mentions.get(target.symbol)?.forEach((link) => link.classList.add("same"));
  }

  refold() {
    for (const line of this.lines) {
      line.row.hidden = Boolean(line.parent && (line.parent.folded || line.parent.row.hidden));
      line.row.classList.toggle("folded", Boolean(line.folded));
      line.fold?.setAttribute("aria-expanded", !line.folded);
    }
  }

  /** Unfolds what hides a line, and scrolls to it if it is out of sight. */
  reveal(line) {
    if (line.row.hidden) {
      for (let outer = line.parent; outer; outer = outer.parent) outer.folded = false;
      this.refold();
    }
    const top = line.row.offsetTop - this.code.scrollTop;
    if (top < 0 || top + line.row.offsetHeight > this.code.clientHeight) {
      this.code.scrollTop += top - this.code.clientHeight / 2;
    }
  }
}

const input = nest(read(byId("input")));
const steps = [...byId("listings").querySelectorAll("section")];
const spirv = new Pane("spirv", spirvLanguage(input));
const ir = new Pane("ir", IR);
const hint = byId("status").textContent;
let chosen;

function choose(pane, line) {
  chosen = { pane, line };
  document.querySelectorAll(".marked, .same").forEach((it) => it.classList.remove("marked", "chosen", "same"));
  if (!line) return byId("status").textContent = hint;
  line.row.classList.add("marked", "chosen");
  pane.reveal(line);
  // A declaration has no word offset in the IR, and is matched by its name.
  const find = (side) => side.byKey.get(line.key) ?? side.byKey.get(line.word) ?? [];
  const sources = pane === spirv ? [line] : spirv.lines.filter((it) => it.word && it.word === line.word);
  if (!sources.length && !line.word) sources.push(...find(spirv));
  const results = find(ir);
  [...sources, ...results].forEach((it) => it.row.classList.add("marked"));
  const counterpart = (pane === spirv ? results : sources)[0];
  if (counterpart) (pane === spirv ? ir : spirv).reveal(counterpart);
  const count = ["no line", "1 line"][results.length] ?? `${results.length} lines`;
  byId("status").textContent = sources[0]?.word
    ? `The instruction at word ${sources[0].word} gives ${count} of IR${steps.length > 1 ? " at this step" : ""}.`
    : "This line has no counterpart.";
}

function showStep(number) {
  if (!steps[number]) return;
  const [before, after] = [steps[number - 1], steps[number]].map((it) => it && read(it.querySelector("pre")));
  const lines = before ? compare(before, after) : after;
  const count = (change) => lines.filter((line) => line.change === change).length;
  ir.show(lines);
  byId("tally").textContent = `${after.length} lines` + (before ? `, +${count("added")} −${count("removed")}` : "");
  byId("step").selectedIndex = number;
  byId("previous").disabled = number === 0;
  byId("next").disabled = number === steps.length - 1;
  // The choice follows its SPIR-V instruction from step to step.
  choose(spirv, chosen?.line?.word ? input.find((it) => it.word === chosen.line.word) : undefined);
}

function moveChoice(distance) {
  const pane = chosen.line ? chosen.pane : ir;
  const visible = pane.lines.filter((line) => line.text && line.row.offsetParent);
  const line = visible[chosen.line ? visible.indexOf(chosen.line) + distance : 0];
  if (line) choose(pane, line);
}

const moveStep = (distance) => showStep(byId("step").selectedIndex + distance);
const showChanges = () => ir.code.classList.toggle("changes", byId("show-changes").checked);
const KEYS = {
  ArrowLeft: () => moveStep(-1),
  ArrowRight: () => moveStep(1),
  ArrowUp: () => moveChoice(-1),
  ArrowDown: () => moveChoice(1),
  Escape: () => choose(),
};

byId("spirv").hidden = input.length === 0;
byId("steps").hidden = steps.length < 2;
steps.forEach((step, number) => {
  byId("step").add(new Option(`${number + 1} of ${steps.length}: ${step.querySelector("h2").textContent}`));
});
byId("step").addEventListener("change", () => moveStep(0));
byId("previous").addEventListener("click", KEYS.ArrowLeft);
byId("next").addEventListener("click", KEYS.ArrowRight);
byId("show-changes").addEventListener("change", showChanges);
document.addEventListener("keydown", (event) => {
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  if (isPlain && event.target !== byId("step") && Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
spirv.show(input);
showChanges();
showStep(steps.length - 1);
