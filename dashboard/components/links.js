// Follows the dashboard's own links without reloading, uncovers blurred text, and scrolls to a linked message.
export default function ({ setTriggerValue }) {
  window.upstanderLinks?.abort();
  const { signal } = (window.upstanderLinks = new AbortController());
  const scrolled = (window.upstanderScrolled ??= new WeakSet());

  const follow = (event) => {
    const blurred = event.target.closest(".up-blur");
    const link = event.target.closest("a[data-link]");
    if (blurred) {
      event.preventDefault();
      blurred.classList.remove("up-blur");
    } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      window.upstanderStayed = link.search.includes(location.search.split("&")[0] || "none");
      setTriggerValue("followed", link.getAttribute("href"));
    }
  };
  document.addEventListener("click", follow, { signal });
  document.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && event.target.classList.remove("up-blur"),
    { signal },
  );

  const reveal = () => {
    const box = document.querySelector(".up-conversation");
    if (!box || scrolled.has(box) || !box.clientHeight) return;
    scrolled.add(box);
    const target = box.querySelector(".up-focus");
    box.scrollTop = target ? target.offsetTop - box.clientHeight / 3 : 0;
    if (window.upstanderStayed) (target ?? box).scrollIntoView({ block: "nearest", behavior: "smooth" });
    window.upstanderStayed = false;
  };
  const observer = new MutationObserver(reveal);
  observer.observe(document.body, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
  reveal();
}
