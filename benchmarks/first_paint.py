"""Seconds until the first page is readable in Chromium, from a fresh server and an empty browser cache."""

from statistics import median
from time import perf_counter

from playwright.sync_api import Browser

from benchmarks.results import publish
from benchmarks.serving import chromium, dashboard, empty_workspace, private_link
from engine.demo import load_demo

RUNS = 3


def first_page(browser: Browser, readable: str) -> dict[str, float]:
    """Time the first page until `readable` appears, from the command and from the request."""
    from_command, from_request = [], []
    for _ in range(RUNS):
        with browser.new_context() as context:
            page = context.new_page()
            started = perf_counter()
            with dashboard() as url:
                requested = perf_counter()
                page.goto(private_link(url), wait_until="commit")
                page.wait_for_function("selector => document.querySelector(selector)", arg=readable)
                from_command.append(perf_counter() - started)
                from_request.append(perf_counter() - requested)
    return {"from_command": round(median(from_command), 2), "from_request": round(median(from_request), 2)}


def main() -> None:
    """Time the first page of an empty workspace and of the demo, and publish the figures."""
    with empty_workspace(), chromium() as browser:
        empty = first_page(browser, ".up-welcome")
        load_demo()
        publish("first_paint", {"runs": RUNS, "empty": empty, "demo": first_page(browser, ".up-entry")})


if __name__ == "__main__":
    main()
