import json
from pathlib import Path

from playwright.sync_api import expect

from engine.assets import ASSETS
from engine.casework import decisions
from engine.casework.case import list_cases, load_case
from engine.workspace.settings import set_setting
from tests.builders import make_thread
from tests.cases import add, add_case, thread_file

# The pictures are on the test's own server, where a request for one can be seen.
MARKUP = '![a](/leak.png) <img src="/leak.png"> f**k **idiot** :red[b] $c$ &amp;'


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def test_a_whole_day(page, server, workspace_folder):
    demo = (ASSETS / "demo" / "threads.jsonl").read_bytes().splitlines()
    chats = [
        line for line in reversed(demo) if json.loads(line)["id"] in ("demo-class-203", "demo-field-trip")
    ]
    button = lambda name: page.get_by_role("button", name=name)  # noqa: E731

    page.goto(f"{server.url}/add")
    files = [upload("chats.jsonl", b"\n".join(chats)), upload("broken.json", b'{"articles": [')]
    page.locator(".st-key-files input[type=file]").set_input_files(files)
    expect(page.get_by_text("Can't be read")).to_be_visible()
    button("Add to the inbox (files: 1)").click()
    button("Go to the inbox").click()

    expect(page.locator(".up-label")).to_have_text(["二年三班 閒聊群", "校外教學 第四組"])
    settle(page)
    page.keyboard.press("n")
    expect(page.locator("mark.up-word").first).to_be_visible()
    case_id = list_cases()[0].id
    assert page.url == f"{server.url}/case?id={case_id}"

    defence = page.locator(".up-message", has_text="他又不是故意的")
    defence.hover()
    defence.get_by_text("Change flag or cues").click()
    page.get_by_role("dialog").get_by_text("Exclusion").click()
    button("Save correction").click()
    expect(defence).to_contain_text("The model said")
    button("Change grade").click()
    page.get_by_test_id("stPopoverBody").get_by_text("Slight").click()
    page.get_by_label("Why this grade?").fill("They have made up")
    button("Save grade").click()
    expect(page.locator(".up-grade")).to_have_text("Slight")

    page.get_by_placeholder("Write a note").fill("Rang home")
    page.get_by_placeholder("Why? A reason").click()
    expect(page.locator(".up-events")).to_contain_text("Rang home")
    page.get_by_text("Escalated", exact=True).click()
    page.get_by_placeholder("Why? A reason").fill("Told the safeguarding lead")
    button("Save decision").click()
    expect(page.locator(".up-events")).to_contain_text("Decision: Escalated")

    button("Report").click()
    with page.expect_download() as html:
        button("HTML").click()
    with page.expect_download() as pdf:
        button("PDF").click()
    assert "Told the safeguarding lead" in Path(html.value.path()).read_text(encoding="utf-8")
    assert Path(pdf.value.path()).read_bytes().startswith(b"%PDF")

    page.goto("about:blank")
    server.restart()
    page.goto(f"{server.url}/case?id={case_id}")
    expect(page.locator(".up-events")).to_contain_text("Told the safeguarding lead")
    expect(page.locator(".up-grade")).to_have_text("Slight")

    button("More").click()
    page.get_by_text("Delete this case").click()
    button("Delete for good").click()
    expect(page.locator(".up-label")).to_have_text(["校外教學 第四組"])
    for path in filter(Path.is_file, [*workspace_folder.rglob("*"), server.log]):
        assert "大隊接力".encode() not in path.read_bytes()


def test_markup_in_any_of_people_s_words_appears_literally_and_fetches_nothing(page, server):
    thread = make_thread(f"{MARKUP} hurt you", authors=[MARKUP], title=MARKUP, platform=MARKUP)
    (case_id,) = add(thread, name=MARKUP, scenario=MARKUP).new
    decisions.assign({case_id: None}, MARKUP, who=MARKUP)
    decisions.add_note(case_id, MARKUP, who=MARKUP)
    set_setting("contacts", MARKUP)
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    page.goto(server.url)
    for part in (".up-label", ".up-quote"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    page.locator(".up-entry").click()
    for part in ("h1", ".up-cue q", ".up-author", ".up-message .up-text", ".up-event .up-text"):
        expect(page.locator(part).first).to_contain_text(MARKUP)
    for tab, part in (("People", ".up-table"), ("Source files", ".st-key-card-source-0")):
        page.get_by_role("tab", name=tab).click()
        expect(page.locator(part)).to_contain_text(MARKUP)
    page.goto(f"{server.url}/person?id={load_case(case_id).people[MARKUP]}")
    expect(page.locator("h1")).to_have_text(MARKUP)
    page.goto(f"{server.url}/add")
    name = "![a](leak.png) <img src=leak.png>.jsonl"
    page.locator(".st-key-files input[type=file]").set_input_files(upload(name, thread_file(thread)))
    expect(page.locator("b.up-text")).to_have_text(name)
    settle(page)

    assert [url for url in requests if url.endswith("leak.png")] == []


def test_a_long_chat_scrolls_to_its_worst_line_which_is_blurred_until_clicked(page, server):
    case_id = add_case(*(f"line {n}" if n != 260 else "you idiot" for n in range(300)))
    set_setting("blur", True)

    page.goto(f"{server.url}/case?id={case_id}")

    worst = page.locator(".up-focus")
    expect(worst).to_be_in_viewport()
    expect(worst).to_contain_text("you idiot")
    worst.locator(".up-blur").click()
    expect(page.locator(".up-conversation .up-blur")).to_have_count(0)
    page.get_by_text("Show messages").click()
    expect(page.locator(".up-message")).to_have_count(1)


def test_a_chat_styled_late_scrolls_to_its_worst_line_and_then_follows_the_reader(page, server):
    case_id = add_case(*(f"line {n}" if n != 60 else "you idiot" for n in range(100)))
    page.add_init_script("""
        document.adoptedStyleSheets = [(window.unready = new CSSStyleSheet())];
        unready.replaceSync(".up-conversation { max-height: none !important }");
    """)
    page.goto(f"{server.url}/case?id={case_id}")
    page.wait_for_function("window.upstanderLinks && document.querySelector('.up-focus')")
    settle(page)
    page.wait_for_load_state("networkidle")

    page.evaluate("unready.disabled = true")
    expect(page.locator(".up-focus")).to_be_in_viewport()

    page.locator(".up-focus").hover()
    page.mouse.wheel(0, -10_000)
    first = page.locator(".up-message").first
    expect(first).to_be_in_viewport()
    page.set_viewport_size({"width": 1300, "height": 900})
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    expect(first).to_be_in_viewport()
