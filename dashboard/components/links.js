// Follows the dashboard's own links without reloading, uncovers blurred text, and scrolls to what was asked for.
export default function ({ setTriggerValue }) {
  window.upstanderLinks?.abort();
  const { signal } = (window.upstanderLinks = new AbortController());
  const seen = (window.upstanderSeen ??= {});

  const follow = (event) => {
    const blurred = event.target.closest(".up-blur");
    const link = event.target.closest("a[data-link]");
    if (blurred) {
      event.preventDefault();
      blurred.classList.remove("up-blur");
    } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      setTriggerValue(link.matches(".up-in-place") ? "joined" : "followed", link.getAttribute("href"));
    }
  };
  document.addEventListener("click", follow, { signal });
  document.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && event.target.classList.remove("up-blur"),
    { signal },
  );

  // Streamlit changes page in two steps, and Back would land on the first: the old page with the new query.
  for (const act of ["click", "keydown"])
    document.addEventListener(act, () => (seen.acted = true), { signal, capture: true });
  history.pushState = (...entry) => {
    History.prototype[seen.acted ? "pushState" : "replaceState"].apply(history, entry);
    seen.acted = false;
  };

  // Streamlit stays as far down as it was, where the next case's warning would be out of sight.
  const startAtTheTop = () => {
    const title = document.querySelector("h1[data-case]");
    if (!title || title === seen.title) return;
    const same = title.dataset.case === seen.title?.dataset.case && !seen.away;
    seen.title = title;
    if (same) return;
    title.tabIndex = -1;
    title.focus({ preventScroll: true });
    title.closest("main").scrollTop = 0;
  };
  const aim = (box) => {
    const target = box.querySelector(".up-focus");
    box.scrollTop = target ? target.offsetTop - box.clientHeight / 3 : 0;
  };
  const showTheMessage = () => {
    const box = document.querySelector(".up-conversation");
    if (!box || box === seen.box || !box.clientHeight) return;
    const [before, now] = [seen.box?.dataset, box.dataset];
    seen.box = box;
    seen.aiming = true;
    aim(box);
    if (before?.case === now.case && before?.visit !== now.visit && !seen.away)
      box.scrollIntoView({ block: "nearest", behavior: "smooth" });
    seen.away = false;
  };
  // The box may be shown or styled after it appears, so each new size aims it again until the reader takes over.
  const sizes = new ResizeObserver(() => {
    showTheMessage();
    if (seen.aiming) aim(seen.box);
  });
  for (const act of ["wheel", "pointerdown", "keydown"])
    document.addEventListener(act, () => (seen.aiming = false), { signal, capture: true, passive: true });

  const showWhatWasClicked = () => {
    const details = document.querySelector(".up-opened");
    if (details && details !== seen.details) details.scrollIntoView({ block: "center", behavior: "smooth" });
    seen.details = details;
  };
  const reveal = () => {
    seen.away ||= !location.pathname.endsWith("/case");
    startAtTheTop();
    showTheMessage();
    showWhatWasClicked();
    for (const box of document.querySelectorAll(".up-conversation")) sizes.observe(box);
  };
  const observer = new MutationObserver(reveal);
  observer.observe(document.body, { childList: true, subtree: true });
  signal.addEventListener("abort", () => (observer.disconnect(), sizes.disconnect()));
  reveal();
}
