// Search by substring, which needs no word boundaries and so serves Chinese as well as English.
// `sections` holds each edition's, from assets/search-LANGUAGE.js.
(() => {
  const box = document.querySelector("input[name=q]");
  const panel = document.getElementById("search");
  const [status, list] = panel.children;
  const language = document.documentElement.lang;
  const element = (name, properties, ...children) => {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  };

  // Other names for what the lessons teach. Asking for one finds them all.
  const SYNONYMS = [
    ["对话", "聊天", "對話", "会话"],
    ["模板", "模版", "範本"],
    ["分词器", "词元化器", "标记器", "分詞器"],
    ["词元", "令牌", "詞元"],
    ["词表", "词汇表", "詞表", "詞彙表"],
    ["嵌入", "词向量", "詞向量"],
    ["字节", "位元組"],
    ["字符", "字元"],
    ["合并", "合併"],
    ["填充", "补齐"],
    ["掩码", "遮罩"],
  ];
  const SYNONYM = new RegExp(`(${SYNONYMS.flat().sort((a, b) => b.length - a.length).join("|")})`);

  // "tokenisers" finds "tokenizer", "neighbor" finds "neighbour", and "gpt2" finds "GPT-2".
  function spellings(word) {
    return word
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/(?<=[a-z]{3})s$/i, "s?")
      .replace(/(?<=[a-z]{3}[iy])[sz](?=[aei])/gi, "[sz]")
      .replace(/(?<=[a-z]{3})ou?r/gi, "ou?r")
      .replace(/(?<=^pre|^sub)-?(?=[a-z])|(?<=[a-z])-?(?=\d)|(?<=[a-z])-(?=[a-z])/gi, "[- ]?")
      .split(SYNONYM)
      .map((part, i) => (i % 2 ? `(?:${SYNONYMS.find((names) => names.includes(part)).join("|")})` : part))
      .join("");
  }
  const anyOf = (words) => new RegExp(`(${words.map(spellings).join("|")})`, "gi");

  // Sections that hold every word, the best first. A word in a heading counts for ten in the text.
  function find(words, edition) {
    const [any, each] = [anyOf(words), words.map((word) => anyOf([word]))];
    const count = (text) => text.match(any)?.length ?? 0;
    const score = ({ heading, text }) => 10 * count(heading) + Math.min(count(text), 9);
    return sections[edition]
      .filter(({ heading, text }) => each.every((word) => `${heading} ${text}`.match(word)))
      .sort((a, b) => score(b) - score(a));
  }

  // A Chinese query has no spaces. If it is nowhere as it stands, look for its words.
  // If this edition has neither, another may.
  function bestFor(query) {
    const segments = [...new Intl.Segmenter(language, { granularity: "word" }).segment(query.normalize("NFKC"))];
    const readings = [query.trim().split(/\s+/), segments.filter((each) => each.isWordLike).map((each) => each.segment)];
    for (const edition of new Set([language, ...Object.keys(sections)])) {
      for (const words of readings.filter((words) => words.length)) {
        const found = find(words, edition);
        if (found.length) return found.map((section) => result(section, words));
      }
    }
    return [];
  }

  // Splitting at a group leaves the matches at the odd places.
  const wrap = (text, pattern, matched, other) =>
    text.split(pattern).flatMap((part, i) => (i % 2 ? matched(part) : other(part)));
  const marked = (text) =>
    language.startsWith("zh") ? [text] : wrap(text, /(\p{sc=Han}+)/u, (run) => element("span", { lang: "zh" }, run), String);
  const highlighted = (text, words) =>
    wrap(text, anyOf(words), (word) => element("mark", {}, ...marked(word)), marked);

  function result({ page, anchor, within, heading, text }, words) {
    const start = Math.max(0, text.search(anyOf(words)) - 50);
    const excerpt = (start ? "…" : "") + text.slice(start, start + 170) + (text.length > start + 170 ? "…" : "");
    const href = `${panel.dataset.root}${page.split("/").map(encodeURIComponent).join("/")}#${encodeURIComponent(anchor)}`;
    return element("li", {},
      element("small", {}, ...marked(within)),
      element("a", { href }, ...highlighted(heading, words)),
      element("p", {}, ...highlighted(excerpt, words)));
  }

  function search() {
    panel.hidden = !box.value.trim();
    document.getElementById("lessons").hidden = !panel.hidden;
    if (panel.hidden) return;
    const found = bestFor(box.value);
    status.textContent = found.length ? panel.dataset.found.replace("{count}", found.length) : panel.dataset.none;
    list.replaceChildren(...found);
  }

  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.oninput = () => {
    history.replaceState(null, "", `?q=${encodeURIComponent(box.value)}`);
    search();
  };
  search();
})();
