"""What an import did. It names settings, and of their values shows only numbers, switches and fixed choices."""

from dataclasses import dataclass, field

from tailtower.model.plain import plain_line


@dataclass
class Report:
    dry_run: bool = False
    found_nothing: bool = False
    sources: list[str] = field(default_factory=list)
    imported: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    unsafe: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)

    def sections(self) -> dict[str, list[str]]:
        """By heading, without the empty ones."""
        sections = {
            "From": self.sources,
            "Would import" if self.dry_run else "Imported": self.imported,
            "Kept your own": self.kept,
            "Could not read": self.unreadable,
            "Left behind as unsafe": self.unsafe,
            "No counterpart here": self.unused,
            "For you to do": self.to_do,
        }
        return {heading: list(map(plain_line, dict.fromkeys(lines))) for heading, lines in sections.items() if lines}

    def text(self) -> str:
        blocks = ["\n  ".join([f"{heading}:", *lines]) for heading, lines in self.sections().items()]
        if not self.imported:
            closing = "Nothing new to import."
        elif self.dry_run:
            closing = "This was a dry run: nothing was written."
        else:
            closing = "Restart a running server to apply all of it. Import never turns control on."
        return "\n\n".join([*blocks, closing])
