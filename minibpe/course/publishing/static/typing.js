// Byte-level BPE, and three views drawn again as the reader types. `parts` is from live_views.py.
// Bytes are held as strings, with one character from \x00 to \xff for each.
const toBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));
const values = (bytes) => Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
const toText = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(values(bytes));
const hex = (number, digits = 2) => number.toString(16).toUpperCase().padStart(digits, "0");
const inHex = (bytes) => Array.from(values(bytes), (value) => hex(value)).join(" ");
const pairOf = (left, right) => `${left}\u0100${right}`;

// Gives encode(text, dropped), which leaves out the last `dropped` merges. See tables_of in Python.
function encoder(tables) {
  const tokens = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte));
  const ranks = new Map();
  for (const [, ...numbers] of tables.merges.matchAll(/(\w+) (\w+)/g)) {
    const [left, right] = numbers.map((number) => tokens[parseInt(number, 16)]);
    ranks.set(pairOf(left, right), tokens.length);
    tokens.push(left + right);
  }
  const ids = tables.ids.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, i) => first + i));
  const idOf = new Map(tokens.map((token, number) => [token, ids[number]]));
  const split = new RegExp(tables.split, "gu");

  function merged(word, limit) {
    const symbols = [...toBytes(word)];
    const rankAt = (at) => ranks.get(pairOf(symbols[at], symbols[at + 1])) ?? Infinity;
    const pairRanks = symbols.slice(1).map((_, at) => rankAt(at));
    for (let best; (best = Math.min(...pairRanks)) < limit; ) {
      const at = pairRanks.indexOf(best);
      symbols.splice(at, 2, symbols[at] + symbols[at + 1]);
      pairRanks.splice(at, 1);
      if (at > 0) pairRanks[at - 1] = rankAt(at - 1);
      if (at < pairRanks.length) pairRanks[at] = rankAt(at);
    }
    return symbols;
  }
  return (text, dropped = 0) =>
    (text.match(split) ?? [])
      .flatMap((word) => merged(word, tokens.length - dropped))
      .map((bytes, link) => ({ bytes, link, id: idOf.get(bytes), tone: parts.tones[link % parts.tones.length] }));
}

// Drawing. What was typed reaches the page only through `withSigns`, and is never itself filled in.
const withCommas = (number) => number.toLocaleString("en-US");
const fill = (html, blanks) => html.replace(/\{(\w+)(:,)?\}/g, (_, name, commas) => (commas ? withCommas(blanks[name]) : blanks[name]));
const withSigns = (text) =>
  text
    .replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)
    .replace(/[\p{Cc}\p{Cf}\p{Z}\ufe00-\ufe0f]/gu, (unseen) => parts.signs[unseen] ?? fill(parts.unseen, { point: hex(unseen.codePointAt(0), 4) }))
    .replace(/\p{sc=Han}[\p{sc=Han}\u3001-\u3011！，：；？]*/gu, '<span lang="zh">$&</span>');

// Arabic and Hebrew run from right to left. See reading_order.py, and in_reading_order in draw.py.
const { order } = parts;
const KINDS = order.kinds.map(([kind, pattern]) => [kind, new RegExp(pattern, "u")]);
const kindOf = (character) => KINDS.find(([, pattern]) => pattern.test(character))?.[0] ?? "-";
const kindsOf = (text) => Array.from(text.replace(new RegExp(order.notText, "g"), ""), kindOf).join("") || "-";
const isRightToLeft = (text) => /^[^L]*R/.test(kindsOf(text));
const stretch = (way, inside) => fill(order.stretch, { way, inside });
const isolated = (text, html) => (isRightToLeft(text) ? stretch("rtl", html) : html);
const visible = (text) => isolated(text, withSigns(text));

function levelsOf(texts) {
  const byText = texts.map(kindsOf);
  const kinds = byText.join("");
  const levels = Array(kinds.length).fill(0);
  const runs = /^[^L]*R/.test(kinds) ? /.+/g : new RegExp(order.rightToLeftRun, "g");
  for (const { 0: run, index } of kinds.matchAll(runs)) {
    levels.fill(1, index, index + run.length);
    for (const [count, inner] of [...run.matchAll(new RegExp(order.leftToRightRun, "g"))].entries()) {
      levels.fill(2 + count, index + inner.index, index + inner.index + inner[0].length);
    }
  }
  return byText.map((each) => Math.max(...levels.splice(0, each.length)));
}

// Joins the neighbours that have the same key. Pieces are [level, html].
function grouped(pieces, keyOf) {
  const groups = [];
  for (const [level, html] of pieces) {
    if (groups.at(-1)?.[0] === keyOf(level)) groups.at(-1)[1] += html;
    else groups.push([keyOf(level), html]);
  }
  return groups;
}

function inReadingOrder(texts, drawn) {
  const levels = levelsOf(texts);
  const runs = grouped(levels.map((level, at) => [level, drawn[at]]), (level) => level);
  const marked = runs.map(([level, html]) => [level, level > 1 ? stretch("ltr", html) : html]);
  const turned = (inside) => (levels.every(Boolean) ? fill(order.fromTheRight, { inside }) : stretch("rtl", inside));
  return grouped(marked, Boolean).map(([isTurned, html]) => (isTurned ? turned(html) : html)).join("");
}

// The end of one character, then whole ones, then the start of another.
const CUT_CHARACTERS = /^([\x80-\xbf]*)(.*?)([\xc0-\xff]|[\xe0-\xff][\x80-\xbf]|[\xf0-\xff][\x80-\xbf]{2})?$/s;

function tokenChip(token) {
  const [, head, whole, tail] = token.bytes.match(CUT_CHARACTERS);
  const part = (bytes) => (bytes ? fill(parts.partOfCharacter, { bytes: inHex(bytes) }) : "");
  const label = isolated(toText(whole), part(head) + withSigns(toText(whole)) + part(tail));
  return fill(token.bytes.length > parts.longerThan ? parts.longToken : parts.token, { ...token, label, bytes: inHex(token.bytes) });
}

// Tokens that share a character get a bracket, with it underneath.
function tied(tokens) {
  const groups = [];
  for (const token of tokens) {
    if (/^[\x80-\xbf]/.test(token.bytes)) groups.at(-1).push(token);
    else groups.push([token]);
  }
  const texts = groups.map((group) => toText(group.map((token) => token.bytes).join("")));
  const bracket = (group, at) => fill(parts.bracket, { chips: group.map(tokenChip).join(""), whole: visible(texts[at]) });
  return inReadingOrder(texts, groups.map((group, at) => (group.length > 1 ? bracket(group, at) : tokenChip(group[0]))));
}

const numbers = (tokens, numberOf) => tokens.map((token) => fill(parts.number, { ...token, number: numberOf(token) })).join("");

const pictures = {
  playground({ text, warning, encode, size, dropped }) {
    const { picture, nouns } = parts.playground;
    const counted = (count, noun) => fill(nouns[noun][count === 1 ? 0 : 1], { count });
    const tokens = encode(text, dropped);
    return fill(picture, {
      tokenCount: counted(tokens.length, "token"),
      characterCount: counted([...text].length, "character"),
      byteCount: counted(toBytes(text).length, "byte"),
      size,
      tokens: tied(tokens),
      ids: numbers(tokens, (token) => token.id),
      data: numbers(tokens, (token) => inHex(token.bytes)),
      warning,
    });
  },

  utf8({ text, warning }) {
    const { picture, row, payloads, byte } = parts.utf8;
    const rows = [...text].map((character) => {
      const bytes = Array.from(values(toBytes(character)), (value, index) => {
        const [, marker, bits] = value.toString(2).padStart(8, "0").match(/(1*0)(.*)/);
        return { marker, payload: fill(payloads[index], { bits }), hex: hex(value) };
      });
      return fill(row, {
        character: visible(character),
        point: hex(character.codePointAt(0), 4),
        bits: bytes.map((each) => each.payload).join(" "),
        bytes: bytes.map((each) => fill(byte, each)).join(" "),
      });
    });
    return fill(picture, { rows: rows.join(""), warning });
  },

  pipeline({ text, warning, encode }) {
    const { encoded, batched, batches, blockSize, startShare, tooShort, later } = parts.pipeline;
    const tokens = encode(text);
    const top = fill(encoded, { warning, tokens: tied(tokens), ids: numbers(tokens, (token) => token.id) });
    if (tokens.length < 2) return `<div>${top}${tooShort}</div>`;
    const length = Math.min(tokens.length - 1, blockSize);
    const from = (start) => tokens.slice(start, start + length + 1);
    const ids = (start) => from(start).map((token) => token.id);
    const window = ids(Math.floor(startShare * (tokens.length - length)));
    const start = tokens.findIndex((_, at) => `${ids(at)}` === `${window}`);
    const batch = fill(batches[length], from(start).map(tokenChip));
    const bottom = fill(batched, {
      data: numbers(tokens, ({ id }) => `${hex(id % 256)} ${hex(id >> 8)}`),
      batch: isRightToLeft(text) ? fill(order.fromTheRight, { inside: batch }) : batch,
      x: `[[${window.slice(0, -1).join(", ")}]]`,
      shape: `1 × ${length}`,
    });
    return `<div>${top}${bottom}</div>${later}`;
  },
};

function wake(view) {
  const { kind, vocabulary, sizes = [0, 0], inputs } = JSON.parse(view.dataset.view);
  const tables = typeof vocabulary === "string" ? window.vocabularies?.[vocabulary] : vocabulary;
  const [controls, screen] = [view.querySelector(".minibpe-text"), view.querySelector(".minibpe-redrawn")];
  if (!pictures[kind] || !controls || !screen || (vocabulary && !tables)) return;

  const [least, most] = sizes;
  const saved = { size: inputs.vocab_size ?? most, picture: screen.innerHTML };
  const pages = [...view.querySelectorAll("a[href]")].map((link) => link.getAttribute("href"));
  const { box: bareBox, labelledBox, slider: sizeSlider } = parts.controls;
  controls.innerHTML = (kind === "pipeline" ? bareBox : labelledBox) + (least < most ? sizeSlider : "");
  const [box, slider, readout] = ["textarea", "input", "output"].map((name) => controls.querySelector(name));
  box.value = inputs.text;
  saved.text = box.value;
  if (slider) {
    Object.assign(slider, { min: least, max: most, value: saved.size });
    readout.value = withCommas(saved.size);
  }

  let encode;
  function redraw() {
    const size = slider?.valueAsNumber ?? most;
    if (slider) readout.value = withCommas(size);
    if (!view.classList.toggle("changed", box.value !== saved.text || size !== saved.size)) {
      screen.innerHTML = saved.picture;
      return;
    }
    encode ??= tables && encoder(tables);
    const [characters, limit] = [[...box.value.replace(/\p{Cs}/gu, "\ufffd")], parts[kind].limit];
    const warning = characters.length > limit ? fill(parts.cutShort, { limit, length: characters.length }) : "";
    screen.innerHTML = pictures[kind]({ text: characters.slice(0, limit).join(""), warning, encode, size, dropped: most - size });
    for (const link of screen.querySelectorAll("a")) {
      const page = link.getAttribute("href").replace(/ipynb$/, "html");
      if (pages.includes(page)) link.href = page;
      else link.removeAttribute("href"); // that lesson is not in this site
    }
  }
  controls.addEventListener("input", redraw);
  view.classList.add("minibpe-typing");
}

document.head.insertAdjacentHTML("beforeend", parts.style);
addEventListener("DOMContentLoaded", () => document.querySelectorAll(".minibpe-still[data-view]").forEach(wake));
