"""How the steps speak and ask. No text is read as markup; what stands between backticks is highlighted."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.live import Live
from rich.padding import Padding
from rich.rule import Rule
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from tailtower.model.errors import BadRequestError, TailtowerError
from tailtower.model.language import t
from tailtower.model.plain import plain
from tailtower.onboarding import keyboard

T = TypeVar("T")
WIDEST = 80
YES, NO = ("y", "yes", "是", "好"), ("n", "no", "否", "不")


class Screen:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._console.width = min(self._console.width, WIDEST)

    def heading(self, title: str, count: str = "") -> None:
        self.gap()
        words = Text.assemble(("── ", "dim"), (count and f"{count} ", "cyan"), (title, "bold"))
        self._console.print(Rule(words, align="left", style="dim"))

    def gap(self) -> None:
        self._console.line()

    def say(self, text: str) -> None:
        self.rows([[text]])

    def done(self, text: str) -> None:
        self._marked("✓", "green", text)

    def note(self, text: str) -> None:
        self._marked("·", "dim", text)

    def will(self, text: str) -> None:
        self._marked("→", "blue", text)

    def warn(self, text: str) -> None:
        self._marked("!", "yellow", text)

    def fail(self, text: str) -> None:
        self._marked("✗", "red", text)

    def verbatim(self, text: str) -> None:
        """For copying, so only the terminal may wrap it."""
        self._console.print(Text(f"\n      {plain(text)}\n", "bold cyan"), soft_wrap=True)

    def rows(self, rows: Iterable[Sequence[str | Text]], gap: int = 1, indent: int = 2) -> None:
        table = Table.grid(padding=(0, gap))
        for row in rows:
            table.add_row(*(_styled(cell) if isinstance(cell, str) else cell for cell in row if cell))
        for column in table.columns:
            column.overflow = "fold"
        self._console.print(Padding(table, (0, 0, 0, indent), expand=False))

    def numbered(self, rows: Iterable[Sequence[str]]) -> None:
        self.rows(([Text(str(n), "cyan"), *row] for n, row in enumerate(rows, 1)), gap=2, indent=4)

    def busy(self, text: str) -> AbstractContextManager[object]:
        spinner = Padding(Spinner("dots", Text(text, "dim"), style="cyan"), (0, 0, 0, 2), expand=False)
        return Live(spinner, console=self._console, transient=True, refresh_per_second=12)

    def ask(self, question: str, read: Callable[[str], T], hint: str = "", unseen: bool = False) -> T:
        """Until `read` takes the answer. It refuses one by raising."""
        while True:
            prompt = Text.assemble(("  ? ", "bold magenta"), (plain(question), "bold"), (hint and f" [{hint}]", "dim"))
            try:
                if unseen:
                    with self._console.capture() as drawn:
                        self._console.print(prompt, end=" ", soft_wrap=True)
                    typed = keyboard.read_unseen(f"{prompt.plain} " if self._console.legacy_windows else drawn.get())
                else:
                    self._console.print(prompt, end=" ", soft_wrap=True)
                    typed = keyboard.read_line()
                typed.encode()
                return read(typed)
            except UnicodeError:
                self.fail(t("That is not readable text.", "无法识别这段文字。"))
            except TailtowerError as error:
                self.fail(str(error))

    def agrees(self, question: str, default: bool = False) -> bool:
        def read(typed: str) -> bool:
            if (word := folded(typed)) and word not in (*YES, *NO):
                raise BadRequestError(t("Type y or n.", "请输入 y 或 n。"))
            return word in YES if word else default

        return self.ask(question, read, "Y/n" if default else "y/N")

    def choose(self, question: str, options: Mapping[str, Sequence[str]], on_enter: str) -> str | None:
        """By number, by key, or by the name that a row starts with. Enter gives None."""
        self.numbered(options.values())
        names = {folded(name): key for n, (key, row) in enumerate(options.items(), 1) for name in (str(n), key, row[0])}

        def read(typed: str) -> str | None:
            if typed and folded(typed) not in names:
                last = len(options)
                raise BadRequestError(t(f"Type a number from 1 to {last}.", f"请输入 1 到 {last} 之间的数字。"))
            return names.get(folded(typed))

        return self.ask(question, read, f"1-{len(options)}, {on_enter}")

    def _marked(self, mark: str, style: str, text: str) -> None:
        self.rows([[Text(mark, style), text]])


def enter_skips() -> str:
    return t("Enter skips", "回车跳过")


def enter_keeps() -> str:
    return t("Enter keeps it", "回车保持不变")


def folded(typed: str) -> str:
    """A Chinese input method types full-width letters and digits."""
    return unicodedata.normalize("NFKC", typed).lower()


def short(path: Path) -> str:
    home = Path.home()
    return f"~/{path.relative_to(home).as_posix()}" if home in path.parents else str(path)


def _styled(text: str) -> Text:
    parts = plain(text).split("`")
    if len(parts) % 2 == 0:
        return Text(plain(text))
    return Text.assemble(*((part, "cyan" if at % 2 else "") for at, part in enumerate(parts)))
