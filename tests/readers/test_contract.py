"""What every reader has to do, checked on an invented sample of each format."""

import json
import random
from datetime import UTC

import pytest

from engine.errors import InputError
from engine.readers import ReadOptions, read, registry
from engine.readers.formats.thread_format import to_record
from engine.threads import instant
from tests.readers.files import SAMPLES

EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))

each_sample = pytest.mark.parametrize("name", EXPECTED)


def read_sample(name):
    return read((SAMPLES / name).read_bytes(), "no-telling-name")


@each_sample
def test_a_sample_gives_its_known_content_whatever_it_is_called(name):
    parsed, expected = read_sample(name), EXPECTED[name]
    messages = [message for thread in parsed.threads for message in thread.messages]
    first = min((message.time for message in messages if message.time), key=instant)

    counts = (expected["threads"], expected["messages"], expected["authors"])
    assert (len(parsed.threads), len(messages), len({m.author for m in messages} - {None})) == counts
    assert (parsed.receipt.threads, parsed.receipt.messages, parsed.receipt.people) == counts
    assert expected["contains"] in [message.text for message in messages]
    assert f"{first.astimezone(UTC) if first.tzinfo else first:%Y-%m-%dT%H:%M}" == expected["first_time"]
    for thread in parsed.threads:
        assert len({message.id for message in thread.messages}) == len(thread.messages)


def test_every_format_has_a_sample():
    formats = (
        *registry.JSON_FORMATS,
        *registry.TABLE_FORMATS,
        *registry.PAGE_FORMATS,
        *registry.TEXT_FORMATS,
    )
    assert {read_sample(name).source.reader for name in EXPECTED} == {f.name for f in formats} | {"sheet"}


@each_sample
def test_what_is_read_survives_the_thread_format(name):
    threads = read_sample(name).threads
    written = "\n".join(json.dumps(to_record(thread)) for thread in threads)
    assert read(written.encode(), "again.jsonl").threads == threads


@pytest.mark.parametrize("name", [name for name in EXPECTED if not name.endswith((".zip", ".xlsx"))])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_file_saved_again_by_an_editor_reads_the_same(name, encoding, newline):
    text = (SAMPLES / name).read_text(encoding=EXPECTED[name].get("encoding", "utf-8-sig"))
    again = read(text.replace("\n", newline).encode(encoding), "again")
    assert [t.messages for t in again.threads] == [t.messages for t in read_sample(name).threads]


def damaged_copies(data, chance):
    lines = data.splitlines(keepends=True)
    for _ in range(8):
        cut, start = chance.randrange(len(data)), chance.randrange(len(data))
        yield data[:cut]
        yield data[:cut] + data[start:]
        yield b"".join(chance.sample(lines, len(lines)))
        yield data[:cut] + chance.randbytes(1) + data[cut + 1 :]


@each_sample
def test_a_cut_or_shuffled_file_gives_threads_or_our_own_error(name):
    for data in damaged_copies((SAMPLES / name).read_bytes(), random.Random(name)):
        try:
            threads = read(data, "damaged").threads
        except InputError as error:
            assert str(error).startswith("damaged ")
        else:
            assert threads and all(thread.messages for thread in threads)


def with_one_odd_value(value, chance):
    if isinstance(value, dict | list) and value and chance.random() < 0.85:
        place = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        changed = value.copy()
        changed[place] = with_one_odd_value(value[place], chance)
        return changed
    return chance.choice([None, True, -1, 1e308, 10**30, "", "x", [], [None], {}, {"a": []}])


@pytest.mark.parametrize("name", [name for name in EXPECTED if "json" in name])
def test_a_value_of_the_wrong_type_gives_threads_or_our_own_error(name):
    text, chance = (SAMPLES / name).read_text(encoding="utf-8"), random.Random(name)
    records = [json.loads(part) for part in (text.splitlines() if "}\n{" in text else [text])]
    for _ in range(40):
        changed = [with_one_odd_value(record, chance) for record in records]
        try:
            threads = read(
                "\n".join(map(json.dumps, changed)).encode(), "odd", ReadOptions(encoding="utf-8")
            ).threads
        except InputError as error:
            assert str(error).startswith("odd ")
        else:
            assert all(json.dumps(to_record(thread)) for thread in threads)
