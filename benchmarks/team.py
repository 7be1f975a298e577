"""Ten signed-in workers triage while an import runs: how long their pages take, and what is lost.

The workspace is that of `benchmarks.workspace`, with 10,000 threads and 500,000 messages. An eleventh worker adds a
file of the bundled harmless chats through the Add page, and the default model scores it. Until that ends, each of
the ten opens a case, saves a decision and returns to the inbox, pausing 3 to 7 seconds after each step. One of them
works in Chromium, on the server's own cores. The other nine send a browser's requests and draw nothing: a team's
browsers run on their own computers, and ten here would be measuring each other.
"""

import asyncio
import json
import logging
import os
import secrets
import shutil
from collections import defaultdict
from collections.abc import Awaitable
from random import Random
from time import perf_counter

import numpy as np
from oidc_provider_mock import User, run_server_in_thread
from playwright.async_api import Browser, Page, async_playwright
from tqdm import tqdm

from benchmarks.remote_worker import RemoteWorker
from benchmarks.results import publish
from benchmarks.serving import dashboard, empty_workspace
from benchmarks.workspace import fill
from engine.casework import importing
from engine.casework.case import review
from engine.lab.data.school import everyday_lines
from engine.workspace import accounts, jobs
from engine.workspace.audit import access_log

WORKERS, IMPORTED, THREAD = 10, 20_000, 50
PAUSE_SECONDS = (3, 7)

_IDLE = '[data-test-script-state="notRunning"]'


def set_up_sign_in(provider: str) -> None:
    """Write the settings that let the benchmark's workers sign in through `provider`."""
    accounts.settings_file().write_text(
        f"""
        [auth]
        redirect_uri = "http://127.0.0.1:{{port}}/oauth2callback"
        cookie_secret = "{secrets.token_hex()}"
        client_id = "upstander"
        client_secret = "benchmark"
        server_metadata_url = "{provider}/.well-known/openid-configuration"
        [accounts]
        workers = {[f"{number}@example.org" for number in range(WORKERS + 1)]}
        """
    )


def new_threads() -> bytes:
    """Each line is made unique, so that none is scored once for several."""
    lines = [line.example.text for line in everyday_lines().validation]
    messages = [{"author": f"p{at % 7}", "text": f"{lines[at % len(lines)]} {at}"} for at in range(IMPORTED)]
    threads = (
        {"id": f"new{at}", "messages": messages[at : at + THREAD]} for at in range(0, IMPORTED, THREAD)
    )
    return "".join(json.dumps(thread) + "\n" for thread in threads).encode()


async def signed_in(browser: Browser, url: str, number: int) -> Page:
    page = await browser.new_page(
        viewport={"width": 1366, "height": 768}, locale="en", reduced_motion="reduce"
    )
    page.set_default_timeout(120_000)
    await page.goto(url)
    await page.get_by_role("button", name="Sign in").click()
    await page.locator("input[name=sub]").fill(f"{number}@example.org")
    await page.get_by_role("button", name="Authorize").click()
    await page.wait_for_selector(".up-entry")
    return page


class ChromiumWorker:
    """Each step lasts until the page is drawn."""

    def __init__(self, page: Page) -> None:
        self._page = page

    @property
    def case_id(self) -> str:
        return self._page.url.split("id=")[1]

    async def open_inbox(self) -> None:
        await self._page.keyboard.press("i")
        await self._drawn(".up-entry")

    async def open_case(self) -> None:
        await self._page.locator(".up-entry").nth(1).dispatch_event("click")
        await self._drawn(".up-conversation")

    async def decide(self, reason: str) -> bool:
        await self._page.get_by_role("radio", name="Closed").dispatch_event("click")
        await self._page.get_by_placeholder("Why?").fill(reason)
        await self._page.get_by_role("button", name="Save decision").click()
        await self._drawn(".st-key-notices_decision .up-text")
        return await self._page.locator(".st-key-notices_decision .up-success").count() > 0

    async def _drawn(self, selector: str) -> None:
        for each in (selector, _IDLE):
            await self._page.wait_for_function("s => document.querySelector(s)", arg=each, polling=50)


class Shift:
    """What the ten did, and how long each step took."""

    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.decisions: list[tuple[str, str, str]] = []
        self.refused = 0
        self.over = False

    async def work(self, worker: ChromiumWorker | RemoteWorker, number: int) -> None:
        random = Random(number)

        async def step(act: Awaitable[object]) -> object:
            await asyncio.sleep(random.uniform(*PAUSE_SECONDS))
            started = perf_counter()
            result = await act
            self.seconds[type(worker).__name__].append(perf_counter() - started)
            return result

        while not self.over:
            await step(worker.open_case())
            if await step(worker.decide(reason := secrets.token_hex(4))):
                self.decisions.append((worker.case_id, f"{number}@example.org", reason))
            else:
                self.refused += 1
            await step(worker.open_inbox())


async def remote(browser: Browser, url: str, number: int) -> RemoteWorker:
    page = await signed_in(browser, url, number)
    cookies = {cookie["name"]: cookie["value"] for cookie in await page.context.cookies()}
    await page.close()
    return await RemoteWorker.connected(url, cookies, number)


async def run(url: str) -> tuple[Shift, float]:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        workers = [ChromiumWorker(await signed_in(browser, url, 0))]
        workers += [await remote(browser, url, number) for number in range(1, WORKERS)]
        adder = await signed_in(browser, url, WORKERS)
        await adder.goto(f"{url}/add")
        file = {"name": "chats.jsonl", "mimeType": "text/plain", "buffer": new_threads()}
        await adder.locator(".st-key-files input[type=file]").wait_for(state="attached")

        shift, started = Shift(), perf_counter()
        working = asyncio.gather(*(shift.work(one, number) for number, one in enumerate(workers)))
        await adder.locator(".st-key-files input[type=file]").set_input_files(file)
        await adder.get_by_role("button", name="Add to the inbox (files: 1)").click()
        await adder.get_by_role("button", name="Stop").wait_for()
        await adder.close()
        with tqdm(total=1.0, bar_format="importing {l_bar}{bar}", disable=None) as bar:
            while (job := jobs.list_jobs(importing.KIND)[0]).active and not working.done():
                bar.update(job.share - bar.n)
                await asyncio.sleep(2)
        took, shift.over = perf_counter() - started, True
        await working
    assert job.state == "done", job.note
    return shift, took


def main() -> None:
    """Measure the dashboard with several workers signed in, and publish the figures."""
    os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    addresses = (f"{number}@example.org" for number in range(WORKERS + 1))
    users = [User(sub=each, claims={"email": each, "email_verified": True}) for each in addresses]
    with empty_workspace(), run_server_in_thread(user_claims=users) as provider:
        fill()
        set_up_sign_in(f"http://127.0.0.1:{provider.server_port}")
        with dashboard() as url:
            shift, took = asyncio.run(run(url))
        lost = [
            case_id
            for case_id, who, reason in shift.decisions
            if (who, reason) not in {(event.who, event.text) for event in review(case_id).events}
        ]
        every = np.concatenate(list(shift.seconds.values()))
        figures = {
            "workers": WORKERS,
            "imported_messages": importing.added_by(jobs.list_jobs(importing.KIND)[0].id)[0].new_messages,
            "import_seconds": round(took),
            "page_loads": len(every),
            "share_under_2_seconds": round(float((every < 2).mean()), 3),
            "seconds": {
                name: dict(
                    zip(("median", "p95", "most"), np.percentile(own, [50, 95, 100]).round(2), strict=True)
                )
                for name, own in {"all": every, **shift.seconds}.items()
            },
            "decisions_confirmed": len(shift.decisions),
            "decisions_lost": len(lost),
            "decisions_refused_as_conflicts": shift.refused,
            "views_logged": len(access_log()),
        }
    publish("team", figures)


if __name__ == "__main__":
    main()
