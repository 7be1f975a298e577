// Replaces Streamlit's own English words, only where they are Streamlit's: users' text is never touched.
export default function ({ data: { language, texts, labels } }) {
  window.upstanderWords?.disconnect();
  // By node and attribute, what Streamlit wrote and what stands there now, so that a change of language works.
  const replaced = (window.upstanderReplaced ??= new WeakMap());
  document.documentElement.lang = language;

  const ATTRIBUTES = ["aria-label", "placeholder", "title"];
  const VALUE = /\{(\w+)\}/g;
  const rule = ([words, template]) => {
    const pattern = words.replace(/[.*+?^$()|[\]\\]/g, "\\$&").replace(VALUE, (_, name) => `(?<${name}>${name === "number" ? "\\d+" : ".*?"})`);
    return { pattern: new RegExp(`^${pattern}$`, "s"), template };
  };
  const labelRules = labels.map(rule);
  const places = Object.entries(texts).map(([selector, pairs]) => [selector, pairs.map(rule)]);
  places.push(["[data-testid=stTooltipContent]", labelRules.filter(({ pattern }) => !pattern.source.includes("(?<"))]);

  const translated = (node, part, now, rules) => {
    const known = replaced.get(node) ?? {};
    const english = known[part]?.shown === now ? known[part].english : now;
    const found = rules.find(({ pattern }) => pattern.test(english));
    const shown = found?.template.replace(VALUE, (_, name) => english.match(found.pattern).groups[name]) ?? english;
    if (shown !== now || known[part]) replaced.set(node, { ...known, [part]: { english, shown } });
    return shown;
  };

  const translate = () => {
    const rulesOf = new Map();
    for (const [selector, rules] of places)
      for (const element of document.querySelectorAll(selector)) {
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        for (let node; (node = walker.nextNode()); ) rulesOf.set(node, [...(rulesOf.get(node) ?? []), ...rules]);
      }
    for (const [node, rules] of rulesOf) {
      const shown = translated(node, "text", node.data, rules);
      if (shown !== node.data) node.data = shown;
    }
    for (const name of ATTRIBUTES)
      for (const element of document.querySelectorAll(`[${name}]:not(.stHtml *, svg *, [role=option], [data-testid=stFileChipName])`)) {
        const now = element.getAttribute(name);
        const shown = translated(element, name, now, labelRules);
        if (shown !== now) element.setAttribute(name, shown);
      }
  };

  let frame;
  window.upstanderWords = new MutationObserver(() => {
    frame ??= requestAnimationFrame(() => ((frame = undefined), window.upstanderTranslate()));
  });
  window.upstanderTranslate = translate;
  window.upstanderWords.observe(document.body, { childList: true, characterData: true, subtree: true, attributeFilter: ATTRIBUTES });
  translate();
}
