"""Whether an installed tailtower has what a build makes."""

import re
from pathlib import Path


def assert_whole(api):
    page = api.get("/").raise_for_status().text
    assets = re.findall(r'"(/assets/[^"]+)"', page)
    assert {Path(asset).suffix for asset in assets} >= {".js", ".css", ".svg"}
    for asset in assets:
        assert api.get(asset).raise_for_status().content
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", api.get("/api/info").json()["prices_date"])
