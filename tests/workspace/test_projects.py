import subprocess

from tailtower.workspace.projects import Projects
from tailtower.workspace.refs import Refs
from tests.needs import program


def test_worktrees_and_subfolders_belong_to_their_repository(home):
    git = [program("git", package="git"), "-c", "user.name=a", "-c", "user.email=a@example.com", "-C", home / "shop"]
    (home / "shop/src").mkdir(parents=True)
    (home / "notes").mkdir()
    (home / ".git").mkdir()
    for words in ("init -b main", "commit --allow-empty -m x", "worktree add -b fix/tax ../shop-tax"):
        subprocess.run([*git, *words.split()], check=True, capture_output=True)

    main, tree, notes = (Projects(Refs("salt")).of(str(home / folder)) for folder in ("shop/src", "shop-tax", "notes"))

    assert (main.name, main.branch, main.worktree) == ("shop", "main", None)
    assert (tree.ref, tree.name, tree.branch, tree.worktree) == (main.ref, "shop", "fix/tax", "shop-tax")
    assert (notes.name, notes.branch) == ("notes", None)


def test_the_placeholder_of_a_reftable_is_no_branch(home):
    (home / "shop/.git").mkdir(parents=True)
    (home / "shop/.git/HEAD").write_text("ref: refs/heads/.invalid\n")
    assert Projects(Refs("salt")).of(str(home / "shop")).branch is None
