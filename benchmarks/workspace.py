"""Seconds from a click to the answer in Chromium, with 10,000 threads and 500,000 messages stored.

The words and the scores are generated, since only their number matters here. One thread is a chat of 50,045
messages whose worst episode lies near its end. The rest are 99 short threads and 100 copies of each, which
fills the workspace in seconds. They were opened over two years in 40 groups,
half are closed, a tenth have an action, and a fifth have new messages. Each copy has 20 pupils of its own. The pupil
whose record is opened is the target of the long chat and of 99 other cases.
"""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from random import Random
from statistics import median
from time import perf_counter

from playwright.sync_api import Page
from sqlalchemy import select
from tqdm import tqdm

from benchmarks.results import publish
from benchmarks.serving import chromium, dashboard, empty_workspace, private_link
from engine.assessments import Assessment, Episode, MessageScore, Reason, SentenceWeight, WordWeight
from engine.casework import importing
from engine.casework.case import list_cases
from engine.threads import SEVERITIES, Message, Source, Thread
from engine.workspace import audit, cases, database, schema

ORIGINALS, COPIES, SHORT_THREAD, LONG_CHAT = 99, 100, 45, 50_045
EPISODE, WORST = 200, 41_000
RUNS = 5
PUPILS, TARGET = 20, "user0"
# A message on the brief's page, where none is inside a conversation.
PICKS = ".up-message:not(.up-conversation *)"

_WORDS = ("今天", "作業", "老師", "午餐", "考試", "放學", "謝謝", "homework", "lunch", "tomorrow", "thanks")
_SENTENCES = {
    length: (
        SentenceWeight(
            start=0,
            end=length,
            attention=0.0123,
            words=tuple(WordWeight(start=at, end=at + 2, attention=0.123) for at in range(0, length - 1, 4)),
        ),
    )
    for length in range(200)
}


def generate(number: int, size: int, random: Random) -> tuple[Thread, Assessment]:
    """Return a generated thread of `size` messages with a made-up assessment."""
    start = datetime(2025, 1, 1)
    # Each of these threads ends on a word of its own, for the searches to find.
    ending = f" 噁心{number}號"
    messages = tuple(
        Message(
            id=f"m{index}",
            author=f"user{random.randrange(PUPILS)}" if index else TARGET,
            time=start + timedelta(minutes=10 * index),
            text=" ".join(random.choices(_WORDS, k=6)) + (ending if index == size - 1 else ""),
        )
        for index in range(size)
    )
    scores = tuple(
        MessageScore(
            id=each.id,
            abuse=abuse,
            flagged=attacks,
            cues=(),
            stance="attack" if attacks else "neutral",
            aimed_at=TARGET if attacks else None,
            sentences=_SENTENCES[len(each.text)],
        )
        for each, abuse in ((each, random.random()) for each in messages)
        for attacks in [abuse > 0.9 and each.author != TARGET]
    )
    priority = 0.79 if size == LONG_CHAT else 0.78 * random.random()
    severity = SEVERITIES[int(priority * 5)]
    episodes = tuple(
        Episode(
            first=f"m{first}",
            last=f"m{min(first + EPISODE, size) - 1}",
            severity=severity,
            priority=priority if first == WORST or size < LONG_CHAT else 0.1,
        )
        for first in range(0, size, EPISODE)
    )
    reason = Reason(code="pile_on", params={"people": 5}, message_ids=("m1", "m2"))
    thread = Thread(id=f"t{number}", title=f"Thread {number}", messages=messages)
    return thread, Assessment(
        id=thread.id,
        model="generated@1",
        language="zh",
        validity="validated",
        messages=scores,
        severity=severity,
        priority=priority,
        target=TARGET,
        episodes=episodes,
        reasons=(reason,),
    )


def fill() -> None:
    """Fill the workspace with a long chat and many short threads, all generated."""
    random = Random(0)
    source = Source(file="generated", hash="0" * 64, reader="benchmark")
    with database.writing() as db:
        for number, size in enumerate([LONG_CHAT, *[SHORT_THREAD] * ORIGINALS]):
            thread, assessment = generate(number, size, random)
            case_id = cases.create_case(db, thread, scope=source.hash, platform_wide=False, demo=False)
            importing.store(db, case_id, thread, assessment)
            cases.add_source(db, case_id, source, thread.id)
        originals = list(db.scalars(select(schema.cases.c.id).where(schema.cases.c.thread_id != "t0")))
        for copy in tqdm(range(COPIES), unit=" copies", disable=None):
            offset, accounts = PUPILS * (copy + 1), schema.accounts
            own = (
                accounts.c.id + offset,
                accounts.c.scope + f"-{copy}",
                accounts.c.author,
                accounts.c.person + f"-{copy}",
            )
            db.execute(
                accounts.insert().from_select(list(accounts.c), select(*own).where(accounts.c.id <= PUPILS))
            )
            for table in schema.metadata.sorted_tables:
                key = table.c.id if table is schema.cases else table.c.get("case_id")
                if key is not None:
                    changed = {key.name: key + f"-{copy}"}
                    if table is schema.participants:
                        changed["account_id"] = table.c.account_id + offset
                    columns = [changed.get(column.name, column) for column in table.c]
                    db.execute(
                        table.insert().from_select(list(table.c), select(*columns).where(key.in_(originals)))
                    )


def add_casework() -> None:
    """Spread the copied cases over months and groups, close half of them, and plan an action on some."""
    random, now = Random(0), datetime.now(UTC)
    with database.writing() as db:
        # The long chat gets a decision halfway through, for "Has it stopped?".
        with audit.invented_history(datetime(2025, 7, 1, tzinfo=UTC)):
            long_chat = db.execute(select(schema.cases.c.id).filter_by(thread_id="t0")).scalar_one()
            audit.append_event(db, long_chat, "decision", who="Ana", value="reviewing", text="Generated")
        for number, case_id in enumerate(
            db.scalars(select(schema.cases.c.id).where(schema.cases.c.id.contains("-"))).all()
        ):
            opened = now - timedelta(days=random.randrange(730))
            cases.update_case(db, case_id, first_seen=opened, group=f"Class {random.randrange(40)}")
            if number % 2:
                cases.update_case(db, case_id, status="closed", outcome="stopped", bullying_kind="insults")
                audit.append_event(db, case_id, "decision", who="Ana", value="closed", text="Generated")
            if number % 5 == 0:
                db.execute(
                    schema.arrivals.insert(),
                    [{"case_id": case_id, "subject": f"m{n}"} for n in range(35, 45)],
                )
            if number % 10 == 0:
                due = date.today() + timedelta(days=random.randrange(-5, 30))
                db.execute(
                    schema.actions.insert().values(case_id=case_id, what="Generated", who="Ana", due=due)
                )


def seconds(page: Page, act: Callable[[], object], selector: str, words: str = "") -> float:
    """Until the selector's first element is there and holds those words."""
    page.wait_for_selector('[data-test-script-state="notRunning"]')
    page.wait_for_timeout(500)
    started = perf_counter()
    act()
    there = "([selector, words]) => document.querySelector(selector)?.textContent.includes(words)"
    page.wait_for_function(there, arg=[selector, words])
    return perf_counter() - started


def one_round(page: Page, run: int) -> dict[str, float]:
    """Time one round of a worker's actions in the browser."""

    def open_first() -> None:
        page.locator(".up-entry").first.dispatch_event("click")

    def back() -> None:
        page.keyboard.press("i")

    box = page.get_by_placeholder("Search words")
    times = {"long_chat": seconds(page, open_first, ".up-focus")}
    opened_at = page.locator(".up-focus .up-actions a").get_attribute("href") or ""
    assert WORST <= int(opened_at.split("message=m")[1].split("&")[0]) < WORST + EPISODE
    elsewhere = f".up-focus:not(:has([href='{opened_at}']))"
    times["incident"] = seconds(page, page.locator(".up-incident").first.click, elsewhere)
    times["case_brief"] = seconds(page, page.get_by_role("button", name="Brief").click, PICKS)
    seconds(page, page.get_by_role("button", name="Back").click, ".up-target a")
    times["pupil"] = seconds(page, page.locator(".up-target a").click, ".st-key-card-accounts", TARGET)
    times["pupil_brief"] = seconds(page, page.get_by_role("button", name="Brief").click, PICKS)
    times["pupils"] = seconds(page, page.get_by_role("link", name="Pupils").click, ".up-event", TARGET)
    times["inbox"] = seconds(page, page.get_by_role("link", name="Inbox").click, ".up-entry", "Thread 0")
    box.fill(f"恶心{run + 1}号")
    times["search"] = seconds(page, lambda: box.press("Enter"), ".up-entry", f"Thread {run + 1}")
    times["case"] = seconds(page, open_first, ".up-conversation")
    seconds(page, back, ".up-entry")
    box.fill("作业")
    times["search_matching_all"] = seconds(page, lambda: box.press("Enter"), ".up-entry", "Thread 0")
    box.fill("")
    seconds(page, lambda: box.press("Enter"), ".up-entry:not([href*=message])")
    times["overview"] = seconds(page, page.get_by_role("link", name="Overview").click, ".up-findings")
    seconds(page, page.get_by_role("link", name="Pupils").click, "h1", "Pupils")
    name = page.get_by_label("Find a pupil")
    name.fill(f"user1{run}")
    times["pupil_search"] = seconds(page, lambda: name.press("Enter"), ".up-event", f"user1{run}")
    name.fill("")
    seconds(page, lambda: name.press("Enter"), ".up-event", TARGET)
    seconds(page, page.get_by_role("link", name="Inbox").click, ".up-entry")
    return times


def main() -> None:
    """Time the dashboard on a full workspace, and publish the figures."""
    with empty_workspace():
        fill()
        add_casework()
        with dashboard() as url, chromium() as browser:
            page = browser.new_page(viewport={"width": 1440, "height": 1000}, locale="en")
            page.goto(private_link(url))
            page.wait_for_selector(".up-entry")
            rounds = [one_round(page, run) for run in range(RUNS)]
        figures = {
            "threads": len(cases := list_cases()),
            "messages": sum(case.message_count for case in cases),
            "database_mb": round(database.database_path().stat().st_size / 1e6),
            "first_seconds": {name: round(time, 2) for name, time in rounds[0].items()},
            "median_seconds": {name: round(median(each[name] for each in rounds), 2) for name in rounds[0]},
        }
    publish("workspace", figures)


if __name__ == "__main__":
    main()
