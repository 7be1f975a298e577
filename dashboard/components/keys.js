// The keys that move the focus. Those that press a button are the button's own `shortcut`.
export default function () {
  window.upstanderKeys?.abort();
  const { signal } = (window.upstanderKeys = new AbortController());
  // `message` is the last one with the focus, and `held` whether the focus is due back there after a rerun.
  const last = (window.upstanderLast ??= {});

  const find = (selector, within = document) => within?.querySelector(selector);
  const all = (selector, within = document) => [...(within?.querySelectorAll(selector) ?? [])];
  const item = () => document.activeElement.closest(".up-message, .up-entry, .up-task");
  const overlay = () => find("[role=dialog], [data-testid=stPopoverBody]");

  const go = (element) => {
    const box = element?.closest(".up-conversation");
    element?.focus({ preventScroll: true });
    if (box) box.scrollTop = element.offsetTop - box.clientHeight / 3;
    (box ?? element)?.scrollIntoView({ block: box || element.closest(".st-key-card-bulk") ? "nearest" : "center" });
  };

  const step = (selector, forwards) => {
    const [from, stops] = [item(), all(selector)];
    if (!from) return go(last.message?.isConnected ? last.message : (find(".up-focus") ?? stops[0]));
    const side = forwards ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const next = stops.filter((stop) => from.compareDocumentPosition(stop) & side).at(forwards ? 0 : -1);
    next?.matches(".up-beyond") ? next.click() : go(next);
  };

  const WORTH_A_STOP = ".up-entry, .up-task, .up-worrying, .up-beyond";
  const ANY = ".up-entry, .up-task, .up-conversation .up-message";
  const actions = {
    j: () => step(WORTH_A_STOP, true),
    k: () => step(WORTH_A_STOP, false),
    u: () => all(".up-blur", item() ?? find(".up-alarm")).forEach((each) => each.classList.remove("up-blur")),
    c: () => find(".up-correct", item())?.click(),
    x: () => find("input[type=checkbox]", item()?.closest("[data-testid=stHorizontalBlock]") ?? null)?.click(),
    d: () => go(find(".st-key-card-decision button, .st-key-card-bulk button")),
    "/": () => go(find(".st-key-filter-search input, [class*=st-key-find-] input")),
    "?": () => all(".st-key-keys button").forEach((button) => (go(button), button.click())),
  };
  const onAnItem = { arrowdown: () => step(ANY, true), arrowup: () => step(ANY, false) };

  // An open popover sits at the very end of the page's tab order, far from its button.
  const keepTabInPopover = (event) => {
    const body = find("[data-testid=stPopoverBody]");
    const stops = all("a, button, input, textarea, summary", body).filter(
      (each) => each.tabIndex >= 0 && !each.disabled && each.checkVisibility(),
    );
    const [first, edge] = event.shiftKey ? [stops.at(-1), stops[0]] : [stops[0], stops.at(-1)];
    if (first && (event.target === edge || !body.contains(event.target))) {
      event.preventDefault();
      first.focus();
    }
  };

  const press = (event) => {
    const [key, field] = [event.key.toLowerCase(), event.target];
    if (key === "tab") return keepTabInPopover(event);
    if (overlay() || event.isComposing) return;
    if (field.matches("textarea, input:not([type=checkbox], [type=radio]), canvas")) {
      // Both leave the field, so that the next key is a command again.
      if (key === "escape" && field.role !== "combobox") field.blur();
      if (key === "enter" && (event.ctrlKey || event.metaKey) && field.closest(".st-key-card-decision"))
        setTimeout(() => go(find("[class*=st-key-action-decide-] button")));
      return;
    }
    const action = actions[key] ?? (item() && onAnItem[key]);
    if (action && !(event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      action();
    }
  };
  document.addEventListener("keydown", press, { signal, capture: true });

  // Tab stops at one message's links, not at those of a hundred.
  const admitTabTo = (message, box) => {
    for (const each of all(".up-message, .up-message :is(a, .up-blur)", box))
      each.tabIndex = message?.contains(each) ? 0 : -1;
  };
  const remember = ({ target }) => {
    const message = target.closest(".up-conversation .up-message");
    if (message) admitTabTo((last.message = message), message.parentElement);
    if (!overlay()) last.held = message?.parentElement.dataset.case;
  };
  document.addEventListener("focusin", remember, { signal });
  document.addEventListener("pointerdown", () => (last.held = undefined), { signal });

  const restore = () => {
    const box = find(".up-conversation");
    if (!box) return;
    const start = last.message?.isConnected ? last.message : (find(".up-focus", box) ?? find(".up-message", box));
    if (!find(".up-message[tabindex]", box)) admitTabTo(start, box);
    if (last.held && last.held === box.dataset.case && document.activeElement === document.body && !overlay())
      start?.focus({ preventScroll: true });
  };
  const observer = new MutationObserver(restore);
  observer.observe(document.body, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
  restore();
}
