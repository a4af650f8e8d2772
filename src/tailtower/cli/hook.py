"""The command `hook`."""

from cyclopts import App

app = App(name="hook", help="Let tailtower answer the prompts of sessions that you start by hand.")


@app.command
def install() -> None:
    """Add tailtower's entry to the agent's settings. The terminal's dialog stays usable."""
    from tailtower.control.hook.settings import all_settings

    for settings in all_settings():
        print(f"{settings.label}: the hook {'is now' if settings.install() else 'was already'} in {settings.path}")
        if settings.is_switched_off():
            print(f"It will not run while {settings.recipe.switch} is set there.")
    print("Prompts can be answered while a server with control runs: see `tailtower init`, or --allow-control.")


@app.command
def remove() -> None:
    """Take tailtower's entry out of the agent's settings."""
    from tailtower.control.hook.settings import all_settings

    for settings in all_settings():
        print(f"{settings.label}: the hook {'is out of' if settings.remove() else 'was not in'} {settings.path}")
