"""Upstander's public Python interface. Everything else under `engine` may change between releases.

Nothing here is stored or sent anywhere, and whatever a user can mend raises `UpstanderError`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from engine import roles
from engine.errors import UpstanderError
from engine.notebook.display import ShownAssessment as Assessment
from engine.threads import Message, Thread

if TYPE_CHECKING:
    from pandas import DataFrame

    _Rival: TypeAlias = str | Path | Callable[[Any], Any] | DataFrame

__all__ = [
    "Assessment",
    "Message",
    "Thread",
    "UpstanderError",
    "compare",
    "read",
    "roles",
    "score",
    "to_frame",
]


def read(
    *files: str | Path, encoding: str | None = None, day_order: Literal["dmy", "mdy", "ymd"] | None = None
) -> list[Thread]:
    """Read the threads in any supported files, such as `read("class chat.txt")`.

    `encoding` names the text encoding of a file whose own can't be told, and `day_order` settles dates such as
    03/04/2024. The pictures among the files are one conversation.
    """
    from engine.notebook.arguments import naming_arguments, one_of, path_of, refusal
    from engine.readers import ReadOptions
    from engine.workspace.files import read_files, threads_in

    if not isinstance(encoding, str | None):
        raise refusal("encoding", encoding, "an encoding's name")
    one_of("day_order", day_order, (None, "dmy", "mdy", "ymd"))
    options = ReadOptions(encoding=encoding, day_order=day_order)
    with naming_arguments():
        return threads_in(read_files([path_of("files", one) for one in files], options))


def score(
    threads: "str | Thread | Iterable[str | Thread] | DataFrame",
    *,
    model: str | Path | None = None,
    explain: bool = False,
    columns: Mapping[str, str] | None = None,
) -> list[Assessment]:
    """Return one assessment per thread, as in `score(["see you at lunch", "nobody wants you here"])`.

    Each string stands alone, and so does each row of a DataFrame without a `thread` column. A DataFrame's headings
    are recognised as a sheet's are, and `columns` names any others, as in `{"text": "remark"}`. Its rows' ids are
    its `id` column, or else its index.

    `model` is the name or folder of one of Upstander's models or of a Hugging Face classifier. `explain` adds each
    word's attention and attribution.
    """
    from engine.notebook.arguments import naming_arguments, pairs_in
    from engine.notebook.frames import assessed

    with naming_arguments():
        return assessed(threads, model, pairs_in("columns", columns), explain=explain)


def to_frame(
    assessments: Assessment | Iterable[Assessment], level: Literal["message", "thread"] = "message"
) -> "DataFrame":
    """Return assessments as a DataFrame with the columns of `score --json`, as in `to_frame(score(texts))`.

    It has a row per message, with its `thread`, `author` and `text` too, or with `level="thread"` a row per thread.
    """
    from engine.notebook.frames import assessment_frame

    return assessment_frame(assessments, level)


def compare(
    data: "DataFrame | Iterable[Thread] | str | Path",
    models: "_Rival | Sequence[_Rival] | Mapping[str, _Rival] | None" = None,
    *,
    predictions: "DataFrame | str | Path | None" = None,
    label_map: Mapping[str, str] | None = None,
    train: str | Sequence[str] = (),
    preset: str = "quick",
    seed: int = 0,
    seeds: int = 1,
    held_out: bool = False,
    task: Literal["threads", "messages"] | None = None,
    labels: str | Sequence[str] = (),
    slices: str | Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    out: str | Path | Sequence[str | Path] | None = None,
) -> "DataFrame":
    """Test models on the same labelled data, and return a row for each: `compare(frame, ["hsan-encoder", mine])`.

    Each of the `models` is the name or folder of one of Upstander's or of a Hugging Face classifier, a DataFrame of
    predictions, or a function; a dict gives them names. A function takes a text or a list of texts, and gives each a
    score from 0 to 1, a label, or probabilities by label. `predictions` are joined by `id`, or else by index, and
    have a `score`, a `prediction` or a column per label. `label_map` renames such labels: `{"LABEL_1": "abuse"}`.

    The models in `train` are trained first with a `preset`, each with as many `seeds`, on the split that `seed`
    gives. Then, or if `held_out`, only its test part is used. `task` chooses the threads' severity or the messages'
    labels, `labels` are the columns that hold those, and each column in `slices` adds a row for each of its values.
    `out` saves everything as .json or .csv, the tables as .tex, or the charts as .svg or .pdf.
    """
    from engine.notebook.arguments import names_in, naming_arguments, one_of, pairs_in
    from engine.notebook.comparing import comparison_frame, experiment_of

    one_of("task", task, (None, "threads", "messages"))
    experiment = experiment_of(
        train=train,
        preset=preset,
        seed=seed,
        seeds=seeds,
        held_out=held_out,
        label_map=label_map,
        slices=slices,
    )
    headings, chosen = names_in("labels", labels), pairs_in("columns", columns)
    with naming_arguments():
        return comparison_frame(
            data, models, predictions, experiment, task=task, labels=headings, columns=chosen, out=out
        )


class _Roles(ModuleType):
    """Makes the package `engine.roles` the public function of that name too, which importing it would overwrite."""

    def __call__(
        self,
        threads: "DataFrame | Thread | Iterable[Thread] | str | Path",
        *,
        model: str | Path | None = None,
        seed: int = 0,
        columns: Mapping[str, str] | None = None,
    ) -> "DataFrame":
        """Suggest a role for each participant, with the columns of `roles --json`: `roles(read("class chat.txt"))`.

        The threads, rows or files are taken as one scenario, and `seed` is its clustering's. `model` and `columns`
        are as for `score`. A role is a suggestion for a person to check, and no finding about a child.
        """
        from engine.notebook.arguments import naming_arguments, pairs_in, whole_number
        from engine.notebook.frames import role_frame

        with naming_arguments():
            return role_frame(
                threads, model, pairs_in("columns", columns), seed=whole_number("seed", seed, 0)
            )


roles.__class__, roles.__doc__ = _Roles, str(_Roles.__call__.__doc__)
