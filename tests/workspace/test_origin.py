import pytest

from tailtower.workspace.origin import identity_of


@pytest.mark.parametrize(
    "url",
    [
        "git@example.org:Team/shop.git",
        "ssh://git@example.org:2222/team/shop",
        "https://bot:p@ss@example.org/team/shop.git/",
        '"https://example.org/team/shop"',
    ],
)
def test_every_spelling_of_an_origin_is_one_identity(home, url):
    (home / "a/.git").mkdir(parents=True)
    remotes = f'[remote "fork"]\r\n\turl = x:y\r\n[remote "origin"]\r\n\tpushurl = a.b:c\r\n\turl = {url}\r\n'
    (home / "a/.git/config").write_text(remotes)
    assert identity_of(str(home / "a")) == "example.org/team/shop"


def test_without_an_origin_it_is_the_folder_but_never_the_home(home):
    assert [identity_of(str(one)) for one in (home / "src/a", "/work/a", home)] == ["~/src/a", "/work/a", None]
