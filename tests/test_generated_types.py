from scripts.generate_types import TARGET, generate


def test_the_pages_types_are_up_to_date():
    assert TARGET.read_text(encoding="utf-8") == generate(), "run scripts/generate_types.py"
