// Steps through the messages that the server dealt, and sends the answers until it confirms them.
// Users' text is only ever set as `textContent`.
const ANSWERS = { y: "abusive", n: "harmless", s: "unsure" };
const MOVES = { arrowleft: -1, backspace: -1, arrowright: 1 };
const WORDS = { abusive: "abusive", harmless: "not abusive", unsure: "can't tell" };
const RESEND_MILLISECONDS = 3000;

const element = (tag, text, className = "") => Object.assign(document.createElement(tag), { textContent: text, className });

const lineOf = (line, asked) => {
  const row = element("div", "", `up-deck-line ${line.gap && line !== asked ? "up-gap" : ""}`);
  const text = Object.assign(element("span", line.text), { dir: "auto" });
  const author = element("b", line.author ?? "", line.author === asked.author ? "up-same" : "");
  row.append(author, text, element("small", [line.note, line.time].filter(Boolean).join(" · ")));
  return row;
};

export default function ({ data, parentElement, setStateValue }) {
  window.upstanderDeck?.abort();
  const listeners = (window.upstanderDeck = new AbortController());
  const { signal } = listeners;
  const root = parentElement.querySelector(".up-deck");
  const part = (name) => root.querySelector(`[data-part=${name}]`);

  // Unconfirmed answers outlast a reload or another page. They hold positions, and nobody's words.
  let unsaved = JSON.parse(sessionStorage.getItem(data.id) ?? "[]").filter((one) => one.number > data.received);
  const keep = () => (unsaved.length ? sessionStorage.setItem(data.id, JSON.stringify(unsaved)) : sessionStorage.removeItem(data.id));
  const send = () => unsaved.length && setStateValue("sent", [...unsaved]);
  keep();

  // `trail` holds what has been on screen, which no news from the server changes under the rater's eyes.
  const isNew = root.deck?.id !== data.id;
  if (isNew) {
    const given = new Map(unsaved.map((one) => [one.position, one.answer]));
    const trail = [...data.behind, ...data.ahead.filter((one) => given.has(one.position))].map((one) => ({
      ...one,
      answer: given.get(one.position) ?? one.answer,
    }));
    root.deck = { id: data.id, trail, at: trail.length };
  }
  const { deck } = root;

  const drawMessage = (prompt, left) => {
    if (!prompt) {
      const none = data.settles ? "No disagreement is left to settle." : "You have labelled every message.";
      part("asked").replaceChildren(element("p", left ? "Fetching the next messages…" : none));
      delete part("asked").dataset.position;
      return ["before", "after"].forEach((name) => part(name).replaceChildren());
    }
    if (part("asked").dataset.position === String(prompt.position) && !isNew) return;
    const asked = prompt.lines.find((line) => line.position === prompt.position);
    const rows = prompt.lines.map((line) => lineOf(line, asked));
    const at = prompt.lines.indexOf(asked);
    const said = Object.entries(prompt.disclosed).map(([rater, answer]) => `${rater}: ${WORDS[answer]}`);
    part("before").replaceChildren(...rows.slice(0, at));
    part("asked").replaceChildren(rows[at], ...(said.length ? [element("p", said.join(" · "))] : []));
    part("after").replaceChildren(...rows.slice(at + 1));
    part("asked").dataset.position = prompt.position;
    part("asked").scrollTop = part("after").scrollTop = 0;
    part("before").scrollTop = part("before").scrollHeight;
  };

  const draw = () => {
    const seen = new Set(deck.trail.map((one) => one.position));
    const next = data.ahead.find((one) => !seen.has(one.position));
    if (deck.at === deck.trail.length && next) deck.trail.push({ ...next });
    const prompt = deck.trail[deck.at];
    const answered = data.ahead.filter((one) => unsaved.some(({ position }) => position === one.position)).length;
    const [done, left] = [data.done + answered, data.left - answered];
    drawMessage(prompt, left);
    const verb = data.settles ? "Settled" : `Labelled by ${data.rater}`;
    part("progress").textContent = `${verb}: ${done.toLocaleString("en")} of ${(done + left).toLocaleString("en")}`;
    part("saving").textContent = unsaved.length ? "Saving…" : "Saved";
    for (const button of root.querySelectorAll("[data-answer]")) {
      button.disabled = !prompt;
      button.ariaPressed = prompt?.answer === button.dataset.answer;
    }
    root.querySelector("[data-move='-1']").disabled = !deck.at;
    root.querySelector("[data-move='1']").disabled = !prompt?.answer;
  };

  const answer = (given) => {
    const prompt = deck.trail[deck.at];
    if (!prompt) return;
    prompt.answer = given;
    const number = Math.max(Date.now(), data.received + 1, (unsaved.at(-1)?.number ?? 0) + 1);
    unsaved = [...unsaved, { number, position: prompt.position, answer: given }];
    deck.at += 1;
    keep();
    send();
    draw();
  };
  const move = (step) => {
    if (step < 0 ? deck.at : deck.trail[deck.at]?.answer) deck.at += step;
    draw();
  };

  const press = (event) => {
    const key = event.key.toLowerCase();
    const isElsewhere = event.target.closest("input:not([type=checkbox]), textarea, [role=dialog], [role=listbox]");
    if (isElsewhere || event.ctrlKey || event.metaKey || event.altKey || !root.checkVisibility()) return;
    if (!(key in ANSWERS || key in MOVES) || (key in MOVES && event.target.closest("[role=tab]:focus-visible"))) return;
    event.preventDefault();
    event.stopPropagation();
    // A key that is held down, like the second half of a double click, would answer a message that nobody read.
    if (key in MOVES) move(MOVES[key]);
    else if (!event.repeat) answer(ANSWERS[key]);
  };
  const click = ({ target, detail, timeStamp }) => {
    const { answer: given, move: step } = target.closest("button")?.dataset ?? {};
    if (step) move(Number(step));
    if (given && !(detail === 2 && timeStamp - deck.clicked < 400)) answer(given);
    deck.clicked = timeStamp;
  };
  document.addEventListener("keydown", press, { signal, capture: true });
  root.addEventListener("click", click, { signal });
  window.addEventListener("beforeunload", (event) => unsaved.length && root.isConnected && event.preventDefault(), { signal });
  const timer = setInterval(() => root.isConnected && send(), RESEND_MILLISECONDS);
  signal.addEventListener("abort", () => clearInterval(timer));

  draw();
  if (isNew) {
    send();
    // The field that chose this set or rater would take the keys otherwise.
    if (!document.activeElement.matches("[role=tab]:focus-visible")) root.focus({ preventScroll: true });
  }
  return () => listeners.abort();
}
